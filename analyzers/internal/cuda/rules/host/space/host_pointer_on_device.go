package space

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var hostPointerOnDevice = &check.Rule{
	Rule:     lint.Describe(pages, "host-pointer-on-device", lint.Correctness, lint.Warning),
	OnLaunch: checkKernelArguments,
	OnCall:   checkDeviceBuffers,
	OnTrace: func(p *check.Pass, trace *hostflow.Trace) {
		for _, call := range algorithms.In(p, trace) {
			checkAlgorithmBuffers(p, call)
		}
	},
	OnFile: checkCapturedThis,
}

// pageable reports whether b is host memory that the device cannot reach.
func pageable(p *check.Pass, state hostflow.State, b *hostflow.Block) bool {
	return b != nil && b.Space == catalog.Host && state.Facts(b).Pin == nil && !offloads(p) && !reachesPageable(p) &&
		!mayBeRegistered(p, state, b)
}

// reachesPageable reports whether the file asks if the device can reach all host memory.
func reachesPageable(p *check.Pass) bool {
	return p.Tree.Mentions("pageableMemoryAccess", "cudaDevAttrPageableMemoryAccess")
}

func checkKernelArguments(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	for i := range launch.Args {
		arg := &launch.Args[i]
		checkImplicitAddress(p, call, i)
		checkHostTensor(p, call, arg)
		checkCapturedPointers(p, call, arg)
		for pointer := range arg.Pointers {
			if pageable(p, call.State, pointer.Block) {
				reportHostArgument(p, call, arg, pointer.Block, pointer.Block != arg.Pointer.Block)
				continue
			}
			for _, inner := range call.State.Stored(pointer.Block) {
				if pageable(p, call.State, inner.Block) {
					reportHostArgument(p, call, arg, inner.Block, true)
				}
			}
		}
	}
}

// checkImplicitAddress looks at a kernel's i-th argument for a host address that no pointer
// shows: a string literal, or a local variable that is taken by reference.
func checkImplicitAddress(p *check.Pass, call *hostflow.Call, i int) {
	kernel, arg := call.Launch.Kernel, call.Launch.Args[i].Expr
	if kernel == nil || call.API != nil || i >= len(kernel.Decl.Params) || kernel.Decl.Params[i].Name == nil ||
		!kernel.Decl.HasBody() {
		return
	}
	param := kernel.Decl.Params[i]
	used := func() bool { return p.Tree.MentionsIn(kernel.Body(), param.Name.Ident) && !reachesPageable(p) }
	switch arg := arg.(type) {
	case *syntax.Literal:
		if p.Info.TypeOf(arg).Kind == sema.Pointer && arg.Text != "nullptr" &&
			p.Info.TypeOf(param.Type).Kind == sema.Pointer &&
			used() {
			p.Report(arg, "%s runs on the device, but this string is in host memory", p.Words.CallName(call))
		}
	case *syntax.Name:
		o := p.Info.Object(arg)
		if sema.IsReference(param.Type) && isDataOnStack(p, o) && used() && !isOnlyPassedOn(p, kernel, param) {
			p.Report(arg, "%s takes %s by reference, so it reaches into host memory from the device",
				p.Words.CallName(call),
				o.Name).
				Relate(param.Name, "a reference").
				Advise("Pass it by value, or pass a pointer to device or managed memory.")
		}
	}
}

// isOnlyPassedOn reports whether a kernel only discards a parameter, or gives it to functions that may never read it.
// Portable code does so with the handle that SYCL needs.
func isOnlyPassedOn(p *check.Pass, kernel *sema.Func, param *syntax.Var) bool {
	o, passed := p.Info.Object(param.Name), 0
	isParam := func(x syntax.Expr) bool { return p.Info.ObjectOf(x) == o }
	for _, n := range kernel.Nodes() {
		switch n := n.(type) {
		case *syntax.Call:
			if p.Host.API(n) == nil && slices.ContainsFunc(n.Args, isParam) {
				passed++
			}
		case *syntax.Cast:
			if p.Info.TypeOf(n).Kind == sema.Void && isParam(n.X) {
				passed++
			}
		}
	}
	return o != nil && passed == o.Mentions
}

// isDataOnStack reports whether o is a local that is known to hold something. A functor with no members is never read.
func isDataOnStack(p *check.Pass, o *sema.Object) bool {
	if !o.IsVariable() || o.Kind != sema.Local && o.Kind != sema.Param || o.IsReference() || o.Has(syntax.Extern) {
		return false
	}
	t := p.Info.ObjectType(o)
	return t.Kind != sema.Unknown && t.Kind != sema.Opaque && t.Kind != sema.Generic &&
		(t.Kind != sema.Struct || len(t.Record.Fields) > 0)
}

func reportHostArgument(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, b *hostflow.Block, inside bool) {
	var use syntax.Node
	run := kernelrun.Of(p, call)
	accesses := run.AccessesTo(b)
	if len(accesses) > 0 {
		use = accesses[0].Node
	} else if inside || run.Complete() {
		return // the kernel may never follow that pointer
	}
	kernel := p.Words.CallName(call)
	if inside {
		p.Report(arg.Expr, "%s holds a pointer to host memory, which %s follows on the device", p.Words.Name(arg),
			kernel).
			Origin(b).Relate(use, "followed here").
			Explain("Copying a struct or an array copies the pointers in it, not what they point to.")
		return
	}
	f := p.Report(arg.Expr, "%s runs on the device, but %s is host memory", kernel, p.Words.Name(arg)).Origin(b).
		Relate(use, "used here")
	useTwin(p, f, call, arg)
}

