package cost

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var copyInLoop = &check.Rule{
	Rule:   lint.Describe(pages, "copy-in-loop", lint.Performance, lint.Info),
	OnCall: checkCopy,
}

func checkCopy(p *check.Pass, call *hostflow.Call) {

	dst, src := call.Arg(catalog.Dst), call.Arg(catalog.Src)
	if dst == nil || src == nil || !call.IsCUDA() || !call.Bytes().Known() {
		return
	}
	iteration, previous := hotIteration(p, call)
	if iteration == nil || sizeVaries(call, previous) || p.Repeats(call.Iteration.Loop, nil) {
		return
	}
	// moves reports whether both ends are the given distance from where they were in the iteration before.
	moves := func(distance poly.Poly) bool {
		return !slices.ContainsFunc([]catalog.Role{catalog.Dst, catalog.Src}, func(role catalog.Role) bool {
			now, then := call.Arg(role).Pointer, previous.Arg(role).Pointer
			return now.Block == nil || now.Block != then.Block || !now.Offset.Sub(then.Offset).Equal(distance)
		})
	}

	uploads := launches(iteration) && dst.Space() == catalog.Device
	bytes, fixed := call.Bytes().Const()
	switch {
	case fixed && bytes <= tinyCopy && !feedsOtherWork(call, iteration) && moves(call.Bytes()):
		p.Report(call.Node, "copies an array only %d bytes at a time, once in each iteration", bytes).
			Covers(call.Iteration.Loop)
	case uploads && moves(poly.Const(0)) && unchanged(p, call, iteration, src.Pointer.Block) &&
		unchanged(p, call, iteration, dst.Pointer.Block):
		f := p.Report(call.Node, "uploads %s in every iteration, though nothing in the loop changes it or its copy",
			p.Words.Name(src)).Covers(call.Iteration.Loop)
		_, parent := p.Tree.Statement(call.Node)
		if parent == call.Iteration.Loop.Body &&
			p.Tree.Alone(call.Expr) && p.Tree.Visible(call.Expr, call.Iteration.Loop) {
			f.Fix(lint.Review, "Copy once, before the loop", p.Edit.Delete(call.Node),
				p.Edit.InsertBefore(call.Iteration.Loop, p.Edit.StatementText(call.Node)))
		}
	}
}

// unchanged reports whether nothing in an iteration but the upload can write b.
func unchanged(p *check.Pass, upload *hostflow.Call, iteration []*hostflow.Call, b *hostflow.Block) bool {
	if mayChangeUntraced(p, upload, b) {
		return false
	}
	if b.Origin == nil ||
		slices.ContainsFunc(hostflow.Near(p.Trace.AccessesTo(b), upload.Seq),
			func(a *hostflow.Access) bool { return a.Write && a.Within(upload.Iteration) }) {
		return false
	}
	for _, call := range iteration {
		if escapesTo(call, upload.State, b) {
			return false
		}
		if call == upload || !slices.Contains(hostflow.Near(p.Trace.CallsOn(b), call.Seq), call) {
			continue
		}
		if !kernelrun.Of(p, call).OnlyReads(b) {
			return false
		}
	}
	return true
}

// mentionedElsewhere reports whether the loop names o outside the upload. Writes to a local array leave no trace.
func mentionedElsewhere(p *check.Pass, upload *hostflow.Call, o *sema.Object) (found bool) {
	syntax.Walk(upload.Iteration.Loop, func(n syntax.Node) bool {
		name, ok := n.(*syntax.Name)
		found = found || ok && p.Info.Object(name) == o
		return n != upload.Node && !found
	})
	return found
}

// tinyCopy is the most bytes of a copy whose cost is all overhead.
const tinyCopy = 64

// feedsOtherWork reports whether the iteration has other CUDA calls, which may need each piece in turn.
func feedsOtherWork(call *hostflow.Call, calls []*hostflow.Call) bool {
	return slices.ContainsFunc(calls, func(c *hostflow.Call) bool { return c != call && c.IsCUDA() })
}

// mayChangeUntraced reports whether b is a variable that the loop may assign, which leaves no access in the trace.
func mayChangeUntraced(p *check.Pass, upload *hostflow.Call, b *hostflow.Block) bool {
	o := b.Variable
	return o != nil && (p.Info.ObjectType(o).Kind != sema.Array || mentionedElsewhere(p, upload, o))
}

// escapesTo reports whether call is unknown code that can reach b, and so may write it.
func escapesTo(call *hostflow.Call, state hostflow.State, b *hostflow.Block) bool {
	return call.Opaque && !state.Private(b)
}
