package triton

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A File holds the kernels of one file.
type File struct {
	*sema.Info
	Kernels []*Kernel

	isJit map[*sema.Func]bool
	// tested returns the code of each size that the file tests, with true if that is for its remainder or its exact
	// value, and false if it is only compared with 1.
	tested func() map[string]bool
}

// Read finds and runs the kernels of a file.
func Read(info *sema.Info) *File {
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
	for _, call := range info.Calls {
		if len(call.Args) == 1 && strings.HasSuffix(info.File.Source(call.Fun), "jit") &&
			info.Path(call.Fun) == "triton.jit" && f.launched(call) != nil {
			f.isJit[f.launched(call)] = true
		}
	}
	if len(f.isJit) == 0 {
		return f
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
	for _, fn := range funcs {
		if f.isJit[fn] && (launches[fn] != nil || readsID[fn] && !called[fn]) {
			f.Kernels = append(f.Kernels, &Kernel{File: f, Func: fn})
		}
	}
	f.runAll(launches)
	return f
}

// runAll runs the kernels side by side, and passes on a panic to its caller.
func (f *File) runAll(launches map[*sema.Func][]*syntax.Call) {
	var group sync.WaitGroup
	panics := make([]any, min(runtime.GOMAXPROCS(0), len(f.Kernels)))
	for worker := range panics {
		group.Go(func() {
			defer func() { panics[worker] = recover() }()
			for i := worker; i < len(f.Kernels); i += len(panics) {
				f.Kernels[i].run(launches[f.Kernels[i].Func])
			}
		})
	}
	group.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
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
