package check

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Synchronize returns the statement that waits for the work that call queued, as it would be written at n.
func (calls *CallWriter) Synchronize(call *hostflow.Call, n syntax.Node) string {
	stream := StreamExpr(call)
	driver := call.API != nil && call.API.Library == catalog.Driver()
	switch {
	case stream != nil && !call.Stream.Default && call.Frame.Site() == nil && calls.Tree.Visible(stream, n) && driver:
		return calls.Checks.Checked(n, "cuStreamSynchronize("+calls.Words.Text(stream)+")")
	case stream != nil && !call.Stream.Default && call.Frame.Site() == nil && calls.Tree.Visible(stream, n):
		return calls.Checks.Checked(n, "cudaStreamSynchronize("+calls.Words.Text(stream)+")")
	case driver:
		return calls.Checks.Checked(n, "cuCtxSynchronize()")
	}
	return calls.Checks.Checked(n, "cudaDeviceSynchronize()")
}

// StreamExpr returns the code that gives call its stream, or nil if it names none.
func StreamExpr(call *hostflow.Call) syntax.Expr {
	const position = 3 // in <<<grid, block, sharedBytes, stream>>>
	if len(call.Expr.Config) > position {
		return call.Expr.Config[position]
	}
	arg := call.Arg(catalog.Stream)
	if arg != nil {
		return arg.Expr
	}
	if call.Binding != nil {
		return StreamExpr(call.Binding)
	}
	return nil
}

// UseStream makes call, which is on the default stream, use the given one.
func (calls *CallWriter) UseStream(call *hostflow.Call, stream string) Change {
	config, args := call.Expr.Config, call.Expr.Args
	switch {
	case StreamExpr(call) != nil:
		return calls.Edit.Replace(StreamExpr(call), stream)
	case len(config) == 2:
		return calls.Edit.Wrap(config[1], "", ", 0, "+stream)
	case len(config) == 3:
		return calls.Edit.Wrap(config[2], "", ", "+stream)
	case call.API.Takes(catalog.Stream) && call.API.Index(catalog.Stream) == len(args):
		return calls.Edit.Wrap(args[len(args)-1], "", ", "+stream)
	}
	return nil
}

// Outside returns the outermost loop around n that does not contain start, or else n. A synchronisation with start
// belongs before it.
func (calls *CallWriter) Outside(n, start syntax.Node) syntax.Node {
	for _, outer := range calls.Tree.Path(n) {
		if _, isLoop := outer.(*syntax.Loop); isLoop && !outer.Tokens().Covers(start.Tokens()) &&
			calls.Tree.Editable(outer) {
			return outer
		}
	}
	return n
}
