package space

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var missingAddressOf = &check.Rule{
	Rule:   lint.Describe(pages, "missing-address-of", lint.Correctness, lint.Error),
	OnCall: checkAddressOf,
}

func checkAddressOf(p *check.Pass, call *hostflow.Call) {
	out := call.Arg(catalog.New)
	if out == nil || call.Acquired.Space == catalog.AnySpace || out.Type.Kind != sema.Pointer {
		return
	}
	pointer := syntax.Uncast(out.Expr)
	if unary, ok := pointer.(*syntax.Unary); ok && unary.Op == "&" || p.Info.ObjectOf(pointer) == nil {
		return
	}
	elem := out.Type.Elem
	holdsNoPointer := elem.Kind == sema.Floating || elem.Kind == sema.Vector ||
		elem.Kind == sema.Integer && elem.Size < pointerSize
	if !holdsNoPointer && !hostflow.IsNull(out.Value) || holdsNoPointer && pointsToPointer(p, out) {
		return
	}
	name := p.Words.Code(pointer)
	f := p.Report(out.Expr, "%s needs the address of %s to store the new pointer in, but gets its value", call.Name,
		name)
	if elem.Kind != sema.Pointer {
		// The caller would not see what is stored in a parameter, so its type may be what is wrong.
		f.Fix(check.SafeIf(p.Info.ObjectOf(pointer).Kind != sema.Param), "Pass &"+name, p.Edit.Wrap(pointer, "&", ""))
	}
}

// pointsToPointer reports whether arg was cast from the address of a pointer.
func pointsToPointer(p *check.Pass, arg *hostflow.Arg) bool {
	b := arg.Pointer.Block
	return b != nil && b.Variable != nil && p.Info.ObjectType(b.Variable).Kind == sema.Pointer
}
