// Package scan passes over a log once, and shows each line that holds a phrase to the readers that asked for it.
//
// Readers may look a bounded way around the line, and keep nothing between calls but in the record. So a scan can
// run on a stream, or resume when a log has grown. The package knows no format of text.
package scan

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// A Scanner fills a record from the lines in a window.
type Scanner struct {
	Record *record.Record
	index  *Index
	window *logtext.Window
	// at is the offset of the first line that is still to be scanned.
	at int
	// streaming is true if the text is not kept, so that hovers would have nothing to explain.
	streaming bool
	// unbounded is true once a reader has looked further ahead than a later scan could resume from.
	unbounded bool

	// line locates the line that is being shown, text is its cleaned text, and readers lists those that want it.
	line    lint.Span
	text    string
	readers []int
	scratch []byte
	// familiar maps the shape of a frequent line to the index of its cause.
	familiar map[string]int
}

func newScanner(x *Index, text string) *Scanner {
	return &Scanner{
		Record: record.New(), index: x, window: &logtext.Window{Text: text}, familiar: map[string]int{},
	}
}

// release lets go of the text, which the lines that the record holds would keep alive.
func (s *Scanner) release() { *s.window = logtext.Window{} }

func (s *Scanner) scanAll(ctx context.Context, end int) {
	for s.at < end && ctx.Err() == nil {
		s.scan(min(s.at+chunk, end))
	}
}

// scan reads the lines that start before end.
func (s *Scanner) scan(end int) {
	text, base := s.window.Text, s.window.Base
	from, stop := s.at-base, lines.Next(text, end-1-base)
	s.advance(stop)
	for from < stop {
		from = s.showLines(from, stop)
	}
}

// advance makes the next scan start at an offset of the window.
func (s *Scanner) advance(to int) {
	if s.at == 0 {
		s.Record.OnSubject = mentionsGPU(s.window.Text)
	}
	s.at = s.window.Base + to
}

// showLines shows the lines between two offsets of the window. It returns stop, or else the end of a long report
// that a reader has taken, which need not be searched.
func (s *Scanner) showLines(from, stop int) int {
	base := s.window.Base
	var wanted []int
	var extent lint.Span
	for at, phrase := range s.index.filter.All(s.window.Text, from, stop) {
		if base+at >= extent.End {
			s.show(extent, wanted)
			taken := s.Record.Done[""] - base
			if taken > at {
				return taken
			}
			extent, wanted = s.window.Extent(base+at), wanted[:0]
		}
		if !slices.Contains(wanted, s.index.owners[phrase]) {
			wanted = append(wanted, s.index.owners[phrase])
		}
	}
	s.show(extent, wanted)
	return stop
}

// show gives the line in extent to the readers that want it.
func (s *Scanner) show(extent lint.Span, wanted []int) {
	if len(wanted) == 0 || extent.End <= s.Record.Done[""] {
		return
	}
	if screen := s.index.readers[wanted[0]].Screen; len(wanted) == 1 && screen != nil && !screen(s.window, extent) {
		return
	}
	defer s.Record.CapCauses(len(s.Record.Causes), len(s.Record.Repeats))
	defer func() {
		cause := recover()
		if cause != nil && s.Record.Failure == nil {
			s.Record.Failure = &lint.Failure{Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	line := s.window.At(extent.Start)
	if s.Taken(line) {
		return
	}
	slices.Sort(wanted)
	s.line, s.text, s.readers = line.Raw, line.Full.S, wanted
	if s.countFamiliar(line.Origin) {
		return
	}
	known := len(s.Record.Causes)
	for _, i := range wanted {
		if s.index.readers[i].Read(s, line) {
			break
		}
	}
	if len(s.Record.Causes) > known {
		s.Record.Causes[known].Locate(raisedAt(line))
	}
}

// TakeAll keeps the text of origin before an offset from the other readers, for a report that was read with
// [logtext.Line.Onward]. The scan can then not be resumed.
func (s *Scanner) TakeAll(origin string, end int) { s.Record.Done[origin], s.unbounded = end, true }

// Streams reports whether the log may go on beyond the text that readers can see.
func (s *Scanner) Streams() bool { return s.streaming }

// Taken reports whether line is part of a report that was already read.
func (s *Scanner) Taken(line logtext.Line) bool {
	return line.Raw.Start < max(s.Record.Done[line.Origin], s.Record.Done[""])
}

// Take keeps the lines of first's origin, up to last, from the other readers.
func (s *Scanner) Take(first, last logtext.Line) {
	const mostOrigins = 4096
	if len(s.Record.Done) > mostOrigins {
		clear(s.Record.Done)
	}
	s.Record.Done[first.Origin] = last.Raw.End
}
