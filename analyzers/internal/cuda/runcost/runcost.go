// Package runcost chooses, by what their last runs cost, the functions that the answer to a key defers. An edit
// outdates the runs of all that call the edited function, and these seldom show anything new.
package runcost

import (
	"cmp"
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Costs holds the steps that each of some functions took when it was last run.
type Costs map[*sema.Func]int

// Cheapest lists the functions by their costs, and those of equal cost by their places.
func (c Costs) Cheapest() []*sema.Func {
	return slices.SortedFunc(maps.Keys(c), func(f, g *sema.Func) int {
		return cmp.Or(cmp.Compare(c[f], c[g]), cmp.Compare(f.Decl.First, g.Decl.First))
	})
}

// Beyond returns the functions that a budget of steps has no room for, the cheapest being run first. One that
// overlaps the focus is always run. So are all if the focus is nil.
func (c Costs) Beyond(budget int, info *sema.Info, focus *lint.Focus) map[*sema.Func]bool {
	if focus == nil {
		return nil
	}
	beyond := map[*sema.Func]bool{}
	for _, f := range c.Cheapest() {
		if !info.InMainFile(f.Decl) || !focus.Meets(info.Extent(f.Decl)) {
			budget -= c[f]
			beyond[f] = budget < 0
		}
	}
	return beyond
}
