package triton

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// mostGuesses is how many kernels of a file get information with no proof. The rest get hints.
const mostGuesses = 3

type guessCount int

var firstStride = regexp.MustCompile(`\.stride\((0|-2|-3)\)|\.stride\(\)\[0\]`)

// The kinds of evidence that a product is meant to be large, weakest first.
const (
	noEvidence = iota
	manySizes
	outermostStride
	widenedSibling
	lateCast
)

// checkOverflow reports what a launch proves, and otherwise the one product of a kernel with the best evidence.
func checkOverflow(p *check.Pass, k *triton.Kernel) {
	var best *triton.Product
	var suspects []*triton.Product
	strongest := noEvidence
	for _, a := range k.Accesses {
		for _, product := range a.Products {
			if provesOverflow(p, k, product) {
				return
			}
			strength := overflowEvidence(p, k, a, product)
			if strength != noEvidence {
				suspects = append(suspects, product)
			}
			if strength > strongest {
				best, strongest = product, strength
			}
		}
	}
	if best == nil {
		return
	}
	f := reportProduct(p, best, "%s has 32 bits, and wraps in a tensor of more than 2³¹ elements", p.Code(best.Node))
	widen(p, f, best, suspects...)
	f.As(lint.Info).Assuming("The sizes are not known.")
	if best.Loaded {
		f.Assuming("The index is taken to come from a tensor of 32-bit integers.")
	}
	switch strongest {
	case lateCast:
		f.Relate(best.Cast, "this cast comes after the product has wrapped")
	case widenedSibling:
		f.Relate(widened(k), "this offset has 64 bits")
	}
	guesses := check.Shared(p, func(*check.Pass) *guessCount { return new(guessCount) })
	*guesses++
	if *guesses > mostGuesses {
		f.As(lint.Hint)
	}
}

func overflowEvidence(p *check.Pass, k *triton.Kernel, a *triton.Access, product *triton.Product) int {
	_, isConstant := product.Size.Const()
	outermost := isOutermost(p, k, product.Size)
	switch {
	case isConstant, k.IsExtent(product.Size):
	case product.Cast != nil && !product.Loaded:
		return lateCast
	case a.Wide: // the outer axis was seen to
	case (outermost || isRowLength(k, a, product)) && widened(k) != nil:
		return widenedSibling
	case product.Loaded:
	case outermost:
		return outermostStride
	case hasManySizes(k, product.N):
		return manySizes
	}
	return noEvidence
}

// widened returns an offset that is multiplied in 64 bits, in k or else in another kernel of its file. It may be nil.
func widened(k *triton.Kernel) syntax.Node {
	node := k.Widened
	for _, other := range k.Kernels {
		node = cmp.Or(node, other.Widened)
	}
	return node
}

// hasManySizes reports whether a product has an index and two or more sizes as factors, apart from those of tiles.
func hasManySizes(k *triton.Kernel, product poly.Poly) bool {
	return !product.Filter(func(term poly.Term) bool {
		sizes := 0
		for _, factor := range term.Factors {
			if k.IsParam(poly.Of(factor)) && !k.IsExtent(poly.Of(factor)) {
				sizes++
			}
		}
		return sizes > 1 && len(term.Factors) > sizes && k.Lanes(term.Poly()) == nil
	}).Is(0)
}

// isOutermost reports whether a launch gives size the stride of a tensor's first axis, or of its rows.
func isOutermost(p *check.Pass, k *triton.Kernel, size poly.Poly) bool {
	if !k.IsParam(size) {
		return false
	}
	param := k.Sym(size.Symbol())
	isNamedSo := strings.Contains(strings.ToLower(param.Name), "stride")
	return k.Launches == nil && isNamedSo || slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool {
		arg := l.Args[param.Index]
		if arg == nil { // as after *x.stride()
			return isNamedSo
		}
		_, isConstant := l.Bind(size).Const()
		return !isConstant && firstStride.MatchString(p.File.Source(p.Value(arg)))
	})
}

// isRowLength reports whether a product finds the row of a dense matrix, whose length is not a constant.
func isRowLength(k *triton.Kernel, a *triton.Access, product *triton.Product) bool {
	column := a.Offset.Sub(product.N)
	return k.IsParam(product.Size) &&
		slices.ContainsFunc(a.Bounds, func(b triton.Bound) bool {
			return b.Limit.Equal(product.Size) && b.Index.Equal(column)
		}) &&
		slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool {
			_, isConstant := l.Bind(product.Size).Const()
			return !isConstant
		})
}

// provesOverflow reports a product that passes 31 bits in the last program of a launch.
func provesOverflow(p *check.Pass, k *triton.Kernel, product *triton.Product) bool {
	for _, l := range k.Launches {
		last := l.Bind(product.N).Substitute(func(factor *poly.Symbol) poly.Poly {
			s := k.Sym(factor)
			switch {
			case s.Kind == triton.Program && s.Index < len(l.Grid):
				return l.Grid[s.Index].N.Sub(poly.Const(1))
			case s.Kind == triton.Lane:
				return poly.Const(0)
			}
			return poly.Unknown()
		})
		n, isConstant := last.Const()
		size, _ := l.Bind(product.Size).Const()
		if isConstant && n > math.MaxInt32 && size <= math.MaxInt32 { // a larger argument gets 64 bits
			f := reportProduct(p, product, "%s reaches %d in the last program, but has 32 bits",
				p.Code(product.Node), n)
			widen(p, f.Relate(l.Call, "the sizes come from this launch"), product, product)
			return true
		}
	}
	return false
}

func reportProduct(p *check.Pass, product *triton.Product, format string, args ...any) *check.Finding {
	f := p.Report(product.Node, format, args...)
	f.Remedy = "Convert the index with `.to(tl.int64)` before it is multiplied."
	return f
}

// widen offers to convert the indexes of some products, if that of the reported one can be.
func widen(p *check.Pass, f *check.Finding, reported *triton.Product, products ...*triton.Product) {
	wide := p.Spelling(reported.Node, "triton.language.int64")
	if wide == "" || reported.Pinned || !reported.IsTensor || f.Fixes != nil {
		return
	}
	var changes []check.Change
	var edited []lint.Span
	for _, product := range products {
		span := product.Index.Span()
		overlaps := func(other lint.Span) bool { return other.Start < span.End && span.Start < other.End }
		if !product.Pinned && product.IsTensor && !slices.ContainsFunc(edited, overlaps) {
			edited = append(edited, span)
			changes = append(changes, p.Replace(product.Index, p.Operand(product.Index)+".to("+wide+")"))
		}
	}
	f.Fix(lint.Review, "Multiply in 64 bits", changes...)
}
