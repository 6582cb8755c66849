package logsource

import (
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers"
)

// A Mark is a log's finding, placed in a source file. Its first related place is in the log.
//
// Where a source finding on that line explains the log's, the two are one fault, and the mark is
// that source finding, as the log confirms it. An editor shows it in the other's place.
type Mark struct {
	*analyzers.Finding

	doc *analyzers.Document
	// cause is the source finding that explains the log's or may do so, or nil.
	cause *analyzers.Finding
	// certain is true if cause is about the very line that the log names.
	certain bool
}

// In returns the mark for a later text of its file, unless its line has changed.
func (m Mark) In(text string) (*analyzers.Finding, bool) {
	if text == m.doc.Text {
		return m.Finding, true
	}
	span, intact := movesBetween(m.doc.Text, text).of(m.Span)
	moved := *m.Finding
	moved.Span, moved.Related, moved.Fixes = span, m.Related[:1], nil
	return &moved, intact
}

// Text returns the text of the file for which the mark was made.
func (m Mark) Text() string { return m.doc.Text }

// Merge returns a file's own findings with the marks on it. A finding and the
// marks that confirm it become one, with the first mark's words.
func Merge(own, marks []*analyzers.Finding) []*analyzers.Finding {
	all := slices.Clone(own)
	confirmed := map[int]bool{}
	for _, m := range marks {
		i := slices.IndexFunc(all, func(f *analyzers.Finding) bool {
			return f.Rule == m.Rule && f.Span == m.Span && (m.Rule.Category != "log" || f.Message == m.Message)
		})
		switch {
		case i < 0:
			confirmed[len(all)] = true
			all = append(all, m)
		case !confirmed[i]:
			// The finding's places and fixes are for the text as it is now; the mark may be a moment behind.
			merged := *m
			merged.Related, merged.Fixes = slices.Concat(m.Related[:1], all[i].Related), all[i].Fixes
			all[i], confirmed[i] = &merged, true
		}
	}
	return all
}

// A blame is a place that a log's finding of some rule names.
type blame struct {
	place analyzers.Place
	rule  *analyzers.Rule
}

func (s *Search) mark(log *analyzers.Document, f *analyzers.Finding, place analyzers.Place, site Site) Mark {
	name := logName(log.Path)
	m := Mark{doc: site.Doc}
	m.cause, m.certain = s.explain(f, site)
	_, wasExplained := s.tracker.explained.Load(blame{place, f.Rule})
	if m.cause != nil {
		s.tracker.explained.Store(blame{place, f.Rule}, true)
	}
	outdated := s.source(site.Doc.Path).changedAround(site.Span)
	if m.certain {
		m.Finding = confirm(m.cause, f, log, outdated)
		return m
	}

	m.Finding = &analyzers.Finding{
		Rule: f.Rule, Severity: f.Severity, Span: site.Span, Message: name + ": " + f.Message,
		Detail: f.Detail, Caveat: f.Caveat, Remedy: f.Remedy,
		Related: []analyzers.Related{{Doc: log, Span: f.Span, Message: "reported here"}},
	}
	switch {
	case m.cause != nil:
		m.Related, m.Fixes = append(m.Related, m.explanation()), m.cause.Fixes
	case wasExplained:
		m.doubt("perhaps fixed since this run; " + m.Message)
	case outdated:
		m.doubt(fmt.Sprintf("%s is older than this file, and reported %s on what was then this line", name, f.Rule.ID))
	}
	return m
}

// doubt lowers m to a note, because the code has changed since the log was written.
func (m Mark) doubt(message string) {
	m.Severity, m.Message = min(m.Severity, analyzers.Info), message
	m.Detail, m.Caveat, m.Remedy = "", "", "Run the program again to see whether the failure remains."
}

// confirm returns a source finding with the log's finding that shows it at run time.
func confirm(cause, f *analyzers.Finding, log *analyzers.Document, outdated bool) *analyzers.Finding {
	confirmed := *cause
	evidence := analyzers.Related{Doc: log, Span: f.Span, Message: "reported here, for an earlier version of this file"}
	if !outdated {
		evidence.Message = "reported here"
		confirmed.Message += " (confirmed by " + logName(log.Path) + ")"
		confirmed.Severity = max(cause.Severity, f.Severity)
	}
	confirmed.Related = slices.Concat([]analyzers.Related{evidence}, cause.Related)
	return &confirmed
}

// explanation points to the source finding that explains the log's.
func (m Mark) explanation() analyzers.Related {
	verdict := "may explain it"
	if m.certain {
		verdict = "explains it"
	}
	message := fmt.Sprintf("%s %s: %s", m.cause.Rule.ID, verdict, m.cause.Message)
	return analyzers.Related{Doc: m.doc, Span: m.cause.Span, Message: message}
}

// explain looks for a source finding that could explain f. One on the site's line is certain. Failing that, it
// takes the only candidate in the site's function, or else the only one outside kernels. A kernel's fault is
// reported by a later call of the host, so for such a site the only warning in a kernel comes last.
func (s *Search) explain(f *analyzers.Finding, site Site) (cause *analyzers.Finding, certain bool) {
	src := s.source(site.Doc.Path)
	if len(f.SourceRules) == 0 || src.analysis() == nil {
		return nil, false
	}
	onSite := func(r analyzers.Related) bool { return r.Doc.Path == site.Doc.Path && site.Span.Contains(r.Span.Start) }
	function, _ := src.analysis().FunctionAt(site.Span.Start)
	var inFunction, onHost, inKernels []*analyzers.Finding
	for _, g := range src.analysis().Findings() {
		switch {
		case !slices.Contains(f.SourceRules, g.Rule.ID):
		case site.Span.Contains(g.Span.Start) || slices.ContainsFunc(g.Related, onSite):
			return g, true
		case function.Contains(g.Span.Start):
			inFunction = append(inFunction, g)
		case src.kernelAt(g.Span.Start) < 0:
			onHost = append(onHost, g)
		case src.kernelAt(site.Span.Start) < 0 && g.Severity >= analyzers.Warning:
			inKernels = append(inKernels, g)
		}
	}
	for _, found := range [...][]*analyzers.Finding{inFunction, onHost, inKernels} {
		if len(found) == 1 {
			return found[0], false
		}
		if len(found) > 1 {
			break
		}
	}
	return nil, false
}
