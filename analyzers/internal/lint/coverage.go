package lint

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// Coverage says what was and was not checked in one kernel.
type Coverage struct {
	Kernel string
	// Span locates the kernel's name.
	Span Span
	// Checked holds phrases of plain text, such as "2 launches".
	Checked []string
	Gaps    []Gap
}

// A Gap is something that was not checked. Both of its parts are plain text.
type Gap struct {
	// What is a phrase, such as "launch not found".
	What string
	// Remedy is a sentence that says what the user can do about it.
	Remedy string
}

// Miss adds a gap, unless c has it.
func (c *Coverage) Miss(what, remedy string) {
	if gap := (Gap{what, remedy}); !slices.Contains(c.Gaps, gap) {
		c.Gaps = append(c.Gaps, gap)
	}
}

// Markdown returns the hover for the kernel's name.
func (c *Coverage) Markdown() string {
	var parts []string
	if len(c.Checked) > 0 {
		parts = append(parts, "**Checked:** "+markdown.Text(strings.Join(c.Checked, "; "))+".")
	}
	if len(c.Gaps) > 0 {
		var items []string
		for _, gap := range c.Gaps {
			items = append(items, "- "+markdown.Text(gap.What+". "+gap.Remedy))
		}
		parts = append(parts, "**Not checked:**", strings.Join(items, "\n"))
	}
	return strings.Join(parts, "\n\n")
}

// Cover records a kernel's coverage, and makes it the hover on its name.
func (p *Pass) Cover(c Coverage) {
	p.Stats.Coverage = append(p.Stats.Coverage, c)
	if !p.FindingsOnly {
		p.Explain(c.Span, c.Markdown)
	}
}
