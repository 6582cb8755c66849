package perfstat

import (
	"fmt"
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/perf"
	"github.com/warplint/warplint/analyzers/internal/figure"
)

// Traffic totals the rows of one report, in bytes.
type Traffic struct {
	// ByRole holds the controller's totals. For CoreMiss it holds the most that
	// the cores' counters explain without counting a miss twice.
	ByRole map[perf.Role]float64
	// CoreEvents names the events that make up that total.
	CoreEvents []string
	// UserOnly is true if one of them leaves out the kernel.
	UserOnly bool
}

// Total adds up rows over their CPUs, channels and intervals. It returns false
// unless both the cores' misses and the controller's reads were counted.
func Total(rows []Row) (Traffic, bool) {
	type part struct{ family, part string }
	t := Traffic{ByRole: map[perf.Role]float64{}}
	misses := map[perf.Event]float64{}
	for _, r := range comparableRows(rows) {
		if r.Role == perf.CoreMiss {
			misses[r.Event] += r.Bytes
		} else {
			t.ByRole[r.Role] += r.Bytes
		}
	}

	// Events of one part overlap, so the largest stands for it.
	largest := map[part]perf.Event{}
	for _, r := range rows {
		if key := (part{r.Family, r.Part}); misses[r.Event] > misses[largest[key]] {
			largest[key] = r.Event
		}
	}
	sums, names, best := map[string]float64{}, map[string][]string{}, ""
	for _, e := range largest {
		sums[e.Family] += misses[e]
		names[e.Family] = append(names[e.Family], e.Name)
	}
	for _, family := range slices.Sorted(maps.Keys(sums)) {
		if sums[family] > sums[best] {
			best = family
		}
	}
	t.ByRole[perf.CoreMiss], t.CoreEvents = sums[best], slices.Sorted(slices.Values(names[best]))
	t.UserOnly = slices.ContainsFunc(t.CoreEvents, func(name string) bool { return perf.ParseEvent(name).UserOnly })
	return t, sums[best] > 0 && t.ByRole[perf.Reads] > 0
}

// comparableRows returns the counted rows of the intervals that have both kinds
// of counter. Of an event that was asked for twice, it keeps the first.
func comparableRows(rows []Row) []Row {
	type place struct{ interval, unit, name string }
	type side struct {
		interval string
		role     perf.Role
	}
	var kept []Row
	seen, has := map[place]bool{}, map[side]bool{}
	for _, r := range rows {
		if p := (place{r.Interval, r.Unit, r.Name}); r.Counted && r.Role != perf.Other && !seen[p] {
			seen[p], has[side{r.Interval, r.Role}] = true, true
			kept = append(kept, r)
		}
	}
	return slices.DeleteFunc(kept, func(r Row) bool {
		return !has[side{r.Interval, perf.CoreMiss}] || !has[side{r.Interval, perf.Reads}]
	})
}

// Ratio returns how many times the controller's reads exceed what the cores' misses explain.
func (t Traffic) Ratio() float64 { return t.ByRole[perf.Reads] / t.ByRole[perf.CoreMiss] }

// MiB writes a number of bytes in the unit that perf uses for the controller.
func MiB(bytes float64) string {
	switch n := bytes / (1 << 20); {
	case n >= 100:
		return figure.Grouped(n) + " MiB"
	case n >= 1:
		return fmt.Sprintf("%.1f MiB", n)
	default:
		return fmt.Sprintf("%.3f MiB", n)
	}
}
