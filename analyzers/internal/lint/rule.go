package lint

import (
	"embed"
	"strings"
)

// A Rule is one kind of fault.
type Rule struct {
	// ID names the fault, such as "memcpy-direction". It never changes.
	ID       string
	Category Category
	// Severity is the default. A finding may carry another.
	Severity Severity
	// Page documents the rule in Markdown: a "# " title, a summary, and then
	// the sections "Why", "What to do", "Example", "Exceptions" and "See also".
	// A hover shows the summary and the first paragraph of "What to do".
	Page string
}

// Title returns the heading of the rule's page.
func (r *Rule) Title() string {
	heading, _, _ := strings.Cut(r.Page, "\n")
	return strings.TrimPrefix(heading, "# ")
}

// LabelledPage returns the page as people read it, with a label above each of its two examples.
func (r *Rule) LabelledPage() string {
	first, second := "Faulty:", "Corrected:"
	if r.Category == Log { // nobody corrects a log
		first, second = "Flagged:", "Not flagged:"
	}
	const heading, fenceEnd = "\n## Example\n\n", "\n```\n\n"
	before, examples, found := strings.Cut(r.Page, heading)
	if !found {
		return r.Page
	}
	return before + heading + first + "\n\n" + strings.Replace(examples, fenceEnd, fenceEnd+second+"\n\n", 1)
}

// Link returns the first address under "See also" on the rule's page, or "".
func (r *Rule) Link() string {
	_, links, _ := strings.Cut(r.Page, "\n## See also\n")
	_, link, _ := strings.Cut(links, "](")
	link, _, _ = strings.Cut(link, ")")
	return link
}

// Summary returns the paragraph under the page's title.
func (r *Rule) Summary() string { return r.paragraphAfter("\n\n") }

// Remedy returns the first paragraph under "What to do".
func (r *Rule) Remedy() string { return r.paragraphAfter("\n## What to do\n\n") }

func (r *Rule) paragraphAfter(heading string) string {
	_, rest, _ := strings.Cut(r.Page, heading)
	paragraph, _, _ := strings.Cut(rest, "\n\n")
	return paragraph
}

// body returns the page without its title and example, and with headings no larger than the text.
func (r *Rule) body() string {
	_, body, _ := strings.Cut(r.Page, "\n")
	sections := strings.Split(body, "\n## ")
	parts := []string{strings.TrimSpace(sections[0])}
	for _, section := range sections[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		if heading != "Example" {
			parts = append(parts, "**"+heading+"**", strings.TrimSpace(text))
		}
	}
	return strings.Join(parts, "\n\n")
}

// A Category groups rules, so that they can be configured together.
type Category string

// The categories.
const (
	Correctness   Category = "correctness"
	ErrorHandling Category = "error-handling"
	Performance   Category = "performance"
	Portability   Category = "portability"
	Log           Category = "log"
	Command       Category = "command"
	Suppression   Category = "suppression"
)

// A Severity says how much a finding matters. A greater one matters more.
type Severity int

// The severities.
const (
	// Off turns a rule off. No finding carries it.
	Off Severity = iota
	// Hint is a matter of habit.
	Hint
	// Info works, but costs time or portability, or hides errors.
	Info
	// Warning is wrong on a real path; in a log, a lost or misleading result.
	Warning
	// Error is wrong whenever the code runs; in a log, the failure itself.
	Error
)

func (s Severity) String() string {
	names := [...]string{"off", "hint", "info", "warning", "error"}
	if s < Off || s > Error {
		return "invalid"
	}
	return names[s]
}

// Describe returns a rule whose page is among pages, in a file named after its id.
func Describe(pages embed.FS, id string, category Category, severity Severity) Rule {
	page, _ := pages.ReadFile(strings.ReplaceAll(id, "-", "_") + ".md") // a test checks every page
	return Rule{ID: id, Category: category, Severity: severity, Page: string(page)}
}
