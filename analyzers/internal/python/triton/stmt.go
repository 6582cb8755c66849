package triton

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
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
	// Info is the kernel's own, or a trial's.
	*sema.Info
	launch *Launch

	vars                map[string]*value
	path                []Condition
	selections          []selection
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
			r.give(r.eval(s.Args[0]))
		}
		return s.Keyword == "return"
	case *syntax.Bad:
		r.Truncated = true // it may assign anything
	}
	return false
}

// give makes v one of a helper's results. The conditions on the way to it choose among those.
func (r *runner) give(v *value) {
	if r.result != nil {
		v = r.choose(PathDeps(r.path), r.result, v)
	}
	r.result = v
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
func (r *runner) enter(c Condition) []Condition { return append(slices.Clip(r.path), c) }

// arms returns the paths into both arms of a branch.
func (r *runner) arms(test syntax.Expr, cond *value) (then, otherwise []Condition) {
	deps := r.Deps(cond.n)
	return r.enter(Condition{test, cond.n, deps, true}), r.enter(Condition{test, cond.n, deps, false})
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
	outer, before := r.path, r.cloneVars()
	thenPath, elsePath := r.arms(s.Cond, cond)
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
		r.join(then, thenPath[len(outer)])
	}
	return false
}

// join merges the variables of another arm, which a condition chose.
func (r *runner) join(other map[string]*value, choice Condition) {
	for name, v := range r.vars {
		if other[name] == nil {
			r.vars[name] = r.maybeUnbound(v)
		} else if other[name] != v {
			r.vars[name] = r.either(choice, v, other[name])
		}
	}
	for name, v := range other {
		if r.vars[name] == nil {
			r.vars[name] = r.maybeUnbound(v)
		}
	}
}
