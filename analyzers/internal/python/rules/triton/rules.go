// Package triton holds the rules for Triton's kernels and their launches.
package triton

import (
	"context"
	"embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/imports"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

//go:embed *.md
var pages embed.FS

// A rule is a fault with the check that finds it in one kernel.
type rule struct {
	lint.Rule
	check func(*check.Pass, *triton.Kernel)
}

var own = []*rule{
	wrongMask, missingMask, maskedLanesReduced, tileOffsetSlip, programIDIgnored, launchArgumentsSwapped,
	autotuneRepeatsUpdate, autotuneUnknownKey,
}

// Rules returns the rules that are Triton's own.
func Rules() (all []*lint.Rule) {
	for _, r := range own {
		all = append(all, &r.Rule)
	}
	return all
}

// borrowed holds the checks for faults that CUDA C has too, by their rules' ids.
var borrowed = map[string]func(*check.Pass, *triton.Kernel){
	"index-overflow":          checkOverflow,
	"wrong-grid-size":         checkGridSize,
	"launch-over-limit":       checkGridLimit,
	"strided-kernel-argument": checkLayouts,
}

// Check lists the file's kernels and checks them: for Triton's own rules, and for those that it borrows from all. It
// adds imported jit functions to the pass, so no other check may follow it.
func Check(ctx context.Context, p *check.Pass, all []*lint.Rule) {
	modules := imports.Link(p.Info, p.Out)
	if !p.Imported("triton") && p.Linked == nil {
		return
	}
	defer modules.Relocate()
	lenders := slices.DeleteFunc(slices.Clone(all), func(r *lint.Rule) bool { return borrowed[r.ID] == nil })
	p.Out.Guard(&missingMask.Rule, func() {
		for k := range triton.Kernels(p.Info) {
			if ctx.Err() != nil {
				return
			}
			checkKernel(p, k, lenders)
		}
	})
}

// checkKernel applies all rules to one kernel, while that is still in the processor's cache.
func checkKernel(p *check.Pass, k *triton.Kernel, lenders []*lint.Rule) {
	apply := func(r *lint.Rule, visit func(*check.Pass, *triton.Kernel)) {
		p.Apply(r, func(p *check.Pass) { visit(p, k) })
	}
	for _, r := range own {
		apply(&r.Rule, r.check)
	}
	for _, r := range lenders {
		apply(r, borrowed[r.ID])
	}
	apply(&missingMask.Rule, checkOverruns)
	apply(nil, describe)
}

// nameOf returns what a message calls an access, such as "the load of x".
func nameOf(a *triton.Access) string {
	switch {
	case a.Base == nil:
		return "this " + a.Op
	case a.Op == "load":
		return "the load of " + a.Base.Name
	}
	return "the " + a.Op + " to " + a.Base.Name
}

// isUnderFlag reports whether the arguments alone can turn an access off.
func isUnderFlag(a *triton.Access) bool {
	return slices.ContainsFunc(a.Path, func(c triton.Condition) bool { return c.Deps.Axes == 0 && c.Deps.Params != 0 })
}

// claim is [check.Pass.Claim] for a symbol, whose address a later kernel's may have too.
func claim(p *check.Pass, k *triton.Kernel, s *triton.Symbol) bool { return p.Claim([...]any{k, s.ID}) }
