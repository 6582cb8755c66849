package devflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/runcost"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

// Runs holds the runs of one file's kernels. Launches that do not differ share
// one run, which is made when it is first asked for.
type Runs struct {
	// PostponeKernel is asked before a kernel is run, and PostponeLaunch before a costly one is run for a further
	// launch. Either may be nil.
	PostponeKernel func(*sema.Func) bool
	PostponeLaunch func() bool

	file *file
	// launches lists the launches of kernels that have bodies, those reached from a caller first.
	launches []*hostflow.Call
	// signatures holds each launch's signature, and first the first launch with each.
	signatures map[*hostflow.Call]signature
	first      map[signature]*hostflow.Call
	traces     map[start]*simt.Trace
	features   map[*sema.Func]*Features
	// distinct holds the results of distinctLaunches.
	distinct func() ([]*sema.Func, map[*sema.Func][]*hostflow.Call)
	// workloads is made when it is first needed.
	workloads map[*sema.Func]workload
	// costs outlives the traces. Touched holds the kernels that ran code which the latest revision has changed.
	costs   runcost.Costs
	touched map[*sema.Func]bool
}

// A start is a function with the launch that it is run for, or nil.
type start struct {
	fn     *sema.Func
	launch *hostflow.Call
}

// NewRuns returns the runs of p. Earlier holds those from before p's latest
// revision, or is nil. The ones that the edit cannot have changed are used again.
func NewRuns(p *hostflow.Program, earlier *Runs) *Runs {
	r := &Runs{
		file:       &file{Program: p},
		launches:   launchesIn(p),
		signatures: map[*hostflow.Call]signature{},
		first:      map[signature]*hostflow.Call{},
		traces:     map[start]*simt.Trace{},
		features:   map[*sema.Func]*Features{},
		costs:      runcost.Costs{},
		touched:    map[*sema.Func]bool{},
	}
	if earlier == nil {
		earlier = &Runs{file: &file{}}
	}
	r.distinct = sync.OnceValues(r.distinctLaunches)
	r.file.outlines = earlier.file.outlines.revised()
	for _, call := range r.launches {
		key, ok := earlier.signatures[call]
		if !ok {
			key = signatureOf(p, call)
		}
		r.signatures[call] = key
		if r.first[key] == nil {
			r.first[key] = call
		}
	}
	for kernel, f := range earlier.features {
		if !isAnyTouched(p, f.read) {
			r.features[kernel] = f
		}
	}
	instantiated := templatesCalledByEdited(p)
	for from, t := range earlier.traces {
		stillFirst := from.launch == r.first[r.signatures[from.launch]]
		if stillFirst && originOf(t).survives(p, instantiated) {
			r.traces[from] = t
		} else if isAnyTouched(p, originOf(t).read) {
			r.touched[from.fn] = true
		}
	}
	maps.Copy(r.costs, earlier.costs)
	for _, f := range p.Revision.Removed {
		delete(r.costs, f)
	}
	return r
}

// launchesIn lists first the launches that were reached from a caller, then those
// in their own functions' traces, and last the speculative ones.
func launchesIn(p *hostflow.Program) []*hostflow.Call {
	var reached, own, speculative []*hostflow.Call
	add := func(calls []*hostflow.Call) {
		for _, call := range calls {
			switch l := call.Launch; {
			case l.Kernel == nil || !l.Kernel.Decl.HasBody():
			case call.Speculative:
				speculative = append(speculative, call)
			case call.Frame.Site() != nil:
				reached = append(reached, call)
			default:
				own = append(own, call)
			}
		}
	}
	for _, trace := range p.Traces {
		add(trace.Launches())
	}
	add(p.LinkedLaunches())
	// The outermost caller knows most of a launch's sizes.
	slices.SortStableFunc(reached, func(a, b *hostflow.Call) int { return b.Frame.Depth() - a.Frame.Depth() })
	return slices.Concat(reached, own, speculative)
}

