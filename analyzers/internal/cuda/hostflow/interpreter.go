package hostflow

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// An interpreter runs one function, and the calls that it follows from there.
// It holds the current state and evaluates expressions, and its parts do the rest.
type interpreter struct {
	program *Program
	heap    *heap
	// instance is the template instance that code is being read in. It says what types and constants are.
	instance  *sema.Instance
	trace     *Trace
	state     State
	frame     *activation
	iteration *Iteration

	// certainForks is the most forks that a state may have for its points not
	// to be speculative.
	certainForks int
	// tested collects the calls whose status a condition examined.
	tested []*Call
	// statement is the expression whose value is being discarded.
	statement syntax.Expr
	// acquired lists the resources that may leak.
	acquired []*Block
	// lambdaEscaped is true once code that is not followed may hold a lambda.
	lambdaEscaped bool

	steps, softLimit, hardLimit int
	depth                       int

	// These parts know C++.
	statements statements
	conditions conditions
	looper     looper
	operators  operators
	inliner    inliner
	// These know what the program works on.
	memory   memoryModel
	objects  objectModel
	library  libraryModel
	runtime  runtimeModel
	graphics graphicsModel
}

// A heap holds what all states of one trace refer to.
type heap struct {
	symbols   *symbols
	blocks    []*Block
	variables map[*sema.Object]*Block
	// managed lists the __managed__ variables that have been used so far.
	managed []*Block
	// consulted holds the functions whose bodies were read.
	consulted map[*sema.Func]bool
	// weighed holds those whose effects or size were looked at, with the sizes that leave the trace as it is.
	weighed map[*sema.Func]poly.Interval
	// made locates the nodes that were made up, and so are in no tree.
	made []*syntax.Range
	// clock gives out sequence numbers and epochs.
	clock int
}

// An activation is a Frame that is being run.
type activation struct {
	*Frame
	caller *activation
	this   Pointer
	// pack holds the arguments of the function's parameter pack, or is nil.
	pack []Arg
	// exit joins the states at the returns so far, and result their values.
	exit   State
	result Value
	// jumps counts the returns and gotos that were taken on a path that had not failed.
	jumps int
	// target is the innermost loop or switch.
	target *target
	// handlers counts the try blocks that are open.
	handlers int
	// objects lists the live variables whose destructors are followed.
	objects []*sema.Object
	// unseen counts the live variables whose destructors may do more than is followed.
	unseen int
	// gotos holds the states that wait for each label.
	gotos map[string]State
}

func newInterpreter(p *Program, f *sema.Func, instance *sema.Instance) *interpreter {
	w := &heap{
		symbols:   &symbols{interned: map[string]*poly.Symbol{}, divided: map[string]bool{}},
		variables: map[*sema.Object]*Block{},
		consulted: map[*sema.Func]bool{},
		weighed:   map[*sema.Func]poly.Interval{},
	}
	w.consult(f)
	in := &interpreter{
		program: p, heap: w, instance: instance, trace: &Trace{Func: f, heap: w}, state: State{symbols: w.symbols},
		frame:        &activation{Frame: &Frame{Func: f, Instance: instance}},
		certainForks: math.MaxInt,
		softLimit:    p.softBudget(f),
		hardLimit:    hardSteps + hardStepsPerToken*size(f.Decl),
	}
	in.statements, in.conditions, in.inliner = statements{in}, conditions{in}, inliner{in}
	in.looper = looper{in: in, shapes: map[*sema.LoopShape]*loopShape{}}
	in.operators = operators{in: in, constants: map[constantKey]Value{}}
	in.memory = memoryModel{in: in, lent: map[location]lending{}}
	in.runtime, in.graphics = runtimeModel{in}, graphicsModel{in: in}
	in.objects, in.library = objectModel{in}, libraryModel{in}
	return in
}

// instanceToRun returns a template's first explicit instantiation if it takes a sizeof, which only that can tell.
// Otherwise it leaves the parameters open, so that the branches for all instances are run.
func (p *Program) instanceToRun(f *sema.Func) *sema.Instance {
	isSizeof := func(n syntax.Node) bool {
		x, ok := n.(*syntax.Unary)
		return ok && x.Op == "sizeof"
	}
	explicit := p.ExplicitInstance(f)
	if explicit != nil && slices.ContainsFunc(f.Nodes(), isSizeof) {
		return explicit
	}
	return p.Generic()
}

// consult notes that the trace depends on f.
func (w *heap) consult(f *sema.Func) { w.consulted[f], w.consulted[f.Outermost()] = true, true }

// survives reports whether the trace is the same after an edit to a function's body, which changed the effects of some.
func (w *heap) survives(edited *sema.Func, changed []*sema.Func) bool {
	sizes, weighed := w.weighed[edited]
	n := int64(size(edited.Decl))
	if w.consulted[edited] || weighed && (n < sizes.Lo || n > sizes.Hi) {
		return false
	}
	return !slices.ContainsFunc(changed, func(f *sema.Func) bool {
		_, weighed := w.weighed[f]
		return weighed || w.consulted[f]
	})
}

// madeCall returns a call for code that acts as one.
func (w *heap) madeCall(at syntax.Range, fun syntax.Expr, args ...syntax.Expr) *syntax.Call {
	call := &syntax.Call{Range: at, Fun: fun, Args: args}
	w.made = append(w.made, &call.Range)
	return call
}

