package ncupage

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/measured"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/ncu"
)

// Tables reads the raw and source pages in CSV. Their records are too long for lines of the usual length, and their
// causes are ranked over the whole page, so each page is read in one piece.
var Tables = scan.Reader{Phrases: []string{"kernel name", "file path", "file name"}, Read: readTables}

func readTables(s *scan.Scanner, first logtext.Line) bool {
	if !logtext.HasAny(first.S, "Kernel Name", "File Path", "File Name") {
		return false
	}
	page := ncu.ReadPage(func(yield func(ncu.PageLine) bool) {
		for line := range first.Onward() {
			text := line.Delimited()
			if !yield(ncu.PageLine{Text: text.S, Span: text.Span}) {
				return
			}
		}
	})
	if page.Problem != "" {
		s.Record.AddLimit(page.Problem)
	}
	if len(page.Run.Launches) == 0 {
		s.Record.Unchecked = cmp.Or(s.Record.Unchecked, page.Problem)
		return false
	}
	if s.Streams() && !page.Followed {
		s.Record.AddLimit("Only the first megabytes of ncu's page may have been read; give it a plain file.")
	}
	s.TakeAll(first.Origin, page.End)
	s.AddProfile(page.Run)
	for _, l := range page.Run.Launches {
		measured.SeeLaunch(s, l, page.Spans[l.Mark], page.Spans[l.Mark])
	}
	for _, line := range profile.HotLines(page.Run) {
		measured.SeeLine(s, line.Place, line.Figures, page.Spans[line.Mark])
	}
	for _, c := range profile.Diagnose(page.Run) {
		measured.Fault(s, c, first.Origin, page.Spans[c.Mark])
		measured.Rank(s, c)
	}
	return true
}
