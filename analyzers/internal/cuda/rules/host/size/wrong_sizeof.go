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
	if len(typed) == 0 || p.Repeats(n.Sizeof.Expr, call.Node) || checkScaledTwice(p, call, n.Sizeof) {
		return
	}
	at := arg.Expr
	if arg.Expr.Tokens().Covers(n.Sizeof.Expr.Range) {
		at = n.Sizeof.Expr
	}
	switch t := n.Sizeof.Type; {
	case typed[0].elem.Kind == sema.Pointer:
		if call.Acquired != nil && t.IsNumber() && t.String() == typed[0].elem.Elem.String() {
			guessWrongType(p, call, at, n, typed[0])
		}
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
		if b.elem.IsNumber() && measured.IsNumber() && !count.Is(1) {
			guessWrongType(p, call, at, n, b)
		}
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

// guessWrongType informs of a sizeof that is smaller than b's elements, if no other factor makes up for that. A type
// of single bytes says that bytes are meant.
func guessWrongType(p *check.Pass, call *hostflow.Call, at syntax.Node, n hostflow.Int, b buffer) {
	measured := n.Sizeof.Type
	_, isFixed := n.Const()
	mayBeMadeUp := n.Div(b.stride).Known() && (!isFixed || at != n.Sizeof.Expr)
	if measured.Size <= 1 || measured.Size >= b.elem.Size || mayBeMadeUp || isRecast(call) {
		return
	}
	p.Report(at, "%s is %d, but each %s of %s has %d bytes", p.Words.Code(n.Sizeof.Expr), measured.Size, b.elem, b.name,
		b.elem.Size).As(lint.Info).Relate(n.Sizeof.Expr, "measured here").Covers(n.Sizeof.Expr).
		Assuming("The evidence is the buffer's type. It may be meant to hold narrower values.").
		Fix(lint.Review, "Use "+b.sizeof(), p.Edit.Replace(n.Sizeof.Expr, b.sizeof()))
}

// isRecast reports whether call is given a buffer that is cast to a pointer to other numbers.
func isRecast(call *hostflow.Call) bool {
	return slices.ContainsFunc(call.Args, func(arg hostflow.Arg) bool {
		return arg.Expr != syntax.Uncast(arg.Expr) && call.Frame.Instance.TypeOf(arg.Expr).Element().IsNumber()
	})
}

// checkScaledTwice informs of bytes that a caller gives to a function which counts elements, and says whether it did.
func checkScaledTwice(p *check.Pass, call *hostflow.Call, sizeof *hostflow.Sizeof) bool {
	if sizeof.Again == nil || sizeof.Bytes.Is(1) || !call.InCallee() {
		return false
	}
	callers, own := sizeof.Expr, sizeof.Again.Expr
	if call.Frame.Func.Decl.Covers(callers.Range) {
		callers, own = own, callers
	}
	if !call.Frame.Func.Decl.Covers(own.Range) || !call.Frame.Root().Decl.Covers(callers.Range) {
		return false
	}
	p.ReportAt(nil, callers, "%s is given bytes, but it multiplies the count by %s itself", call.Frame.Func.Name,
		p.Words.Code(own)).As(lint.Info).Relate(own, "scaled again here").Advise("Pass the number of elements.")
	return true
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