// runRoot runs the trace's own function on unknown arguments.
func (in *interpreter) runRoot() *Trace {
	f := in.trace.Func
	f.Body()
	if f.Record != nil {
		in.frame.this = Pointer{Block: in.memory.newBlock(Block{Size: poly.Unknown(), foreign: true})}
	}
	for _, param := range f.Decl.Params {
		o := in.program.Object(param.Name)
		if o != nil && in.instance.ObjectType(o).Kind != sema.Floating {
			u := Unknown{Source: Parameter}
			if in.instance.ObjectType(o).Unsigned {
				u.interval = poly.AtLeast(0)
			}
			t := in.instance.ObjectType(o)
			if o.IsReference() || t.IsInteger() || t.IsAddress() {
				in.memory.remember(in.memory.variable(o), in.unknown(param.Name, u))
			}
		}
	}
	in.runBody()
	in.trace.steps = in.steps
	return in.trace
}

// runBody runs the current frame's function up to all its returns.
func (in *interpreter) runBody() {
	f := in.frame.Func
	in.heap.consult(f)
	body := f.Body()
	for _, init := range f.Decl.Inits {
		in.initialiseMember(init)
	}
	in.statements.block(body)
	if body.Open {
		in.trace.Unreadable = true
	} else if in.state.reachable() {
		end := &syntax.Bad{Range: syntax.Range{First: body.Last, Last: body.Last}}
		in.heap.made = append(in.heap.made, &end.Range)
		in.leave(nil, end)
	}
}

func (in *interpreter) initialiseMember(init *syntax.Call) {
	o := in.program.Object(init.Callee())
	if o.IsVariable() && !o.IsReference() && in.instance.ObjectType(o).Name == "dim3" {
		in.memory.store(in.place(init.Fun), in.objects.constructDim3(init.Args), init)
		return
	}
	if o.IsVariable() && len(init.Args) == 1 && !o.IsReference() &&
		!in.objects.hasDestructor(in.instance.ObjectType(o)) {
		v := in.eval(init.Args[0])
		in.memory.noteStore(Pointer{}, init.Fun, v, init)
		in.memory.store(in.place(init.Fun), v, init)
		return
	}
	in.inliner.escapeArgs(in.inliner.arguments(init.Args, true))
}

// leave ends the current path of the current function with the given result.
func (in *interpreter) leave(result Value, at syntax.Node) {
	if !in.state.reachable() {
		return
	}
	if frame := in.frame; frame.caller == nil {
		in.memory.escape(result)
		in.memory.reportLeaks(at, nil)
	} else {
		frame.exit, frame.result = in.joinResults(frame.exit, frame.result, in.state, result)
	}
	in.state = State{}
}

// joinResults joins two paths, each with the value that it produced.
func (in *interpreter) joinResults(a State, x Value, b State, y Value) (State, Value) {
	switch {
	case !a.reachable():
		return b, y
	case !b.reachable():
		return a, x
	}
	j := joiner{in: in, a: a, b: b}
	v := j.values(x, y)
	s := j.finish(in.join(a, b))
	if a.failed != b.failed { // the result may tell the caller which path it was
		v = agreeOnFailure(v, x, y, in.tested)
	}
	return s, v
}

// agreeOnFailure returns the result of a function that has an error path.
func agreeOnFailure(joined, x, y Value, tested []*Call) Value {
	if _, ok := joined.(Pointer); ok || sameValue(x, y) || len(tested) == 0 {
		return joined
	}
	return vagueStatus(Status{Calls: tested}, joined)
}

func (in *interpreter) point(n syntax.Node) Point {
	return Point{
		Node: n, Frame: in.frame.Frame, State: in.state, Seq: in.tick(), Iteration: in.iteration,
		Speculative: in.state.forks > in.certainForks,
	}
}

func (in *interpreter) tick() int {
	in.heap.clock++
	return in.heap.clock
}

// step counts a node, and reports whether to run it.
func (in *interpreter) step() bool {
	in.steps++
	if in.steps > in.hardLimit && in.state.reachable() {
		in.state, in.trace.Unreadable = State{}, true
		in.trace.Truncated = true
	}
	return in.state.reachable()
}

// canAfford reports whether the soft budget has room for more steps, and notes the cut if it has not.
func (in *interpreter) canAfford(steps int) bool {
	short := in.steps+steps > in.softLimit
	in.abridgeIf(short)
	return !short
}

// abridgeIf notes that a call or an iteration is left out to save budget, if one is.
func (in *interpreter) abridgeIf(leftOut bool) {
	if leftOut {
		in.trace.Abridged = true
	}
}

// tentatively makes every further condition speculative, and returns the setting to restore.
func (in *interpreter) tentatively() int {
	previous := in.certainForks
	in.certainForks = min(previous, in.state.forks)
	return previous
}

// running reports whether f is on the call stack.
func (in *interpreter) running(f *sema.Func) bool {
	for frame := in.frame; frame != nil; frame = frame.caller {
		if frame.Func == f {
			return true
		}
	}
	return false
}

// runUnknown applies the effects that unknown code can have without being given anything.
func (in *interpreter) runUnknown() {
	if in.state.reachable() {
		in.state.epoch = in.tick()
		in.state.order.forget(in.heap.clock)
	}
}

// unreadable stands in for code that could not be parsed.
func (in *interpreter) unreadable(bad *syntax.Bad) {
	for _, o := range in.program.Mentioned(bad) {
		if o.Kind == sema.Field || o.Kind == sema.Global {
			in.notes(in.program.storage(o)).expose()
		}
		if o.Kind != sema.Field {
			in.memory.escape(in.memory.variable(o))
		}
	}
	in.trace.Calls = append(in.trace.Calls,
		&Call{Point: in.point(bad), Expr: in.heap.madeCall(bad.Range, bad), Opaque: true})
	in.runUnknown()
}
