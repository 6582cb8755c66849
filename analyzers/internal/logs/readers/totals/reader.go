package totals

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/measured"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// maxBetweenTables bounds the lines that nsys prints between the tables of one run.
const maxBetweenTables = 12

var (
	phrases = []string{
		"time(%)", "time (%)", "gpu activities:", "api calls:", "self cpu", "grid size", "grid x", "grdx",
	}
	columnName = lazy.New(`[A-Za-z]+`)
)

// Reader reads the summary tables of nvprof, nsys and PyTorch.
var Reader = scan.Reader{Phrases: phrases, Read: read}

// read reads the tables of one profile. It leaves the lines between them to the other readers.
func read(s *scan.Scanner, first logtext.Line) bool {
	progress := "tables of " + first.Origin
	if first.Raw.Start < s.Record.Done[progress] {
		return true
	}
	table := &Table{}
	var rowLines []logtext.Line // the first line of each row
	add := func(line logtext.Line) bool {
		switch row := table.Add(line.S, line.Delimited().S); {
		case row == Foreign:
			return false
		case row == Header:
			explainHeader(s, line)
		case row >= 0:
			s.Note(line.Whole(), func() string { return table.Explain(row) })
			if row == len(rowLines) {
				rowLines = append(rowLines, line)
			}
		}
		s.Record.Done[progress] = line.Raw.End
		return true
	}
	if !add(first) {
		return false
	}
	gap := 0
	for line := range first.Below() {
		if add(line) {
			gap = 0
		} else {
			gap++
			if gap > maxBetweenTables || endsProfile(line.S) {
				break
			}
		}
	}
	recordTable(s, table, rowLines)
	return true
}

// endsProfile reports whether a line that is not part of a table shows that no more of this run's will follow.
func endsProfile(line string) bool {
	return logtext.HasAny(line, "Profiling result", "Profiling application", "nsys ", "nvprof ", "Time(%)", "Time (%)",
		"Self CPU")
}

func explainHeader(s *scan.Scanner, line logtext.Line) {
	for _, at := range columnName.FindAllStringIndex(line.S, 64) {
		text := explainColumn(line.S[at[0]:at[1]])
		if text != "" {
			s.Note(line.Span(at[0], at[1]), func() string { return text })
		}
	}
}

func recordTable(s *scan.Scanner, table *Table, lines []logtext.Line) {
	if len(table.Rows) == 0 {
		return
	}
	run := table.Run()
	s.AddProfile(run)
	for i, row := range table.Rows {
		at := strings.Index(lines[i].S, row.Name)
		if row.Kind == profile.Kernel && at >= 0 {
			s.SeeKernel(lint.Measurement{
				Kernel: row.Name, Span: lines[i].Span(at, at+len(row.Name)), Time: row.Time, Calls: int(row.Calls),
				Registers: row.Registers,
			}, lines[i].Whole())
		}
	}
	for _, c := range profile.Diagnose(run) {
		line := lines[c.Mark]
		if line.Origin == "" { // the ranks of a job show one bottleneck, but each run of a log has its own
			c.Title = c.Message
		}
		measured.Fault(s, c, line.Origin, line.Whole())
	}
}
