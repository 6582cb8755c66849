package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/trie"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A looper runs loops: their first iterations exactly, and the rest as one.
type looper struct {
	in     *interpreter
	shapes map[*sema.LoopShape]*loopShape
}

// maxExactLoops bounds the nesting of loops whose first iterations are run one by one.
const maxExactLoops = 3

// A loopShape is what a loop's syntax means for host code.
type loopShape struct {
	// written lists the variables that the loop assigns to, itself or in part.
	written []*sema.Object
	// acts is true if the loop calls something that may concern CUDA.
	acts bool
	// counter is the loop's stepped variable, if that is a local number, or nil.
	counter *sema.Induction
}

// loop runs the first two iterations exactly, which shows what one iteration does to the
// next. It then runs one iteration that stands for all, on what they have in common.
func (lr *looper) loop(s *syntax.Loop) {
	if sema.RunsOnce(s) {
		lr.once(s)
		return
	}
	if s.Kind != syntax.RangeFor {
		lr.in.statements.exec(s.Init)
	}
	run := loopRun{in: lr.in, loop: s, shape: lr.shape(s), outer: lr.in.iteration}
	run.over = lr.loopRange(s)
	run.trips = run.countTrips()
	forks, jumps := lr.in.state.forks, lr.in.statements.jumps()
	run.target = &target{outer: lr.in.frame.target, scope: lr.in.statements.scope(), body: s.Body}
	lr.in.frame.target = run.target

	start := run.counterValue()
	common := lr.in.state
	for number := 1; number <= 2 && run.shape.acts && run.nesting() < maxExactLoops &&
		lr.in.canAfford(0); number++ {
		certain := lr.in.tentatively()
		run.runIteration(number)
		lr.in.certainForks = certain
		common = lr.in.join(common, lr.in.state)
	}
	if lr.in.state.reachable() {
		lr.in.state = common
		run.generalise(start)
		before := lr.in.state
		run.runIteration(0)
		run.finish(before)
	}
	lr.in.state = lr.in.join(run.exit, run.target.breaks)
	lr.in.frame.target, lr.in.iteration = run.target.outer, run.outer
	lr.in.statements.rejoin(forks, jumps)
}

// once runs do { ... } while (0).
func (lr *looper) once(s *syntax.Loop) {
	forks, jumps := lr.in.state.forks, lr.in.statements.jumps()
	t := &target{outer: lr.in.frame.target, scope: lr.in.statements.scope()}
	lr.in.frame.target = t
	lr.in.statements.exec(s.Body)
	lr.in.frame.target = t.outer
	lr.in.state = lr.in.join(lr.in.join(lr.in.state, t.breaks), t.continues)
	lr.in.statements.rejoin(forks, jumps)
}

// loopRange evaluates what a range-for or a macro's loop runs over, and returns its elements.
func (lr *looper) loopRange(s *syntax.Loop) Pointer {
	switch {
	case s.Kind == syntax.MacroLoop:
		lr.in.eval(s.Over)
	case s.Kind != syntax.RangeFor:
	case lr.in.instance.TypeOf(s.Over).Kind == sema.Array:
		return lr.in.place(s.Over)
	case lr.in.instance.TypeOf(s.Over).IsDeviceContainer(): // its iterator gives a proxy, which copies each element
		lr.in.inliner.escapeArgs(lr.in.inliner.arguments([]syntax.Expr{s.Over}, true))
	case lr.in.instance.TypeOf(s.Over).IsContainer():
		return lr.in.library.elements(lr.in.place(s.Over), s.Over)
	default:
		lr.in.inliner.escapeArgs(lr.in.inliner.arguments([]syntax.Expr{s.Over}, false))
	}
	return Pointer{}
}

// A loopRun is one run of a whole loop.
type loopRun struct {
	in     *interpreter
	loop   *syntax.Loop
	shape  *loopShape
	outer  *Iteration
	target *target
	over   Pointer
	trips  poly.Poly
	// exit joins the states in which the loop's condition ended it.
	exit State
}

func (r *loopRun) nesting() int {
	n := 0
	for iteration := r.outer; iteration != nil; iteration = iteration.Outer {
		n++
	}
	return n
}

// runIteration runs the condition, the body and the step. It keeps an exit only if
// the condition decides on it; finish supplies the others.
func (r *loopRun) runIteration(number int) {
	if !r.in.state.reachable() {
		return
	}
	forks := r.in.state.forks
	r.in.iteration = &Iteration{r.loop, number, r.trips, r.in.frame.Frame, r.outer, forks}
	if r.loop.Kind != syntax.DoWhile {
		r.test(forks)
	}
	if r.loop.Kind == syntax.RangeFor {
		r.bindElement()
	}
	if r.loop.Kind == syntax.MacroLoop {
		r.in.state.forks++
	}
	r.in.statements.exec(r.loop.Body)
	r.in.state, r.target.continues = r.in.join(r.in.state, r.target.continues), State{}
	r.in.eval(r.loop.Post)
	if r.loop.Kind == syntax.DoWhile {
		r.test(forks)
	}
	r.in.state.forks = forks
}

func (r *loopRun) test(forks int) {
	if r.loop.Cond == nil {
		return
	}
	yes, no := r.in.conditions.branch(r.loop.Cond)
	r.in.state = yes
	if !yes.reachable() {
		r.exit = r.in.join(r.exit, no)
	}
	r.in.state.forks = forks
}

func (r *loopRun) bindElement() {
	d, _ := r.loop.Init.(*syntax.Decl)
	if d == nil || !r.in.state.reachable() {
		return
	}
	for _, v := range d.Vars { // a structured binding has several
		o := r.in.program.Object(v.Name)
		if o != nil {
			r.bind(o, len(d.Vars) == 1)
		}
	}
}

