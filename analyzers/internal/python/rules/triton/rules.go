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

// Rules returns the rules that are Triton's own.
func Rules() []*check.Rule {
	return []*check.Rule{
		wrongMask, missingMask, maskedLanesReduced, tileOffsetSlip, programIDIgnored, launchArgumentsSwapped,
		autotuneRepeatsUpdate, autotuneUnknownKey,
	}
}

// borrowed holds the checks for faults that CUDA C has too, by their rules' ids.
var borrowed = map[string]func(*check.Pass){
	"index-overflow":          each(checkOverflow),
	"wrong-grid-size":         each(checkGridSize),
	"launch-over-limit":       each(checkGridLimit),
	"strided-kernel-argument": each(checkLayouts),
}

// Check lists the file's kernels and checks them: for Triton's own rules, and for those that it borrows from all. It
// adds imported jit functions to the pass, so no other check may follow it.
func Check(ctx context.Context, p *check.Pass, all []*lint.Rule) {
	modules := imports.Link(p.Info, p.Out)
	if !p.Imported("triton") && p.Linked == nil {
		return
	}
	defer modules.Relocate()
	p.Run(ctx, Rules())
	for _, rule := range all {
		if borrowed[rule.ID] != nil {
			p.Apply(rule, borrowed[rule.ID])
		}
	}
	p.Apply(&missingMask.Rule, each(checkOverruns))
	p.Apply(nil, each(describe))
}

// each returns a check that visits every kernel.
func each(visit func(*check.Pass, *triton.Kernel)) func(*check.Pass) {
	return func(p *check.Pass) {
		file := check.Shared(p, func(p *check.Pass) *triton.File { return triton.Read(p.Info) })
		for _, k := range file.Kernels {
			visit(p, k)
		}
	}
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
