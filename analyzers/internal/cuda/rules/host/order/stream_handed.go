package order

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// handedWork is the calls that leave it to other code to queue work, and that give it no stream.
var handedWork = &check.Selection{Wanted: func(p *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	return call.API == nil && call.Launch == nil &&
		(omittedStream(p, call) != nil && !onlyPrepares(call) || lacksPolicy(p, call))
}}

// onlyPrepares reports whether call allocates, or asks for the size of its scratch memory, which starts as a variable
// that is null or 0.
func onlyPrepares(call *hostflow.Call) bool {
	const leading = 2 // the scratch memory and its size
	isEmpty := func(arg hostflow.Arg) bool {
		_, isLiteral := arg.Expr.(*syntax.Literal)
		return hostflow.IsNull(arg.Value) && (!isLiteral || arg.Type.Kind == sema.Pointer)
	}
	return catalog.AllocateWords.Has(call.Name) || catalog.ContainerResizes.Has(call.Name) ||
		slices.ContainsFunc(call.Args[:min(len(call.Args), leading)], isEmpty)
}

// checkHandedWork informs of such a call in a function that has a stream. It is no part of the file's habit, since the
// other code is not seen to queue anything.
func checkHandedWork(p *check.Pass, h habit) {
	for _, trace := range p.Host.Traces {
		for _, call := range handedWork.In(p, trace) {
			w := work{call, trace}
			stream := h.streamAtHand(p, w)
			if stream == nil || trace.Func.IsMain() || mayBeOrderedByEvents(w) || isForNoStream(p, call) ||
				dependsOnStream(p, call, stream) || waitsForDefault(p, w) || followsWait(w) {
				continue
			}
			reportHandedWork(p, w, stream)
		}
	}
}

func reportHandedWork(p *check.Pass, w work, stream *sema.Object) {
	parameter, name := omittedStream(p, w.Call), p.Words.CallName(w.Call)
	if parameter == nil {
		p.ReportStream(&w.Point, w.Expr.Fun,
			"%s has no execution policy, so it runs on the default stream and ignores %s", name, stream.Name).
			As(lint.Info).AtMost(mostShown).Relate(stream.Decl.Name, "the stream at hand").
			Fix(lint.Review, "Run it on "+stream.Name,
				p.Edit.Wrap(w.Args[0].Expr, "thrust::cuda::par.on("+stream.Name+"), ", ""))
		return
	}
	p.ReportStream(&w.Point, w.Expr.Fun, "%s is given the default stream, and not %s", name, stream.Name).
		As(lint.Info).AtMost(mostShown).Relate(parameter, "its stream").Relate(stream.Decl.Name, "the stream at hand").
		Assuming("The evidence is that it takes a stream, and that one is at hand.")
}

// streamAtHand returns the stream that w's function was given or has fetched, or else a member on which it queues other
// work. It may be nil.
func (h habit) streamAtHand(p *check.Pass, w work) *sema.Object {
	stream := streamInScope(p, w.Call)
	for _, other := range h.near[w.trace].onStreams {
		stream = cmp.Or(stream, memberNamed(p, check.StreamExpr(other.Call)))
	}
	return stream
}

// memberNamed returns the member of *this that x names, or nil.
func memberNamed(p *check.Pass, x syntax.Expr) *sema.Object {
	name, _ := x.(*syntax.Name)
	o := p.Info.Object(name)
	if o == nil || o.Kind != sema.Field || o.Decl == nil {
		return nil
	}
	return o
}

// omittedStream returns the one stream parameter of call's function, if it gets a null stream as a literal or by
// default. Otherwise it returns nil.
func omittedStream(p *check.Pass, call *hostflow.Call) *syntax.Var {
	f := p.Info.Callee(call.Expr)
	if f == nil {
		return nil
	}
	isStream := func(v *syntax.Var) bool {
		return v.Type != nil && v.Type.Name != nil && catalog.StreamTypes.Has(v.Type.Name.Ident) &&
			p.Info.TypeOf(v.Type).Kind != sema.Pointer
	}
	i := slices.IndexFunc(f.Decl.Params, isStream)
	if i < 0 || slices.ContainsFunc(f.Decl.Params[i+1:], isStream) {
		return nil
	}
	given := defaultOf(p, call, f, i)
	if i < len(call.Expr.Args) {
		given = call.Expr.Args[i]
	}
	if given == nil || !p.Words.IsNull(given) && !catalog.DefaultStreams.Has(p.Words.Text(given)) {
		return nil
	}
	return f.Decl.Params[i]
}

// defaultOf returns the default of f's i-th parameter, which an earlier declaration may give. It may be nil.
func defaultOf(p *check.Pass, call *hostflow.Call, f *sema.Func, i int) syntax.Expr {
	given := f.Decl.Params[i].Init
	o := p.Info.ObjectOf(call.Expr.Fun)
	if o == nil {
		return given
	}
	for _, other := range o.Overloads {
		if len(other.Decl.Params) == len(f.Decl.Params) {
			given = cmp.Or(given, other.Decl.Params[i].Init)
		}
	}
	return given
}

// lacksPolicy reports whether call is an algorithm of Thrust that starts with an iterator over device memory.
func lacksPolicy(p *check.Pass, call *hostflow.Call) bool {
	name := call.Expr.Callee()
	if name == nil || !name.In("thrust") || !catalog.ThrustWork.Has(name.Ident) || len(call.Args) < 2 {
		return false
	}
	first := call.Args[0].Expr
	o := p.Info.ObjectOf(first)
	if o != nil && o.Kind == sema.Local && o.Decl.Type.Builtin == "auto" {
		first = o.Decl.Init
	}
	made, _ := first.(*syntax.Call)
	if made == nil {
		return p.Info.TypeOf(first).Name == "device_ptr"
	}
	method, _ := made.Fun.(*syntax.Member)
	return made.Ident() == "device_pointer_cast" || made.Ident() == "device_ptr" ||
		method != nil && p.Info.TypeOf(method.X).IsDeviceContainer()
}

// followsWait reports whether the function has waited for the device since it last queued work before w.
func followsWait(w work) bool {
	for _, call := range slices.Backward(hostflow.Before(w.trace.Calls, w.Seq)) {
		if queues(call) || call.API.Is(catalog.Waits) {
			return !queues(call)
		}
	}
	return false
}

// checkAfterHandOff informs of work on the default stream that follows a call of other code which was given the
// function's stream, with no wait between. The stream may be nil.
func checkAfterHandOff(p *check.Pass, w work, stream *sema.Object) {
	isStream := func(arg hostflow.Arg) bool { return p.Info.ObjectOf(arg.Expr) == stream }
	if stream == nil || dependsOnStream(p, w.Call, stream) {
		return
	}
	for _, call := range slices.Backward(hostflow.Before(w.trace.Calls, w.Seq)) {
		if call.API.Is(catalog.Waits) {
			return
		}
		if call.API != nil || call.InCallee() || !slices.ContainsFunc(call.Args, isStream) || onlyPrepares(call) {
			continue
		}
		if !catalog.WaitWords.Has(call.Name) {
			p.ReportStream(&w.Point, w.Expr.Fun, "%s runs on the default stream, and may overtake the work on %s",
				workName(p, w), stream.Name).As(lint.Info).Relate(call.Node, "given %s", stream.Name).AtMost(mostShown)
		}
		return
	}
}
