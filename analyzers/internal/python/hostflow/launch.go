package hostflow

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

func areAllOnGPU(args tuple) bool { return arraysIn(args) != nil && areAll(arraysIn(args), OnGPU) }

// isLaunch reports whether a call only queues a kernel.
func (in *interpreter) isLaunch(x *syntax.Call) bool {
	grid, _ := x.Fun.(*syntax.Subscript)
	if grid != nil {
		return in.FuncOf(grid.X) != nil && isKernel(in.Info, in.FuncOf(grid.X))
	}
	if in.FuncOf(x.Fun) != nil {
		ufunc, _ := in.Decorator(in.FuncOf(x.Fun), "numba.vectorize", "numba.guvectorize").(*syntax.Call)
		target, _ := in.Text(cmp.Or(ufunc, &syntax.Call{}).Keyword("target"))
		return target == "cuda"
	}
	made, _ := in.Value(x.Fun).(*syntax.Call)
	if made == nil || !catalog.PyKernelMakers.Has(in.Path(made.Fun)) && in.Callee(made) != "get_function" {
		return false
	}
	return !in.IsCalled("Out", "InOut") && x.Keyword("time_kernel") == nil // with those, PyCUDA waits
}

// launch queues a kernel.
func (in *interpreter) launch(c *call) value {
	const streamPosition = 2
	work, stream := Event{Kind: Work, Node: c.Call, IsLaunch: true}, value(in.stream)
	grid, _ := c.Fun.(*syntax.Subscript)
	var kernel *sema.Func
	if grid != nil {
		kernel = in.FuncOf(grid.X)
	}
	switch {
	case kernel != nil && !in.IsTriton(kernel) && len(in.Items(grid.Index)) > streamPosition:
		stream = in.eval(in.Items(grid.Index)[streamPosition])
	case c.Keyword("stream") != nil:
		stream = c.named["stream"]
	}
	if stream == nil {
		in.unknown(c.Call, c.args)
		return nil
	}
	// Its outputs are those that were only allocated, and those whose elements Numba's code assigns.
	for i, arg := range c.args {
		isAssigned := kernel != nil && i < min(len(c.positional), len(kernel.Decl.Params)) && kernel.Param(i).IsChanged
		for _, array := range arraysIn(arg) {
			if array.fill() || isAssigned {
				work.Writes = append(work.Writes, array)
			} else {
				work.Reads = append(work.Reads, array)
			}
		}
	}
	work.Stream, _ = stream.(*Stream)
	in.emit(work)
	return nil
}

// mayWaitInC matches the C++ with which an extension may wait for the GPU, or choose a stream of its own.
var mayWaitInC = lazy.New(
	`(?i)synchronize|memcpy|cudaFree|\.(item|cpu|to\()|nonzero|cout|thrust|#include "|StreamGuard`)

// isExtension reports whether x is a module from load_inline whose code is all in the file, and only queues kernels.
func (in *interpreter) isExtension(x syntax.Expr) bool {
	made := in.CallOf(x, "torch.utils.cpp_extension.load_inline")
	if made == nil {
		return false
	}
	isQueued, isKnown := in.extensions[made]
	if !isKnown {
		code := in.ExtensionCode(made)
		isQueued = strings.Contains(code, "<<<") && !mayWaitInC.MatchString(code)
		in.extensions[made] = isQueued
	}
	return isQueued
}
