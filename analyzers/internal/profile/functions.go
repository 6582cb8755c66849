package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

// A FunctionTime is what one of the user's Python functions took, with all that it calls.
type FunctionTime struct {
	Function
	// Host is its time on the host, and Percent that as a share of the host's time in all the steps.
	Host    time.Duration
	Percent float64
	Calls   int
	// GPU is the time of the work that it queued, and Idle how long the GPU had none while it was innermost.
	GPU, Idle time.Duration
}

// functions returns the functions that ran in the steps, with the most time on the host first.
func (a *account) functions() []FunctionTime {
	t := a.t
	times := map[Name]*FunctionTime{}
	type call struct {
		name   Name
		thread Thread
	}
	inUntil := map[call]time.Duration{} // so that a recursive call's time counts once
	for _, r := range t.ranges {
		f, own := t.frames[r.Name]
		steady := r.clip(a.host)
		if !own || steady.Length() == 0 {
			continue
		}
		if times[r.Name] == nil {
			times[r.Name] = &FunctionTime{Function: f}
		}
		times[r.Name].Calls++
		until, entered := inUntil[call{r.Name, r.Thread}]
		if !entered || steady.Start >= until {
			times[r.Name].Host += steady.Length()
			inUntil[call{r.Name, r.Thread}] = steady.End
		}
	}
	a.addQueuedWork(times)
	for _, idle := range a.idle {
		for s, took := range idle.sites {
			if times[s.owner] != nil {
				f := times[s.owner]
				f.Idle = min(f.Idle+took, f.Host) // gaps are sampled, so they may reach past its edges
			}
		}
	}
	var all []FunctionTime
	for _, name := range slices.Sorted(maps.Keys(times)) {
		times[name].Percent = percent(times[name].Host, a.host.Length())
		all = append(all, *times[name])
	}
	slices.SortStableFunc(all, func(a, b FunctionTime) int { return cmp.Compare(b.Host, a.Host) })
	return all
}

// addQueuedWork charges each piece of work to all the functions that it was queued under.
func (a *account) addQueuedWork(times map[Name]*FunctionTime) {
	var charged []Name
	for w := range a.steady() {
		if w.call < 0 || len(times) == 0 {
			continue
		}
		call := a.t.calls[w.call]
		charged = charged[:0]
		for _, thread := range slices.Compact([]Thread{call.Thread, a.t.main}) {
			for r := range a.t.stack(thread, call.Start) {
				if times[r.Name] != nil && !slices.Contains(charged, r.Name) {
					times[r.Name].GPU += w.Length()
					charged = append(charged, r.Name)
				}
			}
		}
	}
}

// Figures says in a line what the function took in each of some steps, or in all if there are none.
func (f FunctionTime) Figures(steps int) string {
	each, per := time.Duration(max(steps, 1)), ""
	if steps > 0 {
		per = " a step"
	}
	parts := []string{fmt.Sprintf("%s%s on the host", figure.Brief(f.Host/each), per)}
	if f.GPU > 0 {
		parts = append(parts, figure.Brief(f.GPU/each)+" on the GPU")
	}
	if 20*f.Idle > f.Host {
		parts = append(parts, "GPU idle for "+figure.Brief(f.Idle/each))
	}
	return strings.Join(parts, ", ")
}
