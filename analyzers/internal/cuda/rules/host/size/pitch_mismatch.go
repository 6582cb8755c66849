package size

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

var pitchMismatch = &check.Rule{
	Rule:     lint.Describe(pages, "pitch-mismatch", lint.Correctness, lint.Warning),
	OnCall:   checkPitches,
	OnLaunch: checkRowAddresses,
}

// pitchOf returns the pitch that follows a buffer among the arguments of a 2D call.
func pitchOf(call *hostflow.Call, buffer *hostflow.Arg) *hostflow.Arg {
	for i := range call.Args[1:] {
		if &call.Args[i] == buffer {
			return &call.Args[i+1]
		}
	}
	return &hostflow.Arg{}
}

func involves(state hostflow.State, n poly.Poly, symbol *poly.Symbol) bool {
	return slices.Contains(slices.Collect(state.Roots(n)), symbol)
}

// plain reports whether n is made only of constants and of what b's allocation was given.
func plain(state hostflow.State, n poly.Poly, b *hostflow.Block) bool {
	for s := range state.Roots(n) {
		if !involves(state, b.Acquirer.Arg(catalog.Width).Int(), s) &&
			!involves(state, b.Acquirer.Arg(catalog.Height).Int(), s) {
			return false
		}
	}
	return n.Known()
}

// pitched reports whether b has several rows, which may be padded.
func pitched(b *hostflow.Block) bool {
	if b == nil || b.Pitch == nil || b.Acquirer.Arg(catalog.Height) == nil {
		return false
	}
	return !hasOneRow(b.Acquirer) &&
		!needsNoPadding(b)
}

func checkPitches(p *check.Pass, call *hostflow.Call) {
	checkArrayExtent(p, call)
	width := call.Arg(catalog.Width)
	if width != nil && call.Arg(catalog.Height) != nil {
		checkWidth(p, call, width)
	}
	for arg := range call.Buffers {
		b := arg.Pointer.Block
		switch {
		case width != nil:
			checkPitch(p, call, arg, pitchOf(call, arg))
		case pitched(b) && call.Bytes().
			Equal(b.Acquirer.Arg(catalog.Width).Int().Mul(b.Acquirer.Arg(catalog.Height).Int())):
			p.Report(call.Arg(catalog.Bytes).Expr, "%s treats %s as packed, but its rows are padded to %s bytes",
				call.Name, p.Words.Name(arg), b.Pitch.Name).Origin(b)
		}
	}
}

// checkArrayExtent looks for a width in bytes in a 3D copy to or from a CUDA array, where it counts elements.
func checkArrayExtent(p *check.Pass, call *hostflow.Call) {
	params := call.Arg(catalog.CopyParams)
	if params == nil {
		return
	}
	isSet := func(member string) bool {
		v := call.State.Member(params.Pointer, member)
		return v != nil && !hostflow.IsNull(v)
	}
	width, _ := call.State.Member(params.Pointer, "extent", "width").(hostflow.Int)
	if width.Sizeof == nil || width.Expr == nil || width.Expr.Op != "*" || width.Sizeof.Type.Size <= 1 {
		return
	}
	if isSet("dstArray") && !isSet("dstPtr") || isSet("srcArray") && !isSet("srcPtr") {
		p.Report(params.Expr, "the extent's width is in bytes, but with a CUDA array %s takes it as elements",
			call.Name).Relate(width.Sizeof.Expr, "scaled here").Advise("Leave the `sizeof` out of the extent.")
	}
}

func checkPitch(p *check.Pass, call *hostflow.Call, buffer, pitch *hostflow.Arg) {
	b, width := buffer.Pointer.Block, call.Arg(catalog.Width)
	if b == nil || pitch.Expr == nil || call.Arg(catalog.Height) == nil || hasOneRow(call) {
		return
	}
	if pitched(b) && (plain(call.State, pitch.Int(), b) || pitchInElements(call.State, pitch, buffer)) {
		f := p.Report(pitch.Expr, "the rows of %s are %s bytes apart, not %s", p.Words.Name(buffer), b.Pitch.Name,
			p.Words.Code(pitch.Expr)).Origin(b)
		if b.Acquirer.Frame == call.Frame {
			f.Fix(lint.Review, "Use "+b.Pitch.Name, p.Edit.Replace(pitch.Expr, b.Pitch.Name))
		}
		return
	}
	for other := range call.Buffers {
		if o := other.Pointer.Block; pitched(o) && b.Pitch == nil && pitch.Int().Equal(poly.Of(o.Pitch)) &&
			plain(call.State, b.Size, o) {
			p.Report(pitch.Expr, "%s is the pitch of %s; the rows of %s are not padded", p.Words.Code(pitch.Expr),
				p.Words.Name(other), p.Words.Name(buffer)).
				Origin(b).
				Fix(lint.Review, "Use the width of a row", p.Edit.Replace(pitch.Expr, p.Words.Text(width.Expr)))
			return
		}
	}
	if call.State.Exceeds(width.Int(), pitch.Int()) {
		p.Report(pitch.Expr, "the pitch of %s is %s bytes, less than the width of %s",
			p.Words.Name(buffer), p.Words.Amount(pitch.Int(), pitch.Expr), p.Words.Amount(width.Int(), width.Expr)).
			As(lint.Error).Fix(lint.Review, "Use the width of a row",
			p.Edit.Replace(pitch.Expr, p.Words.Text(width.Expr)))
	}
}

