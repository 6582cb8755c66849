// Package command records the commands that a log quotes, and whether a tool answered them.
package command

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/quoted"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/perfstat"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

const (
	// answerLines is how far below a command its answer is sought. A prompt for a password, or a little of the
	// program's own output, may come first.
	answerLines = 3
)

// toolVoice starts the lines that NVIDIA's tools print about themselves.
var toolVoice = lazy.New(`^(==(\d+|=+|[A-Z]+)== |(nvcc|ptxas|nvlink) (fatal|error|warning|info) ?:|nvcc: )`)

// Reader reads the commands that a log quotes.
var Reader = scan.Reader{Phrases: commands.Phrases(), Read: read}

func read(s *scan.Scanner, line logtext.Line) bool {
	if toolVoice.MatchString(line.S) ||
		!s.Record.HasRoom(len(s.Record.Quotes), record.MaxEntries, "quoted commands were examined") ||
		len(s.Record.Quotes) > 0 && line.Raw.Start < s.Record.Quotes[len(s.Record.Quotes)-1].Span.End {
		return false
	}
	text, last := quoted.Join(line)
	if len(quoted.Parse(nil, text)) > 0 {
		answered := slices.ContainsFunc(logtext.Take(last.Below(), answerLines), func(l logtext.Line) bool {
			_, counter := perfstat.ParseRow(l.S)
			return toolVoice.MatchString(l.S) || counter && strings.Contains(text.S, "perf stat")
		})
		s.Record.Quotes = append(s.Record.Quotes, record.Quote{Span: text.Whole(), Answered: answered})
	}
	return false
}
