package lsp

import (
	"maps"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// publishConfigs keeps diagnostics on the configuration files that open documents
// or the scan use, and that are not open themselves. The caller holds s.publishing.
func (s *server) publishConfigs() {
	for path, file := range s.changedConfigs() {
		s.publishUnversioned(uri.File(path), s.configDiagnostics(file))
	}
}

// changedConfigs returns the files whose diagnostics must be sent, and nil for
// those whose diagnostics must go.
func (s *server) changedConfigs() map[string]*config.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	faulty, undecided := s.faultyConfigs()
	changed := map[string]*config.File{}
	for path, file := range faulty {
		if text, flagged := s.flaggedConfigs[path]; !flagged || text != file.Doc.Text {
			s.flaggedConfigs[path], changed[path] = file.Doc.Text, file
		}
	}
	for path := range s.flaggedConfigs {
		if faulty[path] == nil && !undecided[path] {
			delete(s.flaggedConfigs, path)
			changed[path] = nil
		}
	}
	return changed
}

// faultyConfigs returns the closed files with mistakes, and those that an analysis under
// way is about to read again. The caller holds s.mu.
func (s *server) faultyConfigs() (faulty map[string]*config.File, undecided map[string]bool) {
	faulty, undecided = map[string]*config.File{}, map[string]bool{}
	if s.scan != nil {
		for _, file := range s.scan.faulty {
			faulty[file.Doc.Path] = file
		}
	}
	for _, doc := range s.documents {
		switch res := doc.run.result; {
		case res == nil:
			undecided[doc.last.configPath()] = true
		case res.config != nil && len(res.config.Problems) > 0:
			faulty[res.configPath()] = res.config
		}
	}
	maps.DeleteFunc(faulty, func(path string, _ *config.File) bool { return s.documentAt(path) != nil })
	return faulty, undecided
}

// addCorrections offers the names that were meant, for the mistakes that a range of
// a configuration file touches.
func (m *menu) addCorrections(at protocol.Range) {
	if !m.res.buffer.isConfig() || m.res.config == nil {
		return
	}
	client := &m.locator.server.client
	span := client.span(m.res.buffer.lines, at)
	for _, problem := range m.res.config.Problems {
		edit, ok := m.res.config.Correct(problem)
		if !ok || problem.Span.Start > span.End || span.Start > problem.Span.End {
			continue
		}
		mistake := newDiagnostic(client.rangeOf(m.res.buffer.lines, problem.Span), analyzers.Error, codeConfig,
			problem.Message)
		m.actions = append(m.actions, &protocol.CodeAction{
			Title:       "Change to " + problem.Meant,
			Kind:        new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{mistake},
			Edit:        m.workspaceEdit(edit),
		})
	}
}
