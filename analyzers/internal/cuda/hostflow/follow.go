package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

func (il *inliner) effectsOf(f *sema.Func) effects {
	il.weigh(f)
	return il.in.program.totalOf(f).effects
}

// weigh notes that the trace depends on f's effects, though perhaps not on the rest of its body.
func (il *inliner) weigh(f *sema.Func) {
	w := il.in.heap
	if f.Outer != nil || f.Specs.Has(syntax.Constexpr) || il.deducesResult(f) {
		w.consult(f)
	}
	if _, ok := w.weighed[f]; !ok {
		w.weighed[f] = poly.AtLeast(0)
	}
}

// deducesResult reports whether f's body may decide its result type.
func (il *inliner) deducesResult(f *sema.Func) bool {
	return f.Decl.Result == nil || f.Decl.Result.Builtin == "auto"
}

// sizeIsAtMost compares the size of f, which was weighed, and notes the sizes that give the same answer.
func (il *inliner) sizeIsAtMost(f *sema.Func, limit int) bool {
	sizes, fits := il.in.heap.weighed[f], size(f.Decl) <= limit
	if fits {
		sizes.Hi = min(sizes.Hi, int64(limit))
	} else {
		sizes.Lo = max(sizes.Lo, int64(limit)+1)
	}
	il.in.heap.weighed[f] = sizes
	return fits
}

// worthFollowing reports whether running f's body can tell more than its effects do.
func (il *inliner) worthFollowing(f *sema.Func, args []Arg) bool {
	const small, large = 200, 4000
	il.weigh(f)
	depth := il.in.frame.Depth()
	switch {
	case !f.Decl.HasBody() || f.Specs.Has(syntax.Virtual) || f.IsKernel() || il.in.running(f) ||
		len(args) > len(f.Decl.Params) && !il.isLaunchWrapper(f, args):
		return false
	case f.Outer != nil:
		affordable := il.in.steps < il.in.hardLimit/2 && depth < 2*maxCallDepth
		il.in.abridgeIf(!affordable && il.in.running(f.Outer))
		return affordable && il.in.running(f.Outer)
	case depth >= maxCallDepth || !il.sizeIsAtMost(f, min(2*(il.in.softLimit-il.in.steps)+1, large)):
		il.in.abridgeIf(il.effectsOf(f)&usesCUDA != 0)
		return false
	}
	does, result := il.effectsOf(f), il.in.instance.TypeOf(f.Decl.Result)
	switch {
	case len(args) > 0 && vagueStatus(args[0].Value) != nil && result.Kind == sema.Void:
		return does&observes != 0 // otherwise it is a checker, and no more
	case does&(usesCUDA|readsClock) != 0 || slices.ContainsFunc(args, isKernel):
		return true
	case slices.ContainsFunc(args,
		func(a Arg) bool { return a.Pointer.Block != nil && a.Pointer.Block.Resource != nil }):
		return true
	}
	return il.sizeIsAtMost(f, small) && (does&loops == 0 || result.Kind == sema.Pointer) &&
		(result.Kind != sema.Void || does&exits != 0 || il.givesSizes(f))
}

// givesSizes reports whether f may hand sizes back through its parameters, or is a constructor that computes them.
func (il *inliner) givesSizes(f *sema.Func) bool {
	if f.Record != nil && f.Name == f.Record.Name {
		return true
	}
	return slices.ContainsFunc(f.Decl.Params, func(param *syntax.Var) bool {
		t := il.in.instance.TypeOf(param.Type)
		if t.Kind == sema.Pointer {
			return t.Elem.Name == "dim3"
		}
		return sema.IsReference(param.Type) && isSize(t) && !param.Type.Const
	})
}

// endsProgram reports whether s is a block that only reports an error and
// exits, so that there is nothing to learn from running it.
func (il *inliner) endsProgram(s syntax.Stmt) bool {
	list := []syntax.Stmt{s}
	if block, ok := s.(*syntax.Block); ok {
		list = block.List
	}
	for _, s := range list {
		stmt, _ := s.(*syntax.ExprStmt)
		if stmt == nil {
			return false
		}
		call, _ := stmt.X.(*syntax.Call)
		if call == nil {
			continue
		}
		does, callee := il.in.program.effectsOfCall(call)
		if callee != nil {
			does = il.effectsOf(callee)
		}
		if does != callsUnknown && does != 0 {
			callee := il.in.instance.Callee(call)
			return il.in.program.API(call).Is(catalog.NoReturn) || callee != nil && callee.Specs.Has(syntax.NoReturn)
		}
	}
	return false
}
