// Package devflow runs CUDA device code: a kernel's body, once for all of its threads.
// The result is a [simt.Trace].
//
// Calls are followed and loops are unrolled. Budgets count steps, so the same input gives the same trace.
package devflow

import (
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// Budgets, in evaluated nodes. Each grows with the function's own size.
const (
	// Past the soft budget, loops get the fewest iterations.
	softSteps, softStepsPerToken = 2000, 4
	// Past the hard budget, the rest of the kernel is left out.
	hardSteps, hardStepsPerToken = 8000, 16

	maxCallDepth = 8
	// maxLaunches bounds the distinct launches that one kernel is run for. Each has the whole budget.
	maxLaunches = 16
)

// A file holds what the runs of one file's kernels share.
type file struct {
	*hostflow.Program
	outlines *outlines
	// templateCalls holds the last call of each host template. It is made when first needed.
	templateCalls map[*sema.Func]templateCall
}

// survives reports whether p's latest revision leaves the trace as it is. The edited functions call instantiated.
func (o *origin) survives(p *hostflow.Program, instantiated map[*sema.Func]bool) bool {
	isResampled := slices.ContainsFunc(o.sought, func(f *sema.Func) bool { return instantiated[f] })
	return !isResampled && !isAnyTouched(p, o.read) && o.called == hasCallers(p, o.launch)
}

// templatesCalledByEdited returns the functions that those of p's latest revision give template arguments.
func templatesCalledByEdited(p *hostflow.Program) map[*sema.Func]bool {
	called := map[*sema.Func]bool{}
	for _, edited := range p.Revision.Edited {
		for callee := range templateCallsIn(p, edited) {
			called[callee] = true
		}
	}
	return called
}

// isAnyTouched reports whether p's latest revision has edited or removed one of some functions.
func isAnyTouched(p *hostflow.Program, funcs map[*sema.Func]bool) bool {
	return slices.ContainsFunc(p.Revision.Touched(), func(f *sema.Func) bool { return funcs[f] })
}

// A machine is the state of one run. It runs statements and expressions, and its parts do the rest.
type machine struct {
	file   *file
	reader *reader
	terms  *term.Builder
	// instance is the template instance that code is being read in. It says what types and constants are.
	instance *sema.Instance
	trace    *simt.Trace

	// guard holds for the threads that run the current code, and alive for
	// those that have not left the kernel.
	guard, alive *term.Term
	step         *simt.Step
	iteration    *simt.Iteration
	frame        *frame
	// jumps holds the jumps whose targets have not been reached.
	jumps []jump

	variables map[*sema.Object]place
	statics   map[static]*simt.Array
	// unknowns holds the values that stand for names whose values are not known.
	unknowns map[string]value
	dynamic  *simt.Array
	// written lists the cells that were assigned, in order.
	written []*cell
	// versions counts the changes of memory, and pruned the branches that no thread takes.
	versions, pruned int64
	// unplacedStores counts the stores to unknown places. Its negative is the version of the memory outside all arrays.
	unplacedStores int64

	steps, soft, hard int
	// spareRegisters is nil, or an empty map for the next asm statement.
	spareRegisters map[string]value
	// havocs counts the loops whose variables were made unknown.
	havocs int32
	// nesting counts the declarations whose values are being worked out.
	nesting int

	inputs  inputBinder
	scope   scope
	memory  memoryModel
	looper  looper
	inliner inliner
	library libraryModel
	copies  copyTracker
}

// A static is one instance of a variable that outlives a call.
type static struct {
	variable *sema.Object
	instance *sema.Instance
	// whole and member are set instead for a member of a shared struct.
	whole  *simt.Array
	member string
}

func (f *file) run(fn *sema.Func, launch *hostflow.Call) *simt.Trace {
	b, r := term.NewBuilder(), newReader(f)
	body := r.bodyOf(fn)
	size := body.Last - body.First
	source := &origin{fn: fn, launch: launch, read: r.read, inlined: map[*sema.Func]bool{}}
	m := &machine{
		file: f, reader: r, terms: b, guard: b.True, alive: b.True,
		trace: &simt.Trace{
			Source: source, IsKernel: fn.IsKernel(), Launched: launch != nil, Terms: b, MaxThreads: maxThreads,
			WarpSize: f.Unit.WarpSize, Names: map[*term.Term]string{},
		},
		frame:     &frame{fn: fn},
		variables: map[*sema.Object]place{},
		statics:   map[static]*simt.Array{}, unknowns: map[string]value{},
		dynamic: &simt.Array{Source: &memory{}, Shared: true, Dynamic: true},
		soft:    softSteps + softStepsPerToken*size, hard: hardSteps + hardStepsPerToken*size,
	}
	m.dynamic.Start = b.False
	m.inputs = inputBinder{m: m, roots: map[string]simt.Input{}}
	m.scope = scope{m: m, globals: map[static]place{}}
	m.memory, m.looper, m.inliner, m.library = memoryModel{m}, looper{m}, inliner{m}, libraryModel{m}
	m.copies = copyTracker{m: m}
	m.inputs.bindLaunch()
	m.trace.Events, m.trace.Tests = nil, nil // no thread runs a template's arguments or the launch bounds
	m.exec(body)
	m.inputs.bindMembers()
	source.steps = m.steps
	asRun := *m.trace // a search drops the events of a launch that fails
	source.summary = sync.OnceValue(func() *simt.Summary { return simt.Summarize(&asRun) })
	return m.trace
}

// emit adds an event for the threads that run the current code.
func (m *machine) emit(e simt.Event) *simt.Event {
	e.Seq, e.Guard, e.Alive, e.Step, e.Iteration = len(m.trace.Events), m.guard, m.alive, m.step, m.iteration
	if !m.guard.Is(0) {
		m.trace.Events = append(m.trace.Events, &e)
		m.copies.observe(&e)
	}
	if e.Kind == simt.Barrier || e.Kind == simt.WarpSync || e.Syncs {
		m.versions++
		memoryOf(m.dynamic).version = m.versions
		for _, array := range m.statics {
			memoryOf(array).version = m.versions
		}
	}
	return &e
}

// unseen records code that may do anything.
func (m *machine) unseen(n syntax.Node) {
	m.emit(simt.Event{Kind: simt.Gap, Node: n, Syncs: true, Clobbers: true})
}

// canAfford reports whether the soft budget has room left, and notes the cut if it has not.
func (m *machine) canAfford() bool {
	if m.steps > m.soft {
		m.trace.Abridged = true
		return false
	}
	return true
}

// canAffordCall is like canAfford, for a call of body. One that shares memory or synchronises is always worth its cost.
func (m *machine) canAffordCall(body *syntax.Block, args []place) bool {
	if m.frame.depth >= maxCallDepth {
		m.trace.Abridged = true
		return false
	}
	return m.steps <= m.soft || m.reader.effectsOf(body)&^updates != 0 || slices.ContainsFunc(args, m.leadsToShared) ||
		m.canAfford()
}

// leadsToShared reports whether p lies in shared memory, or holds a pointer into it.
func (m *machine) leadsToShared(p place) bool {
	array := p.array
	if p.cell != nil {
		array = m.memory.get(p.cell, p.typ).array
	}
	return array != nil && array.Shared
}

// stop leaves out the rest of the kernel.
func (m *machine) stop(n syntax.Node) {
	m.guard, m.trace.Incomplete = m.terms.True, true
	m.unseen(n)
	m.guard, m.hard = m.terms.False, -1
}

func (m *machine) stopped() bool {
	if m.hard >= 0 && m.steps > m.hard {
		m.trace.Truncated = true
		m.stop(KernelOf(m.trace).Decl)
	}
	return m.hard < 0
}
