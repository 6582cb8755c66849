package logsource

import (
	"github.com/aymanbagabas/go-udiff"

	"github.com/warplint/warplint/analyzers"
)

// moves are the whole lines that differ between two texts, in order.
type moves []udiff.Edit

func movesBetween(before, after string) moves {
	if before == after {
		return nil
	}
	return udiff.Lines(before, after)
}

// of returns where a span within one line has gone. If that line was changed, it
// returns the start of what took its place, and false.
func (m moves) of(span analyzers.Span) (_ analyzers.Span, intact bool) {
	shift := 0
	for _, edit := range m {
		switch {
		case edit.End <= span.Start:
			shift += len(edit.New) - (edit.End - edit.Start)
		case edit.Start <= span.Start:
			return analyzers.Span{Start: edit.Start + shift, End: edit.Start + shift}, false
		}
	}
	return analyzers.Span{Start: span.Start + shift, End: span.End + shift}, true
}
