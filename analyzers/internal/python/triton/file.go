package triton

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A File holds the kernels of one file.
type File struct {
	*sema.Info
	isJit map[*sema.Func]bool
	// tested returns the code of each size that the file tests, with true if that is for its remainder or its exact
	// value, and false if it is only compared with 1.
	tested func() map[string]bool
}

// Kernels finds and runs those of a file. Each is valid until the next is yielded.
func Kernels(info *sema.Info) iter.Seq[*Kernel] {
	f := &File{Info: info, isJit: map[*sema.Func]bool{}}
	f.tested = sync.OnceValue(f.testedSizes)
	funcs := slices.Clip(info.Funcs)
	for _, module := range info.Modules {
		funcs = append(funcs, module.Funcs...)
	}
	for _, fn := range funcs {
		if info.IsTriton(fn) {
			f.isJit[fn] = true
		}
	}
	if len(f.isJit) == 0 {
		return slices.Values([]*Kernel(nil))
	}
	launches, called, readsID := map[*sema.Func][]*syntax.Call{}, map[*sema.Func]bool{}, map[*sema.Func]bool{}
	for _, call := range info.Calls {
		_, isName := call.Fun.(*syntax.Name)
		fun := call.Fun
		if isName {
			fun = info.Value(fun)
			called[info.FuncOf(fun)] = true
		}
		configured, _ := fun.(*syntax.Subscript)
		if configured != nil {
			for _, kernel := range f.candidates(configured.X) {
				launches[kernel] = append(launches[kernel], call)
			}
		}
		if strings.HasSuffix(info.File.Source(call.Fun), "program_id") {
			readsID[info.FuncAt(call)] = true
		}
	}
	funcs = slices.DeleteFunc(slices.Clone(funcs), func(fn *sema.Func) bool {
		return !f.isJit[fn] || launches[fn] == nil && (!readsID[fn] || called[fn])
	})
	return f.runAll(funcs, launches)
}

// runAll yields the kernels in order, and passes on a panic in one to its caller.
func (f *File) runAll(funcs []*sema.Func, launches map[*sema.Func][]*syntax.Call) iter.Seq[*Kernel] {
	const lead = 8
	return func(yield func(*Kernel) bool) {
		runs, ahead := make([]func() *Kernel, len(funcs)), make(chan func() *Kernel, lead)
		for i, fn := range funcs {
			runs[i] = sync.OnceValue(func() *Kernel { return f.run(fn, launches[fn]) })
		}
		defer close(ahead)
		go func() {
			defer func() { _ = recover() }() // the loop below meets the same panic
			for run := range ahead {
				run()
			}
		}()
		next := 1
		for i, run := range runs {
			for next = max(next, i+1); next < min(i+lead, len(runs)) && len(ahead) < lead; next++ {
				ahead <- runs[next]
			}
			k := run()
			if !yield(k) {
				return
			}
			k.release()
			runs[i] = nil
		}
	}
}

// candidates returns the function that x names, or both of those that a condition chooses from. Any may be nil.
func (f *File) candidates(x syntax.Expr) []*sema.Func {
	choice, _ := f.Value(x).(*syntax.Choice)
	if choice == nil {
		return []*sema.Func{f.launched(x)}
	}
	return slices.Compact([]*sema.Func{f.launched(choice.Then), f.launched(choice.Else)})
}

// launched returns the function that x names, also inside wrappers, as in wrap_triton(kernel) or triton.jit(kernel),
// as a member of a class, and if it has a stand-in for when Triton is missing. It may be nil.
func (f *File) launched(x syntax.Expr) *sema.Func {
	for range maxDepth {
		wrapper, _ := f.Value(x).(*syntax.Call)
		if wrapper == nil || len(wrapper.Args) != 1 {
			break
		}
		x = wrapper.Args[0].Value
	}
	member, _ := f.Value(x).(*syntax.Attribute)
	if member != nil && f.ClassOf(member.X) != nil {
		b := f.ClassOf(member.X).Member(member.Name).Sole()
		return cmp.Or(b.Func, f.FuncOf(b.Value))
	}
	o := f.ObjectOf(f.Value(x))
	if f.FuncOf(x) != nil || o == nil || slices.ContainsFunc(o.Bindings[1:], func(b sema.Binding) bool {
		wrapper, _ := b.Value.(*syntax.Call)
		return !b.IsStandIn && (wrapper == nil || f.ObjectOf(wrapper.Arg(0, "")) != o)
	}) {
		return f.FuncOf(x)
	}
	return o.Bindings[0].Func
}
