package size

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var wrongSizeof = &check.Rule{
	Rule:   lint.Describe(pages, "wrong-sizeof", lint.Correctness, lint.Warning),
	OnCall: checkSizeof,
	OnFile: checkByteOffsets,
}

func checkSizeof(p *check.Pass, call *hostflow.Call) {
	arg, n, ok := byteCount(call)
	if !ok || n.Sizeof == nil || n.Sizeof.Mixed || n.Sizeof.Sum != nil {
		return
	}
	typed := typedBuffers(p, call)
	if len(typed) == 0 || typed[0].elem.Kind == sema.Pointer || p.Repeats(n.Sizeof.Expr, call.Node) {
		return
	}
	at := arg.Expr
	if arg.Expr.Tokens().Covers(n.Sizeof.Expr.Range) {
		at = n.Sizeof.Expr
	}
	switch t := n.Sizeof.Type; {
	case t.Kind == sema.Pointer:
		checkSizeofPointer(p, call, at, n, typed)
	case t.IsContainer() && t.Name != "array" && call.State.SizeOf(t.Elem).Equal(typed[0].stride):
		f := p.Report(at, "%s is the size of the vector object, not of its elements", p.Words.Code(n.Sizeof.Expr)).
			Covers(n.Sizeof.Expr)
		if n.Equal(n.Sizeof.Bytes) && !p.Info.IsType(n.Sizeof.Expr.X) {
			f.Fix(lint.Review, "Measure the elements",
				p.Edit.Replace(n.Sizeof.Expr,
					p.Words.Text(syntax.Unparen(n.Sizeof.Expr.X))+".size() * "+typed[0].sizeof()))
		}
	default:
		checkSizeofType(p, call, at, n, typed)
	}
}

func checkSizeofPointer(p *check.Pass, call *hostflow.Call, at syntax.Node, n hostflow.Int, typed []buffer) {
	b, sizeof := typed[0], n.Sizeof
	alone := n.Equal(sizeof.Bytes)
	pointee := call.State.SizeOf(sizeof.Type.Elem)
	isType := p.Info.IsType(sizeof.Expr.X)
	if !pointee.Equal(b.stride) || mayHoldAddress(b, isType) ||
		comesOutRight(call, n, typed, isType) {
		return
	}
	f := p.Report(at, "%s is the size of a pointer, 8 bytes, not of what it points to", p.Words.Code(sizeof.Expr)).
		Relate(sizeof.Expr, "measured here").Covers(sizeof.Expr)
	o := p.Info.ObjectOf(sizeof.Expr.X)
	if o != nil && o.Kind == sema.Param && p.Info.TypeOf(o.Decl.Type).Kind == sema.Array {
		f.Relate(o.Decl.Name, "a parameter that is declared as an array is a pointer")
		length := p.Info.TypeOf(o.Decl.Type).Len
		if length != nil && alone {
			f.Fix(lint.Review, "Measure the whole array",
				p.Edit.Replace(sizeof.Expr, p.Edit.Operand(length)+" * sizeof("+o.Name+"[0])"))
		}
	}
	if !alone || call.Acquired != nil {
		f.Fix(lint.Review, "Use "+b.sizeof(), p.Edit.Replace(sizeof.Expr, b.sizeof()))
	}
	if call.Acquired != nil && !alone && b.elem.Size > 0 && b.elem.Size < sizeof.Type.Size {
		f.As(lint.Info) // it only allocates too much
	}
}

func checkSizeofType(p *check.Pass, call *hostflow.Call, at syntax.Node, n hostflow.Int, typed []buffer) {
	b, measured := typed[0], n.Sizeof.Type
	if measured.Size == 0 || b.elem.Size <= measured.Size {
		return // a size that is too large is harmless, or is left to copy-overrun
	}
	count := n.Div(n.Sizeof.Bytes)
	why, ok := holds(p, call, typed, count)
	bytes, fixed := n.Const()
	if !ok && (!fixed || bytes >= int64(b.elem.Size) || call.Acquired == nil) {
		return
	}
	f := p.Report(at, "%s is %d, but each %s of %s has %d bytes", p.Words.Code(n.Sizeof.Expr), measured.Size, b.elem,
		b.name, b.elem.Size).
		Relate(why.node, "%s", why.says).Relate(n.Sizeof.Expr, "measured here").Covers(n.Sizeof.Expr).
		Fix(lint.Review, "Use "+b.sizeof(), p.Edit.Replace(n.Sizeof.Expr, b.sizeof()))
	if count.Is(1) && narrowsInteger(call, b, measured) {
		f.As(lint.Info).Explain("This copies the integer's low bytes, which is right while its value fits.")
	}
}

// narrowsInteger reports whether call copies from the integer b, by the size of a narrower integer type.
func narrowsInteger(call *hostflow.Call, b buffer, measured *sema.Type) bool {
	source := call.Arg(catalog.Src)
	return source != nil && source.Pointer.Same(b.pointer) && b.elem.IsInteger() && measured.IsInteger()
}

// mayHoldAddress reports whether b is raw bytes and a pointer type is measured, so that an address may be what is
// stored.
func mayHoldAddress(b buffer, isType bool) bool {
	return b.stride.Is(1) && isType
}

// comesOutRight reports whether the elements are as large as a pointer, and nothing shows that a whole array was
// meant.
func comesOutRight(call *hostflow.Call, n hostflow.Int, typed []buffer, isType bool) bool {
	larger := slices.ContainsFunc(typed, func(b buffer) bool { return call.State.Exceeds(b.pointer.Room(), n.Poly) })
	return typed[0].stride.Equal(n.Sizeof.Bytes) && (isType || !n.Equal(n.Sizeof.Bytes) || !larger)
}