func (r *Runs) run(fn *sema.Func, launch *hostflow.Call) *simt.Trace {
	from := start{fn, launch}
	if r.traces[from] == nil {
		r.traces[from] = r.file.run(fn, launch)
		r.costs[fn] = originOf(r.traces[from]).steps
	}
	return r.traces[from]
}

// Summary returns the summary of the kernel that call launches. It is nil if the kernel's body is not visible,
// or the run is postponed.
func (r *Runs) Summary(call *hostflow.Call) *simt.Summary {
	key, ok := r.signatures[call]
	if !ok || r.isPostponed(key.kernel, r.first[key]) {
		return nil
	}
	return originOf(r.run(key.kernel, r.first[key])).summary()
}

// Trace returns the run of the kernel that call launches, if one was made. Otherwise it returns nil.
func (r *Runs) Trace(call *hostflow.Call) *simt.Trace {
	key := r.signatures[call]
	return r.traces[start{key.kernel, r.first[key]}]
}

// Traces runs each kernel of the main file once for each launch that differs,
// or once if none is visible. It also runs the device functions that
// synchronise or share memory, unless a kernel has called them.
func (r *Runs) Traces() (traces []*simt.Trace) {
	p, called := r.file.Program, map[*sema.Func]bool{}
	run := func(fn *sema.Func, launch *hostflow.Call) {
		t := r.run(fn, launch)
		traces = append(traces, t)
		maps.Copy(called, originOf(t).inlined)
	}
	kernels, launches := r.distinct()
	ranAll := true
	for _, kernel := range kernels {
		before := len(traces)
		if len(launches[kernel]) == 0 && !r.isPostponed(kernel, nil) {
			run(kernel, nil)
		}
		all := sitesFirst(launches[kernel])
		for _, call := range all[:min(len(all), maxLaunches)] {
			if !r.isPostponed(kernel, call) {
				run(kernel, call)
			}
		}
		ranAll = ranAll && len(traces) > before
	}
	reader := newReader(r.file)
	for _, fn := range slices.Backward(p.Funcs) { // callers follow their callees
		_, ranAlone := r.costs[fn]
		isAlone := fn.Specs.Has(syntax.Device) && !fn.IsKernel() && !called[fn] && (ranAll || ranAlone)
		if isAlone && reader.effectsOf(fn.Body())&cooperates != 0 && !r.isPostponed(fn, nil) {
			run(fn, nil)
		}
	}
	return traces
}

// UncheckedLaunches counts, for each kernel that has too many distinct launches, those that Traces leaves out.
func (r *Runs) UncheckedLaunches() map[*sema.Func]int {
	unchecked := map[*sema.Func]int{}
	_, launches := r.distinct()
	for kernel, all := range launches {
		if len(all) > maxLaunches {
			unchecked[kernel] = len(all) - maxLaunches
		}
	}
	return unchecked
}

// isInOwnLambda reports whether call is in a lambda of the traced function. A helper may run that on only some paths,
// but it has no trace of its own.
func isInOwnLambda(call *hostflow.Call) bool {
	return call.Iteration == nil && call.Frame.Func.Outer != nil && call.Frame.Func.Outermost() == call.Frame.Root()
}

// distinctLaunches lists the main file's kernels and those that it launches, each with
// its launches that differ. A launch that was reached from a caller, and so has
// that caller's values, hides the same launch in its own function's trace.
func (r *Runs) distinctLaunches() ([]*sema.Func, map[*sema.Func][]*hostflow.Call) {
	p := r.file.Program
	kernels := slices.DeleteFunc(slices.Clone(p.Funcs), func(f *sema.Func) bool { return !f.IsKernel() })
	launches, seen, reached := map[*sema.Func][]*hostflow.Call{}, map[signature]bool{}, map[*syntax.Call]bool{}
	for _, call := range r.launches {
		key, inlined := r.signatures[call], call.Frame.Site() != nil
		if call.Speculative && !isInOwnLambda(call) || !inlined && reached[call.Expr] {
			continue
		}
		reached[call.Expr] = inlined
		if seen[key] {
			continue
		}
		if len(launches[key.kernel]) == 0 && !p.InMainFile(key.kernel.Decl) {
			kernels = append(kernels, key.kernel)
		}
		seen[key], launches[key.kernel] = true, append(launches[key.kernel], r.first[key])
	}
	return kernels, launches
}

