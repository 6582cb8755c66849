package sema

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A LoopShape is what a loop's text says about all of its iterations.
type LoopShape struct {
	// Written holds a name for each write that the loop may do to a variable or a part of one.
	Written []*syntax.Name
	// Assigned lists each assignment's variable, for those that are declared outside the body.
	Assigned []*Object
	// Inductions lists the variables that change by the same amount in each iteration.
	Inductions []Induction
	// Counter is the induction that the condition compares with Bound, or nil.
	Counter   *Induction
	Bound     syntax.Expr
	Inclusive bool
	// Stepped is a variable that only the loop's third clause changes, by an amount that may vary, or nil.
	Stepped *Induction
	// Geometric is true if a variable of the condition is halved, doubled or the like.
	Geometric bool
	// Leaves is true if the body has a break, a goto or a return, and Nests if it has a loop.
	Leaves, Nests bool
}

// An Induction is a variable that a loop adds to or subtracts from.
type Induction struct {
	Variable *Object
	// Operator is "+" or "-".
	Operator string
	// By is nil for an increment or a decrement.
	By syntax.Expr
}

// Rises reports whether the loop adds to the variable.
func (i *Induction) Rises() bool { return i.Operator == "+" }

// RunsOnce reports whether s is do { ... } while (0).
func RunsOnce(s *syntax.Loop) bool {
	literal, ok := syntax.Uncast(s.Cond).(*syntax.Literal)
	return s.Kind == syntax.DoWhile && ok && (literal.Text == "false" || literal.Text == "0")
}

// Loop returns the shape of s. The caller must not change it.
func (in *Instance) Loop(s *syntax.Loop) *LoopShape {
	return remember(&in.memo().loops, s, nil, in.readLoop)
}

type loopReader struct {
	in        *Instance
	loop      *syntax.Loop
	shape     *LoopShape
	continues bool
}

func (in *Instance) readLoop(s *syntax.Loop) *LoopShape {
	r := &loopReader{in: in, loop: s, shape: &LoopShape{}}
	syntax.Walk(s.Cond, r.note)
	syntax.Walk(s.Body, r.note)
	step := r.step(s.Post)
	isStepped := func(name *syntax.Name) bool { return in.info.Object(name) == step.Variable }
	if step != nil && !slices.ContainsFunc(r.shape.Written, isStepped) {
		r.shape.Stepped = step
	}
	syntax.Walk(s.Post, r.note)

	r.findInductions(s.Post)
	if body, ok := s.Body.(*syntax.Block); ok && !r.continues {
		for _, inner := range body.List {
			if e, ok := inner.(*syntax.ExprStmt); ok {
				r.findInductions(e.X)
			}
		}
	}
	if s.Kind != syntax.DoWhile {
		r.findCounter()
	}
	return r.shape
}

func (r *loopReader) note(n syntax.Node) bool {
	shape := r.shape
	name := r.in.storageOf(assignedBy(n))
	if name != nil {
		shape.Written = append(shape.Written, name)
		o := r.in.info.Object(name)
		if o.IsVariable() && o.Decl != nil && !r.declares(o) {
			shape.Assigned = append(shape.Assigned, o)
			shape.Geometric = shape.Geometric || scales(n) && r.mentions(r.loop.Cond, o)
		}
	}
	switch n := n.(type) {
	case *syntax.Binary:
		name := r.in.storageOf(r.in.extractedBy(n))
		if name != nil {
			shape.Written = append(shape.Written, name)
		}
	case *syntax.Loop:
		shape.Nests = true
	case *syntax.Jump:
		r.continues = r.continues || n.Keyword == "continue"
		shape.Leaves = shape.Leaves || n.Keyword != "continue"
	}
	return true
}

func (r *loopReader) declares(o *Object) bool {
	return o != nil && o.Decl != nil && r.loop.Body.Tokens().Covers(o.Decl.Range)
}

// assignedBy returns what n assigns to or takes the address of, or nil.
func assignedBy(n syntax.Node) syntax.Expr {
	switch n := n.(type) {
	case *syntax.Assign:
		return n.X
	case *syntax.Unary:
		if n.Op == "++" || n.Op == "--" || n.Op == "&" {
			return n.X
		}
	}
	return nil
}

// extractedBy returns what x may read from a stream, or nil.
func (in *Instance) extractedBy(x *syntax.Binary) syntax.Expr {
	if x.Op == ">>" && !in.TypeOf(x.X).IsInteger() {
		return x.Y
	}
	return nil
}

