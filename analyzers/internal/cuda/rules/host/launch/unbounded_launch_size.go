package launch

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var unboundedLaunchSize = &check.Rule{
	Rule:     lint.Describe(pages, "unbounded-launch-size", lint.Correctness, lint.Info),
	OnLaunch: checkBounds,
}

// mostShown bounds the findings of one file that reach the Problems panel.
const mostShown = 3

func checkBounds(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	if call.InCallee() || p.Faulty(call.Node) {
		return
	}
	// These findings claim nothing, since the launch may well have a worse fault too.
	report := func(x syntax.Expr, what string, size *poly.Symbol, limit int) {
		if size != nil && !p.Repeats(size, x) && !p.Repeats(call.Node, nil) {
			p.ReportAt(nil, x, "%s grows with %s, and the launch fails past %d", what,
				p.Words.Amount(poly.Of(size), nil), limit).
				Covers(size).Covers(call.Node).AtMost(mostShown)
		}
	}
	report(launch.Block.Expr, "the block", sizeInBlock(p, call), catalog.MaxBlockThreads)
	for axis := 1; axis < len(axes); axis++ {
		n := launch.Grid.Dims[axis].Poly
		size := cmp.Or(problemSize(p, call, n), sizeBesideIdleX(p, call, n), rowsOfInput(call, n))
		what := "the grid's " + axes[axis]
		if size != nil && isTuningKnob(call, size) && isFlattenedBatch(call, n) {
			what += ", " + p.Words.Amount(n, nil) + ","
		}
		report(launch.Grid.Expr, what, size, catalog.MaxGridYZ)
	}
	size := problemSize(p, call, launch.Shared.Int())
	if launch.Kernel != nil && launch.Shared.Expr != nil && size != nil && !optsIn(p, launch) {
		report(launch.Shared.Expr, "the shared memory", size, catalog.DefaultSharedBytes)
	}
	if call.API != catalog.LaunchWrapper { // which may skip an empty grid
		checkEmptyGrid(p, call, launch.Grid)
	}
}

// emptyGrids is the one cause of all the grids in a file that can be empty.
type emptyGrids struct{}

// checkEmptyGrid looks for a grid that has no blocks when an input is empty. Unless the file is seen to guard other
// launches against that, it is said only once.
func checkEmptyGrid(p *check.Pass, call *hostflow.Call, grid hostflow.Shape) {
	size := emptiedBy(p, call, grid)
	if size == nil || call.State.Tested(size) || strings.Contains(size.Name, "…") || p.Repeats(call.Node, nil) {
		return
	}
	guarded, cause := check.Shared(p, findGuardedGrid).Expr, any(p.Trace.Func)
	if guarded == nil && call.State.About(size).Source == hostflow.Parameter {
		return // its callers may never pass 0
	}
	if guarded == nil {
		cause = emptyGrids{}
	}
	if !p.Repeats(cause, grid.Expr) {
		p.ReportAt(nil, grid.Expr, "the grid has no blocks when %s is 0, and the launch then fails", size.Name).
			Relate(guarded, "this launch is guarded").Advise("Return before the launch if there is no work.").
			Covers(cause).AtMost(mostShown)
	}
}

// A guardedGrid is one that could be empty, but for a test of its size. Its Expr may be nil.
type guardedGrid struct{ syntax.Expr }

func findGuardedGrid(p *check.Pass) guardedGrid {
	for _, trace := range p.Host.Traces {
		for _, call := range trace.Launches() {
			if !call.Conditional() {
				continue
			}
			size := emptiedBy(p, call, call.Launch.Grid)
			if size != nil && mayExcludeZero(call.State, size) {
				return guardedGrid{call.Launch.Grid.Expr}
			}
		}
	}
	return guardedGrid{}
}

// mayExcludeZero reports whether a size was tested, other than against a limit or for a remainder.
func mayExcludeZero(state hostflow.State, size *poly.Symbol) bool {
	r := state.Range(poly.Of(size))
	return state.Tested(size) && r.Lo <= 1 && r.Hi == math.MaxInt64 && !state.RemainderTaken(poly.Of(size))
}

// emptiedBy returns an input whose being 0 leaves a grid with no blocks, or nil.
func emptiedBy(p *check.Pass, call *hostflow.Call, grid hostflow.Shape) *poly.Symbol {
	for _, n := range grid.Dims {
		count, divisor := n.Poly, poly.Const(1)
		s := n.Symbol()
		if s != nil && call.State.About(s).Op == "/" {
			count, divisor = call.State.About(s).X, call.State.About(s).Y
		}
		for s := range count.Symbols {
			rest := count.Substitute(func(other *poly.Symbol) poly.Poly {
				if other == s {
					return poly.Const(0)
				}
				return poly.Of(other)
			})
			source := call.State.About(s).Source
			isOpen := source == hostflow.Input || isLengthOfGiven(call, s) ||
				source == hostflow.Parameter && !p.Host.IsCalled(call.Frame.Root())
			if isOpen && (rest.Is(0) || divisor.Sub(rest).Is(1)) {
				return s
			}
		}
	}
	return nil
}

