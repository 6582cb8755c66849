package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var programIDIgnored = &rule{
	Rule:  lint.Describe(pages, "program-id-ignored", lint.Correctness, lint.Warning),
	check: checkStores,
}

func checkStores(p *check.Pass, k *triton.Kernel) {
	if k.MayLock {
		return
	}
	for _, a := range k.Accesses {
		if a.Op != "store" || a.Base == nil || hasAlternative(k, a) {
			continue
		}
		where := k.Deps(a.Offset).Join(k.Guard(a))
		for _, l := range k.Launches {
			for axis, extent := range l.Grid {
				if !where.Unknown && !where.Unfinished && where.Axes&(1<<axis) == 0 {
					checkAxis(p, k, a, axis, extent)
				}
			}
		}
	}
}

// hasAlternative reports whether another arm of a branch writes the same tensor, as one for a split grid does.
func hasAlternative(k *triton.Kernel, a *triton.Access) bool {
	return slices.ContainsFunc(k.Accesses, func(b *triton.Access) bool {
		return b.Base == a.Base && b.Op != "load" && b.Excludes(a)
	})
}

func checkAxis(p *check.Pass, k *triton.Kernel, a *triton.Access, axis int, extent triton.Extent) {
	differs := a.Stored.Axes&(1<<axis) != 0
	updates := a.Stored.Loads&a.Loads() != 0
	d := extent.Division
	isOneTile := d != nil && (d.Size.Equal(d.Step) || k.IsPowerAbove(d.Step, d.Size))
	isUnread := d != nil && k.Programs[axis] == nil && a.Lanes != nil && k.Unfollowed == nil && !k.Truncated
	if extent.N.Is(1) || k.MayBeOne(extent.Node) || isOneTile || !differs && !updates && !isUnread {
		return
	}
	f := p.Report(a.Call, "%s ignores program_id(%d), so those programs all write the same elements", nameOf(a), axis).
		Relate(extent.Node, "this is the number of them")
	_, isConstant := extent.N.Const()
	isTiled := d != nil && (d.Step.Symbol() == nil || k.IsParam(d.Step) && k.Autotune != nil)
	if !isConstant && !isTiled || isUnderFlag(a) {
		f.Guess("It does no harm if that axis has one program whenever this store runs.")
	} else if a.Stored.Unknown && !updates {
		f.Guess("The value comes from code that was not followed, and may be the same in all of them.")
	}
}