// Assigned lists the variables that some code assigns to, or takes the address of.
func (in *Instance) Assigned(code syntax.Node) (variables []*Object) {
	syntax.Walk(code, func(n syntax.Node) bool {
		o := in.info.Object(in.storageOf(assignedBy(n)))
		if o.IsVariable() {
			variables = append(variables, o)
		}
		return true
	})
	return variables
}

// HasEffects reports whether x calls anything, or may change a variable.
func (in *Instance) HasEffects(x syntax.Expr) (effects bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			effects = true
		case *syntax.Binary:
			effects = effects || in.extractedBy(n) != nil
		default:
			effects = effects || assignedBy(n) != nil
		}
		return !effects
	})
	return effects
}

// storageOf returns the name of the variable that x is, or is a member or an element of, or nil.
func (in *Instance) storageOf(x syntax.Expr) *syntax.Name {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		return x
	case *syntax.Member:
		if !x.Arrow {
			return in.storageOf(x.X)
		}
	case *syntax.Index:
		if in.TypeOf(x.X).Kind == Array {
			return in.storageOf(x.X)
		}
	}
	return nil
}

func scales(n syntax.Node) bool {
	assign, _ := n.(*syntax.Assign)
	if assign == nil {
		return false
	}
	op := assign.Op
	b, ok := syntax.Unparen(assign.Y).(*syntax.Binary)
	if ok && op == "" {
		op = b.Op
	}
	return op == ">>" || op == "<<" || op == "/" || op == "*"
}

func (r *loopReader) mentions(x syntax.Expr, o *Object) (found bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		found = found || r.in.info.Object(name) == o
		return !found
	})
	return found
}

// invariant reports whether x, which may be nil, has one value throughout the loop and no effects.
func (r *loopReader) invariant(x syntax.Expr) bool {
	steady := true
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			o := r.in.info.Object(n)
			steady = steady && !slices.Contains(r.shape.Assigned, o) && !r.declares(o)
		case *syntax.Call:
			steady = steady && (catalog.SteadyFunctions.Has(n.Ident()) || r.in.IsType(n.Fun))
		default:
			steady = steady && r.in.storageOf(assignedBy(n)) == nil
		}
		return steady
	})
	return steady
}

// step returns the change that x makes by adding to a variable or subtracting from it, or nil.
func (r *loopReader) step(x syntax.Expr) *Induction {
	var i Induction
	var variable syntax.Expr
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Unary:
		if x.Op == "++" || x.Op == "--" {
			variable, i.Operator = x.X, x.Op[:1]
		}
	case *syntax.Assign:
		variable, i.Operator, i.By = x.X, x.Op, x.Y
		sum, _ := syntax.Unparen(x.Y).(*syntax.Binary)
		if sum != nil && x.Op == "" && r.in.ObjectOf(sum.X) == r.in.ObjectOf(x.X) {
			i.Operator, i.By = sum.Op, sum.Y
		}
	}
	name, _ := syntax.Unparen(variable).(*syntax.Name)
	i.Variable = r.in.info.Object(name)
	if i.Variable == nil || i.Operator != "+" && i.Operator != "-" {
		return nil
	}
	return &i
}

func (r *loopReader) findInductions(x syntax.Expr) {
	pair, ok := syntax.Unparen(x).(*syntax.Binary)
	if ok && pair.Op == "," {
		r.findInductions(pair.X)
		r.findInductions(pair.Y)
	}
	i := r.step(x)
	if i == nil {
		return
	}
	first := slices.Index(r.shape.Assigned, i.Variable)
	if first >= 0 && !slices.Contains(r.shape.Assigned[first+1:], i.Variable) && r.invariant(i.By) {
		r.shape.Inductions = append(r.shape.Inductions, *i)
	}
}

func (r *loopReader) findCounter() {
	cond, _ := syntax.Unparen(r.loop.Cond).(*syntax.Binary)
	if cond == nil || !slices.Contains([]string{"<", "<=", ">", ">="}, cond.Op) || !r.invariant(cond.Y) {
		return
	}
	for i := range r.shape.Inductions {
		counter := &r.shape.Inductions[i]
		if counter.Variable == r.in.ObjectOf(syntax.Uncast(cond.X)) && counter.Rises() == (cond.Op[0] == '<') {
			r.shape.Counter, r.shape.Bound, r.shape.Inclusive = counter, cond.Y, len(cond.Op) == 2
		}
	}
}
