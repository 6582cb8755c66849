package logs

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// linkConsequences finds the failures that probably follow from another. Each
// then points to its cause and is no longer an error, or is folded into it.
func linkConsequences(all []*event) {
	events := slices.DeleteFunc(slices.Clone(all), func(e *event) bool { return e.shown != e })
	failures := slices.DeleteFunc(slices.Clone(events), func(e *event) bool {
		return e.finding.Severity < lint.Warning || e.role&known.Echo != 0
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
	if e.role&(known.Symptom|known.Vague|known.Echo|known.Peer) == 0 {
		return nil
	}
	var later *event
	for _, f := range failures {
		fatal := f.finding.Severity == lint.Error
		specific := f.role&(known.Vague|known.Peer) == 0
		switch {
		case f == e, f.role&known.Harmless != 0 && e.role&known.Echo == 0:
		case e.role&known.Peer != 0:
			// Logs of ranks are not in order, and a rank that dies may be the last to say so.
			if fatal && specific && f.stopsProcess() && (f.in != e.in || e.in.sameJob(f.span, e.span)) {
				return f
			}
		case f.in != e.in || !e.in.sameRun(f.span, e.span) || e.role&known.Echo == 0 && !f.printedBy(e.origin):
		case f.span.Start > e.span.Start:
			if later == nil && fatal && specific && e.role&known.Symptom == 0 && e.in.linesApart(e.span, f.span) <= 3 {
				later = f
			}
		case f.role&known.Fault != 0, e.role&known.Echo != 0,
			e.role&known.Vague != 0 && fatal && e.in.linesApart(f.span, e.span) <= 200:
			return f
		}
	}
	return later
}

// printedBy reports whether origin may be one of the processes that printed e.
func (e *event) printedBy(origin string) bool {
	return origin == "" || e.origins[0] == "" || slices.Contains(e.origins, origin)
}

// stopsProcess reports whether e is a failure of a running program, as opposed to one of a tool or a build.
func (e *event) stopsProcess() bool {
	return e.role&known.Fault != 0 || slices.Contains([]string{
		"cuda-call-failed", "gpu-out-of-memory", "architecture-missing", "library-call-failed", "nccl-failed",
		"framework-failed", "xid-logged", "driver-mismatch", "gpu-unavailable",
	}, e.rule.ID)
}

// follow makes e a consequence of root.
func (e *event) follow(root *event) {
	if len(root.finding.Related) < 4*maxRelated {
		e.in.Relate(root.finding, e.span, "this probably follows from it")
	}
	if e.role&known.Echo != 0 {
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
		where = " in " + root.in.name()
	} else if root.span.Start < e.span.Start {
		which = "an earlier failure"
	}
	f.Severity = min(f.Severity, lint.Info)
	f.Message = "probably a consequence of " + which + where + ": " + f.Message
	likely := lint.Related{Doc: root.in.Doc, Span: root.span, Message: "the likely cause: " + root.message}
	f.Related, f.Consequence = slices.Insert(f.Related, 0, likely), true
	f.Places, f.SourceRules = nil, nil // the line that it names is probably innocent
	f.Remedy = "Fix that failure first, and see whether this one remains."
	lead(f, "This probably follows from %s%s, so start there: %s.", which, markdown.Text(where),
		markdown.Text(root.message))
}
