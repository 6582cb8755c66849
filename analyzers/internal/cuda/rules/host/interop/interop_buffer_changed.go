package interop

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var bufferChanged = &check.Rule{
	Rule:   lint.Describe(pages, "interop-buffer-changed", lint.Correctness, lint.Warning),
	OnCall: checkChange,
}

func checkChange(p *check.Pass, call *hostflow.Call) {
	change := call.GLChange
	if change == nil {
		return
	}
	registration := liveRegistration(p, call)
	if registration == nil || p.Faulty(registration.Node) {
		return
	}
	name := p.Words.Name(object(registration))
	if change.Name != nil {
		name = p.Words.Code(change.Name)
	}
	message := "%s is reallocated while it is registered, so CUDA still maps the old storage"
	if change.Deleted {
		message = "%s is destroyed while it is registered"
	}
	f := p.Report(call.Node, message, name).Relate(registration.Node, "registered here")
	resource := registration.Acquired
	if resource.Owner == nil || !p.Tree.InScope(resource.Owner, call.Node) {
		return
	}
	later := hostflow.After(p.Trace.Calls, call.Seq)
	if change.Deleted {
		i := slices.IndexFunc(later, unregisters)
		if i >= 0 && later[i].Frame == call.Frame && p.Tree.Alone(later[i].Expr) {
			f.Fix(lint.Review, "Unregister it first", p.Edit.Delete(later[i].Node),
				p.Edit.InsertBefore(call.Node, p.Edit.StatementText(later[i].Node)))
			return
		}
	}
	release := []string{p.Calls.ReleaseOf(resource, resource.Owner.Name, call.Node)}
	switch {
	case change.Deleted || slices.ContainsFunc(later, registers):
		f.Fix(lint.Review, "Unregister it first", p.Edit.InsertAround(call.Node, release, nil))
	case p.Tree.Alone(registration.Expr) && p.Tree.Visible(registration.Expr, call.Node):
		f.Fix(lint.Review, "Unregister it first, and register it again",
			p.Edit.InsertAround(call.Node, release, []string{p.Edit.StatementText(registration.Node)}))
	}
}

// liveRegistration returns the registration that is in force for the buffer that call changes, or nil.
func liveRegistration(p *check.Pass, call *hostflow.Call) *hostflow.Call {
	buffer := call.GLChange.Buffer
	resource := call.State.Facts(buffer).Graphics.Registration
	if resource != nil && call.State.Facts(resource).Life == hostflow.Live {
		return resource.Acquirer
	}
	// A member or a global may have been registered by another function, unless this is the one that sets it up.
	storage := variableOf(buffer)
	if storage == nil || buffer.Origin != nil || callerMayUnregister(p) ||
		slices.ContainsFunc(hostflow.Before(p.Trace.Calls, call.Seq), setsUp) {
		return nil
	}
	for _, trace := range p.Host.Traces {
		for _, other := range trace.Calls {
			if trace == p.Trace || !registersForGood(trace, other) {
				continue
			}
			b := other.Arg(catalog.GLBuffer).Pointer.Block
			if variableOf(b) == storage && other.State.Facts(b).Graphics.Stored == hostflow.Yes &&
				!isUnregisteredElsewhere(p, call) {
				return other
			}
		}
	}
	return nil
}

func variableOf(b *hostflow.Block) *sema.Object {
	switch {
	case b == nil:
		return nil
	case b.Storage != nil:
		return b.Storage.Object
	}
	return b.Owner
}

// setsUp reports whether call makes a new buffer, or may have ended the registration of an old one.
func setsUp(call *hostflow.Call) bool {
	return unregisters(call) || call.Name == "create" || strings.HasPrefix(call.Name, "glGenBuffers") ||
		call.Opaque && call.Receiver.Expr == nil && call.Name != "makeCurrent"
}

// registersForGood reports whether call registers a GL buffer as a resource that outlives its function.
func registersForGood(trace *hostflow.Trace, call *hostflow.Call) bool {
	return registers(call) && call.Arg(catalog.GLBuffer) != nil && call.Acquired.Storage != nil &&
		!slices.ContainsFunc(hostflow.After(trace.Calls, call.Seq), unregisters)
}

// callerMayUnregister reports whether the function has callers, whose traces show whether they unregister the buffer
// first.
func callerMayUnregister(p *check.Pass) bool {
	return p.Host.IsCalled(p.Trace.Func)
}

// isUnregisteredElsewhere reports whether call deletes a buffer that another function of the file may have
// unregistered.
func isUnregisteredElsewhere(p *check.Pass, call *hostflow.Call) bool {
	return call.GLChange.Deleted && everUnregisters(p) &&
		!slices.ContainsFunc(hostflow.After(p.Trace.Calls, call.Seq), unregisters)
}
