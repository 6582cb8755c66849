// Package check is what a rule for Python sees: the meaning of one file, and the means to report on it and to edit it.
package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Rule is a fault with the check that finds it.
type Rule struct {
	lint.Rule
	Check func(*Pass)
}

// A Pass is one file, being checked by one rule after another.
type Pass struct {
	*sema.Info
	// Out takes what belongs to no finding, such as a kernel's coverage.
	Out *lint.Pass

	rule     *lint.Rule
	reported map[report]bool
	memos    lint.Memos
}

// A report is a node or a claimed cause, with the rule that met it.
type report struct {
	rule  *lint.Rule
	cause any
}

// NewPass returns a pass that reports to out.
func NewPass(out *lint.Pass, info *sema.Info) *Pass {
	return &Pass{Info: info, Out: out, reported: map[report]bool{}, memos: lint.Memos{}}
}

// Run applies rules in order. A panic costs the findings of one rule.
func (p *Pass) Run(ctx context.Context, rules []*Rule) {
	for _, rule := range rules {
		if ctx.Err() == nil {
			p.Apply(&rule.Rule, rule.Check)
		}
	}
}

// Apply runs one check on behalf of a rule, which may be another front end's.
func (p *Pass) Apply(rule *lint.Rule, check func(*Pass)) {
	p.rule = rule
	p.Out.Guard(rule, func() { check(p) })
}

// Shared returns what compute gives for this pass. It is computed once for each type T.
func Shared[T any](p *Pass, compute func(*Pass) T) T { return lint.Recall(p.memos, compute, p) }

// Claim reports whether the current rule meets cause, which may be any comparable value, for the first time.
func (p *Pass) Claim(cause any) bool {
	key := report{p.rule, [...]any{cause}}
	first := !p.reported[key]
	p.reported[key] = true
	return first
}

// A Finding is a finding that its rule is still completing. Changes to one that repeats another have no effect.
type Finding struct {
	*lint.Finding
	pass *Pass
}

// Report flags n, once for each rule.
func (p *Pass) Report(n syntax.Node, format string, args ...any) *Finding {
	f, key := &Finding{&lint.Finding{Rule: p.rule}, p}, report{p.rule, n}
	if !p.reported[key] {
		f.Finding, p.reported[key] = p.Out.Report(p.rule, p.underline(n), format, args...), true
	}
	return f
}

// underline returns the part of n to mark: no more than its first line.
func (p *Pass) underline(n syntax.Node) lint.Span {
	span := n.Span()
	span.End = min(span.End, lines.End(p.File.Text, span.Start))
	return span
}

// Code returns n as a message can quote it: on one line, and short.
func (p *Pass) Code(n syntax.Node) string {
	const longest = 50
	code := []rune(strings.Join(strings.Fields(p.File.Source(n)), " "))
	if len(code) > longest {
		return string(code[:longest-1]) + "…"
	}
	return string(code)
}

// Relate points to another place that proves the fault. It ignores a nil n.
func (f *Finding) Relate(n syntax.Node, format string, args ...any) *Finding {
	if n == nil {
		return f
	}
	related := lint.Related{Doc: f.pass.Out.Doc, Span: f.pass.underline(n), Message: fmt.Sprintf(format, args...)}
	if related.Span != f.Span && !slices.Contains(f.Related, related) {
		f.Related = append(f.Related, related)
	}
	return f
}

// As gives the finding another severity than its rule's.
func (f *Finding) As(severity lint.Severity) *Finding {
	f.Severity = severity
	return f
}

// Assuming adds a sentence of Markdown that says what in the finding is a guess.
func (f *Finding) Assuming(sentence string) *Finding {
	f.Caveat = strings.TrimSpace(f.Caveat + " " + sentence)
	return f
}

// Guess makes the finding information at most, and says what in it is a guess.
func (f *Finding) Guess(sentence string) *Finding {
	return f.As(min(f.Severity, lint.Info)).Assuming(sentence)
}

// Fix offers a repair, unless the finding has one or one of its changes is impossible.
func (f *Finding) Fix(level lint.FixLevel, title string, changes ...Change) *Finding {
	if f.Fixes == nil && len(changes) > 0 && !slices.ContainsFunc(changes, func(c Change) bool { return c == nil }) {
		edits := slices.Concat(changes...)
		slices.SortStableFunc(edits, func(a, b lint.Edit) int { return a.Span.Start - b.Span.Start })
		f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: level, Edits: edits})
	}
	return f
}
