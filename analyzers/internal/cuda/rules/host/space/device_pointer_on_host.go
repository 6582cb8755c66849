package space

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var devicePointerOnHost = &check.Rule{
	Rule:     lint.Describe(pages, "device-pointer-on-host", lint.Correctness, lint.Error),
	OnAccess: checkHostAccess,
	OnCall:   checkHostBuffers,
}

func checkHostAccess(p *check.Pass, access *hostflow.Access) {
	b := access.Pointer.Block
	if b.Space != catalog.Device || mayRunOnDevice(access.Frame) || offloads(p) || mayOnlyTakeAddress(access) ||
		p.Repeats(b.Origin, access.Node) {
		return
	}
	verb := "reads"
	if access.Write {
		verb = "writes"
	}
	if access.Range {
		verb += " the range at"
	}
	f := p.Report(access.Node, "the host %s %s, but %s is device memory", verb, p.Words.Code(access.Node),
		p.Words.BlockName(b)).
		Origin(b).Presuming(b).Covers(b.Origin)
	if access.State.Facts(b).Life == hostflow.Released {
		return
	}
	if len(p.Trace.AccessesTo(b)) == 1 && access.Iteration == nil {
		copyOneValue(p, f, access)
	}
	if a := b.Acquirer; a != nil && a.Name == "cudaMalloc" && access.State.Running() == nil {
		f.Fix(lint.Review, "Allocate "+p.Words.BlockName(b)+" as managed memory",
			p.Edit.Replace(a.Expr.Fun, "cudaMallocManaged"))
	}
}

// mayOnlyTakeAddress reports whether access names a member of a struct that was not seen, which may be an array.
func mayOnlyTakeAddress(access *hostflow.Access) bool {
	_, isMember := access.Node.(*syntax.Member)
	return isMember && !access.Write && access.Type.Kind == sema.Unknown
}

// copyOneValue offers to fetch the value that the host reads.
func copyOneValue(p *check.Pass, f *check.Finding, access *hostflow.Access) {
	const value = "h_value"
	stmt, _ := p.Tree.Statement(access.Node)
	_, isLoop := stmt.(*syntax.Loop)
	if access.Write || access.Range || isLoop || access.Type.Name == "" || p.Tree.Mentions(value) {
		return
	}
	fetch := fmt.Sprintf("cudaMemcpy(&%[1]s, &%[2]s, sizeof(%[1]s), cudaMemcpyDeviceToHost)", value,
		p.Words.Text(access.Node))
	fetch = strings.Replace(fetch, "&*", "", 1)
	f.Fix(lint.Review, "Copy the value to the host",
		p.Edit.InsertBefore(access.Node, access.Type.String()+" "+value+";", p.Checks.Checked(access.Node, fetch)),
		p.Edit.Replace(access.Node, value))
}

func checkHostBuffers(p *check.Pass, call *hostflow.Call) {
	if mayRunOnDevice(call.Frame) {
		return
	}
	if call.IsCUDA() {
		checkHostOperands(p, call)
		return
	}
	for arg, param := range call.Buffers {
		if param.Space != catalog.Host || arg.Space() != catalog.Device {
			continue
		}
		f := p.Report(arg.Expr, "%s works on host memory, but %s is device memory", call.Name, p.Words.Name(arg)).
			Origin(arg.Pointer.Block).Presuming(arg.Pointer.Block)
		switch last := call.Args[len(call.Args)-1].Expr; {
		case call.Name == "memcpy" && call.Discarded:
			f.Fix(lint.Review, "Use cudaMemcpy", p.Edit.Replace(call.Expr.Fun, "cudaMemcpy"),
				p.Edit.Wrap(last, "", ", cudaMemcpyDefault"), checked(p, call))
		case call.Name == "memset" && call.Discarded:
			f.Fix(lint.Review, "Use cudaMemset", p.Edit.Replace(call.Expr.Fun, "cudaMemset"), checked(p, call))
		}
	}
}

// checkHostOperands looks at the arguments that a CUDA call reads or writes on the host.
func checkHostOperands(p *check.Pass, call *hostflow.Call) {
	for arg, param := range call.Params {
		switch b := arg.Pointer.Block; {
		case param.Role == catalog.KernelArgs && b != nil:
			checkArgumentArray(p, call, arg)
		case arg.Space() != catalog.Device:
		case param.Role == catalog.New:
			p.Report(arg.Expr, "%s stores its result from the host, but %s lies in the device memory of %s",
				call.Name, p.Words.Name(arg), p.Words.BlockName(b)).Origin(b).Presuming(b).
				Explain("Allocate into a host variable, and copy that pointer to the device.")
		case param.Role == catalog.Scalar && readsScalarsOnHost(p, call.Args[0].Pointer.Block):
			p.Report(arg.Expr, "%s reads %s on the host, but it is device memory; pass a host pointer, "+
				"or set CUBLAS_POINTER_MODE_DEVICE",
				call.Name, p.Words.Name(arg)).
				As(lint.Warning).Origin(b)
		}
	}
}

// checkArgumentArray looks for a device pointer where the address of one is due.
func checkArgumentArray(p *check.Pass, call *hostflow.Call, array *hostflow.Arg) {
	for _, pointer := range call.State.Stored(array.Pointer.Block) {
		b := pointer.Block
		if b.Space != catalog.Device {
			continue
		}
		name := p.Words.BlockName(b)
		p.Report(array.Expr, "%s holds the device pointer %s, which %s reads on the host; it must hold its address",
			p.Words.Name(array), name, call.Name).
			Origin(b).Presuming(b).
			Fix(lint.Safe, "Pass &"+name, takeAddress(p, array.Pointer.Block.Variable, b.Owner))
		return
	}
}

// takeAddress puts a & before the variable element in the initialiser of array. Both may be nil.
func takeAddress(p *check.Pass, array, element *sema.Object) check.Change {
	if array == nil || array.Decl == nil || element == nil {
		return nil
	}
	list, _ := array.Decl.Init.(*syntax.List)
	for i := 0; list != nil && i < len(list.Elems); i++ {
		x := syntax.Uncast(list.Elems[i])
		if p.Info.ObjectOf(x) == element {
			return p.Edit.Wrap(x, "&", "")
		}
	}
	return nil
}

// checked wraps a call that is about to return a runtime status.
func checked(p *check.Pass, call *hostflow.Call) check.Change {
	_, change := p.Checks.Check(catalog.Runtime(), call.Node, call.Node)
	return change
}

// readsScalarsOnHost reports whether a cuBLAS handle is known to be in its default pointer mode.
func readsScalarsOnHost(p *check.Pass, handle *hostflow.Block) bool {
	return handle != nil && handle.Acquirer != nil && !p.Tree.Mentions("cublasSetPointerMode")
}
