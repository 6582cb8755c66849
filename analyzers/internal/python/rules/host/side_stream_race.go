package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var sideStreamRace = &check.Rule{
	Rule:  lint.Describe(pages, "side-stream-race", lint.Correctness, lint.Warning),
	Check: checkStreams,
}

func checkStreams(p *check.Pass) {
	for _, t := range traces(p) {
		for _, e := range t.Events {
			if e.Kind != hostflow.Work && e.Kind != hostflow.Wait || e.Stream == nil || e.Graph != nil {
				continue
			}
			for _, array := range e.Reads {
				write := lastWrite(t, array, e)
				if write != nil && areUnordered(t, write, e) {
					reportStreams(p, write, e)
				}
			}
		}
	}
	guessStreams(p)
}

// areUnordered reports whether two events are on different streams, of which the later has waited for no other.
func areUnordered(t *hostflow.Trace, write, read *hostflow.Event) bool {
	if write.Stream == nil || write.Stream == read.Stream || write.Stream.Blocking || read.Stream.Blocking ||
		mayBeApart(write.Node, read.Node) {
		return false
	}
	return !slices.ContainsFunc(t.Between(write, read), func(e *hostflow.Event) bool {
		return e.Kind == hostflow.Order && e.Stream == read.Stream
	})
}

func reportStreams(p *check.Pass, write, read *hostflow.Event) {
	if !p.Claim([...]syntax.Node{streamKey(write), streamKey(read)}) {
		return
	}
	f := reportRace(p, write.Node, read.Node)
	current := callTo(p, read.Node, "torch.cuda.current_stream")
	switch into, outOf := read.Stream.Entered, write.Stream.Entered; {
	case current == "":
	case write.Stream.Made == nil && into != nil && into.Span().Start > write.Node.Span().Start:
		wait := p.Operand(read.Stream.Name) + ".wait_stream(" + current + ")"
		f.Fix(lint.Review, "Make the side stream wait for the current one", p.InsertBefore(into, wait))
	case read.Stream.Made == nil && outOf != nil && p.FuncAt(outOf) == p.FuncAt(read.Node):
		wait := current + ".wait_stream(" + p.File.Source(write.Stream.Name) + ")"
		f.Fix(lint.Review, "Make the current stream wait for the side stream", p.InsertBefore(read.Stmt, wait))
	}
}

func reportRace(p *check.Pass, write, read syntax.Node) *check.Finding {
	return p.Report(read, "%s may run before %s has ended on another stream", p.Code(read), p.Code(write)).
		Relate(write, "its input is written here")
}

// streamKey returns the with statement that put an event on its stream, or nil.
func streamKey(e *hostflow.Event) syntax.Node {
	if e.Stream.Entered == nil {
		return nil
	}
	return e.Stream.Entered
}
