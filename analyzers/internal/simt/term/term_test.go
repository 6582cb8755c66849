package term_test

import (
	"math/rand/v2"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

func view(threads int64) *term.View {
	return term.NewView(term.Setting{Shape: term.Point{threads, 1, 1}, Sample: func(*term.Term) int64 { return 1000 }},
		new(0))
}

// Random terms agree with Go's own 32-bit arithmetic, and stay within their bounds.
func TestFormsAgreeWithArithmetic(t *testing.T) {
	const threads = 48
	operations := []struct {
		op    term.Op
		apply func(x, y uint32) uint32
	}{
		{term.Add, func(x, y uint32) uint32 { return x + y }},
		{term.Sub, func(x, y uint32) uint32 { return x - y }},
		{term.Mul, func(x, y uint32) uint32 { return x * y }},
		{term.And, func(x, y uint32) uint32 { return x & y }},
		{term.Or, func(x, y uint32) uint32 { return x | y }},
		{term.Xor, func(x, y uint32) uint32 { return x ^ y }},
		{term.Min, func(x, y uint32) uint32 { return min(x, y) }},
		{term.Div, func(x, y uint32) uint32 { return x / y }},
		{term.Rem, func(x, y uint32) uint32 { return x % y }},
		{term.Shl, func(x, y uint32) uint32 { return x << y }},
		{term.Shr, func(x, y uint32) uint32 { return x >> y }},
	}
	r, b, v := rand.New(rand.NewPCG(1, 2)), term.NewBuilder(), view(threads)
	var form func(depth int) (*term.Term, func(uint32) uint32)
	form = func(depth int) (*term.Term, func(uint32) uint32) {
		if depth == 0 && r.IntN(2) == 0 {
			return b.Index(term.Thread, 0, b.Const(threads)), func(i uint32) uint32 { return i }
		}
		n := 1 + r.Uint32N(31)
		if depth <= 0 {
			return b.Const(int64(n)), func(uint32) uint32 { return n }
		}
		o, right := operations[r.IntN(len(operations))], r.IntN(depth)
		if o.op >= term.Div && o.op <= term.Shr {
			right = -1
		}
		x, ofX := form(depth - 1)
		y, ofY := form(right)
		return b.Binary(o.op, term.Type{Bits: 32, Unsigned: true}, x, y), func(i uint32) uint32 {
			return o.apply(ofX(i), ofY(i))
		}
	}
	for n := range 5000 {
		x, want := form(4)
		for i := range threads {
			got := v.Of(x).At(i)
			if got != int64(want(uint32(i))) || got < x.Lo || got > x.Hi {
				t.Fatalf("form %d is %d for thread %d, want %d within [%d, %d]", n, got, i, want(uint32(i)), x.Lo, x.Hi)
			}
		}
	}
}

func TestPathsJoin(t *testing.T) {
	b := term.NewBuilder()
	thread := b.Index(term.Thread, 0, b.Const(64))
	below := func(n int64) *term.Term { return b.Compare(term.Less, term.Type{}, thread, b.Const(n)) }
	outer := b.Both(below(48), below(32))
	then, otherwise := b.Both(outer, below(8)), b.Both(outer, b.Not(below(8)))
	if b.Either(then, otherwise) != outer || b.Since(outer, then) != below(8) || !then.Implies(outer) ||
		outer.Implies(then) || !then.Excludes(otherwise) {
		t.Error("two branches do not relate to their path as they should")
	}
}

func TestMeeting(t *testing.T) {
	b, v := term.NewBuilder(), view(32)
	mode := b.Symbol("mode", term.UnknownArg, 0, 1<<20)
	is := func(n int64) *term.Term { return b.Compare(term.Equal, term.Type{}, mode, b.Const(n)) }
	met := v.Satisfying(is(3))
	if met == nil || met.Of(mode)[0] != 3 || !met.Adjusted(mode) {
		t.Error("mode == 3 is not met")
	}
	if v.Satisfying(b.Both(is(3), is(4))) != nil {
		t.Error("mode is both 3 and 4")
	}
	if v.Satisfying(b.Truth(b.Unknown(0, nil))) != nil {
		t.Error("an opaque test is met")
	}
}
