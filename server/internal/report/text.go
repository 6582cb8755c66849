package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/plaintext"
	"github.com/warplint/warplint/server/internal/position"
)

const (
	// margin lines a finding's details up with its source line.
	margin = "        "
	// maxNotes bounds the related places that are shown for one finding.
	maxNotes = 5
)

type textWriter struct {
	opts Options
	out  *bufio.Writer

	files, known int
	// unchecked and partial count the files that were not checked, or not whole.
	unchecked, partial int
	found              map[analyzers.Severity]int
	safe, review       int
	worst              *analyzers.Finding
}

// NewText returns a writer of the report that people read. Its first line for
// each finding is in the form that compilers use.
func NewText(out io.Writer, opts Options) Writer {
	return &textWriter{opts: opts, out: bufio.NewWriter(out), found: map[analyzers.Severity]int{}}
}

func (w *textWriter) Add(file *File) {
	w.count(file)
	for _, f := range causesFirst(file.Findings) {
		w.found[f.Severity]++
		if w.opts.shows(f) {
			w.finding(file, f.Finding)
			w.tally(f.Finding)
		}
	}
	if w.opts.Stats {
		fmt.Fprintf(w.out, "%s %s\n", w.opts.paint(bold, file.Name+":"), Printable(file.Stats.describe()))
		for _, kernel := range file.Stats.Coverage {
			for _, line := range kernel.describe() {
				fmt.Fprintln(w.out, Printable(line))
			}
		}
	}
	_ = w.out.Flush() // the error stays, for Close
}

// causesFirst puts last the failures that probably follow from another, which a log may well print first.
func causesFirst(findings []Finding) []Finding {
	var causes, consequences []Finding
	for _, f := range findings {
		if f.Consequence {
			consequences = append(consequences, f)
		} else {
			causes = append(causes, f)
		}
	}
	return append(causes, consequences...)
}

func (w *textWriter) finding(file *File, f *analyzers.Finding) {
	style := severityStyle(f.Severity)
	fmt.Fprintln(w.out, w.heading(w.opts.place(file, file.doc, f.Span), style, f.Severity.String()),
		w.opts.paint(bold, f.Message), w.opts.paint(dim, "["+f.Rule.ID+"]"))
	w.context(file, f.Span, -w.opts.Context, -1)
	w.source(file, file.doc, f.Span, style)
	w.context(file, f.Span, 1, w.opts.Context)
	for _, r := range f.Related[:min(len(f.Related), maxNotes)] {
		fmt.Fprintln(w.out, w.heading(w.opts.place(file, r.Doc, r.Span), cyan, "note"), Printable(r.Message))
		w.source(file, r.Doc, r.Span, cyan)
	}
	more := len(f.Related) - maxNotes
	if more > 0 {
		rest := "and " + Count(more, "more place")
		if !w.opts.NoAdvice {
			rest += ", which --format json lists"
		}
		fmt.Fprintln(w.out, margin+rest)
	}
	for _, fix := range f.Fixes {
		if fix.Level == analyzers.Shown {
			fmt.Fprintln(w.out, margin+w.opts.paint(green, "try:"), Printable(fix.Title))
			w.block(fix.Text, margin+"  ")
		} else {
			fmt.Fprintln(w.out, margin+w.opts.paint(green, "fix ("+string(fix.Level)+"):"), Printable(fix.Title))
		}
	}
	if w.opts.Explain {
		fmt.Fprintln(w.out)
		w.block(plaintext.Render(f.Explanation(), w.opts.Width-len(margin)), margin)
	}
	fmt.Fprintln(w.out)
}

func (w *textWriter) heading(at place, s style, label string) string {
	return w.opts.paint(bold, fmt.Sprintf("%s:%d:%d:", at.Path, at.Line, at.Column)) + " " + w.opts.paint(s, label+":")
}

func (w *textWriter) source(file *File, doc *analyzers.Document, span analyzers.Span, s style) {
	gutter := fmt.Sprintf("%5d |", w.opts.place(file, doc, span).Line)
	before, marked, after := file.line(doc, span)
	line, carets := excerpt(before, marked, after, w.opts.Width-len(gutter)-1)
	fmt.Fprintln(w.out, w.opts.paint(dim, gutter), line)
	fmt.Fprintln(w.out, w.opts.paint(dim, fmt.Sprintf("%*s", len(gutter), "|")), w.opts.paint(s, carets))
}

// context prints the lines at distances from first to last from that of span.
func (w *textWriter) context(file *File, span analyzers.Span, first, last int) {
	lines := file.lines(file.doc)
	own := lines.Position(span.Start, position.Bytes).Line
	ownNumber := w.opts.position(file, file.doc, span.Start).Line
	for i := max(own+first, 0); i <= own+last; i++ {
		start, end := lines.Line(i)
		number := w.opts.position(file, file.doc, start).Line
		if start < len(file.doc.Text) && number-ownNumber == i-own {
			gutter := fmt.Sprintf("%5d |", number+1)
			line, _ := excerpt("", "", file.doc.Text[start:end], w.opts.Width-len(gutter)-1)
			fmt.Fprintln(w.out, w.opts.paint(dim, gutter), line)
		}
	}
}

func (w *textWriter) block(text, indent string) {
	for line := range strings.Lines(plaintext.Indent(text, indent)) {
		fmt.Fprintln(w.out, Printable(strings.TrimRight(line, "\r\n")))
	}
}
