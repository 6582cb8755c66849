package host

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A guesser finds the races between streams whose tensors come from code that was not seen.
type guesser struct {
	*check.Pass
	traces map[*sema.Func]*hostflow.Trace
	// ordered holds the last name of each stream that the file makes wait.
	ordered map[string]bool
	// fetches holds, for each class that was asked about, each method's first use of each attribute.
	fetches map[*sema.Class]map[*sema.Object][]fetch
}

// A fetch is a method's use of an attribute outside any side stream.
type fetch struct {
	*hostflow.Event
	trace *hostflow.Trace
}

// guessStreams checks some functions, and those that name a stream to enter. The module's own code is nil.
func guessStreams(p *check.Pass, funcs []*sema.Func) {
	g := guesser{Pass: p, traces: map[*sema.Func]*hostflow.Trace{}, ordered: map[string]bool{}}
	g.fetches = map[*sema.Class]map[*sema.Object][]fetch{}
	for _, call := range p.Calls {
		switch stream, name := call.Method(); name {
		case "stream":
			funcs = append(funcs, p.FuncAt(call))
		case "wait_stream", "wait_event":
			g.ordered[g.nameOf(stream)] = true
		}
	}
	for _, f := range funcs {
		if p.Claim(f) {
			g.checkTrace(g.trace(f))
		}
	}
}

func (g guesser) nameOf(stream syntax.Expr) string { return sema.LastName(g.File.Source(stream)) }

func (g guesser) trace(f *sema.Func) *hostflow.Trace {
	if g.traces[f] == nil {
		g.traces[f] = hostflow.Guess(g.Info, f)
	}
	return g.traces[f]
}

func (g guesser) checkTrace(t *hostflow.Trace) {
	for _, e := range t.Events {
		switch {
		case usesStream(e) && (e.Kind == hostflow.Wait || !slices.ContainsFunc(e.Writes, isOnHost)):
			g.checkRead(t, *e)
		case e.Kind == hostflow.Keep && t.Func != nil && t.Func.Name != "__init__":
			g.checkKept(t, e)
		}
	}
}

func isOnHost(a *hostflow.Array) bool { return a.Place == hostflow.OnHost }

// checkRead finds work whose input another stream may still be writing.
func (g guesser) checkRead(t *hostflow.Trace, read hostflow.Event) {
	read.Writes, read.Reads = nil, slices.DeleteFunc(slices.Clone(read.Reads), isOnHost)
	write, side := pending(t, &read, read.Stream), read.Stream
	if write == nil {
		return
	}
	isEntry := side.Entered != nil && write.Stream.Entered == nil
	isNew := side.Made != nil && g.FuncAt(side.Made) == t.Func
	_, isTest := read.Stmt.(*syntax.If)
	isComputed := !write.Guessed && write.Reads != nil
	switch {
	case read.Guessed && (!isEntry || !isNew || isTest), isEntry && !isComputed && !isNew && g.mayWaitElsewhere(side):
	case takeParts(g.Pass, write, &read, true), !claimStreams(g.Pass, write, &read):
	case isEntry:
		i := slices.IndexFunc(read.Reads, func(a *hostflow.Array) bool { return a.In(write.Writes) })
		g.Report(read.Node, "%s runs on %s, which has not waited for its input", g.Code(read.Node), g.Code(side.Name)).
			Relate(cmp.Or(read.Reads[i].Input, write.Node), "that comes from here").
			Guess("This takes that to be a tensor which the GPU still uses, and the callers not to wait.")
	default:
		reportRace(g.Pass, write.Node, read.Node).Relate(write.Node, "its input is written here").Guess(nothingWaits)
	}
}

const nothingWaits = "This takes both to be on the GPU, and the calls between them not to wait."

// mayWaitElsewhere reports whether the callers, or other functions of the file, may have made a stream wait.
func (g guesser) mayWaitElsewhere(s *hostflow.Stream) bool {
	return g.Reaching(s.Name).Param != nil || g.ordered[g.nameOf(s.Name)] || g.ordered[g.nameOf(g.Value(s.Name))]
}

// checkKept follows an attribute that gets a side stream's result into the other methods of its class.
func (g guesser) checkKept(t *hostflow.Trace, keep *hostflow.Event) {
	o, before := g.ObjectOf(keep.Node), t.Events[:keep.Seq]
	i := slices.IndexFunc(before, func(e *hostflow.Event) bool { return overlap(e.Writes, keep.Writes) })
	if o == nil || i < 0 || before[i].Stream == nil || before[i].Stream.Entered == nil || before[i].Guessed {
		return
	}
	const mostUsers = 16
	work, side, users := before[i], before[i].Stream, g.fetchesIn(t.Func.Class)[o]
	for _, use := range users[:min(len(users), mostUsers)] {
		wait := g.waitFor(use.trace, side)
		switch {
		case use.trace == t:
		case !g.IsCalled("wait", "wait_stream", "wait_event", "synchronize") && claimStreams(g.Pass, work, use.Event):
			reportRace(g.Pass, work.Node, use.Node).Relate(work.Node, "its input is written here").Guess(nothingWaits)
		case wait != nil && !g.IsCalled("record_stream") && !g.mayWaitElsewhere(side) &&
			!slices.ContainsFunc(before, (*hostflow.Event).MayWait) && g.Claim(side.Entered):
			// Once it is freed, the stream's next allocation can take its memory.
			f := g.Report(keep.Node, "%s can reuse %s's memory while another stream reads it", g.Code(side.Name),
				g.Code(keep.Node))
			f.Relate(wait, "it goes to another stream here").
				Guess("This takes the tensor to be freed while work on it is still queued.")
			f.Remedy = "Call `record_stream(torch.cuda.current_stream())` on the tensor where it changes streams."
		}
	}
}

func (g guesser) fetchesIn(class *sema.Class) map[*sema.Object][]fetch {
	if g.fetches[class] != nil || class == nil {
		return g.fetches[class]
	}
	all := map[*sema.Object][]fetch{}
	for _, f := range g.Funcs {
		if f.Class != class || f.Name == "__init__" {
			continue
		}
		t, seen := g.trace(f), map[*sema.Object]bool{}
		for _, e := range t.Events {
			o := g.ObjectOf(e.Node)
			if e.Kind == hostflow.Fetch && e.Stream != nil && !e.Stream.IsSide() && !seen[o] && !isCompared(e) {
				all[o], seen[o] = append(all[o], fetch{e, t}), true
			}
		}
	}
	g.fetches[class] = all
	return all
}

// waitFor returns the call with which a trace waits for a side stream, or nil.
func (g guesser) waitFor(t *hostflow.Trace, side *hostflow.Stream) syntax.Node {
	for _, e := range t.Events {
		call, _ := e.Node.(*syntax.Call)
		if e.Kind == hostflow.Order && len(call.Args) == 1 && g.nameOf(call.Args[0].Value) == g.nameOf(side.Name) {
			return call
		}
	}
	return nil
}

// isCompared reports whether an event's code is an operand of a comparison, as with None.
func isCompared(e *hostflow.Event) bool {
	for test := range syntax.All[*syntax.Compare](e.Stmt) {
		if slices.Contains(test.Operands, e.Node) {
			return true
		}
	}
	return false
}