// problemSize returns a factor of n that is an untested size of the data, or nil.
func problemSize(p *check.Pass, call *hostflow.Call, n poly.Poly) *poly.Symbol {
	for s := range n.Symbols {
		u := call.State.About(s)
		if isRoundedToWarps(u, n) {
			return problemSize(p, call, u.X)
		}
		function, _, _ := strings.Cut(s.Name, "(")
		if len(u.From) == 1 && catalog.Aligners.Has(function) && !mayBeLimited(call.State, s) {
			return problemSize(p, call, u.From[0])
		}
		if comesFromOutside(p, u.Source) && !mayBeLimited(call.State, s) && !strings.Contains(s.Name, "…") &&
			(!isTuningKnob(call, s) || isFlattenedBatch(call, n)) {
			return s
		}
	}
	return nil
}

// isLengthOfGiven reports whether s is the length of a container that call's function takes as a parameter.
func isLengthOfGiven(call *hostflow.Call, s *poly.Symbol) bool {
	name, isLength := strings.CutSuffix(s.Name, ".size()")
	isNamed := func(v *syntax.Var) bool { return v.Name != nil && v.Name.Ident == name }
	return isLength && call.State.About(s).Source == hostflow.Member &&
		slices.ContainsFunc(call.Frame.Root().Decl.Params, isNamed)
}

// sizeInBlock returns an untested size of the data that a launch's block grows with, or nil. The block may have a
// thread for each few elements, or warps for each of some number that is not named as a choice of shape.
func sizeInBlock(p *check.Pass, call *hostflow.Call) *poly.Symbol {
	const widestVector = 8
	n := call.Launch.Block.Count()
	if n.Symbol() != nil {
		u := call.State.About(n.Symbol())
		width, _ := u.Y.Const()
		if u.Op == "/" && 1 < width && width <= widestVector && !mayBeLimited(call.State, n.Symbol()) {
			n = u.X
		}
	}
	size := problemSize(p, call, n)
	for s := range n.Symbols {
		warps, _ := n.Div(poly.Of(s).Mul(poly.Const(catalog.WarpSize))).Const()
		if warps > 0 && comesFromOutside(p, call.State.About(s).Source) && !call.State.Tested(s) &&
			!strings.Contains(s.Name, "…") && !catalog.KnobWords.Has(strings.ToLower(s.Name)) {
			size = cmp.Or(size, s)
		}
	}
	return size
}

// rowsOfInput returns n if it is one untested input divided by another, as numel() / size(-1) is. It may be nil.
func rowsOfInput(call *hostflow.Call, n poly.Poly) *poly.Symbol {
	isInput := func(m poly.Poly) bool {
		return m.Symbol() != nil && call.State.About(m.Symbol()).Source == hostflow.Input
	}
	if n.Symbol() == nil {
		return nil
	}
	u := call.State.About(n.Symbol())
	if u.Op != "/" || !isInput(u.X) || !isInput(u.Y) || mayBeLimited(call.State, u.X.Symbol()) {
		return nil
	}
	return n.Symbol()
}

// sizeBesideIdleX returns an untested size of the data that n is a quotient of, if the grid has one block along x,
// which would have room for any number. Otherwise it returns nil.
func sizeBesideIdleX(p *check.Pass, call *hostflow.Call, n poly.Poly) *poly.Symbol {
	quotient := n.Symbol()
	if !call.Launch.Grid.Dims[0].Is(1) || quotient == nil {
		return nil
	}
	division := call.State.About(quotient)
	if division.Op != "/" || call.State.Range(n).Hi <= catalog.MaxGridYZ {
		return nil
	}
	for s := range division.X.Symbols {
		source := call.State.About(s).Source
		isSize := source == hostflow.Elsewhere || comesFromOutside(p, source)
		if isSize && call.State.Range(poly.Of(s)).Hi == math.MaxInt64 &&
			!division.Y.Has(s) && !strings.Contains(s.Name, "…") {
			return s
		}
	}
	return nil
}

// isRoundedToWarps reports whether n is a quotient that is multiplied again by its divisor, and so grows as its
// dividend does.
func isRoundedToWarps(u *hostflow.Unknown, n poly.Poly) bool {
	return u.Op == "/" && u.Y.Is(catalog.WarpSize) && n.Div(u.Y).Symbol() != nil
}

// comesFromOutside reports whether a number is input, an object's size, or a parameter that no visible caller
// bounds.
func comesFromOutside(p *check.Pass, source hostflow.Source) bool {
	return source == hostflow.Input || source == hostflow.Member ||
		source == hostflow.Parameter && !p.Host.IsCalled(p.Trace.Func)
}

// isTuningKnob reports whether s shapes the launch, but is not given to the kernel as a size is.
func isTuningKnob(call *hostflow.Call, s *poly.Symbol) bool {
	return !slices.ContainsFunc(call.Launch.Args, func(a hostflow.Arg) bool { return a.Int().Symbol() == s })
}

// mayBeLimited reports whether a test on the way to a launch may keep s from growing.
func mayBeLimited(state hostflow.State, s *poly.Symbol) bool {
	return state.Tested(s) && (state.About(s).Limited || state.Range(poly.Of(s)).Hi < math.MaxInt64)
}

// isFlattenedBatch reports whether n is the grid's y or z, and a product of sizes such as batch * heads.
func isFlattenedBatch(call *hostflow.Call, n poly.Poly) bool {
	_, terms := n.Parts()
	isDerived := func(s *poly.Symbol) bool { return call.State.About(s).Source == hostflow.Derived }
	dims := call.Launch.Grid.Dims
	return (n.Equal(dims[1].Poly) || n.Equal(dims[2].Poly)) && len(terms) == 1 && len(terms[0].Factors) > 1 &&
		!slices.ContainsFunc(terms[0].Factors, isDerived)
}
