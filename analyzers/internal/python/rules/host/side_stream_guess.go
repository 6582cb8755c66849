package host

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// upload matches code that may move a tensor to the GPU, so that its inputs may be the host's.
var upload = lazy.New(`\.cuda\(|\.to\((?:device=)?(?:[^"']|.[^c]|.c[^p])`)

// guessRace finds races between streams where only a guessed trace knows the tensors.
func guessRace(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	side, write := e.Stream, pending(t, e, e.Stream)
	isAlone := neverWaits(p, t, e)
	if isAlone && !e.InModel {
		guessReuse(p, t, e)
	}
	if write == nil {
		return
	}
	_, isParam := write.Node.(*syntax.Name)
	switch {
	case !isParam && !write.InModel && !e.InModel:
		if p.Claim([...]*syntax.With{write.Stream.Entered, side.Entered}) {
			reportRace(p, write, e).
				Guess("This takes both to be operations on the GPU, and the calls between them not to wait.")
		}
	case !isAlone || upload.MatchString(p.File.Source(side.Entered)):
	case (isParam && !e.InModel || isNew(p, t, side)) && p.Claim([...]*syntax.With{nil, side.Entered}):
		p.Report(e.Node, "%s runs on %s, which never waits for earlier work", p.Code(e.Node), p.Code(side.Name)).
			Relate(write.Node, "its input comes from here").
			Guess("This takes that to be a tensor which the GPU is still writing, and the call not to wait itself.")
	}
}

// isNew reports whether each call of t's function makes the stream anew.
func isNew(p *check.Pass, t *hostflow.Trace, stream *hostflow.Stream) bool {
	return p.Value(stream.Name) == stream.Made && p.FuncAt(stream.Made) == t.Func
}

// neverWaits reports whether e's stream is made in the file, and no code there or on the way to e makes it wait.
func neverWaits(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) bool {
	side := e.Stream
	return side.Made != nil && side.Entered != nil &&
		!slices.ContainsFunc(t.Events[:e.Seq], (*hostflow.Event).MayWait) &&
		(isNew(p, t, side) || !strings.Contains(p.File.Text, sema.LastName(p.Code(side.Name))+".wait_"))
}

// guessReuse finds a tensor that is allocated on a side stream and kept for another. Once it is freed, the side
// stream's next allocation can take its memory while the other still reads it.
func guessReuse(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	s, _ := e.Stmt.(*syntax.Assign)
	if s == nil || s.Value != e.Node || !strings.HasPrefix(p.File.Source(s), "self.") || t.Func.Name == "__init__" ||
		strings.Contains(p.File.Text, "record_stream") {
		return
	}
	kept, side := s.Targets[0], e.Stream.Name
	for _, wait := range p.Calls {
		user := p.FuncAt(wait)
		if p.Callee(wait) == "wait_stream" && p.ObjectOf(wait.Arg(0, "stream")) == p.ObjectOf(side) && user != nil &&
			strings.Contains(p.File.Source(user.Decl), p.File.Source(kept)) && p.Claim(e.Stream.Entered) {
			f := p.Report(kept, "%s can reuse %s's memory while another stream reads it", p.Code(side), p.Code(kept))
			f.Relate(wait, "it goes to another stream here").
				Guess("This takes the tensor to be freed while work on it is still queued.")
			f.Remedy = "Call `record_stream(torch.cuda.current_stream())` on the tensor where it changes streams."
		}
	}
}
