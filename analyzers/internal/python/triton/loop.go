package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

func (r *runner) loop(s *syntax.Loop) {
	var count *Symbol
	var deps Deps
	if s.Target != nil {
		count, deps = r.count(s)
	}
	before, outer, updates := r.cloneVars(), r.path, updatesOf(s)
	for i := range updates {
		u := &updates[i]
		if before[u.name] != nil && !r.induce(u, count, updates) {
			r.carry(u)
		}
	}
	if s.Target == nil {
		deps = r.Deps(r.eval(s.Over).n)
	}
	runs := r.derive().n
	if count != nil {
		runs = count.Poly().Add(poly.Const(1))
	}
	r.path = r.enter(Condition{s.Over, runs, deps, true})
	r.loops++
	r.block(s.Body)
	r.loops--
	r.path = outer
	for name, v := range r.vars {
		if before[name] == nil {
			r.vars[name] = r.maybeUnbound(v)
		}
	}
	for i := range updates {
		r.settle(&updates[i], before[updates[i].name], deps.Axes)
	}
}

// count gives a for loop's variable its value. It returns the symbol that counts the iterations, or nil, and the
// program ids that decide whether the loop runs.
func (r *runner) count(s *syntax.Loop) (*Symbol, Deps) {
	call, _ := s.Over.(*syntax.Call)
	if call == nil || !slices.Contains([]string{"range", "static_range"}, r.Callee(call)) {
		r.assign(s.Target, r.unknown(r.eval(s.Over)))
		return nil, Deps{Unknown: true}
	}
	start, stop, step := zero, r.eval(call.Arg(0, "")), integer(1)
	if call.Arg(1, "") != nil {
		start, stop = stop, r.eval(call.Arg(1, ""))
	}
	if call.Arg(2, "step") != nil {
		step = r.eval(call.Arg(2, "step"))
	}
	count := r.intern(Counter, "i", r.loops, start.n, stop.n, step.n)
	r.ranges[count] = call
	r.assign(s.Target, r.exactly(start.n.Add(step.n.Mul(count.Poly())), start, stop, step))
	return count, Deps{Axes: count.Deps.Axes, Unknown: count.Deps.Unknown}
}

// An update is a variable that a loop assigns.
type update struct {
	name string
	// adds is true if it is only ever added to. Sole is its only assignment if every iteration runs that, or nil.
	adds bool
	sole *syntax.Assign
	// carried stands for what earlier iterations made of it. It is nil for an induction variable.
	carried *Symbol
}

func updatesOf(loop *syntax.Loop) (all []update) {
	var note func(target syntax.Node, adds bool, sole *syntax.Assign)
	note = func(target syntax.Node, adds bool, sole *syntax.Assign) {
		name, _ := target.(*syntax.Name)
		if name == nil {
			syntax.Children(target, func(elem syntax.Node) { note(elem, adds, nil) })
			return
		}
		i := slices.IndexFunc(all, func(u update) bool { return u.name == name.Ident })
		if i < 0 {
			all = append(all, update{name: name.Ident, adds: adds, sole: sole})
		} else {
			all[i].adds, all[i].sole = all[i].adds && adds, nil
		}
	}
	for _, s := range loop.Body {
		outermost, _ := s.(*syntax.Assign)
		syntax.Walk(s, func(n syntax.Node) bool {
			assign, isAssign := n.(*syntax.Assign)
			_, isExpression := n.(*syntax.ExprStmt)
			if isAssign && !isSameName(assign.Targets[0], loop.Target) {
				note(assign.Targets[0], assign.Op == "+" || assign.Op == "-", outermost)
			}
			return !isAssign && !isExpression
		})
	}
	return all
}

func isSameName(x, y syntax.Expr) bool {
	a, _ := x.(*syntax.Name)
	b, _ := y.(*syntax.Name)
	return a != nil && b != nil && a.Ident == b.Ident
}

// induce gives a variable that each iteration moves by one fixed step its value in the iteration that count stands
// for. It reports whether u is such a variable.
func (r *runner) induce(u *update, count *Symbol, updates []update) bool {
	if count == nil || u.sole == nil || !r.isStep(u.sole, count, updates) {
		return false
	}
	old := r.vars[u.name]
	r.stmt(u.sole)
	next, v := r.vars[u.name], r.clone(old)
	r.vars[u.name] = old
	along := func(first, second poly.Poly) poly.Poly { return first.Add(second.Sub(first).Mul(count.Poly())) }
	v.n, v.axes, v.fills = along(old.n, next.n), slices.Clone(old.axes), nil
	if !v.n.Known() || len(next.axes) != len(old.axes) || !next.n.Contains(old.n) || old.real != nil {
		return false
	}
	for i, axis := range old.axes {
		v.axes[i].offset = along(axis.offset, next.axes[i].offset)
	}
	r.vars[u.name] = v
	return true
}

// isStep reports whether s adds to a variable, or advances a block pointer, by an amount that no iteration changes.
func (r *runner) isStep(s *syntax.Assign, count *Symbol, updates []update) bool {
	step := s.Value
	call, _ := step.(*syntax.Call)
	sum, _ := step.(*syntax.Binary)
	switch {
	case s.Op == "+" || s.Op == "-":
	case s.Op == "" && sum != nil && sum.Op == "+" && isSameName(sum.X, s.Targets[0]):
		step = sum.Y
	case s.Op == "" && call != nil && r.Callee(call) == "advance" && isSameName(call.Arg(0, "base"), s.Targets[0]):
		step = call.Arg(1, "offsets")
	default:
		return false
	}
	isFixed := step != nil
	syntax.Walk(step, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			isFixed = false
		case *syntax.Name:
			v := r.vars[n.Ident]
			isFixed = isFixed && (v == nil || !v.n.Has(&count.Symbol)) &&
				!slices.ContainsFunc(updates, func(u update) bool { return u.name == n.Ident })
		}
		return isFixed
	})
	return isFixed
}

// carry gives a variable the value that it has at the start of any iteration.
func (r *runner) carry(u *update) {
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
	r.vars[u.name], u.carried = v, s
}

// settle gives a variable that was old before a loop, and may have been unbound, its value after it. Axes holds the
// program ids that decide how often the loop runs.
func (r *runner) settle(u *update, old *value, axes uint8) {
	last := r.vars[u.name]
	if old == nil || last == nil {
		return
	}
	if u.carried == nil { // the counter ends with its loop
		r.vars[u.name], u.adds = old, true
		r.carry(u)
	}
	u.carried.Deps = r.Deps(last.n).Join(Deps{Axes: axes})
	u.carried.Deps.Unfinished = false
	if last.base == nil {
		pin(last, old)
	}
}
