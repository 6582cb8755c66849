package batch

import (
	"context"
	"slices"

	"github.com/warplint/warplint/analyzers"
)

// withVerifiedFixes returns findings with only the fixes that are listed and sound.
func (r *Runner) withVerifiedFixes(
	ctx context.Context, a *analyzers.Analysis, findings []*analyzers.Finding,
) []*analyzers.Finding {
	if r.ListsFix == nil {
		return findings
	}
	listed := make([]*analyzers.Finding, len(findings))
	for i, f := range findings {
		trimmed := *f
		unlisted := func(fix analyzers.Fix) bool { return !r.ListsFix(f, fix) }
		trimmed.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), unlisted)
		listed[i] = &trimmed
	}
	return r.Engine.Verify(ctx, analyzers.FixScope{Analysis: a}, listed)
}
