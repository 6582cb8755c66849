package ncu

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A sourceReader reads the source page, which has a table for each function of each file of each launch.
type sourceReader struct {
	*Page
	file   string
	header cells.Header
	// columns has the column of each counter, and line and address those of a row's line and instruction.
	columns       []int
	line, address int
	// short is true if the last row had too few cells.
	short bool

	launch *profile.Launch
	// files holds those that the launch has had a table for, and instructions the counts of each of its addresses.
	files        []string
	instructions map[string]profile.Counts
}

// title matches the lines above a table. A tab in them may have become a space.
var title = lazy.New(`^"?(File|Function|Kernel) (?:Path|Name)"?[,;\t ]"?(.*?)"?[,;\t]*$`)

func isSourceHeader(h cells.Header) bool {
	return h.Has("Source") && h.Index("Line No", "Address") >= 0
}

func (s *sourceReader) read(line PageLine) bool {
	m := title.FindStringSubmatchIndex(line.Text)
	switch {
	case m != nil && line.Text[m[2]:m[3]] == "File":
		s.file, s.header = line.Text[m[4]:m[5]], cells.Header{}
	case m != nil:
		s.beginTable(line.Text[m[4]:m[5]], line.Span(m[4], m[5]))
		s.header = cells.Header{}
	case s.header.Names == nil:
		return s.readHeader(line.Text)
	default:
		return s.readRow(line)
	}
	return true
}

func (s *sourceReader) readHeader(line string) bool {
	h := cells.ParseHeader(line)
	if !isSourceHeader(h) {
		return false
	}
	s.header, s.line, s.address, s.columns = h, h.Index("Line No"), h.Index("Address"), nil
	for _, c := range counters {
		s.columns = append(s.columns, h.Index(c.column))
	}
	return true
}

// beginTable starts a new launch, unless the table is of another file of the same one.
func (s *sourceReader) beginTable(kernel string, at lint.Span) {
	if s.launch == nil || s.launch.Kernel != kernel || slices.Contains(s.files, s.file) {
		s.endLaunch()
		s.launch = &profile.Launch{Kernel: kernel, Mark: s.mark(at), CountsSource: true}
		s.files, s.instructions = nil, map[string]profile.Counts{}
	}
	s.files = append(s.files, s.file)
}

func (s *sourceReader) finish() {
	s.endLaunch()
	switch {
	case len(s.Run.Launches) == 0 && s.header.Names != nil:
		s.Problem = "This source page of ncu has no counters. Export it with --print-source cuda,sass."
	case s.short && !s.Followed:
		s.Problem = "The source page of ncu is cut off, so the counters of its last kernel may be too low."
	}
}

func (s *sourceReader) readRow(line PageLine) bool {
	record := cells.Split(line.Text, s.header.Separator)
	s.short = len(record) < len(s.header.Names)
	number, isLine := figure.Decimal(cells.At(record, s.line))
	address := cells.At(record, s.address)
	isLocated := isLine || strings.HasPrefix(address, "0x")
	if !isLocated {
		return !s.short // a full row of another kind is still part of the table
	}
	if s.launch == nil || s.short {
		return true
	}
	// ncu does not escape the quotes in a line of source, so its commas may add cells.
	shift := 0
	if isLine {
		shift = max(len(record)-len(s.header.Names), 0)
	}
	var counts profile.Counts
	for i, column := range s.columns {
		if column >= 0 {
			*counters[i].in(&counts), _ = figure.Number(cells.At(record, column+shift), 0)
		}
	}
	switch {
	case !isLine:
		s.instructions[address] = counts // an instruction may be listed under several lines
	case counts != profile.Counts{}:
		at := s.mark(line.Span(cells.Locate(line.Text, s.header.Separator, s.line, s.line+1+shift)))
		s.launch.Lines = append(s.launch.Lines, profile.Line{
			File: s.file, Number: int(min(number, math.MaxInt32)), Mark: at, Counts: counts,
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
