package totals

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A columns finds the cells of a table in CSV by the names in its header. A column that is missing is -1.
type columns struct {
	header cells.Header
	// A trace has a duration in place of a total, and no calls.
	percent, total, calls, least, most, duration int
	name, section, category, registers           int
	// units has the unit of each column of times. It is 0 where each time has its own.
	units map[int]time.Duration
}

// findColumns returns nil unless line is the header of a summary or of a trace.
func findColumns(line string) *columns {
	h := cells.ParseHeader(line)
	c := &columns{
		header: h, percent: h.Index("Time (%)", "Time(%)"), total: h.Index("Total Time", "Time"),
		calls: h.Index("Num Calls", "Calls", "Instances", "Count", "Operations"),
		least: h.Index("Min", "Minimum"), most: h.Index("Max", "Maximum"), duration: h.Index("Duration"),
		name: h.Index("Name", "Operation", "Range"), section: h.Index("Type"), category: h.Index("Category"),
		registers: h.Index("Registers Per Thread", "Reg/Trd", "Regs"), units: map[int]time.Duration{},
	}
	isSummary := min(c.percent, c.total, c.calls) >= 0
	isTrace := c.duration >= 0 && h.Index("Grid X", "GrdX") >= 0
	if c.name < 0 || !isSummary && !isTrace {
		return nil
	}
	for _, column := range []int{c.total, c.least, c.most, c.duration} {
		c.units[column] = figure.TimeUnit(h.Unit(column))
		if c.isNsys() && h.Unit(column) == "" {
			c.units[column] = time.Nanosecond
		}
	}
	return c
}

func (c *columns) isNsys() bool { return c.header.Index("Total Time", "Average") >= 0 }

// lists returns what the rows are, where their names do not say.
func (c *columns) lists() profile.Kind {
	if c.header.Has("Instances") && !c.header.Has("Range") {
		return profile.Kernel
	}
	return profile.Other
}

// readUnits reads the line that nvprof puts below its header, and reports whether line is that. C may be nil.
func (c *columns) readUnits(line string) bool {
	if c == nil {
		return false
	}
	record := cells.Split(line, c.header.Separator)
	if figure.TimeUnit(cells.At(record, max(c.total, c.duration))) == 0 {
		return false
	}
	for column := range c.units {
		c.units[column] = figure.TimeUnit(cells.At(record, column))
	}
	return true
}

// row reads a record. C may be nil.
func (c *columns) row(t *Table, l *layout, line string) (row Row, ok bool) {
	if c == nil {
		return row, false
	}
	record := cells.Split(line, c.header.Separator)
	cell := func(column int) string { return cells.At(record, column) }
	row.Name = cell(c.name)
	if row.Name == "" || c.header.Separator == '\t' && len(record) > len(c.header.Names) { // tabs in a name
		return row, false
	}
	if c.total < 0 {
		mark := c.header.DecimalMark(cell(c.duration))
		return tracedRow(row.Name, cell(c.duration), cell(c.registers), c.units[c.duration], mark)
	}
	share := strings.TrimRight(cell(c.percent), " %")
	mark := c.header.DecimalMark(slices.Delete(slices.Clone(record), c.name, c.name+1)...)
	at := strings.LastIndexAny(share, ".,")
	if at >= 0 { // a percentage has no thousands
		mark = share[at]
	}
	var hasShare, hasTime bool
	row.Percent, hasShare = figure.Decimal(share)
	row.Time, hasTime = parseDuration(cell(c.total), c.units[c.total], mark)
	row.Min, _ = parseDuration(cell(c.least), c.units[c.least], mark)
	row.Max, _ = parseDuration(cell(c.most), c.units[c.most], mark)
	row.Calls, _ = figure.Number(cell(c.calls), mark)
	if !hasShare || !hasTime || row.Calls < 1 {
		return row, false
	}
	section := cmp.Or(strings.TrimSuffix(cell(c.section), ":"), t.section)
	return t.classify(row, l, c.isNsys(), section, cell(c.category)), true
}
