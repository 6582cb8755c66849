package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Finding is a finding that its rule is still completing. Changes to one that
// repeats an earlier finding have no effect.
type Finding struct {
	*lint.Finding
	pass *Pass
	// moved is true if the fault lies in a callee, and is shown at the call.
	moved bool
}

// Report flags n. While an event is being checked, it is ReportAt for that event.
func (p *Pass) Report(n syntax.Node, format string, args ...any) *Finding {
	return p.ReportAt(p.point, n, format, args...)
}

// ReportAt flags n, a part of the event at point, which may be nil. A fault that
// a callee has only for one of its callers is shown at that call.
func (p *Pass) ReportAt(point *hostflow.Point, n syntax.Node, format string, args ...any) *Finding {
	return p.report(point, n, wholeEvent, format, args...)
}

// ReportStream is ReportAt for work on the wrong stream. That hides no other fault of the same event, such as its size.
func (p *Pass) ReportStream(point *hostflow.Point, n syntax.Node, format string, args ...any) *Finding {
	return p.report(point, n, itsStream, format, args...)
}

// ReportRisk is ReportAt for a fault that only some inputs bring about. That hides no other fault of the event either.
func (p *Pass) ReportRisk(point *hostflow.Point, n syntax.Node, format string, args ...any) *Finding {
	return p.report(point, n, itsRisk, format, args...)
}

// An aspect is the part of an event that a finding is about. Each gets at most one.
type aspect uint8

const (
	wholeEvent aspect = iota
	itsStream
	itsRisk
)

// aspectOf is the cause that is a part of an event.
type aspectOf struct {
	event  any
	aspect aspect
}

func (p *Pass) report(point *hostflow.Point, n syntax.Node, about aspect, format string, args ...any) *Finding {
	shown, cause := n, any(n)
	if point != nil {
		cause = point.Node
		site := p.blame(point.Frame)
		if site != nil {
			shown, cause = site, [...]syntax.Node{point.Node, site}
		}
	}
	if about != wholeEvent {
		cause = aspectOf{cause, about}
	}
	f := &Finding{Finding: &lint.Finding{Rule: &p.rule.Rule}, pass: p, moved: shown != n}
	if !p.Info.InMainFile(shown) || p.reported[report{p.rule, n}] != nil || p.reported[report{p.rule, shown}] != nil {
		return f
	}
	// The first correctness rule to flag an event names its cause, unless the user has silenced it.
	silenced := p.Silenced(shown)
	if p.rule.Category == lint.Correctness && point != nil {
		if p.Faulty(point.Node) || p.reported[report{nil, cause}] != nil || !p.claimOwn(cause) {
			return f
		}
		if !silenced {
			p.reported[report{nil, cause}] = f
		}
	}
	p.claims.count(silenced)
	f.Finding = p.out.Report(&p.rule.Rule, p.underline(shown), format, args...)
	p.reported[report{p.rule, shown}] = f
	if point != nil && point.OneOfSeveral {
		f.Severity = min(f.Severity, lint.Warning)
	}
	if f.moved {
		// The message has the callee's names, which the underlined line does not show.
		f.Message = p.placeOfCall(point.Frame, shown.(*syntax.Call)) + ", " + f.Message
		return f.Relate(n, "it happens here")
	}
	if point != nil {
		f.RelateCases(point.Frame)
	}
	if point != nil && point.Frame.Site() != nil {
		f.Relate(point.Frame.Site(), "called from here")
	}
	return f
}

// placeOfCall says where a fault lies that is shown at call, one of those that lead to frame.
func (p *Pass) placeOfCall(frame *hostflow.Frame, call *syntax.Call) string {
	for frame.Call != call {
		frame = frame.Caller
	}
	if frame.Func.IsDestructor() && frame.Copied == nil {
		return "in the destructor of " + p.calleeName(call)
	}
	return "in this call of " + p.calleeName(call)
}

// calleeName returns the function that call names, without qualifiers and template arguments.
func (p *Pass) calleeName(call *syntax.Call) string {
	name := call.Callee()
	if name != nil {
		return name.Ident
	}
	return p.Words.Code(call.Fun)
}

// Faulty reports whether a correctness rule has flagged the event at n, where the user sees it, or the current rule
// has.
func (p *Pass) Faulty(n syntax.Node) bool {
	return p.reported[report{nil, n}] != nil || p.claims.owners[report{p.rule, event{n}}]
}

// Repeats reports whether a finding of the current rule covers cause. If one
// does, n becomes one of its related places.
func (p *Pass) Repeats(cause any, n syntax.Node) bool {
	f := p.reported[report{p.rule, cause}]
	if f != nil {
		f.Relate(n, "also here")
	}
	return f != nil
}

// Covers makes f the one finding for cause, which may be any comparable value.
func (f *Finding) Covers(cause any) *Finding {
	if key := (report{f.pass.rule, cause}); f.pass.reported[key] == nil {
		f.pass.reported[key] = f
	}
	return f
}