// checkWidth finds a width in elements, by the same row measured in bytes nearby.
func checkWidth(p *check.Pass, call *hostflow.Call, width *hostflow.Arg) {
	n, ok := width.Value.(hostflow.Int)
	typed := typedBuffers(p, call)
	if !ok || n.Sizeof != nil || len(typed) == 0 || !typed[0].wide() || isOneColumn(n.Poly, typed[0]) {
		return
	}
	for _, b := range typed {
		for _, other := range hostflow.Near(p.Trace.CallsOn(b.pointer.Block), call.Seq) {
			for arg, param := range other.Params {
				if (param.Role == catalog.Width || param.Role == catalog.Pitch) && arg.Int().Equal(n.Mul(b.stride)) {
					p.Report(width.Expr, "%s takes the width in bytes, but %s counts elements", call.Name,
						p.Words.Code(width.Expr)).
						Relate(arg.Expr, "the same row in bytes").
						Fix(lint.Review, "Multiply by "+b.sizeof(),
							p.Edit.Replace(width.Expr, p.Edit.Operand(width.Expr)+" * "+b.sizeof()))
					return
				}
			}
		}
	}
}

const (
	scaledPitch  = "steps through %s by %s elements, but a pitch counts bytes"
	ignoredPitch = "steps through %s by its width, but its rows are padded to %s bytes"
)

func checkRowAddresses(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	for i := range launch.Args {
		b := launch.Args[i].Pointer.Block
		if !pitched(b) {
			continue
		}
		run := kernelrun.Of(p, call)
		for _, access := range run.AccessesTo(b) {
			why := rowFault(run, access, b)
			if why != "" {
				at := launch.Args[i].Expr
				if p.Info.InMainFile(access.Node) {
					at = rowCode(p, access)
				}
				f := p.Report(at, why, p.Words.BlockName(b), b.Pitch.Name).
					Origin(b).Relate(call.Node, "launched here").Relate(access.Node, "accessed here").
					Advise("Row `y` starts at `(char *)base + y * pitch`.")
				if sum, ok := at.(*syntax.Binary); ok && sum.Op == "+" && why == scaledPitch &&
					p.Info.TypeOf(sum.X).Kind == sema.Pointer {
					f.Fix(lint.Review, "Step in bytes",
						p.Edit.Wrap(sum, "("+p.Info.TypeOf(sum.X).Elem.String()+" *)((char *)", ")"))
				}
				break
			}
		}
	}
}

// rowFault returns a message about the way in which a kernel steps through b's rows, or "".
func rowFault(run *kernelrun.Run, access kernelrun.Access, b *hostflow.Block) string {
	_, terms := access.Offset.Parts()
	stride, row := access.Stride, b.Acquirer.Arg(catalog.Width).Int()
	for _, term := range terms {
		i := slices.IndexFunc(term.Factors, simt.IsIndex)
		if i < 0 {
			continue
		}
		switch step := term.Poly().Div(poly.Of(term.Factors[i])); {
		case access.Type.Size > 1 && step.Equal(stride.Mul(poly.Of(b.Pitch))):
			return scaledPitch
		case step.Equal(row) && !step.Equal(stride) && !run.Involves(access.Offset, b.Pitch):
			return ignoredPitch
		}
	}
	return ""
}

// rowCode returns the code that computes an access's row: the access itself, or
// the initialiser of the local pointer that it goes through.
func rowCode(p *check.Pass, access kernelrun.Access) syntax.Expr {
	x, _ := access.Node.(syntax.Expr)
	if index, ok := x.(*syntax.Index); ok {
		o := p.Info.ObjectOf(index.X)
		if o != nil && o.Kind == sema.Local && o.Decl.Init != nil {
			return o.Decl.Init
		}
	}
	return x
}

// pitchInElements reports whether pitch is the buffer's own, multiplied by the size of an element.
func pitchInElements(state hostflow.State, pitch, buffer *hostflow.Arg) bool {
	factor := pitch.Int().Div(poly.Of(buffer.Pointer.Block.Pitch))
	return !factor.Is(1) && factor.Equal(state.SizeOf(buffer.Type.Element()))
}

// hasOneRow reports whether call allocates or copies a single row, for which the pitch does not matter.
func hasOneRow(call *hostflow.Call) bool {
	return call.Arg(catalog.Height).Int().Is(1)
}

// needsNoPadding reports whether b's width is a multiple of the alignment of rows.
func needsNoPadding(b *hostflow.Block) bool {
	const alignment = 512
	return b.Acquirer.Arg(catalog.Width).Int().Div(poly.Const(alignment)).Known()
}

// isOneColumn reports whether a width of n is the bytes in one element, and so no count of elements.
func isOneColumn(n poly.Poly, b buffer) bool {
	return n.Equal(b.stride)
}
