package check

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Synchronize returns the statement that waits for the work that call queued, as it would be written at n.
func (p *Pass) Synchronize(call *hostflow.Call, n syntax.Node) string {
	stream := StreamExpr(call)
	driver := call.API != nil && call.API.Library == catalog.Driver()
	switch {
	case stream != nil && !call.Stream.Default && call.Frame.Site() == nil && p.Visible(stream, n) && driver:
		return p.Checked(n, "cuStreamSynchronize("+p.Text(stream)+")")
	case stream != nil && !call.Stream.Default && call.Frame.Site() == nil && p.Visible(stream, n):
		return p.Checked(n, "cudaStreamSynchronize("+p.Text(stream)+")")
	case driver:
		return p.Checked(n, "cuCtxSynchronize()")
	}
	return p.Checked(n, "cudaDeviceSynchronize()")
}

// StreamExpr returns the code that gives call its stream, or nil if it names none.
func StreamExpr(call *hostflow.Call) syntax.Expr {
	if len(call.Expr.Config) > 3 {
		return call.Expr.Config[3]
	}
	if arg := call.Arg(catalog.Stream); arg != nil {
		return arg.Expr
	}
	return nil
}

// UseStream makes call, which is on the default stream, use the given one.
func (p *Pass) UseStream(call *hostflow.Call, stream string) Change {
	config, args := call.Expr.Config, call.Expr.Args
	switch {
	case StreamExpr(call) != nil:
		return p.Replace(StreamExpr(call), stream)
	case len(config) == 2:
		return p.Wrap(config[1], "", ", 0, "+stream)
	case len(config) == 3:
		return p.Wrap(config[2], "", ", "+stream)
	case call.API.Takes(catalog.Stream) && call.API.Index(catalog.Stream) == len(args):
		return p.Wrap(args[len(args)-1], "", ", "+stream)
	}
	return nil
}

// Outside returns the outermost loop around n that does not hold start, or else n.
// It is where a wait for start belongs.
func (p *Pass) Outside(n, start syntax.Node) syntax.Node {
	for _, outer := range p.Path(n) {
		if _, isLoop := outer.(*syntax.Loop); isLoop && !outer.Tokens().Covers(start.Tokens()) && p.Editable(outer) {
			return outer
		}
	}
	return n
}
