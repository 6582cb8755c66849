package hostflow

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// contextManager makes a generator into something that a with statement can enter.
const contextManager = "contextlib.contextmanager"

// with runs a with statement from its i-th item on.
func (in *interpreter) with(s *syntax.With, i int) {
	if i == len(s.Items) {
		in.statements(s.Body)
		return
	}
	item, target := s.Items[i], syntax.Expr(nil)
	named, _ := item.(*syntax.Binary)
	if named != nil && named.Op == "as" {
		item, target = named.X, named.Y
	}
	if in.enterGenerator(item, target, func() { in.with(s, i+1) }) {
		return
	}
	stream, graph, events := in.stream, in.graph, len(in.trace.Events)
	v, leave := in.eval(item), func() { in.stream, in.graph = stream, graph }
	switch entered := v.(type) {
	case *Stream:
		in.enter(entered, item)
	case scope:
		in.enter(entered.stream, entered.name)
		in.graph = cmp.Or(entered.graph, in.graph)
	case *instance:
		c := &call{Call: &syntax.Call{Range: s.Range, Fun: item}}
		v, leave = in.method(c, entered, "__enter__"), func() { in.method(c, entered, "__exit__") }
		if strings.Contains(in.File.Source(entered.class.Decl), "stream") {
			in.stream = nil
		}
	case nil, opaque, *function:
		// It may choose a stream, or wait when it is left.
		mayAct := len(in.trace.Events) > events || in.Path(item) != "" || in.ObjectOf(item) != nil
		if in.trace.IsGuess {
			mayAct = strings.Contains(strings.ToLower(in.File.Source(item)), "stream")
		}
		if mayAct {
			in.stream, leave = nil, func() { in.unknown(s) }
		}
	}
	in.assign(target, v, nil)
	in.with(s, i+1)
	jumped := in.jumped
	in.jumped = false
	leave()
	in.stream, in.graph, in.jumped = stream, graph, jumped
}

// enter makes a stream current, which may be nil, and notes the first with statement that does so.
func (in *interpreter) enter(stream *Stream, name syntax.Expr) {
	if stream == nil && in.trace.IsGuess {
		stream = in.foreignStream(name)
	}
	if stream != nil && stream.Made != nil && stream.Made.Arg(0, "device") != nil && in.stream != in.first {
		stream = nil // each GPU has a current stream of its own
	}
	in.stream = stream
	if stream != nil && stream != in.first && stream.Entered == nil {
		stream.Entered, _ = in.stmt.(*syntax.With)
		stream.Name = name
	}
}

// enterGenerator runs one of the file's context managers around a block, and reports whether item is such a call.
func (in *interpreter) enterGenerator(item, target syntax.Expr, block func()) (isRun bool) {
	x, _ := item.(*syntax.Call)
	if x == nil {
		return false
	}
	f := in.FuncOf(x.Fun)
	if f == nil || in.Decorator(f, contextManager) == nil || strings.Count(in.File.Source(f.Decl), "yield") != 1 ||
		!in.canFollow(f, true) {
		return false
	}
	c, user, stmt, jumped := in.arguments(x), in.frame, in.stmt, false
	object, _ := x.Method()
	if object != nil {
		c.positional = append(tuple{in.eval(object)}, c.positional...)
	}
	c.yield = func() {
		generator := in.frame
		generator.yield, isRun = nil, true
		in.frame, in.stmt = user, stmt
		in.assign(target, nil, nil)
		block()
		in.frame, in.jumped, jumped = generator, false, in.jumped
		if in.variables[variable{owner: f}] != generator { // the block entered it again, and replaced its variables
			in.unknown(x)
		}
	}
	in.follow(c, f)
	in.jumped = jumped
	return isRun
}