// sitesFirst puts one launch from each place in the code ahead of the rest, if not all can be run. A dispatch macro
// makes many launches of one place, which would crowd out the others.
func sitesFirst(launches []*hostflow.Call) []*hostflow.Call {
	if len(launches) <= maxLaunches {
		return launches
	}
	var first, rest []*hostflow.Call
	seen := map[*sema.Func]bool{}
	for _, call := range launches {
		// Each expansion of a macro has its own nodes, so the function stands for the place.
		site := call.Frame.Func.Outermost()
		if seen[site] {
			rest = append(rest, call)
		} else {
			seen[site], first = true, append(first, call)
		}
	}
	return append(first, rest...)
}

// A signature is all that a run takes from a launch.
type signature struct {
	kernel   *sema.Func
	instance *sema.Instance
	values   string
}

// A signer writes out numbers so that they look alike if their symbols have the same names, ranges and repeats.
type signer struct {
	strings.Builder
	state   hostflow.State
	symbols []*poly.Symbol
	// roots holds what the symbols are made of.
	roots []*poly.Symbol
	// pointers holds the arguments so far that are addresses.
	pointers []*hostflow.Arg
}

func (s *signer) number(n poly.Poly) {
	s.WriteString(n.String())
	for symbol := range n.Symbols {
		i := slices.Index(s.symbols, symbol)
		if i < 0 {
			i, s.symbols = len(s.symbols), append(s.symbols, symbol)
			fmt.Fprint(s, s.state.Range(poly.Of(symbol)))
			s.roots = slices.AppendSeq(s.roots, s.state.Roots(poly.Of(symbol)))
		}
		fmt.Fprint(s, "#", i)
	}
	s.WriteByte(';')
}

func (s *signer) argument(arg *hostflow.Arg) {
	lambda := arg.DeviceLambda()
	switch {
	case lambda != nil:
		fmt.Fprintf(s, "%p%p", lambda.Func, lambda.Instance)
		for i := range lambda.Captures {
			s.argument(&lambda.Captures[i].Arg)
		}
	case arg.Type.IsAddress():
		s.number(arg.Pointer.Room())
		s.number(arg.Pointer.Offset)
		alias := slices.IndexFunc(s.pointers, func(other *hostflow.Arg) bool { return isOneBuffer(arg, other) })
		s.pointers = append(s.pointers, arg)
		fmt.Fprint(s, alias, ";")
	default:
		s.number(arg.Int())
		for n := range arg.Numbers {
			s.number(n)
		}
	}
}

func signatureOf(p *hostflow.Program, call *hostflow.Call) signature {
	l, s := call.Launch, &signer{state: call.State}
	for i := range l.Grid.Dims {
		s.number(l.Grid.Dims[i].Poly)
		s.number(l.Block.Dims[i].Poly)
		size, _, ok := p.RoundedUp(call.State, l.Grid.Dims[i])
		if ok {
			s.number(size)
		}
	}
	s.number(l.Shared.Int())
	for _, param := range l.Kernel.Decl.Template {
		n, ok := l.Template(p.Object(param.Name)).(hostflow.Int)
		if ok {
			s.number(n.Poly)
		}
	}
	for i := range l.Args {
		s.argument(&l.Args[i])
	}
	s.conditions()
	return signature{l.Kernel, l.Instance, s.String()}
}

// isOneBuffer reports whether two arguments are the same address.
func isOneBuffer(a, b *hostflow.Arg) bool {
	return a.Pointer.Same(b.Pointer)
}
