package order

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var streamIgnored = &check.Rule{
	Rule:   lint.Describe(pages, "stream-ignored", lint.Correctness, lint.Warning),
	OnFile: checkIgnoredStreams,
}

// A work is one piece of queued work, in the function that writes it.
type work struct {
	*hostflow.Call
	trace *hostflow.Trace
}

func checkIgnoredStreams(p *check.Pass) {
	var onDefault, onGiven []work
	seen := map[syntax.Node]bool{}
	for _, trace := range p.Host.Traces {
		for _, call := range trace.Calls {
			if call.InCallee() || seen[call.Node] {
				continue
			}
			switch {
			case omitsStream(p, call):
				onDefault, seen[call.Node] = append(onDefault, work{call, trace}), true
			case queues(call) && isForeign(call.Stream) && check.StreamExpr(call) != nil && !namesPerThread(p, call):
				onGiven, seen[call.Node] = append(onGiven, work{call, trace}), true
			}
		}
	}
	if len(onDefault) > 1 {
		onGiven = nil // a file that mixes streams and the default one has no habit
	}
	for _, w := range onDefault {
		if !w.trace.Func.IsMain() && !w.State.Linked() && !waitsForDefault(w) {
			checkIgnoredStream(p, w, onGiven)
		}
	}
}

// omitsStream reports whether call queues work with no stream, or with a literal null one.
func omitsStream(p *check.Pass, call *hostflow.Call) bool {
	contract := p.Host.Contract(call.Expr)
	if contract.Has(catalog.Queues) {
		last := len(call.Args) - 1
		return last > 0 && last < len(contract.Params) && isCount(p, &call.Args[last]) &&
			!hostflow.IsNull(call.Args[0].Value)
	}
	if hasDefaultPolicy(p, call) {
		return true
	}
	if !queues(call) || !call.Stream.Default {
		return false
	}
	stream := check.StreamExpr(call)
	return stream == nil || isNullLiteral(p, stream)
}

// hasDefaultPolicy reports whether call is an algorithm of Thrust whose execution policy means the default stream.
func hasDefaultPolicy(p *check.Pass, call *hostflow.Call) bool {
	name := call.Expr.Callee()
	return name != nil && name.In("thrust") && len(call.Args) > 0 &&
		catalog.DefaultStreamPolicies.Has(p.Words.Text(call.Args[0].Expr))
}

// isCount reports whether the last argument of a call is a number of items, and so not its stream.
func isCount(p *check.Pass, arg *hostflow.Arg) bool {
	return arg.Type.IsInteger() ||
		arg.Type.Kind == sema.Generic && !strings.Contains(strings.ToLower(p.Words.Text(arg.Expr)), "stream")
}

// namesPerThread reports whether call is on the per-thread stream, which the build may well make the default one.
func namesPerThread(p *check.Pass, call *hostflow.Call) bool {
	return p.Words.Text(check.StreamExpr(call)) == "cudaStreamPerThread"
}

func isNullLiteral(p *check.Pass, x syntax.Expr) bool {
	return slices.Contains([]string{"0", "NULL", "nullptr"}, p.Words.Text(syntax.Uncast(x)))
}

// waitsForDefault reports whether the function's next wait covers the default stream, which it thus means to use.
func waitsForDefault(w work) bool {
	for _, next := range hostflow.After(w.trace.Calls, w.Seq) {
		if next.API.Is(catalog.Waits) && !next.State.Failing() && !next.InCallee() {
			return next.Stream.Default && !next.API.Takes(catalog.Event)
		}
	}
	return false
}

