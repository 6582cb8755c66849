package lsp

import (
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/logsource"
	"github.com/warplint/warplint/server/internal/position"
)

// marks returns the findings that open logs put on the locator's own buffer, and
// lets the locator place those logs.
func (l *locator) marks() (marks []*analyzers.Finding) {
	for _, log := range l.store.openLogs() {
		for _, mark := range log.trail.Marks[l.own.path] {
			f, ok := mark.In(l.own.lines.Text())
			if ok {
				l.others[f.Related[0].Doc] = log.buffer.target()
				marks = append(marks, f)
			}
		}
	}
	return marks
}

// shown returns all the findings on the locator's own buffer, of which res is the result.
func (l *locator) shown(res *result) []*analyzers.Finding {
	return logsource.Merge(res.findings(), l.marks())
}

// markedPaths returns the files on which any of the results, which may be nil, put marks.
func markedPaths(results ...*result) (paths []string) {
	for _, res := range results {
		if res.isLog() {
			paths = slices.AppendSeq(paths, maps.Keys(res.trail.Marks))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// closedDiagnostics returns all that is shown on a file that is not open.
func (p *publisher) closedDiagnostics(path string) []protocol.Diagnostic {
	p.store.mu.Lock()
	var diagnostics []protocol.Diagnostic
	if !p.store.isOpenNotebook(path) {
		diagnostics = slices.Clone(p.scanned[path])
	}
	p.store.mu.Unlock()
	for _, log := range p.store.openLogs() {
		if marks := log.trail.Marks[path]; len(marks) > 0 {
			own := &buffer{uri: uri.File(path), path: path, lines: position.NewMap(marks[0].Text())}
			loc := newLocator(p.client, p.store, own)
			return withMarks(diagnostics, loc.diagnostics(logsource.Merge(nil, loc.marks())))
		}
	}
	return diagnostics
}

// withMarks is [logsource.Merge] for the diagnostics of a file that is not open.
func withMarks(own, marks []protocol.Diagnostic) []protocol.Diagnostic {
	confirmed := func(d protocol.Diagnostic) bool {
		return slices.ContainsFunc(marks, func(m protocol.Diagnostic) bool {
			return m.Code == d.Code && m.Range == d.Range
		})
	}
	return append(slices.DeleteFunc(own, confirmed), marks...)
}
