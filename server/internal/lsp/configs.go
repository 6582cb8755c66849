package lsp

import (
	"maps"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// publishConfigs keeps diagnostics on the configuration files that open documents
// or the scan use, and that are not open themselves. The caller holds p.mu.
func (p *publisher) publishConfigs() {
	for path, file := range p.changedConfigs() {
		p.publishUnversioned(uri.File(path), p.client.configDiagnostics(file))
	}
}

// unflagConfig leaves the diagnostics of a file that was opened to its own analysis. The caller holds store.mu.
func (p *publisher) unflagConfig(path string) { delete(p.flaggedConfigs, path) }

// changedConfigs returns the files whose diagnostics must be sent, and nil for
// those whose diagnostics must go.
func (p *publisher) changedConfigs() map[string]*config.File {
	p.store.mu.Lock()
	defer p.store.mu.Unlock()
	faulty, undecided := p.faultyConfigs()
	changed := map[string]*config.File{}
	for path, file := range faulty {
		if text, flagged := p.flaggedConfigs[path]; !flagged || text != file.Doc.Text {
			p.flaggedConfigs[path], changed[path] = file.Doc.Text, file
		}
	}
	for path := range p.flaggedConfigs {
		if faulty[path] == nil && !undecided[path] {
			delete(p.flaggedConfigs, path)
			changed[path] = nil
		}
	}
	return changed
}

// faultyConfigs returns the closed files with mistakes, and those that an analysis under
// way is about to read again. The caller holds store.mu.
func (p *publisher) faultyConfigs() (faulty map[string]*config.File, undecided map[string]bool) {
	faulty, undecided = map[string]*config.File{}, map[string]bool{}
	for _, file := range p.scanFaulty {
		faulty[file.Doc.Path] = file
	}
	for _, doc := range p.store.documents {
		switch res := doc.run.result; {
		case res == nil:
			undecided[doc.last.configPath()] = true
		case res.config != nil && len(res.config.Problems) > 0:
			faulty[res.configPath()] = res.config
		}
	}
	maps.DeleteFunc(faulty, func(path string, _ *config.File) bool { return p.store.documentAt(path) != nil })
	return faulty, undecided
}

// addCorrections offers the names that were meant, for the mistakes that a range of
// a configuration file touches.
func (m *menu) addCorrections(at protocol.Range) {
	if !m.res.buffer.isConfig() || m.res.config == nil {
		return
	}
	span := m.client.span(m.res.buffer.lines, at)
	for _, problem := range m.res.config.Problems {
		edit, ok := m.res.config.Correct(problem)
		if !ok || problem.Span.Start > span.End || span.Start > problem.Span.End {
			continue
		}
		mistake := newDiagnostic(m.client.rangeOf(m.res.buffer.lines, problem.Span), analyzers.Error, codeConfig,
			problem.Message)
		m.actions = append(m.actions, &protocol.CodeAction{
			Title:       "Change to " + problem.Meant,
			Kind:        new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{mistake},
			Edit:        m.workspaceEdit(edit),
		})
	}
}
