package measured

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// width is that of a summary's sentences, and mostRows bounds each of its tables.
const width, mostRows = 100, 10

// Text writes a summary for a terminal.
func Text(s *profile.Summary) string { return write(s).String() }

// A page is a summary as text, with the spans of its headings.
type page struct {
	strings.Builder
	causes                    []lint.Span
	kernels, functions, lines lint.Span
}

func write(s *profile.Summary) *page {
	p := new(page)
	p.line(s.Title)
	p.line(s.Headline)
	p.writeCauses(s.Causes)
	each := ""
	if s.Steps > 0 {
		each = ", in each step"
	}
	perStep := func(d time.Duration) string { return timeText(d / time.Duration(max(s.Steps, 1))) }
	table(p, "Where the time went"+each, s.Shares, func(share profile.Share) string {
		return row(share.Percent, timeText(share.Time), share.Label)
	})
	p.kernels = table(p, "Kernels"+each, s.Kernels, func(k profile.KernelTime) string {
		text := row(k.Percent, perStep(k.Time), k.Label())
		if k.HasLimits {
			text += fmt.Sprintf(": %s of the memory's peak, %s of compute's", figure.Percent(k.Memory),
				figure.Percent(k.Compute))
		}
		return text
	})
	p.functions = table(p, "Python functions on the host"+each, s.Functions, func(f profile.FunctionTime) string {
		return row(f.Percent, perStep(f.Host), f.String())
	})
	p.lines = table(p, "Hot lines", s.Lines, func(l profile.HotLine) string { return l.String() })
	p.heading("Next")
	p.paragraph("  ", s.Next)
	p.line("    " + s.Command)
	p.WriteString("\n")
	p.paragraph("", strings.Join(s.Notes, " "))
	return p
}

func (p *page) writeCauses(causes []profile.Cause) {
	if len(causes) == 0 {
		p.heading("No cause of slowness was found.")
	}
	for i, c := range causes {
		p.causes = append(p.causes, p.heading(fmt.Sprintf("%d. %s [%s]", i+1, c.Heading(), c.Bottleneck)))
		for _, text := range []string{c.Sentence(), c.Detail, c.Caveat, c.Remedy} {
			p.paragraph("   ", text)
		}
	}
}

func row(percent float64, took, label string) string {
	return fmt.Sprintf("%4s %8s  %s", figure.Percent(percent), took, label)
}

// table writes the first rows of a list under a heading, unless it is empty, and returns the heading's span.
func table[T any](p *page, heading string, list []T, row func(T) string) (span lint.Span) {
	if len(list) == 0 {
		return span
	}
	span = p.heading(heading)
	for _, item := range list[:min(len(list), mostRows)] {
		p.line("  " + row(item))
	}
	if len(list) > mostRows {
		p.line(fmt.Sprintf("  and %d more", len(list)-mostRows))
	}
	return span
}

func (p *page) heading(text string) lint.Span {
	p.WriteString("\n")
	return p.line(text)
}

// line writes text on one line, whatever a profile has put in it.
func (p *page) line(text string) lint.Span {
	start := p.Len()
	p.WriteString(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
	p.WriteString("\n")
	return lint.Span{Start: start, End: p.Len() - 1}
}

func (p *page) paragraph(indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+len(word) > width {
			p.line(indent + strings.TrimSpace(line))
			line = ""
		}
		line += word + " "
	}
	if line != "" {
		p.line(indent + strings.TrimSpace(line))
	}
}
