package space

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var memcpyDirection = &check.Rule{
	Rule:   lint.Describe(pages, "memcpy-direction", lint.Correctness, lint.Error),
	OnCall: checkDirection,
}

// An end is the destination or the source of a copy.
type end struct {
	arg *hostflow.Arg
	// said is the memory space that the call's direction names, and found the one that the pointer is in.
	said, found catalog.Space
}

// wrong reports whether the call is known to mistake the end's place.
func (e end) wrong() bool {
	return e.said == catalog.Host && e.found == catalog.Device ||
		e.said == catalog.Device && (e.found == catalog.Host || e.found == catalog.Pinned)
}

// side returns the word for the end's true place in the name of a direction.
func (e end) side() string {
	if e.wrong() == (e.said == catalog.Host) {
		return "Device"
	}
	return "Host"
}

func checkDirection(p *check.Pass, call *hostflow.Call) {
	if !call.IsCUDA() || call.API == nil {
		return
	}
	dst, src, kind := ends(call)
	if dst.said == catalog.AnySpace || src.said == catalog.AnySpace {
		checkUnwrittenSource(p, call)
		return
	}
	guilty := dst
	if !dst.wrong() || dst.found == catalog.Pinned && src.wrong() {
		guilty = src
	}
	if !guilty.wrong() || guilty.arg == nil || isZeroCopyIdiom(guilty, dst, src) {
		checkUnwrittenSource(p, call)
		return
	}
	if offloads(p) {
		return
	}
	f := reportDirection(p, call, guilty, dst, src, kind)
	// Copies within one memory space are rare, so an end in an unknown space is probably wrong too.
	for _, e := range [...]*end{&dst, &src} {
		if e.found == catalog.AnySpace && dst.said != src.said {
			e.found = guilty.said
		}
	}
	rename := func() {
		if kind != nil && kind.Expr != nil {
			name := "cudaMemcpy" + src.side() + "To" + dst.side()
			f.Fix(lint.Review, "Use "+name, p.Edit.Replace(kind.Expr, name))
		}
	}
	if !dst.wrong() || !src.wrong() || !call.API.Takes(catalog.Dst) || !call.API.Takes(catalog.Src) {
		rename()
		return
	}
	f.Explain("Either the direction is wrong, or the destination and the source are swapped.")
	if unwritten(p, call, src.arg.Pointer.Block) ||
		call.State.Facts(dst.arg.Pointer.Block).Use != nil && dst.found == catalog.Device {
		swapEnds(p, f, call)
		rename()
	} else {
		rename()
		swapEnds(p, f, call)
	}
}

func reportDirection(p *check.Pass, call *hostflow.Call, guilty, dst, src end, kind *hostflow.Arg) *check.Finding {
	at, claim := guilty.arg.Expr, call.Name
	if kind != nil {
		claim = call.State.Named(kind.Value)
		if kind.Expr != nil {
			at = kind.Expr
		}
	}
	role := "source"
	if guilty == dst {
		role = "destination"
	}
	name := p.Words.Name(guilty.arg)
	if call.API.Takes(catalog.CopyParams) {
		name = p.Words.BlockName(guilty.arg.Pointer.Block)
	}
	f := p.Report(at, "%s needs a %s %s, but %s is %s memory", claim, guilty.said, role, name, guilty.found)
	if oftenWorks(guilty, dst, src) {
		f.As(lint.Warning)
	}
	f.Presuming(guilty.arg.Pointer.Block)
	for _, e := range [...]end{dst, src} {
		if e.arg != nil {
			f.Origin(e.arg.Pointer.Block)
		}
	}
	return f
}

// ends returns what a copy says and what is known of its two ends, and its
// cudaMemcpyKind, if it has one.
func ends(call *hostflow.Call) (dst, src end, kind *hostflow.Arg) {
	dst.arg, src.arg, kind = call.Arg(catalog.Dst), call.Arg(catalog.Src), call.Arg(catalog.Kind)
	params := call.Arg(catalog.CopyParams)
	if params != nil {
		member := func(name string) *hostflow.Arg {
			pointer, _ := call.State.Member(params.Pointer, name, "ptr").(hostflow.Pointer)
			return &hostflow.Arg{Expr: params.Expr, Pointer: pointer}
		}
		dst.arg, src.arg = member("dstPtr"), member("srcPtr")
		kind = &hostflow.Arg{Value: call.State.Member(params.Pointer, "kind")}
	}
	dst.found, src.found = placeOf(call, dst.arg), placeOf(call, src.arg)
	if kind != nil {
		from, to, _ := strings.Cut(strings.TrimPrefix(call.State.Named(kind.Value), "cudaMemcpy"), "To")
		sides := map[string]catalog.Space{"Host": catalog.Host, "Device": catalog.Device}
		src.said, dst.said = sides[from], sides[to]
	} else if dst.arg != nil && src.arg != nil {
		dst.said, src.said = call.API.Param(call.API.Index(catalog.Dst)).Space,
			call.API.Param(call.API.Index(catalog.Src)).Space
		if dst.said == src.said || dst.said == catalog.Symbol || src.said == catalog.Symbol {
			dst.said = catalog.AnySpace // no direction: each end is another rule's business
		}
	}
	return dst, src, kind
}

