package ncu

import (
	"iter"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A PageLine is one line of a page.
type PageLine struct {
	Text string
	// Span locates a part of Text in its document.
	Span func(start, end int) lint.Span
}

// A Page is a raw or a source page that was read. The marks of its run are indexes of Spans.
type Page struct {
	Run   *profile.Run
	Spans []lint.Span
	// End is the offset at which its last line ends. Followed is true if there is other text after that.
	End      int
	Followed bool
	// Problem says in a sentence why part of the page was not read, or is "".
	Problem string
}

// HoldsPage reports whether the start of a text shows a raw or a source page in CSV.
func HoldsPage(head string) bool {
	for line := range strings.Lines(head) {
		if strings.Contains(line, "Kernel Name") || strings.Contains(line, "Instructions Executed") {
			h := cells.ParseHeader(line)
			if isRawHeader(h) || isSourceHeader(h) {
				return true
			}
		}
	}
	return false
}

func isRawHeader(h cells.Header) bool {
	return h.Has("ID", "Kernel Name") && slices.ContainsFunc(h.Names, func(name string) bool {
		return strings.Contains(name, "__")
	})
}

// A lineReader reads the lines of one kind of page.
type lineReader interface {
	// read reports whether a line is part of the page.
	read(line PageLine) bool
	finish()
}

// ReadPage reads the page that starts with the first of some lines. Its run has no launches if there is none.
func ReadPage(lines iter.Seq[PageLine]) *Page {
	page := &Page{Run: &profile.Run{Tool: profile.Compute}, Spans: []lint.Span{{}}}
	var reader lineReader = &sourceReader{Page: page}
	first := true
	for line := range lines {
		if first && isRawHeader(cells.ParseHeader(line.Text)) {
			reader = &rawReader{Page: page}
		}
		first, page.Followed = false, !reader.read(line)
		if page.Followed {
			break
		}
		page.End = line.Span(0, len(line.Text)).End
	}
	reader.finish()
	return page
}

func (p *Page) mark(span lint.Span) profile.Mark {
	p.Spans = append(p.Spans, span)
	return len(p.Spans) - 1
}

// A rawReader reads the raw page, which has a row of names, a row of units, and a row for each launch.
type rawReader struct {
	*Page
	header cells.Header
	units  []string
	// used lists the columns of the metrics that matter.
	used []int
}

func (r *rawReader) read(line PageLine) bool {
	if r.header.Names == nil {
		r.readHeader(line.Text)
		return true
	}
	record := cells.Split(line.Text, r.header.Separator)
	id, kernel := cells.At(record, r.header.Index("ID")), r.header.Index("Kernel Name")
	_, numbered := figure.Decimal(id)
	switch {
	case r.units == nil && id == "":
		r.units = record
		return true
	case !numbered:
		return false
	case len(record) < len(r.header.Names):
		r.Problem = "A row of ncu's raw page is cut off, so that launch was not read."
		return true
	}
	name := line.Span(cells.Locate(line.Text, r.header.Separator, kernel, kernel))
	l := &profile.Launch{Kernel: cells.At(record, kernel), Mark: r.mark(name)}
	var values []string
	for _, column := range r.used {
		values = append(values, record[column])
	}
	decimalMark := r.header.DecimalMark(values...)
	for _, column := range r.used {
		value, ok := figure.Number(record[column], decimalMark)
		if ok {
			SetMetric(l, r.header.Names[column], cells.At(r.units, column), value, l.Mark)
		}
	}
	r.Run.Launches, r.Run.GPU.Name = append(r.Run.Launches, l), cells.At(record, r.header.Index(deviceName))
	return true
}

func (r *rawReader) readHeader(line string) {
	r.header = cells.ParseHeader(line)
	for r.header.Names[len(r.header.Names)-1] == "" { // a spreadsheet may add separators
		r.header.Names = r.header.Names[:len(r.header.Names)-1]
	}
	for column, name := range r.header.Names {
		if profile.Uses(name) {
			r.used = append(r.used, column)
		}
	}
}

func (r *rawReader) finish() {}
