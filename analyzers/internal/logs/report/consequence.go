package report

import (
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// linkConsequences finds the failures that probably follow from another. Each
// then points to its cause and is no longer an error, or is folded into it.
func linkConsequences(all []*event) {
	events := slices.DeleteFunc(slices.Clone(all), func(e *event) bool { return e.shown != e })
	failures := slices.DeleteFunc(slices.Clone(events), func(e *event) bool {
		return e.finding.Severity < lint.Warning || e.cause.Role&record.Echo != 0
	})
	roots := map[*event]*event{}
	for _, e := range events {
		root := e.causeAmong(failures)
		for roots[root] != nil {
			root = roots[root]
		}
		if root != nil && root != e {
			roots[e] = root
		}
	}
	for _, e := range events {
		root := roots[e]
		for roots[root] != nil {
			root = roots[root]
		}
		if root != nil {
			e.follow(root)
		}
	}
}

// causeAmong returns the failure that e probably follows from, or nil.
func (e *event) causeAmong(failures []*event) *event {
	if e.cause.Role&(record.Symptom|record.Vague|record.Echo|record.Peer) == 0 {
		return nil
	}
	var later *event
	for _, f := range failures {
		fatal := f.finding.Severity == lint.Error
		specific := f.cause.Role&(record.Vague|record.Peer) == 0
		switch {
		case f == e, f.cause.Role&record.Harmless != 0 && e.cause.Role&record.Echo == 0:
		case e.cause.Role&record.Peer != 0:
			// Logs of ranks are not in order, and a rank that dies may be the last to say so.
			if fatal && specific && f.stopsProcess() && (f.in != e.in || sameJob(e.in, f.cause.Span, e.cause.Span)) {
				return f
			}
		case f.in != e.in || !sameRun(e.in, f.cause.Span, e.cause.Span) ||
			e.cause.Role&record.Echo == 0 && !f.printedBy(e.cause.Origin):
		case f.cause.Span.Start > e.cause.Span.Start:
			if later == nil && fatal && specific && e.cause.Role&record.Symptom == 0 &&
				linesApart(e.in, e.cause.Span, f.cause.Span) <= 3 {
				later = f
			}
		case f.cause.Role&record.Fault != 0, e.cause.Role&record.Echo != 0,
			e.cause.Role&record.Vague != 0 && fatal && linesApart(e.in, f.cause.Span, e.cause.Span) <= 200:
			return f
		}
	}
	return later
}

// printedBy reports whether origin may be one of the processes that printed e.
func (e *event) printedBy(origin string) bool {
	return origin == "" || e.cause.Origins[0] == "" || slices.Contains(e.cause.Origins, origin)
}

// stopsProcess reports whether e is a failure of a running program, as opposed to one of a tool or a build.
func (e *event) stopsProcess() bool {
	return e.cause.Role&record.Fault != 0 || slices.Contains([]string{
		"cuda-call-failed", "gpu-out-of-memory", "architecture-missing", "library-call-failed", "nccl-failed",
		"framework-failed", "xid-logged", "driver-mismatch", "gpu-unavailable",
	}, e.cause.ID.Rule.ID)
}

// follow makes e a consequence of root.
func (e *event) follow(root *event) {
	if len(root.finding.Related) < 4*record.MaxRelated {
		e.in.Pass.Relate(root.finding, e.cause.Span, "this probably follows from it")
	}
	if e.cause.Role&record.Echo != 0 {
		e.shown = root
		return
	}
	e.markConsequence(root)
}

// markConsequence has e's finding point to root, and no longer be an error.
func (e *event) markConsequence(root *event) {
	f := e.finding
	e.root = root
	where, which := "", "another failure"
	if root.in != e.in {
		where = " in " + shortName(root.in)
	} else if root.cause.Span.Start < e.cause.Span.Start {
		which = "an earlier failure"
	}
	f.Severity = min(f.Severity, lint.Info)
	f.Message = "probably a consequence of " + which + where + ": " + f.Message
	likely := lint.Related{
		Doc: root.in.Pass.Doc, Span: root.cause.Span, Message: "the likely cause: " + root.cause.Message,
	}
	f.Related, f.Consequence = slices.Insert(f.Related, 0, likely), true
	f.Places, f.SourceRules = nil, nil // the line that it names is probably innocent
	f.Remedy = "Fix that failure first, and see whether this one remains."
	advice.Lead(f, "This probably follows from %s%s, so start there: %s.", which, markdown.Text(where),
		markdown.Text(root.cause.Message))
}

// shortName returns the shortest end of the log's path that tells it from the others of its job.
func shortName(cx *record.Context) string {
	base := filepath.Base(cx.Pass.Doc.Path)
	shared := slices.ContainsFunc(cx.Job, func(other *record.Context) bool {
		return other != cx && filepath.Base(other.Pass.Doc.Path) == base
	})
	if shared {
		return filepath.Base(filepath.Dir(cx.Pass.Doc.Path)) + "/" + base
	}
	return base
}

// sameRun reports whether neither a quoted command nor a tool's start lies between two spans.
func sameRun(cx *record.Context, a, b lint.Span) bool {
	return sameJob(cx, a, b) && !slices.ContainsFunc(cx.Log.Record.Runs, func(x record.Run) bool {
		return between(x.Span, a, b)
	})
}

// sameJob is like sameRun, but lets the other processes of a job start in between.
func sameJob(cx *record.Context, a, b lint.Span) bool {
	return !slices.ContainsFunc(cx.Log.Record.Quotes, func(t record.Quote) bool { return between(t.Span, a, b) })
}

func between(x, a, b lint.Span) bool {
	return min(a.Start, b.Start) < x.Start && x.End <= max(a.Start, b.Start)
}

// linesApart counts the line ends from a to a later b. Beyond a mebibyte it returns a large number.
func linesApart(cx *record.Context, a, b lint.Span) int {
	const farthest = 1 << 20
	if b.Start-a.Start > farthest {
		return farthest
	}
	return logtext.LineNumber(cx.Pass.Doc, a.Start, b.Start) - logtext.LineNumber(cx.Pass.Doc, a.Start, a.Start)
}
