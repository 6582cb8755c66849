package size

import (
	"cmp"
	"math"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var sizeOverflow = &check.Rule{
	Rule:    lint.Describe(pages, "size-overflow", lint.Correctness, lint.Error),
	OnCall:  checkLateWidening,
	OnTrace: checkOverflows,
}

func checkOverflows(p *check.Pass, trace *hostflow.Trace) {
	for _, o := range trace.Overflows {
		if o.Speculative || !p.Host.UsesCUDA(trace.Func) {
			continue
		}
		if p.Info.TypeOf(o.Expr).Size == wide {
			p.ReportAt(&o.Point, o.Expr, "%s is %d bytes, which does not fit the %s that it is stored in",
				p.Words.Code(o.Expr), o.Value, o.Type)
			continue
		}

		widened := isWidened(p, o.Expr)
		if mayWrapOnPurpose(o) && !widened {
			continue
		}
		f := p.ReportAt(&o.Point, o.Expr, "%s is %d, which does not fit the %s that it is computed in",
			p.Words.Code(o.Expr),
			o.Value, o.Type)
		if setsSignBit(p, o) {
			f.As(lint.Info)
		}
		if widened {
			f.Fix(lint.Review, "Multiply in size_t", widen(p, o.Expr))
		}
	}
}

// setsSignBit reports whether o is 1 << 31 for a signed variable, which may be wanted only for its low 32 bits.
func setsSignBit(p *check.Pass, o *hostflow.Overflow) bool {
	v, _ := p.Tree.Parent(o.Expr).(*syntax.Var)
	return o.Expr.Op == "<<" && o.Value == 1<<31 && v != nil && !p.Info.TypeOf(v.Type).Unsigned
}

// isWidened reports whether x goes on to a 64-bit variable, operation or size.
func isWidened(p *check.Pass, x syntax.Expr) bool {
	switch outer := p.Tree.Parent(x).(type) {
	case *syntax.Var:
		return p.Info.TypeOf(outer.Type).Size == wide
	case *syntax.Binary:
		return p.Info.TypeOf(outer).Size == wide || outer.Op == "*" && isWidened(p, outer)
	case *syntax.Assign, *syntax.Cast:
		return p.Info.TypeOf(outer.(syntax.Expr)).Size == wide
	case *syntax.Call:
		return p.Host.API(outer).Takes(catalog.Bytes)
	}
	return false
}

func widen(p *check.Pass, product *syntax.Binary) check.Change {
	first := syntax.Expr(product)
	for times := product; times != nil && (times.Op == "*" || times.Op == "<<"); {
		first = times.X
		times, _ = syntax.Unparen(first).(*syntax.Binary)
	}
	return p.Edit.Wrap(first, "(size_t)", "")
}

// checkLateWidening finds a size of three or more run-time factors that are multiplied in 32 bits.
func checkLateWidening(p *check.Pass, call *hostflow.Call) {
	_, n, ok := byteCount(call)
	if !ok || n.Expr == nil || isBounded(call, n.Poly) {
		return
	}
	product, variable := narrowProduct(p, n.Expr), (*sema.Object)(nil)
	if product == nil {
		variable = scaledVariable(p, n.Expr)
	}
	if variable != nil {
		product = narrowProduct(p, variable.Decl.Init)
	}
	if product == nil || hasFewFactors(call, product, n.Poly) {
		return
	}
	change := widen(p, product)
	if variable != nil && p.Info.ObjectType(variable).Size != wide {
		const volume = 3 // an int for the cells of a volume shows no intent to have more than it holds
		if factors(product) <= volume {
			return
		}
		change = nil // its other uses may need the narrow type
	}
	if p.Repeats(call.Frame.Func, product) {
		p.AlsoFix(call.Frame.Func, change)
		return
	}
	p.ReportRisk(&call.Point, product,
		"%s is multiplied in 32 bits before it is widened, so it overflows if the sizes are large",
		p.Words.Code(product)).
		As(lint.Info).Relate(call.Node, "used as a size here").Covers(call.Frame.Func).
		Fix(lint.Review, "Multiply in size_t", change)
}

// narrowProduct returns the leading factors of x that are multiplied in 32 bits, or nil.
func narrowProduct(p *check.Pass, x syntax.Expr) *syntax.Binary {
	product, _ := syntax.Unparen(x).(*syntax.Binary)
	switch {
	case product == nil || product.Op != "*":
		return nil
	case p.Info.TypeOf(product).Size == wide:
		return narrowProduct(p, product.X)
	case p.Info.TypeOf(product).Size == narrow:
		return product
	}
	return nil
}

// scaledVariable returns the local count in count * sizeof(T), or nil.
func scaledVariable(p *check.Pass, size *syntax.Binary) *sema.Object {
	o := cmp.Or(p.Info.ObjectOf(size.X), p.Info.ObjectOf(size.Y))
	if size.Op != "*" || o == nil || o.Kind != sema.Local || o.Decl.Init == nil ||
		check.Shared(p, findUnits).assigned[o] {
		return nil
	}
	return o
}

func factors(x syntax.Expr) int {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Literal:
		return 0
	case *syntax.Binary:
		if x.Op == "*" {
			return factors(x.X) + factors(x.Y)
		}
	}
	return 1
}

// degree returns the most run-time factors in any term of n.
func degree(state hostflow.State, n poly.Poly) int {
	_, terms := n.Parts()
	most := 0
	for _, term := range terms {
		count := 0
		for _, s := range term.Factors {
			source := state.About(s).Source
			if source != hostflow.Size && source != hostflow.Named {
				count++
			}
		}
		most = max(most, count)
	}
	return most
}

// mayWrapOnPurpose reports whether o is an unsigned product, as in a hash, or a shift, as in a mask.
func mayWrapOnPurpose(o *hostflow.Overflow) bool {
	return o.Type.Unsigned || o.Expr.Op == "<<"
}

// The bytes in the integers that a product is computed in.
const narrow, wide = 4, 8

// leastFactors is how many run-time sizes it takes for a product of everyday ones to pass 2^31.
const leastFactors = 3

// isBounded reports whether the path condition keeps n within an int.
func isBounded(call *hostflow.Call, n poly.Poly) bool {
	return call.State.Range(n).Hi <= math.MaxInt32
}

// hasFewFactors reports whether too few run-time sizes are multiplied for an overflow to be likely.
func hasFewFactors(call *hostflow.Call, product syntax.Expr, n poly.Poly) bool {
	return factors(product) < leastFactors || degree(call.State, n) < leastFactors
}