func checkIgnoredStream(p *check.Pass, w work, onGiven []work) {
	name := p.Words.CallName(w.Call)
	o := streamInScope(p, w.Call)
	if o != nil {
		if !testsStream(p, o) {
			f := p.ReportStream(&w.Point, w.Expr.Fun, "%s runs on the default stream, and ignores %s", name, o.Name).
				Relate(o.Decl.Name, "the stream that this function works on")
			offerStream(p, f, w.Call, o.Name)
			if w.Binding != nil && slices.ContainsFunc(hostflow.Before(w.trace.Calls, w.Seq), waitsForStream) {
				f.As(lint.Info) // the function keeps the library apart from its stream by hand
			}
		}
		return
	}
	siblings := slices.DeleteFunc(slices.Clone(onGiven), func(other work) bool { return other.trace != w.trace })
	if len(siblings) == 0 && len(onGiven) > 1 {
		siblings = onGiven
	}
	if len(siblings) == 0 || p.Tree.Mentions("cudaStreamCreate") && !p.Tree.Mentions("cudaStreamNonBlocking") {
		return // an ordinary stream waits for the default one
	}
	stream := check.StreamExpr(siblings[0].Call)
	f := p.ReportStream(&w.Point, w.Expr.Fun,
		"%s runs on the default stream, while the work around it runs on %s", name,
		p.Words.Code(stream)).
		Assuming("The evidence is that the linked work names a stream.")
	const mostLinked = 3
	for _, other := range siblings[:min(len(siblings), mostLinked)] {
		f.Relate(check.StreamExpr(other.Call), "runs on %s", streamName(p, other.Call))
	}
	_, isFetched := stream.(*syntax.Call)
	switch isNear := siblings[0].trace == w.trace; {
	case !p.Tree.Visible(stream, w.Node) || !isNear && !isFetched:
		f.As(lint.Info) // this function is not seen to work on a stream, and may not need one
	case isNear && p.Tree.Editable(stream):
		offerStream(p, f, w.Call, p.Words.Text(stream))
	}
}

func waitsForStream(call *hostflow.Call) bool {
	return call.API.Is(catalog.Waits) && call.API.Takes(catalog.Stream)
}

func offerStream(p *check.Pass, f *check.Finding, call *hostflow.Call, stream string) {
	switch {
	case call.Binding != nil:
		f.Advise("Give the handle the stream first, with its library's `SetStream` function.")
	case call.API != nil || call.Launch != nil:
		f.Fix(lint.Review, "Run it on "+stream, p.Calls.UseStream(call, stream))
	case hasDefaultPolicy(p, call):
		f.Fix(lint.Review, "Run it on "+stream, p.Edit.Replace(call.Args[0].Expr, "thrust::cuda::par.on("+stream+")"))
	}
}

// streamInScope returns the last stream that call's function was given, or has fetched, and that call can name.
func streamInScope(p *check.Pass, call *hostflow.Call) (stream *sema.Object) {
	consider := func(v *syntax.Var) {
		o := p.Info.Object(v.Name)
		if o != nil && v.Last < call.Expr.First && holdsGivenStream(p, o) && p.Tree.CompiledWith(v, call.Node) {
			stream = o
		}
	}
	for _, outer := range p.Tree.Path(call.Node) {
		switch outer := outer.(type) {
		case *syntax.Func:
			for _, v := range outer.Params {
				consider(v)
			}
		case *syntax.Block:
			for _, s := range outer.List {
				d, _ := s.(*syntax.Decl)
				for i := 0; d != nil && i < len(d.Vars); i++ {
					consider(d.Vars[i])
				}
			}
		}
	}
	return stream
}

// holdsGivenStream reports whether o is a stream that comes from elsewhere: a parameter, or a local that starts with
// one, and does not create it. Where its type is deduced from code that is not seen, its name and its initialiser must
// both say so.
func holdsGivenStream(p *check.Pass, o *sema.Object) bool {
	t, init := p.Info.ObjectType(o), o.Decl.Init
	if o.Kind == sema.Param {
		return catalog.StreamTypes.Has(t.Name)
	}
	_, isList := init.(*syntax.List)
	if init == nil || isList || isNullLiteral(p, init) {
		return false
	}
	source := strings.ToLower(p.Words.Text(init))
	isStream := catalog.StreamTypes.Has(t.Name) ||
		t.Kind == sema.Unknown && o.Name == "stream" && strings.Contains(source, "stream")
	return isStream && !strings.Contains(source, "create")
}

// testsStream reports whether a condition compares the stream o, so that a branch may be for the default one.
func testsStream(p *check.Pass, o *sema.Object) bool {
	is := func(x syntax.Expr) bool { return x != nil && p.Info.ObjectOf(x) == o }
	return o.Func != nil && slices.ContainsFunc(o.Func.Outermost().Nodes(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.If:
			return is(n.Cond)
		case *syntax.Unary:
			return n.Op == "!" && is(n.X)
		case *syntax.Binary:
			return (n.Op == "==" || n.Op == "!=") && (is(n.X) || is(n.Y))
		}
		return false
	})
}
