package interop

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var bufferNotReady = &check.Rule{
	Rule:   lint.Describe(pages, "interop-buffer-not-ready", lint.Correctness, lint.Error),
	OnCall: checkReady,
}

func checkReady(p *check.Pass, call *hostflow.Call) {
	buffer := call.Arg(catalog.GLBuffer)
	if buffer == nil {
		return
	}
	b := buffer.Pointer.Block
	var f *check.Finding
	switch facts := call.State.Facts(b); {
	case facts.Graphics.Created == hostflow.No || isNameZero(call, buffer):
		f = p.Report(buffer.Expr, "%s is registered before its buffer is created",
			p.Words.Name(buffer))
	case facts.Graphics.Stored == hostflow.No:
		f = p.Report(buffer.Expr, "%s is registered while it has no storage yet", p.Words.Name(buffer)).
			Explain("The call can then fail with \"out of memory\", though nothing is short.")
	default:
		return
	}
	f.Origin(b)
	for _, next := range hostflow.After(p.Trace.Calls, call.Seq) {
		if change := next.GLChange; change != nil && !change.Deleted && next.Frame == call.Frame &&
			(change.Buffer == b || sameObject(p, change.Name, buffer.Expr)) {
			f.Relate(next.Node, "the storage is allocated here")
			if p.Tree.Alone(call.Expr) {
				f.Fix(lint.Review, "Register it after its storage is allocated", p.Edit.Move(call.Node, next.Node))
			}
			return
		}
	}
}

// sameObject reports whether id is a method call on the Qt buffer.
func sameObject(p *check.Pass, buffer, id syntax.Expr) bool {
	call, _ := syntax.Uncast(id).(*syntax.Call)
	if call == nil || buffer == nil {
		return false
	}
	method, ok := call.Fun.(*syntax.Member)
	return ok && p.Words.Text(method.X) == p.Words.Text(buffer)
}

// isNameZero reports whether the buffer's name is 0 in the function's own code. A caller's 0 may stand for no buffer.
func isNameZero(call *hostflow.Call, buffer *hostflow.Arg) bool {
	return buffer.Int().Is(0) && !call.InCallee()
}
