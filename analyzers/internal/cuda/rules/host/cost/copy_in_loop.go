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
	Rule:   check.Describe(pages, "copy-in-loop", lint.Performance, lint.Info),
	OnCall: checkCopy,
}

func checkCopy(p *check.Pass, call *hostflow.Call) {
	const tiny = 64
	dst, src := call.Arg(catalog.Dst), call.Arg(catalog.Src)
	if dst == nil || src == nil || !call.IsCUDA() || !call.Bytes().Known() {
		return
	}
	pass, previous := hotPass(p, call)
	if pass == nil || !call.Bytes().Equal(previous.Bytes()) || p.Repeats(call.Iteration.Loop, nil) {
		return
	}
	// moves reports whether both ends are the given distance from where they were in the pass before.
	moves := func(distance poly.Poly) bool {
		return !slices.ContainsFunc([]catalog.Role{catalog.Dst, catalog.Src}, func(role catalog.Role) bool {
			now, then := call.Arg(role).Pointer, previous.Arg(role).Pointer
			return now.Block == nil || now.Block != then.Block || !now.Offset.Sub(then.Offset).Equal(distance)
		})
	}
	alone := !slices.ContainsFunc(pass, func(c *hostflow.Call) bool { return c != call && c.IsCUDA() })
	uploads := launches(pass) && dst.Space() == catalog.Device
	switch bytes, fixed := call.Bytes().Const(); {
	case fixed && bytes <= tiny && alone && moves(call.Bytes()):
		p.Report(call.Node, "copies an array only %d bytes at a time, once in each iteration", bytes).
			Covers(call.Iteration.Loop)
	case uploads && moves(poly.Const(0)) && unchanged(p, call, pass, src.Pointer.Block) &&
		unchanged(p, call, pass, dst.Pointer.Block):
		f := p.Report(call.Node, "uploads %s in every iteration, though nothing in the loop changes it or its copy",
			p.Words.Name(src)).Covers(call.Iteration.Loop)
		if _, parent := p.Tree.Statement(call.Node); parent == call.Iteration.Loop.Body &&
			p.Tree.Alone(call.Expr) && p.Tree.Visible(call.Expr, call.Iteration.Loop) {
			f.Fix(lint.Review, "Copy once, before the loop", p.Edit.Delete(call.Node),
				p.Edit.InsertBefore(call.Iteration.Loop, p.Edit.StatementText(call.Node)))
		}
	}
}

// unchanged reports whether nothing in a pass but the upload can write b.
func unchanged(p *check.Pass, upload *hostflow.Call, pass []*hostflow.Call, b *hostflow.Block) bool {
	if o := b.Variable; o != nil && (p.Info.ObjectType(o).Kind != sema.Array || mentionedElsewhere(p, upload, o)) {
		return false
	}
	if b.Origin == nil ||
		slices.ContainsFunc(hostflow.Near(p.Trace.AccessesTo(b), upload.Seq),
			func(a *hostflow.Access) bool { return a.Write && a.Within(upload.Iteration) }) {
		return false
	}
	for _, call := range pass {
		if call.Opaque && !upload.State.Private(b) {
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
