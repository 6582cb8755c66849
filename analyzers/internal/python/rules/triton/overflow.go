package triton

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// mostRowAxes is the most axes that an offset has whose rows are tokens or the like, which grow with the data. With
// more, the outermost index is that of a batch or a head.
const mostRowAxes = 3

// The kinds of evidence that a product is meant to be large, weakest first.
const (
	noEvidence = iota
	// wholeRows is an index times all that one step on a tensor's first axis passes over.
	wholeRows
	// likeWidened is such a product whose index the kernel widens elsewhere.
	likeWidened
	// fromLoadedStart is one whose index counts on from what was loaded, as a packed sequence's tokens do.
	fromLoadedStart
	// lookedUp is one whose index was itself loaded. That picks from a pool, such as a cache's pages, of any size.
	lookedUp
	lateCast
	// largeTensor is any product in an offset into a tensor that the file makes too large for 32 bits.
	largeTensor
)

// A suspect is a 32-bit product in an offset. Axes counts the indexes of that offset, and widened is nil or a
// product of the same index that has 64 bits.
type suspect struct {
	*triton.Product
	evidence, axes int
	widened        *triton.Product
}

// checkOverflow reports what a launch proves, and otherwise the one product of each kernel with the best evidence.
func checkOverflow(p *check.Pass, k *triton.Kernel) {
	var suspects []suspect
	for _, a := range k.Accesses {
		for _, product := range a.Products {
			if provesOverflow(p, k, product) {
				return
			}
			s := weigh(p, k, a, product)
			if s.evidence != noEvidence && p.Owns(product.Node) {
				s.axes = countAxes(k, a)
				suspects = append(suspects, s)
			}
		}
	}
	if suspects != nil {
		slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Or(b.evidence-a.evidence, b.axes-a.axes) })
		reportSuspects(p, suspects)
	}
}

func reportSuspects(p *check.Pass, suspects []suspect) {
	best := suspects[0]
	f := reportProduct(p, best.Product, "%s has 32 bits, and wraps in a tensor of more than 2³¹ elements",
		p.Code(best.Node)).As(lint.Info)
	if best.evidence != largeTensor {
		f.Assuming("The sizes are not known.")
	}
	if best.evidence == wholeRows && best.axes > mostRowAxes {
		f.As(lint.Hint)
	}
	if best.Loaded {
		f.Assuming("The index is taken to come from a tensor of 32-bit integers.")
	}
	f.Relate(best.Cast, "this cast comes after the product has wrapped")
	if best.widened != nil {
		f.Relate(best.widened.Node, "this offset has 64 bits")
	}
	var products []*triton.Product
	for _, s := range suspects {
		products = append(products, s.Product)
		f.Relate(s.Node, "this has 32 bits too")
	}
	widen(p, f, best.Product, products...)
}

func weigh(p *check.Pass, k *triton.Kernel, a *triton.Access, product *triton.Product) suspect {
	s := suspect{Product: product}
	i := slices.IndexFunc(k.Widened, func(other *triton.Product) bool { return other.Row.Equal(product.Row) })
	if i >= 0 {
		s.widened = k.Widened[i]
	}
	step, sizes := longestStep(k, product.N)
	isLoaded := func(q *triton.Product) bool { return k.Deps(q.Row).Loads != 0 }
	switch {
	case !a.Wide && isLarge(k, a) && (!product.Loaded || !mayLoadLongs(p, k, product)):
		s.evidence = largeTensor
	case sizes == 0, isTileSize(p, k, a, step):
	case product.Cast != nil && !product.Loaded:
		s.evidence = lateCast
	case a.Lanes == nil, k.HasMatrices && !k.IsMatrix(a.Offset): // a small tensor, such as rows' scales
	case a.Wide && !isLoaded(product): // the outer axis was seen to
	case !isOutermost(k, a, step):
	case product.Loaded && mayLoadLongs(p, k, product):
	case isLoaded(product) && !slices.ContainsFunc(k.Widened, isLoaded):
		s.evidence = fromLoadedStart
		stepsOn := func(lane *triton.Symbol) bool { return triton.Stride(a.Offset, lane).Equal(product.Size) }
		if product.Row.Symbol() != nil && !slices.ContainsFunc(a.Lanes, stepsOn) {
			s.evidence = lookedUp
		}
	case isOnlyTested(k), a.Wide:
	case s.widened != nil:
		s.evidence = likeWidened
	case k.Widened != nil: // its author chose which offsets need 64 bits
	default:
		s.evidence = wholeRows
	}
	return s
}

// isTileSize reports whether step is one compile-time parameter that is no stride, and that a's mask does not test.
func isTileSize(p *check.Pass, k *triton.Kernel, a *triton.Access, step poly.Poly) bool {
	param := k.Sole(step)
	if param.Kind != triton.Param || isStride(param) {
		return false
	}
	isTested := func(b triton.Bound) bool { return b.Limit.Has(&param.Symbol) }
	return strings.HasSuffix(p.Path(k.Func.Decl.Params[param.Index].Annotation), "constexpr") &&
		!slices.ContainsFunc(a.Bounds, isTested)
}

