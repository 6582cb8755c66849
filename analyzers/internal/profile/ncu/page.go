package ncu

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A Page is a raw or a source page that was read. The marks of its run are indexes of Spans.
type Page struct {
	Run *profile.Run
	// Spans locates cells in the page's text.
	Spans []lint.Span
	// Length is how much of the text is the page.
	Length int
	// Problem says in a sentence why part of the page was not read, or is "".
	Problem string
}

// A pageReader fills a page.
type pageReader struct {
	Page
	text string
	csv  *csv.Reader
	// record is the one that was read last, and start the offset of its line.
	record []string
	start  int
}

// PageStart reports whether a line is the first of a raw or a source page in CSV.
func PageStart(line string) bool {
	return sourceTitle.MatchString(line) || isRawHeader(cells.ParseHeader(line))
}

// HoldsPage reports whether the start of a text has the first line of such a page.
func HoldsPage(head string) bool {
	for line := range strings.Lines(head) {
		if (strings.Contains(line, "Kernel Name") || strings.Contains(line, "File ")) && PageStart(line) {
			return true
		}
	}
	return false
}

func isRawHeader(h cells.Header) bool {
	return h.Has("ID", "Kernel Name") && slices.ContainsFunc(h.Names, func(name string) bool {
		return strings.Contains(name, "__")
	})
}

// sourceTitle captures the separator. A tab is a space in a line that was cleaned.
var sourceTitle = lazy.New(`^"?(?:File Path|File Name|Kernel Name)"?([,;\t ])`)

// ReadPage reads the page that starts text. Its run has no launches if it is none.
func ReadPage(text string) Page {
	first, _, _ := strings.Cut(text, "\n")
	header := cells.ParseHeader(first)
	r := &pageReader{Page: Page{Run: &profile.Run{Tool: profile.Compute}, Spans: []lint.Span{{}}}, text: text}
	switch m := sourceTitle.FindStringSubmatch(first); {
	case isRawHeader(header):
		r.csv = cells.NewReader(text, header.Separator)
		r.readRaw(header)
	case m != nil && m[1] != " ":
		r.csv = cells.NewReader(text, rune(m[1][0]))
		r.readSource()
	}
	return r.Page
}

// next reads a record, and reports whether there was one. The one before it counts as part of the page.
func (r *pageReader) next() bool {
	var err error
	r.Length = int(r.csv.InputOffset())
	r.start = len(r.text) - len(strings.TrimLeft(r.text[r.Length:], "\r\n"))
	r.record, err = r.csv.Read()
	return err == nil
}

// atEnd reports whether the record is the last, and has no line end.
func (r *pageReader) atEnd() bool {
	return int(r.csv.InputOffset()) == len(r.text) && !strings.HasSuffix(r.text, "\n")
}

// mark returns the mark of the cells of the record from one column to another.
func (r *pageReader) mark(first, last int) profile.Mark {
	end := r.start + len(strings.TrimRight(r.text[r.start:r.csv.InputOffset()], "\r\n"))
	offset := func(column int) int {
		if column >= len(r.record) {
			return end + 1
		}
		_, at := r.csv.FieldPos(column)
		return min(r.start+at-1, end)
	}
	start := min(offset(first), end)
	r.Spans = append(r.Spans, lint.Span{Start: start, End: max(offset(last+1)-1, start)})
	return len(r.Spans) - 1
}

// readRaw reads a row for each launch. The row below the header has the units.
func (r *pageReader) readRaw(header cells.Header) {
	id, kernel, device := header.Index("ID"), header.Index("Kernel Name"), header.Index(deviceName)
	var used []int
	for column, name := range header.Names {
		if profile.Uses(name) {
			used = append(used, column)
		}
	}
	width := len(header.Names)
	for header.Names[width-1] == "" { // a spreadsheet may add separators
		width--
	}
	var units []string
	r.next()
	for r.next() {
		_, isRow := figure.Decimal(cells.At(r.record, id))
		switch {
		case units == nil && cells.At(r.record, id) == "":
			units = r.record
			continue
		case !isRow:
			return
		case len(r.record) < width:
			r.Problem = "A row of ncu's raw page is cut off, so that launch and any after it were not read."
			r.Length = int(r.csv.InputOffset())
			return
		}
		l := &profile.Launch{Kernel: cells.At(r.record, kernel), Mark: r.mark(kernel, kernel)}
		mark := header.DecimalMark(r.cellsIn(used)...)
		for _, column := range used {
			value, ok := figure.Number(cells.At(r.record, column), mark)
			if ok {
				SetMetric(l, header.Names[column], cells.At(units, column), value, l.Mark)
			}
		}
		r.Run.Launches, r.Run.GPU.Name = append(r.Run.Launches, l), cells.At(r.record, device)
	}
}

func (r *pageReader) cellsIn(columns []int) (texts []string) {
	for _, column := range columns {
		texts = append(texts, cells.At(r.record, column))
	}
	return texts
}
