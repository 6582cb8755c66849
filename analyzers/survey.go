package analyzers

import (
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A survey is what a fix must not make worse in a document. It is taken before
// settings and comments silence anything, since harm is harm with its rule turned off.
type survey struct {
	findings []Finding
	// defects counts what could not be read, or would not compile.
	defects int
	// comments is kept for a Cache.
	comments lint.Comments
	// verdicts holds, by its key, whether each fix that was verified alone is sound.
	verdicts sync.Map
}

func surveyOf(pass *lint.Pass) *survey {
	if !pass.FindingsOnly {
		return nil
	}
	s := &survey{defects: pass.Defects + pass.Stats.Skipped + len(pass.Stats.Limits) + len(pass.Failures)}
	if pass.Stats.Kind != Output {
		s.comments = pass.Comments
		for _, f := range pass.Findings {
			s.findings = append(s.findings, *f)
		}
	}
	return s
}

// compare judges the survey of a document after fixes, whose edits to it are given in order.
// It returns the fixes whose findings remain, and whether anything got worse.
func (s *survey) compare(after *survey, fixes []*Fix, edits []Edit) (futile []*Fix, worse bool) {
	left := slices.Clone(after.findings)
	// take removes one finding of f's rule that matches, and reports whether there was any.
	take := func(f *Finding, matches func(g *Finding) bool) bool {
		for i := range left {
			if left[i].Rule == f.Rule && matches(&left[i]) {
				left = slices.Delete(left, i, i+1)
				return true
			}
		}
		return false
	}
	at := func(span Span) func(*Finding) bool {
		span = follow(span, edits)
		return func(g *Finding) bool { return g.Span == span || g.Span.Start < span.End && span.Start < g.Span.End }
	}

	var moved, fixed []*Finding
	for i := range s.findings {
		f := &s.findings[i]
		here := at(f.Span)
		switch {
		case slices.ContainsFunc(fixes, func(fix *Fix) bool { return offers(f, fix) }):
			fixed = append(fixed, f)
		case !take(f, func(g *Finding) bool { return here(g) && g.Severity <= max(f.Severity, Info) }):
			moved = append(moved, f)
		}
	}
	for _, f := range moved {
		take(f, func(g *Finding) bool { return g.Message == f.Message })
	}
	for _, f := range fixed {
		for _, fix := range fixes {
			if offers(f, fix) && take(f, at(f.Span)) {
				futile = append(futile, fix)
			}
		}
	}
	// One finding can stand for several places. Once the first is fixed, the next is reported, and is not new.
	for _, f := range fixed {
		repeats := func(g *Finding) bool {
			named := slices.ContainsFunc(f.Related, func(r Related) bool { return at(r.Span)(g) })
			return g.Severity <= f.Severity && (named || g.Message == f.Message) && !inNewText(g.Span, edits)
		}
		take(f, repeats)
	}
	alarms := slices.ContainsFunc(left, func(g Finding) bool { return g.Severity >= Warning })
	return futile, alarms || after.defects > s.defects
}

// offers reports whether one of f's fixes makes the same edits as fix.
func offers(f *Finding, fix *Fix) bool {
	same := func(a, b Edit) bool { return a.Span == b.Span && a.NewText == b.NewText && a.Doc.Path == b.Doc.Path }
	return slices.ContainsFunc(f.Fixes, func(own Fix) bool { return slices.EqualFunc(own.Edits, fix.Edits, same) })
}

// follow returns where span lies after edits. It grows to take in what replaces a part of it.
func follow(span Span, edits []Edit) Span {
	moved := span
	for _, edit := range edits {
		growth := len(edit.NewText) - (edit.Span.End - edit.Span.Start)
		switch {
		case edit.Span.End <= span.Start:
			moved.Start += growth
			moved.End += growth
		case edit.Span.Start < span.End:
			moved.Start -= max(span.Start-edit.Span.Start, 0)
			moved.End += growth + max(edit.Span.End-span.End, 0)
		default:
			return moved
		}
	}
	return moved
}

// inNewText reports whether a span of the edited text starts in what one of the edits wrote.
func inNewText(span Span, edits []Edit) bool {
	shift := 0
	for _, edit := range edits {
		start := edit.Span.Start + shift
		if start <= span.Start && span.Start < start+len(edit.NewText) {
			return true
		}
		shift += len(edit.NewText) - (edit.Span.End - edit.Span.Start)
	}
	return false
}
