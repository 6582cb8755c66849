package triton

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Reduction is a sum, a maximum, a minimum or a dot product along an axis that has masked lanes.
type Reduction struct {
	Call *syntax.Call
	Op   string
	// Operand is the tile that has those lanes, and Mask is a name for their mask there, or "".
	Operand syntax.Expr
	Mask    string
	Fill
}

// functions holds those of one argument that masked lanes are followed through.
var functions = map[string]func(float64) float64{
	"exp": math.Exp, "exp2": math.Exp2, "abs": math.Abs, "tanh": math.Tanh, "log": math.Log, "cos": math.Cos,
	"sigmoid": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	// Its sum is of what the maximum makes of the lanes.
	"softmax": func(x float64) float64 {
		if x <= -huge {
			return 0
		}
		return math.NaN()
	},
}

// arithmetic returns the result of a function whose effect on masked lanes is known, or else nil.
func (r *runner) arithmetic(c invocation) *value {
	op := c.name
	if (op == "max" || op == "min") && r.Path(c.Fun) == "builtins."+op {
		op += "imum"
	}
	switch op {
	case "exp", "exp2", "abs", "tanh", "log", "cos", "sigmoid", "softmax":
		x := r.eval(c.arg(0, "x"))
		v := r.derive(x)
		for _, f := range x.fills {
			f.NonNegative = op != "tanh" && op != "log" && op != "cos"
			v.fills = append(v.fills, f.become(functions[op](f.Value), c.Call))
		}
		if op == "softmax" && x.rank == 1 {
			c.name = "sum"
			r.note(c, nil, v, 0)
		}
		if op == "softmax" {
			v.fills = nil
		}
		return v
	case "maximum", "minimum":
		args := r.arguments(c)
		v := r.derive(args...)
		if len(args) == 2 {
			v.n = r.intern(Derived, op, 0, args[0].n, args[1].n).Poly()
			v.fills = r.combine(op, c.Call, args[0], args[1])
		}
		return v
	case "where":
		return r.where(r.eval(c.arg(0, "condition")), r.eval(c.arg(1, "x")), r.eval(c.arg(2, "y")))
	case "sum", "max", "min", "argmax", "argmin":
		return r.reduce(c)
	case "dot":
		return r.dot(c)
	}
	return nil
}

func (r *runner) where(cond, x, y *value) *value {
	v := r.derive(cond, x, y)
	for _, b := range cond.bounds {
		r.selections = append(r.selections, selection{b, r.path})
	}
	other, isConstant := y.constant()
	// Where the arms differ, the condition may well pick the harmless one.
	v.fills = slices.DeleteFunc(commonFills(x, y), func(f Fill) bool { return math.IsNaN(f.Value) })
	if x.n.Is(1) && y.n.Is(0) { // a mask, as a number
		v.bounds, v.exact = cond.bounds, cond.exact
	}
	for _, f := range x.fills {
		restores := func(b Bound) bool { return b.Index.Equal(f.Index) && b.Limit.Equal(f.Limit) }
		if isConstant && other == 0 && slices.ContainsFunc(cond.bounds, restores) {
			// The 0 is deliberate here, so it is a fault only if something changes it.
			v.fills = append(v.fills, Fill{Bound: f.Bound, Load: f.Load, NonNegative: true})
		}
	}
	return v
}

// note records that a call reduces an operand along an axis, or along all if that is negative.
func (r *runner) note(c invocation, operand syntax.Expr, x *value, axis int) {
	for _, f := range x.fills {
		if axis >= 0 && f.Lane.Index != axis || f.dependsOn(PathDeps(r.path)) {
			continue
		}
		r.spend(len(r.vars) / variablesPerStep)
		mask := r.Spell(&Access{scope: r.vars, rank: x.rank}, f.Bound)
		r.Reductions = append(r.Reductions, Reduction{c.Call, c.name, operand, mask, f})
	}
}

func (r *runner) reduce(c invocation) *value {
	operand := c.arg(0, "input")
	x, axis := r.eval(operand), -1
	if c.arg(1, "axis") != nil {
		n, ok := r.eval(c.arg(1, "axis")).n.Const()
		if !ok || r.Deps(x.n).Unknown || n >= int64(x.rank) {
			return r.unknown(x)
		}
		axis = x.rank - 1 - int(n)
		if n < 0 {
			axis = -1 - int(n)
		}
	}
	r.note(c, operand, x, axis)
	if c.Keyword("return_indices") != nil {
		return r.unknown(x)
	}
	v, keepsAxes := &value{width: x.width}, r.IsTrue(c.Keyword("keep_dims"))
	var lanes []*Symbol
	for _, lane := range r.Lanes(x.n) {
		if axis >= 0 && lane.Index > axis && !keepsAxes {
			lanes = append(lanes, r.moveSymbol(lane, func(i int) int { return i - 1 }))
		} else if axis >= 0 && lane.Index != axis {
			lanes = append(lanes, lane)
		}
	}
	for _, f := range x.fills {
		if c.name == "sum" && f.Value == 0 && axis >= 0 && f.Lane.Index != axis && !keepsAxes {
			f.Bound = r.Along(f.Bound, min(f.Lane.Index, max(f.Lane.Index-1, axis)))
			v.fills = append(v.fills, f)
		}
	}
	if keepsAxes {
		v.rank = x.rank
	} else if axis >= 0 {
		v.rank = max(x.rank-1, 0)
	}
	v.n = r.opaque(r.Deps(x.n), lanes).Poly()
	return v
}

// dot sums along the last axis of its first operand, and the one before that of its second.
func (r *runner) dot(c invocation) *value {
	operands := [2]syntax.Expr{c.arg(0, "input"), c.arg(1, "other")}
	values := [2]*value{r.eval(operands[0]), r.eval(operands[1])}
	v, deps := &value{rank: max(2, values[0].rank), width: unknownWidth}, Deps{}
	r.HasMatrices = true
	var lanes []*Symbol
	for axis, x := range values {
		summed := fillOn(x.fills, axis)
		if summed != nil && summed.Undefined {
			r.note(c, operands[axis], x, axis)
		}
		kept := fillOn(x.fills, 1-axis)
		if kept != nil && kept.Value == 0 && c.arg(2, "acc") == nil {
			v.fills = append(v.fills, *kept)
		}
		for _, lane := range r.Lanes(x.n) {
			if lane.Index != axis {
				lanes = append(lanes, lane)
			}
		}
		deps = deps.Join(r.Deps(x.n))
	}
	if c.arg(2, "acc") != nil {
		deps = deps.Join(r.Deps(r.eval(c.arg(2, "acc")).n))
	}
	v.n = r.opaque(deps, lanes).Poly()
	return v
}
