package analyzers

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A FixScope is what fixes are verified against.
type FixScope struct {
	// Analysis is the one whose findings offer the fixes. If it is nil, there is nothing to verify against.
	Analysis *Analysis
	// Readers may hold analyses of other files. Those that read an edited file must not get worse either.
	Readers []*Analysis
}

// Verify returns findings without the fixes that are unsound. A fix is sound if,
// in each source file and script that it touches, the result parses no worse, the
// finding is gone, and no new error or warning appears. A log is a record, which no fix cures.
//
// The first fixes of errors and warnings are tried one by one, fewer in a large file. The others, which can
// number hundreds, are tried together for as long as nothing goes wrong.
func (e *Engine) Verify(ctx context.Context, scope FixScope, findings []*Finding) []*Finding {
	if len(findings) == 0 || scope.Analysis == nil {
		return findings
	}
	v := e.newVerifier(scope)
	sound := map[*Fix]bool{}
	var groups []*group
	mostAlone := min(maxAlone, maxAloneBytes/(len(scope.Analysis.doc.Text)+1))
	for _, f := range findings {
		for i := range f.Fixes {
			fix := &f.Fixes[i]
			verdict, known := v.recall(fix)
			sound[fix] = verdict
			if !known {
				groups = enlist(groups, f, fix, f.Severity >= Warning && len(groups) < mostAlone)
			}
		}
	}
	for _, g := range groups {
		passed := v.sift(ctx, nil, g.fixes, false)
		for _, fix := range g.fixes {
			sound[fix] = slices.Contains(passed, fix)
			v.record(ctx, fix, sound[fix])
		}
	}

	verified := make([]*Finding, len(findings))
	for i, f := range findings {
		kept := *f
		kept.Fixes = nil
		for j := range f.Fixes {
			if sound[&f.Fixes[j]] {
				kept.Fixes = append(kept.Fixes, f.Fixes[j])
			}
		}
		verified[i] = &kept
	}
	return verified
}

// Repair returns as many fixes as are sound together. Choices holds the fixes of
// each finding, best first. A fix that overlaps or clashes with another is left for an
// analysis of the new text, and no second choice is taken while a first can be.
func (e *Engine) Repair(ctx context.Context, scope FixScope, choices [][]Fix) *Batch {
	if len(choices) == 0 {
		return new(Batch)
	}
	v := e.newVerifier(scope)
	var untried []*Fix
	for rank := 0; slices.ContainsFunc(choices, func(fixes []Fix) bool { return rank < len(fixes) }); rank++ {
		for _, fixes := range choices {
			if rank < len(fixes) {
				untried = append(untried, &fixes[rank])
			}
		}
		for len(untried) > 0 {
			var g group
			untried = slices.DeleteFunc(untried, g.add)
			if len(g.fixes) == 0 {
				break
			}
			passed := v.sift(ctx, nil, g.fixes, true)
			if len(passed) > 0 {
				return batchOf(passed)
			}
		}
	}
	return new(Batch)
}

// A group is fixes that do not overlap, and are tried at once.
type group struct {
	fixes    []*Fix
	batch    Batch
	findings []*Finding
	// closed is true if it takes no more.
	closed bool
}

func (g *group) add(fix *Fix) bool {
	if !g.batch.Add(fix.Edits) {
		return false
	}
	g.fixes = append(g.fixes, fix)
	return true
}

// enlist puts a fix of f in the first group that can take it, or else in a new one. A fix that is
// to be tried alone gets a closed group.
func enlist(groups []*group, f *Finding, fix *Fix, alone bool) []*group {
	for _, g := range groups {
		if !alone && !g.closed && !slices.Contains(g.findings, f) && g.add(fix) {
			g.findings = append(g.findings, f)
			return groups
		}
	}
	g := &group{findings: []*Finding{f}, closed: alone}
	g.add(fix)
	return append(groups, g)
}

func batchOf(fixes []*Fix) *Batch {
	batch := new(Batch)
	for _, fix := range fixes {
		batch.Add(fix.Edits)
	}
	return batch
}

// recall returns the verdict on a fix, if it needs no trial or has had one.
func (v *verifier) recall(fix *Fix) (sound, known bool) {
	if len(fix.Edits) == 0 {
		return true, true
	}
	if !v.keepsVerdicts() {
		return false, false
	}
	verdict, known := v.Analysis.survey.verdicts.Load(keyOf(fix))
	return verdict == true, known
}

func (v *verifier) record(ctx context.Context, fix *Fix, sound bool) {
	if v.keepsVerdicts() && ctx.Err() == nil {
		v.Analysis.survey.verdicts.Store(keyOf(fix), sound)
	}
}

func (v *verifier) keepsVerdicts() bool { return v.Analysis.survey != nil && len(v.Readers) == 0 }

func keyOf(fix *Fix) string {
	var key strings.Builder
	for _, edit := range fix.Edits {
		fmt.Fprintf(&key, "%s\x00%d %d %d %s", edit.Doc.Path, edit.Span.Start, edit.Span.End, len(edit.NewText),
			edit.NewText)
	}
	return key.String()
}
