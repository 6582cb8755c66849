package scan

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// glance is how much is read at a time while no line holds a phrase. The window then stays in the processor's cache.
const glance = 512 << 10

// Stream reads a log through a sliding window, and keeps an excerpt as its document. The window is filled only when
// there is a line to show, since readers may look ahead.
func (x *Index) Stream(ctx context.Context, path string, r io.Reader) (*record.Log, error) {
	s := newScanner(x, "")
	s.streaming = true
	defer s.release()
	in := &lineReader{r: r, buffer: make([]byte, 0, 2*chunk+margin+logtext.Behind)}
	kept := &excerpt{lines: map[int]keptLine{}, first: lineCount{all: 1, feeds: 1}}
	for more, last := glance, false; !last; {
		var err error
		last, err = in.fill(more)
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		text := in.text()
		*s.window = logtext.Window{Text: text, Base: s.window.Base}
		if s.at == 0 && s.refuse(&lint.Document{Path: path, Text: text}) {
			return &record.Log{Doc: &lint.Document{Path: path, LineNumbers: []int{1}}, Record: s.Record}, nil
		}
		more = glance
		if last || in.isFull() {
			end := len(text)
			if !last {
				end = lines.Start(text, end-margin)
			}
			s.scanAll(ctx, s.window.Base+end)
			kept.add(s.window, s.Record, in.breaks)
		} else if s.skipToPhrase() {
			more = cap(in.buffer)
			continue
		}

		read := lines.Start(text, max(s.at-s.window.Base-logtext.Behind, 0))
		if strings.HasSuffix(text[:read], "\r") && strings.HasPrefix(text[read:], "\n") {
			read++
		}
		kept.first = kept.first.after(text[:read])
		s.window.Base += read
		in.discard(read)
	}
	kept.first = kept.first.after(in.text())
	return &record.Log{Doc: kept.assemble(path, s.Record), Record: s.Record}, ctx.Err()
}

// skipToPhrase passes over the window's lines until shortly before a phrase or its end. It reports whether there is a
// phrase.
func (s *Scanner) skipToPhrase() (found bool) {
	// This is more than a phrase can take, with the widest gaps between its words.
	const longestPhrase = 8 << 10
	text, from := s.window.Text, s.at-s.window.Base
	end := len(text)
	for at := range s.index.filter.All(text, from, end) {
		end, found = at, true
		break
	}
	end = lines.Start(text, max(end-longestPhrase, from))
	if end > from {
		s.advance(lines.Next(text, end-1))
	}
	return found
}
