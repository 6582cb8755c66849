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

// streamUsers are the calls that may queue work or wait for it.
var streamUsers = &check.Selection{Wanted: func(p *check.Pass, trace *hostflow.Trace, call *hostflow.Call) bool {
	return queues(call) || waitsForStream(call) || isPlainFill(call) || omitsStream(p, work{call, trace})
}}

func checkIgnoredStreams(p *check.Pass) {
	var h habit
	var fills []work
	seen := map[syntax.Node]bool{}
	for _, trace := range p.Host.Traces {
		for _, call := range streamUsers.In(p, trace) {
			if seen[call.Node] {
				continue
			}
			w := work{call, trace}
			switch {
			case omitsStream(p, w):
				h.onDefault, seen[call.Node] = append(h.onDefault, w), true
			case (queues(call) || waitsForStream(call)) && namesStream(p, call):
				h.onStreams, seen[call.Node] = append(h.onStreams, w), true
			case isPlainFill(call):
				fills, seen[call.Node] = append(fills, w), true
			}
		}
	}
	h.divide()
	for _, w := range slices.Concat(h.onDefault, fills) {
		switch stream := streamInScope(p, w.Call); {
		case w.trace.Func.IsMain() || mayBeOrderedByEvents(w) || isForNoStream(p, w.Call):
		case waitsForDefault(p, w):
			h.checkAwaited(p, w, stream)
		case stream != nil:
			checkGivenStream(p, w, stream)
		case !isPlainFill(w.Call) && !h.checkSoleException(p, w):
			h.checkException(p, w)
		}
	}
	checkHandedWork(p, h)
	checkUnboundHandles(p, h)
	checkDefaultMarkers(p, h)
	checkUnusedStreams(p)
}

// mayBeOrderedByEvents reports whether streams wait for each other before w, and the default one has a part in that.
func mayBeOrderedByEvents(w work) bool {
	return w.State.Linked() && slices.ContainsFunc(w.trace.Calls, func(call *hostflow.Call) bool {
		return call.API.Is(catalog.Links|catalog.Records) && call.Stream.Default
	})
}

// namesStream reports whether call is on a stream of the program's. The per-thread one may well be made the default.
func namesStream(p *check.Pass, call *hostflow.Call) bool {
	stream := check.StreamExpr(call)
	return stream != nil && !call.Stream.Default && p.Words.Text(stream) != "cudaStreamPerThread"
}

// isPlainFill reports whether call is like cudaMemset, which takes no stream and yet returns before it is done.
func isPlainFill(call *hostflow.Call) bool {
	return call.IsCUDA() && call.API.Takes(catalog.Fill) && !call.API.Takes(catalog.Stream)
}

// omitsStream reports whether call queues work with no stream, or with a literal null one.
func omitsStream(p *check.Pass, w work) bool {
	call := w.Call
	if p.Host.Contract(call.Expr).Has(catalog.Queues) {
		return call.Stream.Default && !p.Host.MayAskForScratchSize(w.trace, call)
	}
	if hasDefaultPolicy(p, call) || runsOperator(p, w) {
		return true
	}
	if !call.Stream.Default || !queues(call) && !isOrderedOtherwise(p, call) {
		return false
	}
	stream := check.StreamExpr(call)
	return stream == nil || p.Words.IsNull(stream)
}

// isOrderedOtherwise reports whether call is like cudaFreeAsync or cudaGraphLaunch, in a function that has a stream.
func isOrderedOtherwise(p *check.Pass, call *hostflow.Call) bool {
	return call.API.Is(catalog.Async) && !call.API.Takes(catalog.New) && streamInScope(p, call) != nil
}

// hasDefaultPolicy reports whether call is an algorithm of Thrust whose execution policy means the default stream.
func hasDefaultPolicy(p *check.Pass, call *hostflow.Call) bool {
	name := call.Expr.Callee()
	return name != nil && name.In("thrust") && len(call.Args) > 0 &&
		(catalog.DefaultStreamPolicies.Has(p.Words.Text(call.Args[0].Expr)) || nullStreamOfPolicy(p, call) != nil)
}

// nullStreamOfPolicy returns the 0 in a first argument such as par.on(0), or nil.
func nullStreamOfPolicy(p *check.Pass, call *hostflow.Call) syntax.Expr {
	policy, _ := call.Args[0].Expr.(*syntax.Call)
	if policy == nil || policy.Ident() != "on" || len(policy.Args) != 1 || !p.Words.IsNull(policy.Args[0]) {
		return nil
	}
	return policy.Args[0]
}