// isOnlyTested reports whether a kernel is local to a test, or launched only by a script that chooses its sizes.
func isOnlyTested(k *triton.Kernel) bool {
	outer := k.FuncAt(k.Func.Decl.Name)
	isInFunction := func(l *triton.Launch) bool { return k.FuncAt(l.Call) != nil }
	return outer != nil && strings.HasPrefix(outer.Name, "test") ||
		k.Trials != nil && !slices.ContainsFunc(k.Launches, isInFunction)
}

func isLarge(k *triton.Kernel, a *triton.Access) bool {
	return a.Base != nil && slices.ContainsFunc(k.Trials, func(l *triton.Launch) bool {
		_, count := l.Shape(a.Base)
		return count > 1<<31
	})
}

// longIndexes matches the names of tensors that by custom hold 64-bit integers.
var longIndexes = lazy.New(`(?i)slot_?map|position|label|target|(input|token)_?id|int64|long`)

// mayLoadLongs reports whether the name or the making of a tensor that an index is loaded from speaks of 64 bits.
func mayLoadLongs(p *check.Pass, k *triton.Kernel, product *triton.Product) bool {
	return slices.ContainsFunc(k.Accesses, func(a *triton.Access) bool {
		if a.Base == nil || !isIn(k, a, product.Row) && k.Deps(product.Row).Loads != a.Loads() {
			return false
		}
		return longIndexes.MatchString(a.Base.Name) || slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool {
			arg := l.Args[a.Base.Index]
			return arg != nil && longIndexes.MatchString(p.File.Source(p.Value(arg)))
		})
	})
}

// countAxes returns about how many axes a's tensor has: the terms of its offset that have distinct sizes.
func countAxes(k *triton.Kernel, a *triton.Access) int {
	steps := map[uint64]bool{}
	_, terms := a.Offset.Parts()
	for _, term := range terms {
		var params uint64
		for _, factor := range term.Factors {
			if k.Sym(factor).Kind == triton.Param && isSize(k, factor) {
				params |= k.Sym(factor).Deps.Params
			}
		}
		steps[params] = true
	}
	return len(steps)
}

// isSize reports whether a factor is a parameter, or is computed from those alone, and is no tile's extent.
func isSize(k *triton.Kernel, factor *poly.Symbol) bool {
	s := k.Sym(factor)
	isUniform := s.Kind == triton.Derived && s.Args != nil && s.Lanes == nil && s.Deps.AreParams()
	return (s.Kind == triton.Param || isUniform) && !k.IsExtent(s.Poly())
}

// longestStep returns the most sizes that one term of an offset multiplies an index by, as their product and their
// number. A tile's extent is none.
func longestStep(k *triton.Kernel, offset poly.Poly) (step poly.Poly, sizes int) {
	_, terms := offset.Parts()
	for _, term := range terms {
		factors := slices.DeleteFunc(slices.Clone(term.Factors), func(f *poly.Symbol) bool { return !isSize(k, f) })
		if len(factors) > sizes && len(factors) < len(term.Factors) {
			step, sizes = poly.Term{Coefficient: 1, Factors: factors}.Poly(), len(factors)
		}
	}
	return step, sizes
}

// isOutermost reports whether step may be that of the first axis of a's tensor, or of its rows, and is no constant.
func isOutermost(k *triton.Kernel, a *triton.Access, step poly.Poly) bool {
	multiples := a.Offset.Filter(func(term poly.Term) bool { return term.Poly().Div(step).Known() })
	longest, sizes := longestStep(k, multiples)
	if sizes > 0 && !longest.Equal(step) {
		return false
	}
	// Strides are listed from the first axis on.
	param := k.Sole(step)
	isListedFirst := !isStride(param) || !slices.ContainsFunc(k.Params[:param.Index], func(s *triton.Symbol) bool {
		return isStride(s) && a.Offset.Has(&s.Symbol)
	})
	return k.Launches == nil && isListedFirst || slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool {
		_, isConstant := l.Bind(step).Const()
		m := l.Measure(step)
		if m.Quantity != arrays.Stride {
			return !isConstant && isListedFirst
		}
		return !isConstant && (m.Axis == 0 || m.Axis < -1)
	})
}

// isStride reports whether a symbol is a parameter whose name says that it is a stride.
func isStride(param *triton.Symbol) bool {
	isIn := func(word string) bool { return strings.Contains(param.Name, word) }
	return param.Kind == triton.Param && (isIn("stride") || isIn("Stride") || isIn("STRIDE"))
}

// provesOverflow reports a product that passes 31 bits in the last program of a launch.
func provesOverflow(p *check.Pass, k *triton.Kernel, product *triton.Product) bool {
	for _, l := range k.Trials {
		n, isConstant := l.Last(product.N.Filter(func(term poly.Term) bool { return k.Lanes(term.Poly()) == nil }))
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
	if wide == "" || reported.Pinned || !reported.IsTensor {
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
