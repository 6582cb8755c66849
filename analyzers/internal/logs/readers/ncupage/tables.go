package ncupage

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/measured"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/ncu"
)

// Tables reads the raw and source pages in CSV. Their records are too long for lines, so each is read in one piece.
var Tables = scan.Reader{Phrases: []string{"kernel name", "file path", "file name"}, Read: readTables}

func readTables(s *scan.Scanner, first logtext.Line) bool {
	if !ncu.PageStart(first.Delimited()) {
		return false
	}
	text, whole := s.Rest(first)
	page := ncu.ReadPage(text)
	if page.Problem != "" {
		s.Record.AddLimit(page.Problem)
	}
	if len(page.Run.Launches) == 0 {
		s.Record.Unchecked = cmp.Or(s.Record.Unchecked, page.Problem)
		return false
	}
	if !whole {
		s.Record.AddLimit("A page of ncu that is piped or gzipped is read only for its first megabytes; name the " +
			"plain file.")
	}
	s.Skip(first.Raw.Start + page.Length)
	s.AddProfile(page.Run)
	spanOf := func(at profile.Mark) lint.Span {
		return lint.Span{Start: first.Raw.Start + page.Spans[at].Start, End: first.Raw.Start + page.Spans[at].End}
	}
	for _, l := range page.Run.Launches {
		measured.SeeLaunch(s, l, spanOf(l.Mark), spanOf(l.Mark))
	}
	for _, line := range profile.HotLines(page.Run) {
		measured.SeeLine(s, line.Place, line.Figures, spanOf(line.Mark))
	}
	for _, c := range profile.Diagnose(page.Run) {
		measured.Fault(s, c, first.Origin, spanOf(c.Mark))
		measured.Rank(s, c)
	}
	return true
}
