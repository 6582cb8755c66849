package ncu

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A sourceReader reads the source page, which has a table for each function of each file of each launch.
type sourceReader struct {
	*pageReader
	file   string
	header cells.Header
	// columns has the column of each counter, and line and address those of a row's line and instruction.
	columns       []int
	line, address int

	launch *profile.Launch
	// files holds those that the launch has had a table for, and instructions the counts of each of its addresses.
	files        []string
	instructions map[string]profile.Counts
}

func (r *pageReader) readSource() {
	s := &sourceReader{pageReader: r}
	for s.next() && s.readRecord() {
	}
	s.endLaunch()
	if len(r.Run.Launches) == 0 && s.header.Has("Line No", "Source") {
		r.Problem = "This source page of ncu has no counters. Export it with --print-source cuda,sass."
	}
}

// readRecord reports whether the record is part of the page.
func (s *sourceReader) readRecord() bool {
	switch title := cells.At(s.record, 0); {
	case title == "File Path" || title == "File Name":
		s.file = cells.At(s.record, 1)
	case title == "Function Name" || title == "Kernel Name":
		s.beginTable(cells.At(s.record, 1))
	case slices.Contains(s.record, "Source") && (slices.Contains(s.record, "Line No") || slices.Contains(s.record, "Address")):
		s.header = cells.Header{Names: s.record, Separator: s.csv.Comma}
		s.line, s.address, s.columns = s.header.Index("Line No"), s.header.Index("Address"), nil
		for _, c := range counters {
			s.columns = append(s.columns, s.header.Index(c.column))
		}
	case s.header.Names == nil:
		return false
	case len(s.record) < len(s.header.Names) && s.atEnd():
		s.Problem = "The source page of ncu is cut off, so the counters of its last kernel may be too low."
	default:
		return s.readRow()
	}
	return true
}

// beginTable starts a new launch, unless the table is of another file of the same one.
func (s *sourceReader) beginTable(kernel string) {
	if s.launch == nil || s.launch.Kernel != kernel || slices.Contains(s.files, s.file) {
		s.endLaunch()
		s.launch = &profile.Launch{Kernel: kernel, Mark: s.mark(1, 1), CountsSource: true}
		s.files, s.instructions = nil, map[string]profile.Counts{}
	}
	s.files = append(s.files, s.file)
}

func (s *sourceReader) readRow() bool {
	number, isLine := figure.Decimal(cells.At(s.record, s.line))
	address := cells.At(s.record, s.address)
	if s.launch == nil || !isLine && !strings.HasPrefix(address, "0x") {
		return isLine || len(s.record) >= len(s.header.Names)
	}
	// ncu does not escape the quotes in a line of source, so its commas may add cells.
	shift := 0
	if isLine {
		shift = max(len(s.record)-len(s.header.Names), 0)
	}
	var counts profile.Counts
	for i, column := range s.columns {
		if column >= 0 {
			*counters[i].in(&counts), _ = figure.Number(cells.At(s.record, column+shift), 0)
		}
	}
	switch {
	case !isLine:
		s.instructions[address] = counts // inlined code is listed under its call too
	case counts != profile.Counts{}:
		s.launch.Lines = append(s.launch.Lines, profile.Line{
			File: s.file, Number: int(min(number, math.MaxInt32)), Mark: s.mark(s.line, s.line+1), Counts: counts,
		})
	}
	return true
}

func (s *sourceReader) endLaunch() {
	if s.launch == nil {
		return
	}
	var all profile.Counts
	for _, address := range slices.Sorted(maps.Keys(s.instructions)) {
		all.Add(s.instructions[address])
	}
	if len(s.instructions) == 0 {
		for _, line := range s.launch.Lines {
			all.Add(line.Counts)
		}
	}
	if all != (profile.Counts{}) {
		s.launch.SetCounts(all)
		s.Run.Launches = append(s.Run.Launches, s.launch)
	}
}
