package triton

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// The budgets of one kernel or launch.
const (
	// A step is an expression that is evaluated, or variablesPerStep that are copied or searched.
	maxSteps, variablesPerStep = 50_000, 64
	// maxDepth bounds calls, and names that stand for each other.
	maxDepth = 8
	// Rules compare each access with every other, and each bound of a mask too.
	maxAccesses, maxBounds = 1000, 32
)

// A runner evaluates a kernel's body or, if it has a launch, the host's expressions for that.
type runner struct {
	*Kernel
	launch *Launch

	vars                map[string]*value
	path                []Condition
	result              *value
	steps, depth, loops int
}

// spend takes steps from the budget, and ends the run if that has run out.
func (r *runner) spend(steps int) {
	r.steps += steps
	if r.steps > maxSteps || len(r.Accesses) > maxAccesses {
		r.Truncated = true
	}
}

// cloneVars returns a copy of the variables.
func (r *runner) cloneVars() map[string]*value {
	r.spend(len(r.vars) / variablesPerStep)
	return maps.Clone(r.vars)
}

// block runs statements, and reports whether they are sure to return.
func (r *runner) block(body []syntax.Stmt) bool {
	for _, s := range body {
		if r.Truncated || r.stmt(s) {
			return true
		}
	}
	return false
}

func (r *runner) stmt(s syntax.Stmt) (returns bool) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		r.eval(s.X)
	case *syntax.Assign:
		if s.Value == nil {
			break
		}
		v := r.eval(s.Value)
		for _, target := range s.Targets {
			if s.Op != "" {
				v = r.binary(&syntax.Binary{Range: s.Range, Op: s.Op, X: target, Y: s.Value}, r.eval(target), v)
			}
			if s.Op == "*" { // its left operand cannot be converted in place
				pin(v)
			}
			r.assign(target, v)
		}
	case *syntax.If:
		return r.branch(s)
	case *syntax.Loop:
		r.loop(s)
	case *syntax.With:
		return r.block(s.Body)
	case *syntax.Simple:
		if s.Keyword == "return" && len(s.Args) > 0 {
			r.result = r.merge(r.result, r.eval(s.Args[0]))
		}
		return s.Keyword == "return"
	case *syntax.Bad:
		r.Truncated = true // it may assign anything
	}
	return false
}

func (r *runner) assign(target syntax.Expr, v *value) {
	switch target := syntax.Unparen(target).(type) {
	case *syntax.Name:
		r.vars[target.Ident] = v
	case *syntax.Sequence:
		for i, elem := range target.Elems {
			if len(v.elems) == len(target.Elems) {
				r.assign(elem, v.elems[i])
			} else {
				r.assign(elem, r.derive(v))
			}
		}
	}
}

// enter returns the path with one more condition.
func (r *runner) enter(test syntax.Expr, deps Deps, holds bool) []Condition {
	return append(slices.Clip(r.path), Condition{test, deps, holds})
}

func (r *runner) branch(s *syntax.If) (returns bool) {
	cond := r.eval(s.Cond)
	n, isConstant := cond.n.Const()
	switch {
	case isConstant && n != 0:
		return r.block(s.Body)
	case isConstant:
		return r.block(s.Else)
	}
	deps, outer, before := r.Deps(cond.n), r.path, r.cloneVars()
	thenPath, elsePath := r.enter(s.Cond, deps, true), r.enter(s.Cond, deps, false)
	r.path = thenPath
	thenReturns := r.block(s.Body)
	then, afterThen := r.vars, r.path
	r.vars, r.path = before, elsePath
	elseReturns := r.block(s.Else)
	switch {
	case thenReturns:
		return elseReturns
	case elseReturns:
		r.vars, r.path = then, afterThen
	default:
		// An arm that returns on some of its paths leaves its conditions behind.
		r.path = slices.Concat(outer, afterThen[len(thenPath):], r.path[len(elsePath):])
		r.join(then, deps)
	}
	return false
}