// bind gives a loop variable new storage, for a whole element or for a member of it.
func (r *loopRun) bind(o *sema.Object, whole bool) {
	p := r.in.statements.renew(o, nil)
	if r.over.Block == nil {
		return
	}
	t := r.in.instance.ObjectType(o)
	if t.Kind != sema.Floating && !t.IsInteger() {
		r.in.memory.escape(r.over) // its elements get other names
	}
	r.in.memory.forgetNumbers(r.over.Block)
	if whole && o.IsReference() {
		r.in.memory.store(p, r.over.plus(poly.Unknown()), nil)
	}
}

// generalise makes the current state stand for the start of any iteration.
func (r *loopRun) generalise(start poly.Poly) {
	r.forgetWritten()
	if c := r.shape.counter; c != nil && r.in.state.reachable() {
		u := Unknown{Source: Counter, X: start, interval: poly.AtMost(r.in.state.Range(start).Hi)}
		if c.Rises() {
			u.interval = poly.AtLeast(r.in.state.Range(start).Lo)
		}
		r.in.memory.store(r.in.memory.variable(c.Variable), r.in.unknown(c.Variable.Decl.Name, u), nil)
	}
}

func (r *loopRun) forgetWritten() {
	for _, o := range r.shape.written {
		switch b := r.in.heap.variables[o]; {
		case o.Kind == sema.Field:
			if r.in.frame.this.Block != nil {
				r.in.memory.forget(r.in.frame.this.member(o.Name))
			}
		case b == nil:
		case r.shape.acts && r.nesting() < maxExactLoops && r.in.steps < r.in.softLimit:
			r.in.memory.forgetNumbers(b) // the exact iterations have shown which pointers change
		default:
			r.in.memory.forget(Pointer{Block: b})
		}
	}
}

// finish adds the exit after any number of iterations, given the state before the general one.
func (r *loopRun) finish(before State) {
	after := r.in.state
	if r.loop.Cond == nil && r.loop.Kind == syntax.For || isTrue(r.loop.Cond) {
		return
	}
	r.in.state = r.in.join(before, after)
	// Unless it can be left early, a loop is there to run: what it does to
	// resources and streams counts as done.
	if after.reachable() && !r.target.breaks.reachable() && r.loop.Kind != syntax.MacroLoop {
		joined := r.in.state
		r.in.state.order = after.order
		r.in.state.facts = trie.Merge(joined.facts, after.facts, func(id int, _, _ *Facts) *Facts {
			f, g := after.Facts(r.in.heap.blocks[id]), joined.Facts(r.in.heap.blocks[id])
			f.escaped, f.holders, f.epoch = g.escaped, g.holders, joined.epoch
			return &f
		})
	}
	r.exit = r.in.join(r.exit, r.in.state)
}

func isTrue(x syntax.Expr) bool {
	literal, ok := syntax.Unparen(x).(*syntax.Literal)
	return ok && (literal.Text == "true" || literal.Text == "1")
}

func (r *loopRun) counterValue() poly.Poly {
	if r.shape.counter == nil {
		return poly.Unknown()
	}
	return number(r.in.state.Load(r.in.memory.variable(r.shape.counter.Variable)))
}

// countTrips works out how often "for (i = a; i < b; i++)" runs.
func (r *loopRun) countTrips() poly.Poly {
	cond, _ := r.loop.Cond.(*syntax.Binary)
	c := r.shape.counter
	if cond == nil || c == nil || !c.Rises() || c.By != nil || r.in.instance.ObjectOf(cond.X) != c.Variable ||
		cond.Op != "<" && cond.Op != "<=" || r.in.instance.HasEffects(cond.Y) {
		return poly.Unknown()
	}
	trips := number(r.in.eval(cond.Y)).Sub(r.counterValue())
	if cond.Op == "<=" {
		return trips.Add(poly.Const(1))
	}
	return trips
}

func (lr *looper) shape(s *syntax.Loop) *loopShape {
	text := lr.in.instance.Loop(s)
	shape := lr.shapes[text]
	if shape != nil {
		return shape
	}
	shape = &loopShape{}
	lr.shapes[text] = shape
	seen := map[*sema.Object]bool{}
	for _, name := range text.Written {
		o := lr.in.object(name)
		if o.IsVariable() && !seen[o] {
			seen[o], shape.written = true, append(shape.written, o)
		}
	}
	for _, part := range [...]syntax.Node{s.Cond, s.Body, s.Post} {
		syntax.Walk(part, func(n syntax.Node) bool {
			shape.acts = shape.acts || lr.acts(n)
			return !shape.acts
		})
	}
	lr.in.steps += size(s) / 8
	if text.Stepped != nil && lr.isLocalNumber(text.Stepped.Variable) {
		shape.counter = text.Stepped
	}
	return shape
}

func (lr *looper) isLocalNumber(o *sema.Object) bool {
	return o.Kind <= sema.Param && o.Decl != nil && !o.IsReference() && !lr.in.instance.ObjectType(o).IsAddress()
}

// acts reports whether n is a call or an operator that may acquire, release,
// queue or wait, or change a variable unseen.
func (lr *looper) acts(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.New:
		return true
	case *syntax.Unary:
		return n.Op == "delete" || n.Op == "delete[]"
	case *syntax.Call:
		api := lr.in.program.API(n)
		return !lr.in.instance.IsType(n.Fun) &&
			(api == nil || api.Library != nil || api.Returns != nil || lr.in.program.Table.IsOwn(api.Name) ||
				api.Name == "free")
	}
	return false
}
