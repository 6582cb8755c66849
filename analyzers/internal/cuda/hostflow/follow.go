package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

func (in *interpreter) effectsOf(f *sema.Func) effects {
	in.consult(f)
	return in.totalOf(f).effects
}

// worthFollowing reports whether running f's body can tell more than its effects do.
func (in *interpreter) worthFollowing(f *sema.Func, args []Arg) bool {
	const small, large = 200, 4000
	in.consult(f)
	depth := 0
	for frame := in.frame; frame.caller != nil; frame = frame.caller {
		depth++
	}
	switch {
	case !f.Decl.HasBody() || f.Specs.Has(syntax.Virtual) || f.IsKernel() || in.running(f) ||
		len(args) > len(f.Decl.Params):
		return false
	case f.Outer != nil:
		affordable := in.steps < in.hardLimit/2 && depth < 2*maxCallDepth
		in.trace.Abridged = in.trace.Abridged || !affordable && in.running(f.Outer)
		return affordable && in.running(f.Outer)
	case in.steps+size(f.Decl)/2 > in.softLimit || depth >= maxCallDepth || size(f.Decl) > large:
		in.trace.Abridged = in.trace.Abridged || in.effectsOf(f)&usesCUDA != 0
		return false
	}
	does, result := in.effectsOf(f), in.TypeOf(f.Decl.Result)
	switch {
	case len(args) > 0 && vagueStatus(args[0].Value) != nil && result.Kind == sema.Void:
		return does&observes != 0 // otherwise it is a checker, and no more
	case does&(usesCUDA|readsClock) != 0:
		return true
	case slices.ContainsFunc(args,
		func(a Arg) bool { return a.Pointer.Block != nil && a.Pointer.Block.Resource != nil }):
		return true
	}
	return size(f.Decl) <= small && (does&loops == 0 || result.Kind == sema.Pointer) &&
		(result.Kind != sema.Void || does&exits != 0)
}

// endsProgram reports whether s is a block that only reports an error and
// exits, so that there is nothing to learn from running it.
func (in *interpreter) endsProgram(s syntax.Stmt) bool {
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
		does, callee := in.effectsOfCall(call)
		if callee != nil {
			does = in.effectsOf(callee)
		}
		if does != callsUnknown && does != 0 {
			callee := in.Callee(call)
			return in.API(call).Is(catalog.NoReturn) || callee != nil && callee.Specs.Has(syntax.NoReturn)
		}
	}
	return false
}