// algorithms are the calls all of whose buffers are the device's.
var algorithms = &check.Selection{Wanted: func(p *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	contract := p.Host.Contract(call.Expr)
	describesBuffers := contract.Has(catalog.Declared) && call.Acquired != nil
	return contract.Has(catalog.Queues) || describesBuffers || hasDevicePolicy(p, call.Expr) ||
		catalog.DeviceViews.Has(call.Name) || call.API != nil && catalog.DeviceSolvers.Has(call.Name)
}}

// hasDevicePolicy reports whether call tells Thrust that all its ranges are the device's. A copy may cross sides.
func hasDevicePolicy(p *check.Pass, call *syntax.Call) bool {
	name := call.Callee()
	return name != nil && name.In("thrust") && !catalog.ThrustCopies.Has(name.Ident) && len(call.Args) > 0 &&
		catalog.DevicePolicies.Has(p.Words.Text(call.Args[0]))
}

// mayRunThrustOnHost reports whether call is Thrust's, in a header or in a file that knows of other back ends. Their
// "device" may be the CPU.
func mayRunThrustOnHost(p *check.Pass, call *hostflow.Call) bool {
	return call.API == nil && !p.Host.Contract(call.Expr).Has(catalog.Queues) &&
		(p.InHeader() || p.Tree.Mentions("omp", "tbb", "THRUST_DEVICE_SYSTEM"))
}

// takesHostArrays reports whether call is one of CUB's histograms of several channels, which take an array on the host
// with a pointer or a level for each channel.
func takesHostArrays(call *hostflow.Call) bool {
	return strings.Contains(call.Name, "MultiHistogram")
}

// checkAlgorithmBuffers looks at the arguments of one of the algorithms.
func checkAlgorithmBuffers(p *check.Pass, call *hostflow.Call) {
	if p.Host.MayAskForScratchSize(p.Trace, call) || mayRunThrustOnHost(p, call) || takesHostArrays(call) {
		return
	}
	for i := range call.Args {
		arg := &call.Args[i]
		if !arg.Type.IsAddress() || arg == call.Arg(catalog.New) {
			continue
		}
		if arg.Space() == catalog.Symbol {
			p.Report(arg.Expr, "%s is a device variable, so in host code its name gives no address that %s can use",
				arg.Pointer.Block.Variable.Name, call.Name).Origin(arg.Pointer.Block).
				Advise("Get its address with `cudaGetSymbolAddress`.")
		}
		if pageable(p, call.State, arg.Pointer.Block) {
			p.Report(arg.Expr, "%s works on device memory, but %s is host memory", call.Name, p.Words.Name(arg)).
				Origin(arg.Pointer.Block)
		}
	}
}

// devicePointerMode returns the call that has told the cuBLAS handle of call to read its scalars on the device, or nil.
func devicePointerMode(p *check.Pass, call *hostflow.Call) *hostflow.Call {
	for _, earlier := range slices.Backward(hostflow.Before(p.Trace.Calls, call.Seq)) {
		if earlier.Opaque && !earlier.State.Failing() && !p.Host.IsGivenOnlyAStatus(earlier.Expr) {
			return nil
		}
		if !strings.HasPrefix(earlier.Name, "cublasSetPointerMode") || len(earlier.Args) != 2 {
			continue
		}
		if earlier.Conditional() || !earlier.Args[0].Pointer.Same(call.Args[0].Pointer) ||
			earlier.State.Named(earlier.Args[1].Value) != "CUBLAS_POINTER_MODE_DEVICE" {
			return nil
		}
		return earlier
	}
	return nil
}

// checkHostScalar looks for a factor on the host, in a call that reads its scalars on the device.
func checkHostScalar(p *check.Pass, call *hostflow.Call) {
	scalar := call.Arg(catalog.Scalar)
	if scalar == nil || !pageable(p, call.State, scalar.Pointer.Block) {
		return
	}
	mode := devicePointerMode(p, call)
	if mode != nil {
		p.Report(scalar.Expr, "%s reads %s on the device, but it is host memory", call.Name, p.Words.Name(scalar)).
			Relate(mode.Node, "the pointer mode is set here").
			Advise("Set `CUBLAS_POINTER_MODE_HOST` again first, or pass a device pointer.")
	}
}

func checkDeviceBuffers(p *check.Pass, call *hostflow.Call) {
	checkHostScalar(p, call)
	for arg, param := range call.Buffers {
		if param.Space != catalog.Device || !pageable(p, call.State, arg.Pointer.Block) {
			continue
		}
		f := p.Report(arg.Expr, "%s works on device memory, but %s is host memory", call.Name, p.Words.Name(arg)).
			Origin(arg.Pointer.Block)
		useTwin(p, f, call, arg)
	}
}

// useTwin offers the device buffer that arg's host memory is copied to or from.
func useTwin(p *check.Pass, f *check.Finding, call *hostflow.Call, arg *hostflow.Arg) {
	if !arg.Pointer.Whole() || call.API.Takes(catalog.KernelArgs) {
		return
	}
	for _, other := range hostflow.Near(p.Trace.CallsOn(arg.Pointer.Block), call.Seq) {
		for twin := range other.Buffers {
			if twin.Space() == catalog.Device && other != call && other.Frame == call.Frame &&
				p.Tree.Visible(twin.Expr, call.Node) {
				f.Fix(lint.Review, "Pass "+p.Words.Name(twin),
					p.Edit.Replace(syntax.Uncast(arg.Expr), p.Words.Text(syntax.Uncast(twin.Expr))))
				return
			}
		}
	}
}

// mayBeRegistered reports whether the file pins memory in place, and b has escaped or was pinned on some path.
func mayBeRegistered(p *check.Pass, state hostflow.State, b *hostflow.Block) bool {
	return (!state.Private(b) || state.Facts(b).Locked) && p.Tree.Mentions("cudaHostRegister", "cuMemHostRegister")
}