// runsOperator reports whether w is op() or op.run(), for an operator like CUTLASS's that was asked whether it
// can_implement a problem. It does not remember the stream that it was initialised on.
func runsOperator(p *check.Pass, w work) bool {
	if len(w.Args) > 0 || w.Launch != nil || w.API != nil {
		return false
	}
	operator := p.Info.ObjectOf(w.Expr.Fun)
	if w.Name == "run" {
		operator = p.Info.ObjectOf(w.Receiver.Expr)
	}
	earlier := hostflow.Before(w.trace.Calls, w.Seq)
	return operator.IsVariable() && slices.ContainsFunc(earlier, func(c *hostflow.Call) bool {
		return c.Name == "can_implement" && p.Info.ObjectOf(c.Receiver.Expr) == operator
	})
}

// waitsForDefault reports whether the function's next wait covers the default stream, which it thus means to use.
func waitsForDefault(p *check.Pass, w work) bool {
	for _, next := range hostflow.After(w.trace.Calls, w.Seq) {
		if next.API.Is(catalog.Waits) && !next.State.Failing() && !next.InCallee() && !isOptionalWait(p, next, w) &&
			!areAlternatives(p, w.Node, next.Node) {
			return next.Stream.Default && !next.API.Takes(catalog.Event)
		}
	}
	return false
}

// isOptionalWait reports whether a wait for the default stream has a condition that the work before it lacks, as one
// for debugging has, or one for a caller that gave no stream.
func isOptionalWait(p *check.Pass, wait *hostflow.Call, w work) bool {
	return wait.Stream.Default && slices.ContainsFunc(p.Tree.Path(wait.Node), func(n syntax.Node) bool {
		branch, ok := n.(*syntax.If)
		return ok && branch.First > w.Expr.Last && !branch.Cond.Tokens().Covers(wait.Expr.Range)
	})
}

// checkGivenStream reports work in a function that has a stream.
func checkGivenStream(p *check.Pass, w work, stream *sema.Object) {
	if dependsOnStream(p, w.Call, stream) {
		return
	}
	f := p.ReportStream(&w.Point, w.Expr.Fun, "%s runs on the default stream, and ignores %s", workName(p, w),
		stream.Name).Relate(stream.Decl.Name, "the stream that this function works on")
	offerStream(p, f, w.Call, stream.Name)
	keepsApart := w.Binding != nil && slices.ContainsFunc(hostflow.Before(w.trace.Calls, w.Seq), waitsForStream)
	if keepsApart || isPlainFill(w.Call) {
		f.As(lint.Info)
	}
}

func workName(p *check.Pass, w work) string {
	if w.Name == "run" && w.Launch == nil {
		return p.Words.Code(w.Expr.Fun)
	}
	return p.Words.CallName(w.Call)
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
	case hasDefaultPolicy(p, call) && nullStreamOfPolicy(p, call) != nil:
		f.Fix(lint.Review, "Run it on "+stream, p.Edit.Replace(nullStreamOfPolicy(p, call), stream))
	case hasDefaultPolicy(p, call) && strings.HasSuffix(p.Words.Text(call.Args[0].Expr), "()"):
		policy := call.Args[0].Expr
		f.Fix(lint.Review, "Run it on "+stream,
			p.Edit.Replace(policy, strings.TrimSuffix(p.Words.Text(policy), ")")+stream+")"))
	case hasDefaultPolicy(p, call):
		f.Fix(lint.Review, "Run it on "+stream, p.Edit.Replace(call.Args[0].Expr, "thrust::cuda::par.on("+stream+")"))
	}
}

// streamInScope returns the last stream that call's function was given, or has fetched, and that call can name.
func streamInScope(p *check.Pass, call *hostflow.Call) (stream *sema.Object) {
	consider := func(v *syntax.Var) {
		if v.Last >= call.Expr.First {
			return
		}
		o := p.Info.Object(v.Name)
		if o != nil && holdsGivenStream(p, o) && p.Tree.CompiledWith(v, call.Node) {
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
	isTyped, isNamed := catalog.StreamTypes.Has(t.Name), t.Kind == sema.Unknown && o.Name == "stream"
	if !isTyped && !isNamed || init == nil || isList || p.Words.IsNull(init) {
		return false
	}
	source := strings.ToLower(p.Words.Text(init))
	return (isTyped || strings.Contains(source, "stream")) && !strings.Contains(source, "create")
}
