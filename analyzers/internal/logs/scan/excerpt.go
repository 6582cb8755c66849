package scan

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

const (
	// contextLines is how many lines an excerpt keeps on either side of one that matters, and maxContext how much of
	// each.
	contextLines = 2
	maxContext   = 1 << 10
	// maxExcerpt is the size past which an excerpt takes only the lines that findings start on.
	maxExcerpt = 8 << 20
)

// A lineCount numbers a line in two ways: by all line ends, as editors do, and by line feeds alone, as grep does.
type lineCount struct{ all, feeds int }

// after returns the numbers of the line that follows text, which starts on line c.
func (c lineCount) after(text string) lineCount {
	feeds := strings.Count(text, "\n")
	if !strings.Contains(text, "\r") {
		return lineCount{c.all + feeds, c.feeds + feeds}
	}
	return lineCount{c.all + logtext.CountLines(text), c.feeds + feeds}
}

// An excerpt collects lines as the window passes over them.
type excerpt struct {
	// lines holds them by their offsets in the log.
	lines map[int]keptLine
	size  int
	// first numbers the window's first line.
	first lineCount
}

type keptLine struct {
	number lineCount
	text   string
}

// add keeps the lines in the window that the record points to. Breaks locates the line ends that are not the log's own.
func (e *excerpt) add(w *logtext.Window, r *record.Record, breaks []int) {
	wanted, n := map[int]int{}, 0 // how much to keep of the line at each offset
	for span := range r.Spans() {
		n++
		start, end := span.Start-w.Base, span.End-w.Base
		if start < 0 || e.size > maxExcerpt && n > len(r.Causes) {
			continue
		}
		first, at := lines.Start(w.Text, start), lines.Next(w.Text, end)
		for line := first; line < at; line = lines.Next(w.Text, line) {
			wanted[line] = max(wanted[line], logtext.MaxLength)
			if e.size <= maxExcerpt {
				wanted[line] = max(wanted[line], end-line+maxContext)
			}
			e.size += min(lines.End(w.Text, line)-line, wanted[line])
		}
		for range contextLines {
			first, _, _ = lines.Previous(w.Text, first)
			wanted[first] = max(wanted[first], maxContext)
			if at < len(w.Text) {
				wanted[at], at = max(wanted[at], maxContext), lines.Next(w.Text, at)
			}
		}
	}
	number, counted := e.first, 0
	for _, start := range slices.Sorted(maps.Keys(wanted)) {
		number, counted = number.after(w.Text[counted:start]), start
		broken, _ := slices.BinarySearch(breaks, w.Base+start)
		text := w.Text[start:min(lines.End(w.Text, start), start+wanted[start])]
		if len(text) >= len(e.lines[w.Base+start].text) {
			e.lines[w.Base+start] = keptLine{lineCount{number.all - broken, number.feeds}, strings.Clone(text)}
		}
	}
}

// assemble returns the excerpt as a document, and moves the record's spans into it.
// A span whose line was not kept becomes an empty one, at the end of the line before.
func (e *excerpt) assemble(path string, r *record.Record) *lint.Document {
	doc := &lint.Document{Path: path, LineNumbers: []int{}}
	var text strings.Builder
	starts := slices.Sorted(maps.Keys(e.lines))
	moved := make([]int, len(starts))
	for i, start := range starts {
		moved[i], doc.LineNumbers = text.Len(), append(doc.LineNumbers, e.lines[start].number.all)
		if e.first.feeds > 1 { // else the log ends its lines with carriage returns
			doc.FeedNumbers = append(doc.FeedNumbers, e.lines[start].number.feeds)
		}
		text.WriteString(e.lines[start].text + "\n")
	}
	move := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		if i == 0 {
			return 0
		}
		return moved[i-1] + min(offset-starts[i-1], len(e.lines[starts[i-1]].text))
	}
	for span := range r.Spans() {
		*span = lint.Span{Start: move(span.Start), End: move(span.End)}
	}
	doc.Text = text.String()
	return doc
}
