package cuda

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A definition is a function of the main file. It holds on to no part of the tree.
type definition struct {
	symbol lint.Symbol
	onHost bool
	tally  syntax.Tally
}

// describe records the run's statistics, and the functions that the main file defines.
func (r *run) describe(info *sema.Info) {
	stats := &r.out.Stats
	stats.Statements, stats.Skipped = info.File.Statements, info.File.Skipped
	stats.MissingIncludes = info.Unit.Missing
	for _, f := range info.Funcs {
		d := definition{onHost: f.OnHost(), tally: f.Decl.Tally()}
		d.symbol.Span, d.symbol.Kernel = info.Extent(f.Decl), f.IsKernel()
		if d.symbol.Kernel {
			d.symbol.Name, d.symbol.NameSpan = f.QualifiedName(), info.Written(f.Decl.Name).Span
		}
		r.defined = append(r.defined, d)
	}
}

// count adds the run's functions to those of the pass. A later run adds only those
// that begin in the branches that it took.
func (r *run) count(pass *lint.Pass) {
	stats := &pass.Stats
	for _, d := range r.defined {
		if !r.plan.isFirst() {
			if branchAt(r.plan.branches, d.symbol.Span.Start) == nil || slices.Contains(pass.Functions, d.symbol.Span) {
				continue
			}
			stats.Statements += 1 + d.tally.Statements
			stats.Skipped += d.tally.Skipped
		}
		pass.Functions = append(pass.Functions, d.symbol.Span)
		switch {
		case d.symbol.Kernel:
			stats.Kernels++
			pass.Kernels = append(pass.Kernels, d.symbol)
		case d.onHost:
			stats.Functions++
		default:
			stats.DeviceFunctions++
		}
	}
	slices.SortStableFunc(pass.Kernels, func(a, b lint.Symbol) int { return a.Span.Start - b.Span.Start })
}
