package space

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file tells whether anything may have written a block of device memory.

// unwritten reports whether b is device or managed memory that nothing has used between its allocation and call.
func unwritten(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	if b == nil || b.Acquirer == nil || b.Resource == nil || !isFirstUse(p, call, b) {
		return false
	}
	isUnusedManaged := b.Space == catalog.Managed && call.State.Private(b) &&
		len(hostflow.Before(p.Trace.AccessesTo(b), call.Seq)) == 0
	if b.Space != catalog.Device && !isUnusedManaged {
		return false
	}
	if call.State.Private(b) {
		return !runsBetween(p, b.Acquirer, call, func(c *hostflow.Call) bool { return c.API.Takes(catalog.CopyParams) })
	}
	return !b.Acquirer.Conditional() && call.Iteration == nil && !isHeldInManaged(b) &&
		isWithinSight(p, b.Acquirer, call) &&
		!runsBetween(p, b.Acquirer, call, func(c *hostflow.Call) bool { return mayReachStored(p, c) })
}

// isFirstUse reports whether b is given to no unknown code before call, and to no function but those that were
// followed.
func isFirstUse(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	uses := func(c *hostflow.Call) bool { return c != b.Acquirer && !c.Followed }
	return !call.State.Escaped(b) && !slices.ContainsFunc(hostflow.Before(p.Trace.CallsOn(b), call.Seq), uses)
}

// isHeldInManaged reports whether b's address lies in a __managed__ variable, where any kernel finds it.
func isHeldInManaged(b *hostflow.Block) bool {
	return b.Storage != nil && b.Storage.Object.Has(syntax.Managed)
}

// isWithinSight reports whether last is among the calls that runsBetween looks at after first.
func isWithinSight(p *check.Pass, first, last *hostflow.Call) bool {
	return slices.Contains(hostflow.After(p.Trace.Calls, first.Seq), last)
}

// runsBetween reports whether a call between first and last matches.
func runsBetween(p *check.Pass, first, last *hostflow.Call, matches func(*hostflow.Call) bool) bool {
	return slices.ContainsFunc(hostflow.After(p.Trace.Calls, first.Seq), func(c *hostflow.Call) bool {
		return c.Seq < last.Seq && matches(c)
	})
}

// mayReachStored reports whether c may write memory, or give the device its address, through a pointer that lies in
// an object or a global.
func mayReachStored(p *check.Pass, c *hostflow.Call) bool {
	leadsOn := func(arg hostflow.Arg) bool { return !arg.Type.IsNumber() && !arg.Type.Element().IsNumber() }
	switch {
	case c.Followed || c.State.Failing() || p.Host.IsGivenOnlyAStatus(c.Expr):
		return false
	case c.Launch != nil:
		return c.Launch.Array != nil || slices.ContainsFunc(c.Launch.Args, leadsOn)
	case c.API == nil || c.API.Takes(catalog.CopyParams) || catalog.IndirectWriters.Has(c.Name):
		return true
	}
	dst, src := c.Arg(catalog.Dst), c.Arg(catalog.Src)
	isOwn := dst == nil || dst.Pointer.Block != nil && (dst.Pointer.Block.Acquirer != nil || !c.IsCUDA())
	return !isOwn || src != nil && src.Type.Element().Kind == sema.Struct
}

// isNeverWritten reports whether b comes from a member or a global that this file alone allocates and uses, and that
// it only accumulates into, reads and releases.
func isNeverWritten(p *check.Pass, b *hostflow.Block) bool {
	return b.Space == catalog.Device && b.IsInferred() && !b.Storage.Escaped && isSeenWhole(p, b.Storage.Object) &&
		!check.Shared(p, findWrittenStorages)[b.Storage]
}

// isSeenWhole reports whether the file has all the code that is likely to use a global or a member.
func isSeenWhole(p *check.Pass, o *sema.Object) bool {
	if p.InHeader() || o.Decl == nil || !p.Info.InMainFile(o.Decl) {
		return false
	}
	if o.Record == nil {
		return o.Has(syntax.Static)
	}
	return !slices.ContainsFunc(o.Record.Methods, func(m *sema.Func) bool { return check.IsUnseenMethod(o.Record, m) })
}

type writtenStorages map[*hostflow.Storage]bool

func findWrittenStorages(p *check.Pass) writtenStorages {
	written := writtenStorages{}
	for _, trace := range p.Host.Traces {
		for _, call := range trace.Calls {
			inputs := call.Inputs()
			for i := range inputs {
				for pointer := range inputs[i].Pointers {
					b := pointer.Block
					if b.Storage != nil && !written[b.Storage] && mayGiveValue(p, call, &inputs[i], b) {
						written[b.Storage] = true
					}
				}
			}
		}
	}
	return written
}

// mayGiveValue reports whether call may store values in b, which arg leads to, that do not depend on its old ones.
func mayGiveValue(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, b *hostflow.Block) bool {
	if call.Launch != nil {
		return usesOfOldContents(p, call, b) == nil
	}
	return !call.Followed && arg != call.Arg(catalog.Src) && arg != call.Arg(catalog.Free)
}
