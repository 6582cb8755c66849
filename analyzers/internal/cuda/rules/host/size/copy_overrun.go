package size

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var copyOverrun = &check.Rule{
	Rule:   lint.Describe(pages, "copy-overrun", lint.Correctness, lint.Error),
	OnCall: checkOverrun,
}

// symbolOffset is the position of the offset among the arguments of cudaMemcpyToSymbol and its kin.
const symbolOffset = 3

func checkOverrun(p *check.Pass, call *hostflow.Call) {
	count := cmp.Or(call.Arg(catalog.Count), call.Arg(catalog.Bytes), call.Arg(catalog.Height))
	for arg, param := range call.Buffers {
		b := arg.Pointer.Block
		if count == nil || b == nil || !concernsCUDA(call, b) || b.Acquirer != nil && p.Faulty(b.Acquirer.Node) {
			continue
		}
		bytes, room := extent(call, arg), arg.Pointer.Room()
		if param.Space == catalog.Symbol && len(call.Args) > symbolOffset {
			room = room.Sub(call.Args[symbolOffset].Int())
		}
		inLast := false
		if !call.State.Exceeds(bytes, room) {
			room, inLast = roomInLastIteration(call, room)
		}
		if !call.State.Exceeds(bytes, room) || !inLast && mayBeZeroOnSomePath(call, arg.Pointer.Offset) {
			continue
		}
		isCertain := inLast || isSurelyThere(call, arg, bytes.Sub(room))
		if !isCertain && bytes.Equal(call.State.SizeOf(arg.Type.Element())) {
			continue // one element of an array, which may be the first
		}
		preposition := "into"
		if param.Role == catalog.Src {
			preposition = "from"
		} else if !call.API.Takes(catalog.Src) {
			preposition = "of"
		}
		has := "holds"
		if !room.Equal(b.Size) {
			has = "is followed by only"
		}
		f := p.Report(count.Expr, "%s %s bytes %s %s, which %s %s",
			verb(call), p.Words.Amount(bytes, count.Expr), preposition, p.Words.Name(arg), has,
			p.Words.Amount(room, nil)).Origin(b).Presuming(b)
		if !isCertain || inLast && p.Tree.MentionsIn(call.Iteration.Loop, "break", "return", "goto") {
			f.As(lint.Warning)
		}
		size := sizeCode(p, call, arg)
		if size != "" && room.Equal(b.Size) {
			f.Fix(lint.Review, "Use the size of "+p.Words.BlockName(b), p.Edit.Replace(count.Expr, size))
		}
	}
}

// isSurelyThere reports whether an excess does not rest on taking a buffer's offset to be positive. An offset that is
// not fixed may be 0, and a loop of unknown length may have no second iteration.
func isSurelyThere(call *hostflow.Call, buffer *hostflow.Arg, excess poly.Poly) bool {
	offset, isFixed := buffer.Pointer.Offset.Const()
	if call.Iteration != nil && call.Iteration.Number == 2 {
		_, isCounted := call.Iteration.Trips.Const()
		return isCounted || isFixed && offset == 0
	}
	return isFixed || call.State.Range(excess).Lo > 0
}

// concernsCUDA reports whether CUDA makes the call or owns the memory. Other overruns are another tool's business.
func concernsCUDA(call *hostflow.Call, b *hostflow.Block) bool {
	return call.IsCUDA() || b.Space == catalog.Pinned || b.Space == catalog.Managed
}

// extent returns the bytes from the start of a buffer to the end of what call touches there.
func extent(call *hostflow.Call, buffer *hostflow.Arg) poly.Poly {
	width, height := call.Arg(catalog.Width), call.Arg(catalog.Height)
	if width == nil || height == nil {
		return call.Bytes()
	}
	return pitchOf(call, buffer).Int().Mul(height.Int().Sub(poly.Const(1))).Add(width.Int())
}

// roomInLastIteration returns room as it is in the last iteration of a loop that counts up by one and always reaches
// call.
func roomInLastIteration(call *hostflow.Call, room poly.Poly) (poly.Poly, bool) {
	if !call.EveryIteration() || call.Iteration.Number != 0 || !call.Iteration.Trips.Known() ||
		call.Iteration.Outer != nil {
		return room, false
	}
	return room.Substitute(func(s *poly.Symbol) poly.Poly {
		u := call.State.About(s)
		if u.Source == hostflow.Counter {
			return u.X.Add(call.Iteration.Trips).Sub(poly.Const(1))
		}
		return poly.Of(s)
	}), true
}

// sizeCode returns code that gives the size of arg's buffer at call, or "".
func sizeCode(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) string {
	b := arg.Pointer.Block
	if call.Arg(catalog.Bytes) == nil || call.API.Takes(catalog.Count) {
		return ""
	}
	if b.Variable != nil && p.Tree.InScope(b.Variable, call.Node) {
		return "sizeof(" + b.Variable.Name + ")"
	}
	if b.Acquirer == nil || b.Acquirer.Frame != call.Frame || b.Acquirer.API.Takes(catalog.Count) {
		return ""
	}
	size := b.Acquirer.Arg(catalog.Bytes)
	if size != nil && p.Tree.Visible(size.Expr, call.Node) &&
		p.Words.Text(size.Expr) != p.Words.Text(call.Arg(catalog.Bytes).Expr) {
		return p.Words.Text(size.Expr)
	}
	return ""
}

// mayBeZeroOnSomePath reports whether n is not known to be positive, and is made of values that branches gave.
func mayBeZeroOnSomePath(call *hostflow.Call, n poly.Poly) bool {
	isMerged := func(s *poly.Symbol) bool { return call.State.About(s).Merged }
	return call.State.Range(n).Lo <= 0 && slices.ContainsFunc(slices.Collect(call.State.Roots(n)), isMerged)
}