// blame returns the call at which a fault in frame is shown, or nil. It is the outermost call on the stack whose callee
// lies in a header or has several callers.
func (p *Pass) blame(frame *hostflow.Frame) (site *syntax.Call) {
	for ; frame.Caller != nil; frame = frame.Caller {
		if frame.Func.Outer != nil {
			continue
		}
		o := p.Info.ObjectOf(frame.Call.Fun)
		if o == nil || o.Kind != sema.Function || o.Mentions != 1 || !p.Info.InMainFile(frame.Func.Decl) {
			site = frame.Call
		}
	}
	return site
}

// underline returns the part of n's text to mark: no more than its first line.
func (p *Pass) underline(n syntax.Node) lint.Span {
	w := p.Info.Written(n)
	line, _, _ := strings.Cut(w.Text(), "\n")
	line, _, _ = strings.Cut(line, "\r")
	return lint.Span{Start: w.Span.Start, End: w.Span.Start + len(strings.TrimRight(line, " \t\\"))}
}

// Relate points to another place that proves the fault. It ignores a nil n.
func (f *Finding) Relate(n syntax.Node, format string, args ...any) *Finding {
	const most = 20 // a fault that repeats throughout a file must not list every repeat
	if n == nil || len(f.Related) >= most {
		return f
	}
	related := lint.Related{
		Doc: f.pass.Info.Written(n).Doc, Span: f.pass.underline(n), Message: fmt.Sprintf(format, args...),
	}
	if (related.Doc != f.pass.Doc || related.Span != f.Span) && !slices.Contains(f.Related, related) {
		f.Related = append(f.Related, related)
	}
	return f
}

// StandsFor makes f the finding for the same fault at n too.
func (f *Finding) StandsFor(n syntax.Node, format string, args ...any) *Finding {
	span := f.pass.underline(n)
	if span != f.Span && !slices.Contains(f.Repeats, span) {
		f.Repeats = append(f.Repeats, span)
	}
	return f.Relate(n, format, args...)
}

// RelateCases points to the dispatch macros around frame that chose the faulty case.
func (f *Finding) RelateCases(frame *hostflow.Frame) *Finding {
	for macro, binding := range frame.LaterCases {
		f.Relate(macro.Fun, "dispatched with %s", binding)
	}
	return f
}

// As gives the finding another severity than its rule's.
func (f *Finding) As(severity lint.Severity) *Finding {
	f.Severity = severity
	return f
}

// AtMost demotes f to a hint if the rule has already passed n findings through AtMost. It keeps a pattern that repeats
// throughout a file out of the Problems panel.
func (f *Finding) AtMost(n int) *Finding {
	if f.Severity > lint.Hint {
		f.pass.rationed++
		if f.pass.rationed > n {
			f.Severity = lint.Hint
		}
	}
	return f
}

// Explain adds a paragraph of Markdown about this case.
func (f *Finding) Explain(format string, args ...any) *Finding {
	f.Detail = strings.TrimSpace(f.Detail + "\n\n" + fmt.Sprintf(format, args...))
	return f
}

// Assuming adds a sentence of Markdown that says what in the finding is a guess.
func (f *Finding) Assuming(sentence string) *Finding {
	f.Caveat = strings.TrimSpace(f.Caveat + " " + sentence)
	return f
}

// Advise gives the finding a remedy in Markdown, which its hover shows in place of the page's.
func (f *Finding) Advise(format string, args ...any) *Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// Fix offers a repair, unless one of its changes is impossible or they overlap.
func (f *Finding) Fix(level lint.FixLevel, title string, changes ...Change) *Finding {
	edits := f.pass.merge(Join(changes...))
	if len(edits) > 0 && !f.moved {
		f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: level, Edits: edits})
	}
	return f
}

// SafeIf returns lint.Safe if the fix is the only possible reading of the code, and otherwise lint.Review.
func SafeIf(onlyReading bool) lint.FixLevel {
	if onlyReading {
		return lint.Safe
	}
	return lint.Review
}

// Silence offers a change that only marks the code as intended, such as a cast to void.
func (f *Finding) Silence(title string, change Change) *Finding {
	offered := len(f.Fixes)
	f.Fix(lint.Review, title, change)
	if len(f.Fixes) > offered {
		f.Fixes[offered].Silences = true
	}
	return f
}

// AlsoFix adds change, which repairs a repeat of cause, to the first fix of the finding that covers cause.
func (p *Pass) AlsoFix(cause any, change Change) {
	const most = 64 // edits, since each merge takes quadratic time
	if f := p.reported[report{p.rule, cause}]; f != nil && len(f.Fixes) > 0 && len(f.Fixes[0].Edits) < most {
		edits := p.merge(Join(f.Fixes[0].Edits, change))
		if edits != nil {
			f.Fixes[0].Edits = edits
		}
	}
}

// merge returns the edits of change in order, each once, with the definition of
// any check macro that they bring in. It returns nil if they overlap.
func (p *Pass) merge(change Change) []lint.Edit {
	var edits []lint.Edit
	for _, edit := range slices.Concat(p.Checks.definitionsFor(change), change) {
		if !slices.Contains(edits, edit) {
			edits = append(edits, edit)
		}
	}
	slices.SortStableFunc(edits, func(a, b lint.Edit) int {
		return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End)
	})
	for i := 1; i < len(edits); i++ {
		if edits[i-1].Span.End > edits[i].Span.Start {
			return nil
		}
	}
	return edits
}
