package host

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var sideStreamRace = &check.Rule{
	Rule:  lint.Describe(pages, "side-stream-race", lint.Correctness, lint.Warning),
	Check: checkStreams,
}

func checkStreams(p *check.Pass) {
	var funcs []*sema.Func
	for _, t := range traces(p) {
		if !slices.ContainsFunc(t.Events, isOnSideStream) {
			continue
		}
		funcs = append(funcs, t.Func)
		for _, e := range t.Events {
			if usesStream(e) {
				reportStreams(p, pending(t, e, e.Stream), e)
			}
		}
	}
	guessStreams(p, funcs)
}

func isOnSideStream(e *hostflow.Event) bool { return e.Stream != nil && e.Stream.IsSide() }

func usesStream(e *hostflow.Event) bool {
	return (e.Kind == hostflow.Work || e.Kind == hostflow.Wait) && e.Stream != nil && e.Graph == nil
}

// claimStreams reports whether no race has been reported yet between the blocks that enter two events' streams.
func claimStreams(p *check.Pass, earlier, later *hostflow.Event) bool {
	return p.Claim([...]*syntax.With{earlier.Stream.Entered, later.Stream.Entered})
}

// reportStreams reports that an event does not wait for earlier work, if there is any.
func reportStreams(p *check.Pass, write, read *hostflow.Event) {
	if write == nil {
		return
	}
	isInput := overlap(read.Reads, write.Writes)
	if takeParts(p, write, read, isInput) || !claimStreams(p, write, read) {
		return
	}
	f := reportRace(p, write.Node, read.Node)
	if isInput {
		f.Relate(write.Node, "its input is written here")
	} else {
		f.Relate(write.Node, "this uses what it overwrites").
			Guess("It does no harm if the other stream is always ahead.")
	}
	if write.IsLaunch && read.IsLaunch {
		f.Guess("It does no harm if the two take different elements.")
	}
	current := callTo(p, read.Node, "torch.cuda.current_stream")
	switch into, outOf := read.Stream.Entered, write.Stream.Entered; {
	case current == "" || p.Imported("cupy") || p.Imported("numba") || p.Imported("pycuda"):
	case write.Stream.Made == nil && into != nil && p.ObjectOf(read.Stream.Name) != nil &&
		into.Span().Start > write.Node.Span().Start:
		wait := p.Operand(read.Stream.Name) + ".wait_stream(" + current + ")"
		f.Fix(lint.Review, "Make the side stream wait for the current one", p.InsertBefore(into, wait))
	case read.Stream.Made == nil && outOf != nil && p.ObjectOf(write.Stream.Name) != nil &&
		p.FuncAt(outOf) == p.FuncAt(read.Node):
		wait := current + ".wait_stream(" + p.File.Source(write.Stream.Name) + ")"
		f.Fix(lint.Review, "Make the current stream wait for the side stream", p.InsertBefore(read.Stmt, wait))
	}
}

// takeParts reports whether two events are launches that may well each take a part of an array: those of one kernel,
// or those of which the later reads nothing that the earlier writes.
func takeParts(p *check.Pass, earlier, later *hostflow.Event, isInput bool) bool {
	return earlier.IsLaunch && later.IsLaunch && (!isInput || kernelName(p, earlier) == kernelName(p, later))
}

func kernelName(p *check.Pass, launch *hostflow.Event) string {
	code := p.File.Source(launch.Node)
	return code[:strings.IndexAny(code, "[(")]
}

func reportRace(p *check.Pass, earlier, later syntax.Node) *check.Finding {
	return p.Report(later, "%s may run before %s has ended on another stream", p.Code(later), p.Code(earlier))
}
