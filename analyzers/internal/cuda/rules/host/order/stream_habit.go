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

// A habit is how a file uses streams.
type habit struct {
	// onDefault lists the work that names no stream, and onStreams the work and the waits that name one.
	onDefault, onStreams []work
	// near holds the part of each function.
	near map[*hostflow.Trace]habit
}

// divide fills h.near.
func (h *habit) divide() {
	h.near = map[*hostflow.Trace]habit{}
	for _, w := range h.onDefault {
		h.near[w.trace] = habit{onDefault: append(h.near[w.trace].onDefault, w)}
	}
	for _, w := range h.onStreams {
		part := h.near[w.trace]
		part.onStreams = append(part.onStreams, w)
		h.near[w.trace] = part
	}
}

// checkSoleException reports the one piece of work in a file that names no stream, where the rest runs on streams from
// elsewhere. Those may be non-blocking. It says whether it did.
func (h habit) checkSoleException(p *check.Pass, w work) bool {
	isOrdinary := p.Tree.Mentions("cudaStreamCreate") && !p.Tree.Mentions("cudaStreamNonBlocking")
	if len(h.onDefault) > 1 || isOrdinary {
		return false
	}
	given := slices.DeleteFunc(slices.Clone(h.onStreams), func(other work) bool {
		return !queues(other.Call) || !isForeign(other.Stream)
	})
	siblings := slices.DeleteFunc(slices.Clone(given), func(other work) bool { return other.trace != w.trace })
	if len(siblings) == 0 && len(given) > 1 {
		siblings = given
	}
	if len(siblings) == 0 {
		return false
	}
	f, stream := reportException(p, w, siblings), check.StreamExpr(siblings[0].Call)
	_, isFetched := stream.(*syntax.Call)
	switch isNear := siblings[0].trace == w.trace; {
	case !p.Tree.Visible(stream, w.Node) || !isNear && !isFetched:
		f.As(lint.Info) // this function is not seen to work on a stream, and may not need one
	case isNear && p.Tree.Editable(stream):
		offerStream(p, f, w.Call, p.Words.Text(stream))
	}
	return true
}

// checkAwaited informs of work that its function waits for, which does not order it with the work on streams.
func (h habit) checkAwaited(p *check.Pass, w work, given *sema.Object) {
	siblings := h.near[w.trace].onStreams
	switch {
	case isPlainFill(w.Call):
	case len(siblings) == 0:
		checkAfterHandOff(p, w, given)
	case given != nil && countQueued(siblings) > 0 && !dependsOnStream(p, w.Call, given):
		reportException(p, w, siblings).As(lint.Info).AtMost(mostShown)
	case len(siblings) > 1:
		h.checkException(p, w)
	}
}

// checkException informs of work on the default stream that is rare in its function or its file, or that has a stream
// at hand in a member.
func (h habit) checkException(p *check.Pass, w work) {
	const ratioInFunction, ratioInFile = 3, 8
	siblings, others := h.near[w.trace].onStreams, h.near[w.trace].onDefault
	waitsInVain := len(siblings) == 1 && siblings[0].Seq > w.Seq && waitsForStream(siblings[0].Call) &&
		isForeign(siblings[0].Stream)
	isOddCopy := w.Launch == nil && w.API.Is(catalog.Async) && len(others) == 1 && countQueued(siblings) > 0
	member, wrapper, elsewhere := h.streamMember(p, w), wrappedStream(p, w.trace.Func), workElsewhere(p)
	switch {
	case len(others) == 1 && countQueued(siblings) >= ratioInFunction:
		reportException(p, w, siblings).As(lint.Info) // weaker findings must not crowd this one out
	case waitsInVain || isOddCopy || countQueued(siblings) >= ratioInFunction*len(others):
		reportException(p, w, siblings).As(lint.Info).AtMost(mostShown)
	case countQueued(h.onStreams) >= ratioInFile*len(h.onDefault):
		reportException(p, w, h.onStreams).As(lint.Info).AtMost(mostShown)
	case wrapper != nil:
		p.ReportStream(&w.Point, w.Expr.Fun, "%s runs on the default stream, and ignores %s", workName(p, w),
			wrapper.Ident).As(lint.Info).Relate(wrapper, "named as a stream").AtMost(mostShown)
	case member != nil:
		p.ReportStream(&w.Point, w.Expr.Fun, "%s runs on the default stream, and ignores the member %s", workName(p, w),
			member.Name).As(lint.Info).Relate(member.Decl.Name, "a stream of %s", member.Record.Name).AtMost(mostShown)
	case len(h.onDefault) == 1 && len(elsewhere) > 0:
		reportException(p, w, elsewhere).As(lint.Info)
	}
}

