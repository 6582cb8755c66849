// Package perfstat reads the counters that "perf stat" prints, as text, CSV or JSON,
// and sets the memory controller's traffic beside the cores' cache misses.
//
// It takes cleaned lines, with numbers in any locale. A counter that was not
// counted has no value, and is never taken for zero.
package perfstat

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/perf"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// A Row is one counter's value.
type Row struct {
	perf.Event
	// Interval is the time stamp that -I prints, and Unit the CPU, core or socket.
	Interval, Unit string
	// Missing is "not supported" or "not counted" if the row has no value.
	Missing string
	// Zero is true if the value is 0.
	Zero bool
	// Share is the percentage of the run for which the event had a counter.
	Share float64
	// Counted is true if Bytes is known.
	Counted bool
	// Bytes is the traffic that the value stands for, if the event has a role.
	Bytes float64
	// Start and End locate the value and the event in the line.
	Start, End int
}

var (
	layouts = []*lazy.Regexp{
		layout(" ", `\d[\d.,' ]*?`, `(?:(MiB|MB|Bytes|Joules|msec|ns) )?`),
		layout(`[,;|]`, `\d+(?:[.,]\d+)?`, `(\w*)[,;|]`),
	}
	share = lazy.New(`[(\[] ?(\d+[.,]\d+) ?%[)\]]$|[,;|]\d+[,;|](\d+\.\d\d)(?:$|[,;|])|"pcnt-running" ?: ?([\d.]+)`)
	json  = lazy.New(`"counter-value" ?: ?"([^"]*?)(?:\.0+)?", "unit" ?: ?"(\w*)", "event" ?: ?"([^"]+)"`)
	title = lazy.New(`^Performance counter stats for (?:'(.*)'|(process|thread) id)`)
)

// layout returns the pattern of a row, given those of its separator, its value and its unit.
func layout(sep, value, unit string) *lazy.Regexp {
	interval := `(?:(\d+[.,]\d{9})` + sep + `)?`
	hardware := `(?:(CPU\d+|[SN]\d+[\w-]*` + sep + `\d+)` + sep + `)?`
	event := `([\w.-]+/[^/ ]*/[a-zA-Z]*|[a-zA-Z][\w.:=-]*)`
	return lazy.New(`^` + interval + hardware + `(<not \w+>|` + value + `)` + sep + unit + event +
		`(?:$| [#(]| \[| \d|[,;|])`)
}

// ParseRow reads line as a counter.
func ParseRow(line string) (Row, bool) {
	m := json.FindStringSubmatchIndex(line)
	if m != nil {
		r := Row{Event: perf.ParseEvent(line[m[6]:m[7]]), Start: m[0], End: m[1]}
		r.setValue(line[m[2]:m[3]], line[m[4]:m[5]], line)
		return r, true
	}
	for _, pattern := range layouts {
		m := pattern.FindStringSubmatchIndex(line)
		if m == nil {
			continue
		}
		group := func(n int) string { return line[max(m[2*n], 0):max(m[2*n+1], 0)] }
		r := Row{Event: perf.ParseEvent(group(5)), Interval: group(1), Unit: group(2), Start: m[6], End: m[11]}
		r.setValue(group(3), group(4), line)
		return r, true
	}
	return Row{}, false
}

func (r *Row) setValue(value, unit, line string) {
	r.Bytes, r.Counted = bytesOf(value, unit)
	r.Zero, r.Share = value == "0", 100
	m := share.FindStringSubmatch(line)
	if strings.HasPrefix(value, "<") {
		r.Missing = strings.Trim(value, "<>")
	} else if m != nil {
		r.Share, _ = figure.Decimal(strings.Join(m[1:], ""))
	}
}

// Generic returns the event's name without its PMU and its modifiers, such as "cycles".
func (r Row) Generic() string {
	name := r.Name
	parts := strings.Split(name, "/")
	if len(parts) == 3 {
		name = parts[1]
	}
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimPrefix(name, "cpu-")
}

// Hybrid reports whether the event counts on only one kind of a CPU's cores.
func (r Row) Hybrid() bool {
	return strings.HasPrefix(r.Name, "cpu_atom") || strings.HasPrefix(r.Name, "cpu_core")
}

func bytesOf(value, unit string) (float64, bool) {
	switch unit {
	case "MiB":
		n, ok := figure.Decimal(value)
		return n * (1 << 20), ok
	case "":
		// A count has no fraction, unless it was scaled by something unknown.
		mark := strings.LastIndexAny(value, ".,")
		n, ok := figure.Count(value)
		return n * perf.LineBytes, ok && (mark < 0 || len(value)-mark > 3)
	}
	return 0, false
}

// parseTitle reads the line above the counters. It returns the command that was
// measured, if it names one, and whether the cores' counters followed only that or a process.
func parseTitle(line string) (command string, ownOnly, ok bool) {
	m := title.FindStringSubmatch(line)
	if m == nil || m[1] == "system wide" || strings.HasPrefix(m[1], "CPU(s) ") {
		return "", false, m != nil
	}
	return m[1], true, true
}
