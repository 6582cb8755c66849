package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A loopShape is what a loop's text says about all of its passes.
type loopShape struct {
	// assigned lists each assignment's variable, for those that are declared outside the body.
	assigned   []*sema.Object
	inductions []induction
	// counter is the induction that the condition compares with bound, or nil.
	counter         *induction
	bound           syntax.Expr
	down, inclusive bool
	// geometric is true if a variable of the condition is halved, doubled or the like.
	geometric bool
	// leaves is true if the body has a break or a return.
	leaves bool
	// nests is true if the body has a loop.
	nests bool
}

// An induction is a variable that changes by the same amount in each pass.
type induction struct {
	variable *sema.Object
	operator string
	// by is nil for an increment or a decrement.
	by syntax.Expr
}

func (f *file) shapeOf(s *syntax.Loop) *loopShape {
	if shape := f.loops[s]; shape != nil {
		return shape
	}
	shape, continues := &loopShape{}, false
	f.loops[s] = shape
	for _, part := range [...]syntax.Node{s.Cond, s.Post, s.Body} {
		syntax.Walk(part, func(n syntax.Node) bool {
			if o := f.target(n); o.IsVariable() && o.Decl != nil && !s.Body.Tokens().Covers(o.Decl.Range) {
				shape.assigned = append(shape.assigned, o)
				shape.geometric = shape.geometric || scales(n) && f.mentions(s.Cond, o)
			}
			if _, ok := n.(*syntax.Loop); ok {
				shape.nests = true
			}
			if j, ok := n.(*syntax.Jump); ok {
				continues = continues || j.Keyword == "continue"
				shape.leaves = shape.leaves || j.Keyword != "continue"
			}
			return true
		})
	}
	f.findInductions(s, shape, s.Post)
	if body, ok := s.Body.(*syntax.Block); ok && !continues {
		for _, inner := range body.List {
			if e, ok := inner.(*syntax.ExprStmt); ok {
				f.findInductions(s, shape, e.X)
			}
		}
	}
	if s.Kind != syntax.DoWhile {
		f.findCounter(s, shape)
	}
	return shape
}

// target returns the local that n assigns to or takes the address of, in whole or in part.
func (f *file) target(n syntax.Node) *sema.Object {
	var x syntax.Expr
	switch n := n.(type) {
	case *syntax.Assign:
		x = n.X
	case *syntax.Unary:
		if n.Op == "++" || n.Op == "--" || n.Op == "&" {
			x = n.X
		}
	}
	for {
		switch part := syntax.Unparen(x).(type) {
		case *syntax.Name:
			return f.Object(part)
		case *syntax.Member:
			x = part.X
			if part.Arrow {
				return nil
			}
		case *syntax.Index:
			x = part.X
			if f.TypeOf(x).Kind != sema.Array {
				return nil
			}
		default:
			return nil
		}
	}
}

func scales(n syntax.Node) bool {
	assign, _ := n.(*syntax.Assign)
	if assign == nil {
		return false
	}
	op := assign.Op
	if b, ok := syntax.Unparen(assign.Y).(*syntax.Binary); ok && op == "" {
		op = b.Op
	}
	return op == ">>" || op == "<<" || op == "/" || op == "*"
}

func (f *file) mentions(x syntax.Expr, o *sema.Object) bool {
	found := false
	syntax.Walk(x, func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		found = found || f.Object(name) == o
		return !found
	})
	return found
}

// invariant reports whether x, which may be nil, has one value throughout the loop and no effects.
func (f *file) invariant(s *syntax.Loop, shape *loopShape, x syntax.Expr) bool {
	steady := true
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			o := f.Object(n)
			steady = steady && !slices.Contains(shape.assigned, o) &&
				(o == nil || o.Decl == nil || !s.Body.Tokens().Covers(o.Decl.Range))
		case *syntax.Call:
			name := calleeName(n)
			steady = steady && (name == "min" || name == "max" || name == "size" || name == "num_threads")
		default:
			steady = steady && f.target(n) == nil
		}
		return steady
	})
	return steady
}

func (f *file) findInductions(s *syntax.Loop, shape *loopShape, x syntax.Expr) {
	var i induction
	var variable syntax.Expr
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Binary:
		if x.Op == "," {
			f.findInductions(s, shape, x.X)
			f.findInductions(s, shape, x.Y)
		}
	case *syntax.Unary:
		if x.Op == "++" || x.Op == "--" {
			variable, i.operator = x.X, x.Op[:1]
		}
	case *syntax.Assign:
		variable, i.operator, i.by = x.X, x.Op, x.Y
		if sum, ok := syntax.Unparen(x.Y).(*syntax.Binary); ok && x.Op == "" && f.ObjectOf(sum.X) == f.ObjectOf(x.X) {
			i.operator, i.by = sum.Op, sum.Y
		}
	}
	name, _ := syntax.Unparen(variable).(*syntax.Name)
	i.variable = f.Object(name)
	first := slices.Index(shape.assigned, i.variable)
	once := first >= 0 && !slices.Contains(shape.assigned[first+1:], i.variable)
	if once && (i.operator == "+" || i.operator == "-") && f.invariant(s, shape, i.by) {
		shape.inductions = append(shape.inductions, i)
	}
}

func (f *file) findCounter(s *syntax.Loop, shape *loopShape) {
	cond, _ := syntax.Unparen(s.Cond).(*syntax.Binary)
	if cond == nil || !slices.Contains([]string{"<", "<=", ">", ">="}, cond.Op) || !f.invariant(s, shape, cond.Y) {
		return
	}
	for i, induction := range shape.inductions {
		if down := cond.Op[0] == '>'; induction.variable == f.ObjectOf(syntax.Uncast(cond.X)) &&
			down == (induction.operator == "-") {
			shape.counter, shape.bound, shape.down, shape.inclusive = &shape.inductions[i], cond.Y, down,
				len(cond.Op) == 2
		}
	}
}
