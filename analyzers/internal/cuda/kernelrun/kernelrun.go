// Package kernelrun gives all rules the same runs of a file's kernels, and keeps them across edits.
// Rules for kernels get the traces. Rules for host code get each launch's summary, in the host's own terms.
package kernelrun

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

// A file holds the runs of one configuration of a file.
type file struct {
	runs *devflow.Runs
	// bound holds the Runs that were asked for, and earlier those from before the latest edit.
	bound, earlier map[*hostflow.Call]*Run
}

func fileOf(p *check.Pass) *file {
	return check.Revised(p, func(p *check.Pass, earlier *file) *file {
		earlier = cmp.Or(earlier, &file{})
		runs := devflow.NewRuns(p.Host, earlier.runs)
		outside := runs.Outside(p.Focus())
		runs.PostponeKernel = func(kernel *sema.Func) bool {
			if outside[kernel] {
				p.NoteDeferredCode()
			}
			return outside[kernel] || p.IsAbandoned()
		}
		runs.PostponeLaunch = func() bool {
			return p.Postpone("Only one launch of each large kernel is checked until typing pauses.")
		}
		return &file{runs, map[*hostflow.Call]*Run{}, earlier.bound}
	})
}

// Runs returns the runs of the file's kernels.
func Runs(p *check.Pass) *devflow.Runs { return fileOf(p).runs }

// A Run is a kernel's summary with the arguments of one launch put in. Its numbers are polynomials in the host's
// symbols, and in those of the summary that the host has no value for, such as the indexes and gridDim.
type Run struct {
	Summary *simt.Summary

	info *sema.Info
	call *hostflow.Call
	// The rest is worked out when it is first needed.
	values   map[*poly.Symbol]poly.Poly
	tests    []simt.Condition
	dynamic  []Access
	accesses map[*hostflow.Block][]Access
}

// Of returns the run that call starts. It is nil unless call launches a kernel whose body is visible, and if
// the run is postponed.
func Of(p *check.Pass, call *hostflow.Call) *Run {
	if call.Launch == nil {
		return nil
	}
	f := fileOf(p)
	if run := f.bound[call]; run != nil {
		return run
	}
	summary := f.runs.Summary(call)
	if summary == nil {
		return nil
	}
	run := f.earlier[call]
	if run == nil || run.Summary != summary {
		run = &Run{Summary: summary, info: p.Info, call: call}
	}
	f.bound[call] = run
	return run
}

// Complete reports whether r is not nil, and no statement of the kernel was left out.
func (r *Run) Complete() bool { return r != nil && !r.Summary.Incomplete }

// StaticShared returns the bytes of static shared memory that the kernel is known to have. The receiver may be nil.
func (r *Run) StaticShared() int64 {
	if r == nil {
		return 0
	}
	return r.Summary.StaticShared
}

// Tests returns the summary's tests.
func (r *Run) Tests() []simt.Condition {
	if r.tests == nil {
		r.tests = slices.Clone(r.Summary.Tests)
		for i, test := range r.tests {
			r.tests[i].X, r.tests[i].Y = r.number(test.X), r.number(test.Y)
		}
	}
	return r.tests
}

// Involves reports whether n is computed from one of the host's symbols.
func (r *Run) Involves(n poly.Poly, host *poly.Symbol) bool {
	symbols := slices.Collect(n.Symbols)
	for root := range r.Summary.Roots(n) {
		symbols = slices.AppendSeq(symbols, r.value(root).Symbols)
	}
	return slices.ContainsFunc(symbols, func(s *poly.Symbol) bool {
		return !simt.IsKernelSymbol(s) && slices.Contains(slices.Collect(r.call.State.Roots(poly.Of(s))), host)
	})
}

// OnHost reports whether n is known, and made of the host's symbols alone.
func OnHost(n poly.Poly) bool {
	return n.Known() && !slices.ContainsFunc(slices.Collect(n.Symbols), simt.IsKernelSymbol)
}

// ForFirstThread returns what n is for the first thread of the first block.
func ForFirstThread(n poly.Poly) poly.Poly {
	return n.Substitute(func(s *poly.Symbol) poly.Poly {
		if simt.IsIndex(s) {
			return poly.Const(0)
		}
		return poly.Of(s)
	})
}

// number puts the launch's values into one of the summary's numbers.
func (r *Run) number(n poly.Poly) poly.Poly { return n.Substitute(r.value) }

func (r *Run) value(s *poly.Symbol) poly.Poly {
	v, ok := r.values[s]
	if ok {
		return v
	}
	v = r.hostValue(r.Summary.About(s))
	if !v.Known() {
		v = poly.Of(s)
	}
	if r.values == nil {
		r.values = map[*poly.Symbol]poly.Poly{}
	}
	r.values[s] = v
	return v
}

func (r *Run) hostValue(s simt.Symbol) poly.Poly {
	axis := slices.Index(simt.BlockDim[:], s.Symbol)
	if axis >= 0 {
		return r.call.Launch.Block.Dims[axis].Poly
	}
	if s.Input == nil {
		return r.call.State.Quotient(r.number(s.Dividend), r.number(s.Divisor))
	}
	arg := r.input(*s.Input)
	return arg.Int()
}

// input returns what the host has given to one of the kernel's inputs.
func (r *Run) input(input simt.Input) hostflow.Arg {
	launch := r.call.Launch
	o, _ := input.Variable.(*sema.Object)
	switch {
	case input.Param != simt.NoParam && input.Param < len(launch.Args):
		return launch.Args[input.Param].Member(input.Path)
	case o.Kind == sema.ValueParam:
		return hostflow.Arg{Value: launch.Template(o)}
	}
	variable := launch.Variable(o)
	variable.Field = input.Path
	return hostflow.ArgOf(r.call.State.Load(variable))
}
