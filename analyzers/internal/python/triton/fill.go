package triton

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Fill says what a tile holds in the lanes that fail a bound.
type Fill struct {
	Bound
	Load *Access
	// Value is NaN if the lanes hold what a uniform operand made of them, as in 0 - mean.
	Value float64
	// Undefined is true if the load names no fill value. Value then follows from 0, which it is in practice.
	Undefined bool
	// Changed is the operation that first made the lanes other than 0, or nil.
	Changed syntax.Node
	// NonNegative is true if no lane of the tile is below 0.
	NonNegative bool
	// Flag is a branch of which only one arm leaves the lanes so, or nil.
	Flag *Condition
}

// huge is as large as a number must be to stand for infinity, as it often does in a mask.
const huge = 100

func (f Fill) isFinite() bool { return math.IsNaN(f.Value) || math.Abs(f.Value) < huge }

// commonFills returns those of a value whose lanes each come from x or from y.
func commonFills(x, y *value) (fills []Fill) {
	for _, fill := range x.fills {
		other := fillOn(y.fills, fill.Lane.Index)
		switch {
		case other == nil || other.Lane != fill.Lane:
		case other.Value == fill.Value:
			fills = append(fills, fill)
		case fill.isFinite() && other.isFinite():
			fill.Value, fill.NonNegative = math.NaN(), false
			fills = append(fills, fill)
		}
	}
	return fills
}

// A selection is a where that tests a bound, under some conditions.
type selection struct {
	Bound
	path []Condition
}

// either is choose for the two arms of a branch. If the arguments alone pick the arm, it keeps the fills that only one
// has, unless the other arm may be there for partial tiles.
func (r *runner) either(choice Condition, x, y *value) *value {
	v := r.choose(choice.Deps, x, y)
	r.spend((len(x.fills) + len(y.fills)) * len(r.selections) / variablesPerStep)
	isIn := func(path []Condition) bool {
		return slices.ContainsFunc(path, func(c Condition) bool { return c.Test == choice.Test })
	}
	for _, f := range slices.Concat(x.fills, y.fills) {
		restores := func(s selection) bool { return s.Limit.Equal(f.Limit) && isIn(s.path) }
		if fillOn(v.fills, f.Lane.Index) != nil || !choice.Deps.AreParams() || f.dependsOn(choice.Deps) ||
			slices.ContainsFunc(r.selections, restores) {
			continue
		}
		isAboutTiles := choice.Deps.Params&r.Deps(f.Limit, f.Lane.Extent()).Params != 0 ||
			WholeTiles.MatchString(r.Info.File.Source(choice.Test))
		if isIn(f.Load.Path) || !isAboutTiles {
			f.Flag = &choice
			v.fills = append(v.fills, f)
		}
	}
	return v
}

// dependsOn reports whether a test may rule out the arm that f comes from.
func (f Fill) dependsOn(test Deps) bool { return f.Flag != nil && f.Flag.Deps.Params&test.Params != 0 }

func (r *runner) fillsOf(a *Access) (fills []Fill) {
	other, known := 0.0, true
	if a.Other != nil {
		other, known = r.eval(a.Other).constant()
	}
	fills = slices.Grow(fills, len(a.Bounds))
	for _, b := range a.Bounds {
		if known && fillOn(fills, b.Lane.Index) == nil {
			fills = append(fills, Fill{Bound: b, Load: a, Value: other, Undefined: a.Other == nil && !a.Block})
		}
	}
	return fills
}

func fillOn(fills []Fill, axis int) *Fill {
	i := slices.IndexFunc(fills, func(f Fill) bool { return f.Lane.Index == axis })
	if i < 0 {
		return nil
	}
	return &fills[i]
}

// fold applies an operator to constants, where NaN stands for an arbitrary finite number.
func fold(op string, a, b float64) (result float64, ok bool) {
	switch {
	case op == "-":
		return fold("+", a, -b)
	case op == "+" && math.IsNaN(b) && math.Abs(a) >= huge:
		return a, true
	case op == "+" && math.IsNaN(a) && math.Abs(b) >= huge:
		return b, true
	case op == "+":
		return a + b, true
	case op == "*" && (a == 0 || b == 0), a == 0 && (op == "/" || op == "//" || op == "%"):
		return 0, true
	case math.IsNaN(a + b):
		// The sign of what a large number is scaled by is not known.
		return math.NaN(), (op == "*" || op == "/") && !(math.Abs(a) >= huge || math.Abs(b) >= huge)
	case op == "*":
		return a * b, true
	case op == "/":
		return a / b, true
	case op == "maximum":
		return max(a, b), true
	case op == "minimum":
		return min(a, b), true
	}
	return 0, false
}

// filled returns what v holds in the lanes of f. It fails if that is not known.
func (r *runner) filled(v *value, f Fill, op string) (float64, bool) {
	own := fillOn(v.fills, f.Lane.Index)
	if own != nil {
		return own.Value, own.Index.Equal(f.Index) && own.Limit.Equal(f.Limit)
	}
	number, isConstant := v.constant()
	if isConstant {
		return number, true
	}
	// An accumulator's lanes get only what is added to them. Whether a running minimum or maximum takes a fill other
	// than 0 depends on its first value.
	if r.Any(v.n, func(s *Symbol) bool { return s.Kind == Carried }) {
		takes := op == "+" || f.Value == 0 && (op == "minimum" || op == "maximum")
		return 0, takes && !r.Spans(v.n, f.Lane.Index)
	}
	return math.NaN(), !r.Spans(v.n, f.Lane.Index)
}

// combine returns the fills of x op y.
func (r *runner) combine(op string, at syntax.Node, x, y *value) (fills []Fill) {
	for _, f := range slices.Concat(x.fills, y.fills) {
		a, okX := r.filled(x, f, op)
		b, okY := r.filled(y, f, op)
		result, ok := fold(op, a, b)
		// A defined 0 absorbs whatever the other factor holds.
		absorbs := op == "*" && f.Value == 0 && !f.Undefined
		if absorbs {
			fills = slices.DeleteFunc(fills, func(g Fill) bool { return g.Lane == f.Lane && !g.Undefined })
		}
		if (ok && okX && okY || absorbs) && fillOn(fills, f.Lane.Index) == nil {
			f.NonNegative = op == "*" && x == y || op == "maximum" && f.NonNegative
			fills = append(fills, f.become(result, at))
		}
	}
	return fills
}

func (f Fill) become(value float64, at syntax.Node) Fill {
	if f.Value == 0 && value != 0 {
		f.Changed = at
	}
	f.Value = value
	return f
}