// placeOf returns where an end lies. An end that has no buffer argument is a CUDA array.
func placeOf(call *hostflow.Call, arg *hostflow.Arg) catalog.Space {
	if arg == nil {
		return catalog.Device
	}
	for buffer, param := range call.Buffers {
		if buffer == arg && param.Space == catalog.Symbol {
			return catalog.Device
		}
	}
	facts := call.State.Facts(arg.Pointer.Block)
	if facts.Pin != nil {
		return catalog.Pinned
	}
	return arg.Space()
}

func swapEnds(p *check.Pass, f *check.Finding, call *hostflow.Call) {
	dst, src := call.API.Index(catalog.Dst), call.API.Index(catalog.Src)
	change := p.Edit.Swap(call.Args[dst].Expr, call.Args[src].Expr)
	if call.API.Library == catalog.Driver() { // the casts belong to the parameters
		change = p.Edit.Swap(syntax.Uncast(call.Args[dst].Expr), syntax.Uncast(call.Args[src].Expr))
	}
	if call.API.Takes(catalog.Pitch) && src+1 < len(call.Args) {
		change = check.Join(change, p.Edit.Swap(call.Args[dst+1].Expr, call.Args[src+1].Expr))
	}
	if call.API.Param(dst).Space != catalog.Symbol && call.API.Param(src).Space != catalog.Symbol {
		f.Fix(lint.Review, "Swap the destination and the source", change)
	}
}

// readsFirst reports whether a kernel takes b as its input. One that writes it first does not need the upload.
func readsFirst(run *kernelrun.Run, b *hostflow.Block) bool {
	accesses := run.AccessesTo(b)
	return len(accesses) > 0 && !accesses[0].Writes()
}

// checkUnwrittenSource finds a download where an upload was meant: it reads
// fresh device memory, which a kernel then takes as its input.
func checkUnwrittenSource(p *check.Pass, call *hostflow.Call) {
	dst, src := call.Arg(catalog.Dst), call.Arg(catalog.Src)
	if dst == nil || src == nil || mayReadEarlierIteration(call) || !unwritten(p, call, src.Pointer.Block) {
		return
	}
	later := hostflow.After(p.Trace.CallsOn(src.Pointer.Block), call.Seq)
	if len(later) == 0 || !readsFirst(kernelrun.Of(p, later[0]), src.Pointer.Block) {
		return
	}
	f := p.Report(src.Expr, "copies from %s, which nothing has written yet, and %s then reads it",
		p.Words.Name(src), p.Words.CallName(later[0])).As(lint.Warning).Origin(src.Pointer.Block).
		Relate(later[0].Node, "read here")
	kind := call.Arg(catalog.Kind)
	if kind == nil || call.State.Named(kind.Value) != "cudaMemcpyDeviceToHost" {
		swapEnds(p, f, call)
	} else if !call.API.Takes(catalog.Pitch) {
		f.Fix(lint.Review, "Copy to the device", p.Edit.Swap(dst.Expr, src.Expr),
			p.Edit.Replace(kind.Expr, "cudaMemcpyHostToDevice"))
	}
}

// isZeroCopyIdiom reports whether the only mistake is to call pinned memory device memory, which the device can reach.
func isZeroCopyIdiom(guilty end, dst end, src end) bool {
	return guilty.found == catalog.Pinned && dst.wrong() != src.wrong()
}

// oftenWorks reports whether the only mistake is to call device memory host memory, apart from one about pinned memory.
// The driver can tell, and often copies anyway.
func oftenWorks(guilty end, dst end, src end) bool {
	return guilty.found == catalog.Device &&
		(dst.wrong() != src.wrong() || dst.found == catalog.Pinned || src.found == catalog.Pinned)
}

// mayReadEarlierIteration reports whether the copy is in a loop, where it fetches what the iteration before has
// written.
func mayReadEarlierIteration(call *hostflow.Call) bool {
	return call.Iteration != nil
}