// join merges the variables of another arm, which was chosen by a condition with some dependencies.
func (r *runner) join(other map[string]*value, choice Deps) {
	for name, v := range r.vars {
		if other[name] == nil {
			r.vars[name] = v.maybeUnbound()
		} else if other[name] != v {
			r.vars[name] = r.choose(choice, v, other[name])
		}
	}
	for name, v := range other {
		if r.vars[name] == nil {
			r.vars[name] = v.maybeUnbound()
		}
	}
}

func (r *runner) loop(s *syntax.Loop) {
	var counter *value
	var deps Deps
	if s.Target != nil {
		counter, deps = r.counter(s.Over)
	}
	before, outer, carried := r.cloneVars(), r.path, map[string]*Symbol{}
	for _, u := range updates(s.Body) {
		if r.vars[u.name] != nil {
			carried[u.name] = r.carry(u)
		}
	}
	if s.Target == nil {
		deps = r.Deps(r.eval(s.Over).n)
	} else {
		r.assign(s.Target, counter)
	}
	r.path = r.enter(s.Over, deps, true)
	r.loops++
	r.block(s.Body)
	r.loops--
	r.path = outer
	for name, v := range r.vars {
		if before[name] == nil {
			r.vars[name] = v.maybeUnbound()
		} else if carried[name] != nil {
			carried[name].Deps = r.Deps(v.n)
			carried[name].Deps.Unfinished = false
			if v.base == nil {
				pin(v, before[name])
			}
		}
	}
}

// counter returns the value of a for loop's variable, and the program ids that decide whether it runs.
func (r *runner) counter(over syntax.Expr) (*value, Deps) {
	call, _ := over.(*syntax.Call)
	if call == nil || !slices.Contains([]string{"range", "static_range"}, r.callee(call)) {
		return r.unknown(r.eval(over)), Deps{Unknown: true}
	}
	start, stop, step := &value{}, r.eval(call.Arg(0, "")), &value{n: poly.Const(1)}
	if call.Arg(1, "") != nil {
		start, stop = stop, r.eval(call.Arg(1, ""))
	}
	if call.Arg(2, "step") != nil {
		step = r.eval(call.Arg(2, "step"))
	}
	s := r.intern(Counter, "i", r.loops, start.n, stop.n, step.n)
	v := r.exactly(start.n.Add(step.n.Mul(s.Poly())), start, stop, step)
	return v, Deps{Axes: s.Deps.Axes, Unknown: s.Deps.Unknown}
}

// An update is a variable that a loop assigns. Adds is true if it is only ever added to.
type update struct {
	name string
	adds bool
}

func updates(body []syntax.Stmt) (all []update) {
	var note func(target syntax.Node, s *syntax.Assign)
	note = func(target syntax.Node, s *syntax.Assign) {
		name, _ := target.(*syntax.Name)
		if name == nil {
			syntax.Children(target, func(elem syntax.Node) { note(elem, s) })
			return
		}
		i := slices.IndexFunc(all, func(u update) bool { return u.name == name.Ident })
		if i < 0 {
			i, all = len(all), append(all, update{name.Ident, true})
		}
		all[i].adds = all[i].adds && (s.Op == "+" || s.Op == "-")
	}
	for _, s := range body {
		syntax.Walk(s, func(n syntax.Node) bool {
			assign, isAssign := n.(*syntax.Assign)
			if isAssign {
				note(assign.Targets[0], assign)
			}
			return !isAssign
		})
	}
	return all
}

// carry gives a variable the value that it has at the start of any iteration.
func (r *runner) carry(u update) *Symbol {
	old, s := r.vars[u.name], r.fresh(Carried, u.name, 0)
	v := &value{n: s.Poly(), base: old.base, width: old.width, rank: old.rank, products: old.products}
	if u.adds && old.n.Add(v.n).Known() {
		v.n = old.n.Add(v.n)
	} else {
		s.Deps, s.Lanes = r.Deps(old.n), r.Lanes(old.n)
	}
	s.Deps.Unfinished = true
	for _, axis := range old.axes {
		axis.offset = axis.offset.Add(s.Poly())
		v.n, v.axes = old.n, append(v.axes, axis)
	}
	r.vars[u.name] = v
	return s
}