// workElsewhere returns the launches in linked files, if each names a stream.
func workElsewhere(p *check.Pass) (launches []work) {
	for _, trace := range p.Host.LinkedTraces {
		for _, call := range trace.Calls {
			switch {
			case call.Launch == nil || call.InCallee():
			case !namesStream(p, call):
				return nil
			default:
				launches = append(launches, work{call, trace})
			}
		}
	}
	return launches
}

func countQueued(some []work) (n int) {
	for _, w := range some {
		if queues(w.Call) {
			n++
		}
	}
	return n
}

// mostShown bounds such information of one file that reaches the Problems panel.
const mostShown = 3

func reportException(p *check.Pass, w work, siblings []work) *check.Finding {
	const mostLinked = 3
	f := p.ReportStream(&w.Point, w.Expr.Fun, "%s runs on the default stream, while the work around it runs on %s",
		workName(p, w), streamName(p, siblings[0].Call)).
		Assuming("The evidence is that the linked work names a stream.")
	for _, other := range siblings[:min(len(siblings), mostLinked)] {
		f.Relate(check.StreamExpr(other.Call), "runs on %s", streamName(p, other.Call))
	}
	return f
}

// streamMember returns a member that w could run on: the one stream of a struct that its function is given, or one of
// its own class on which other methods launch. For an asynchronous copy, or in a file that names no stream, the class's
// only stream will do. It may be nil.
func (h habit) streamMember(p *check.Pass, w work) *sema.Object {
	f := w.trace.Func
	for _, param := range f.Decl.Params {
		t := p.Info.TypeOf(param.Type)
		stream := soleStream(p, cmp.Or(t.Record, t.Element().Record))
		if stream != nil {
			return stream
		}
	}
	for _, other := range h.onStreams {
		o := p.Info.ObjectOf(check.StreamExpr(other.Call))
		if other.Launch != nil && o != nil && o.Kind == sema.Field && o.Record == f.Record {
			return o
		}
	}
	isCopy := w.API.Is(catalog.Async) && w.Launch == nil
	if (isCopy || len(h.onStreams) == 0) && !f.Specs.Has(syntax.Static) {
		return soleStream(p, f.Record)
	}
	return nil
}

// wrappedStream returns the name of a parameter of f whose class stands for a stream, or that is named as one and
// points to a stream or to void. It may be nil.
func wrappedStream(p *check.Pass, f *sema.Func) *syntax.Name {
	for _, param := range f.Decl.Params {
		if param.Type != nil && param.Type.Name != nil && catalog.StreamClasses.Has(param.Type.Name.Ident) {
			return param.Name
		}
		element := p.Info.TypeOf(param.Type).Element()
		mayLeadToStream := element.Kind == sema.Void || catalog.StreamTypes.Has(element.Name)
		if mayLeadToStream && param.Name != nil && catalog.StreamNames.Has(param.Name.Ident) {
			return param.Name
		}
	}
	return nil
}

// soleStream returns the only member of r that is a stream, or leads to streams. Both may be nil.
func soleStream(p *check.Pass, r *sema.Record) *sema.Object {
	if r == nil {
		return nil
	}
	streams := slices.DeleteFunc(slices.Clone(r.Fields), func(o *sema.Object) bool {
		t := p.Info.ObjectType(o)
		return !catalog.StreamTypes.Has(t.Name) && !catalog.StreamTypes.Has(t.Element().Name)
	})
	if len(streams) != 1 {
		return nil
	}
	return streams[0]
}
