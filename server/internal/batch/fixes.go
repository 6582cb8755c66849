package batch

import (
	"context"
	"slices"

	"github.com/warplint/warplint/analyzers"
)

// withVerifiedFixes returns findings, in which those whose fixes are listed have only fixes that are sound.
func (r *Runner) withVerifiedFixes(
	ctx context.Context, a *analyzers.Analysis, findings []*analyzers.Finding,
) []*analyzers.Finding {
	if r.ListsFixes == analyzers.Off {
		return findings
	}
	unlisted := func(f *analyzers.Finding) bool { return f.Severity < r.ListsFixes }
	verified := r.Engine.Verify(ctx, analyzers.FixScope{Analysis: a}, slices.DeleteFunc(slices.Clone(findings), unlisted))
	findings = slices.Clone(findings)
	for i, f := range findings {
		if !unlisted(f) {
			findings[i], verified = verified[0], verified[1:]
		}
	}
	return findings
}
