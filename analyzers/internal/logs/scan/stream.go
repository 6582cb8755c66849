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

// Stream reads a log through a sliding window, and keeps an excerpt as its document.
func (x *Index) Stream(ctx context.Context, path string, r io.Reader) (*record.Log, error) {
	s := newScanner(x, "")
	s.streaming = true
	defer s.release()
	in := &lineReader{r: r, buffer: make([]byte, 0, 2*chunk+margin+logtext.Behind)}
	kept := &excerpt{lines: map[int]keptLine{}, first: lineCount{all: 1, feeds: 1}}
	for last := false; !last; {
		var err error
		last, err = in.fill()
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		text := in.text()
		*s.window = logtext.Window{Text: text, Base: s.window.Base}
		if s.at == 0 && s.refuse(&lint.Document{Path: path, Text: text}) {
			return &record.Log{Doc: &lint.Document{Path: path, LineNumbers: []int{1}}, Record: s.Record}, nil
		}
		end := len(text)
		if !last {
			end = lines.Start(text, end-margin)
		}
		s.scanAll(ctx, s.window.Base+end)
		kept.add(s.window, s.Record, in.breaks)

		read := lines.Start(text, max(end-logtext.Behind, 0))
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
