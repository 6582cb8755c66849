// Package totals reads the tables in which nvprof, nsys and PyTorch total a run's
// kernels, copies and API calls, as text or CSV.
//
// It takes cleaned lines, so columns need not be aligned, and numbers in any locale.
// A table may be cut off anywhere: what it leaves out is unknown, never zero.
package totals

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A Row is the total for one kernel, kind of copy or function.
type Row struct {
	profile.Total
	// Section is the part of the table that Percent is a share of. It is empty for a trace, which has no shares.
	Section string
	Percent float64
	// OnGPU is the time of the work that an operator launched itself.
	OnGPU time.Duration
}

// A Table holds the rows of one run, from however many tables the tool printed.
type Table struct {
	Rows []Row
	// GPUTime is the total of all work on the GPU, if a footer gives it.
	GPUTime time.Duration

	layout *layout
	// section is that of the last label, which holds until the next.
	section string
	headers []string
	traced  map[string]int
	summed  map[summary]int
	// firstRow is the index of the first row below the last header.
	firstRow int
}

// A summary identifies a row of totals.
type summary struct {
	name  string
	time  time.Duration
	calls float64
}

// The results of Add that are no row.
const (
	Header = -1 - iota
	Filler
	Foreign
)

var (
	rule    = lazy.New(`^[-= ]{5,}$`)
	heading = lazy.New(`^=+(\d+=+)? API calls:$`)
	footer  = lazy.New(`^(?:Self )?(CPU|CUDA) time total: (\S+)`)
	apiName = lazy.New(`^cu(da)?[A-Z]\w+$`)
)

// Add reads the next line. It returns the index of the row that the line gives or adds to, or what else the line is.
// Delimited is the line with its tabs, if they may part cells.
func (t *Table) Add(line, delimited string) int {
	if strings.Contains(line, " | ") { // a table of Markdown
		line = strings.ReplaceAll(line, " | ", " ")
	}
	l := parseHeader(line, delimited)
	if l != nil {
		// A header that comes again starts another run. Before CUDA 9, nvprof's API calls had a table of their own.
		if slices.Contains(t.headers, line) && (t.section != apiCalls || t.Rows[len(t.Rows)-1].Section == apiCalls) {
			return Foreign
		}
		t.layout, t.headers, t.firstRow = l, append(t.headers, line), len(t.Rows)
		return Header
	}
	m := footer.FindStringSubmatch(line)
	if m != nil {
		if m[1] == "CUDA" {
			t.GPUTime, _ = parseDuration(m[2], 0, '.')
		}
		return Filler
	}
	switch {
	case heading.MatchString(line) && len(t.Rows) > 0:
		t.section = apiCalls
		return Filler
	case rule.MatchString(line), t.layout != nil && t.layout.columns.readUnits(delimited):
		return Filler
	case t.layout == nil:
		t.layout = nvprofLayout()
	}
	row, ok := t.layout.columns.row(t, t.layout, delimited)
	if !ok && t.layout.parse != nil {
		row, ok = t.layout.parse(t, line)
	}
	if !ok {
		return Foreign
	}
	return t.add(row)
}

// add appends a row, or adds one of a trace to the total for its name.
func (t *Table) add(row Row) int {
	if t.traced == nil {
		t.traced, t.summed = map[string]int{}, map[summary]int{}
	}
	if row.Section == "" {
		if i, seen := t.traced[row.Name]; seen {
			t.Rows[i].Count(row.Time)
			return i
		}
		t.traced[row.Name] = len(t.Rows)
	} else if i, seen := t.summed[summary{row.Name, row.Time, row.Calls}]; seen && i < t.firstRow {
		return i // several of nsys's reports list the same work
	} else {
		t.summed[summary{row.Name, row.Time, row.Calls}] = len(t.Rows)
	}
	t.Rows = append(t.Rows, row)
	return len(t.Rows) - 1
}

// Run returns the table as a run, whose marks are the indexes of its rows.
func (t *Table) Run() *profile.Run {
	run := &profile.Run{Tool: profile.Table, GPUTime: t.GPUTime}
	for i, row := range t.Rows {
		row.Mark = i
		run.Totals = append(run.Totals, row.Total)
	}
	return run
}

// kindOf goes by a row's name, and returns otherwise where that says nothing.
func kindOf(name string, otherwise profile.Kind) profile.Kind {
	lower := strings.ToLower(name)
	switch bracketed := strings.HasPrefix(name, "[") || strings.HasPrefix(name, "Mem"); {
	case bracketed && strings.Contains(lower, "unified"):
		return profile.Migration
	case bracketed && slices.ContainsFunc([]string{"htod", "dtoh", "host-to-device", "device-to-host"},
		func(way string) bool { return strings.Contains(lower, way) }):
		return profile.Copy
	case strings.HasPrefix(name, "[") || strings.HasPrefix(name, "Memcpy ") || strings.HasPrefix(name, "Memset "):
		return profile.Activity
	case otherwise != profile.Kernel && apiName.MatchString(name):
		return profile.API
	}
	return otherwise
}

// parseDuration reads a time with its unit, or a bare number in the given one.
func parseDuration(s string, unit time.Duration, decimalMark byte) (time.Duration, bool) {
	number := strings.TrimRight(s, "numsµμ")
	n, ok := figure.Number(number, decimalMark)
	if number != s {
		unit = figure.TimeUnit(s[len(number):])
		n, ok = figure.Decimal(number)
	}
	const longest = float64(1000 * time.Hour)
	return time.Duration(math.Round(min(n*float64(unit), longest))), ok && unit > 0
}
