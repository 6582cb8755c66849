package size

import (
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var elementCountAsBytes = &check.Rule{
	Rule:   lint.Describe(pages, "element-count-as-bytes", lint.Correctness, lint.Warning),
	OnCall: checkElementCount,
	OnFile: checkWrappers,
}

func checkElementCount(p *check.Pass, call *hostflow.Call) {
	if !checkUses(p, call) {
		checkSiblings(p, call)
	}
	checkTextureBytes(p, call)
}

// checkTextureBytes compares the size of a texture over linear memory with that memory's allocation.
func checkTextureBytes(p *check.Pass, call *hostflow.Call) {
	description := call.Arg(catalog.Lent)
	if description == nil || call.Acquired == nil {
		return
	}
	memory, _ := call.State.Member(description.Pointer, "res", "linear", "devPtr").(hostflow.Pointer)
	given, _ := call.State.Member(description.Pointer, "res", "linear", "sizeInBytes").(hostflow.Int)
	if !memory.Whole() || memory.Block.Acquirer == nil || given.Sizeof != nil {
		return
	}
	_, allocated, ok := byteCount(memory.Block.Acquirer)
	if ok && allocated.Sizeof != nil && !allocated.Sizeof.Bytes.Is(1) &&
		given.Mul(allocated.Sizeof.Bytes).Equal(allocated.Poly) {
		p.Report(description.Expr, "sizeInBytes is %s, which counts the elements of %s; multiply it by %s",
			p.Words.Amount(given.Poly, nil), p.Words.BlockName(memory.Block), p.Words.Code(allocated.Sizeof.Expr)).
			Origin(memory.Block)
	}
}

// checkUses reports a count of bytes that the buffer's size or uses show to count elements, and says whether it did.
func checkUses(p *check.Pass, call *hostflow.Call) bool {
	arg, n, ok := byteCount(call)
	if !ok || n.Sizeof != nil {
		return false
	}
	typed := typedBuffers(p, call)
	if len(typed) == 0 || !typed[0].wide() || spellsOut(arg.Expr, typed[0].elem.Size) {
		return false
	}
	if fillsBufferInBytes(call, typed, n.Poly) {
		return false
	}
	why, ok := holds(p, call, typed, n.Poly)
	if !ok {
		return false
	}
	b := typed[0]
	f := p.Report(arg.Expr, "%s %s bytes, but %s counts elements of %s; multiply it by %s",
		verb(call), p.Words.Amount(n.Poly, arg.Expr), p.Words.Code(arg.Expr), b.name, b.sizeof())
	offerScaling(p, f.Relate(why.node, "%s", why.says), arg, b.sizeof())
	return true
}

func offerScaling(p *check.Pass, f *check.Finding, count *hostflow.Arg, sizeof string) {
	f.Fix(lint.Review, "Multiply by "+sizeof, p.Edit.Replace(count.Expr, p.Edit.Operand(count.Expr)+" * "+sizeof))
}

func scaled(call *hostflow.Call) bool {
	arg := call.Arg(catalog.Bytes)
	if arg == nil {
		return false
	}
	n, _ := arg.Value.(hostflow.Int)
	return n.Sizeof != nil
}

// spellsOut reports whether x has an element's size as a literal factor.
func spellsOut(x syntax.Expr, size int) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Literal:
		return x.Text == strconv.Itoa(size)
	case *syntax.Binary:
		return x.Op == "*" && (spellsOut(x.X, size) || spellsOut(x.Y, size))
	}
	return false
}

// fillsBufferInBytes reports whether a buffer was declared with exactly n bytes, which shows that n counts bytes.
func fillsBufferInBytes(call *hostflow.Call, typed []buffer, n poly.Poly) bool {
	return slices.ContainsFunc(typed, func(b buffer) bool {
		block := b.pointer.Block
		return b.pointer.Room().Equal(n) && (block.Acquirer == nil || block != call.Acquired && scaled(block.Acquirer))
	})
}
