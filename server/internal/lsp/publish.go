package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/report"
)

const methodStatus = "warplint/status"

// kindExcluded is the status of a document that the user has left out.
const kindExcluded analyzers.Kind = "excluded"

// statusParams says what was understood of a document.
type statusParams struct {
	report.Stats

	URI     uri.URI `json:"uri"`
	Version int32   `json:"version"`
	Config  string  `json:"config"`
	// Held counts the findings that wait for the user to stop typing.
	Held int `json:"held"`
}

// publish is the one way for a result to reach the client. It drops a result
// that is out of date.
func (s *server) publish(ctx context.Context, doc *document, r *run, res *result) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	last, ok := s.accept(ctx, doc, r, res)
	if !ok {
		return
	}
	s.publishConfigs()
	s.publishResult(res)
	s.publishMarks(last, res)
	if s.client.extras.Status {
		s.notify(methodStatus, status(res))
	}
}

func (s *server) publishResult(res *result) {
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{
		URI: res.buffer.uri, Version: protocol.NewOptional(res.buffer.version), Diagnostics: s.diagnostics(res),
	})
}

// publishMarks updates the files on which results, which may be nil, put marks or took them away.
func (s *server) publishMarks(results ...*result) {
	for _, path := range markedPaths(results...) {
		s.republish(path)
	}
	s.refreshLenses(results...)
}

// republish sends all that is shown on a file, unless a running analysis of it will do so. The caller holds
// s.publishing.
func (s *server) republish(path string) {
	s.mu.Lock()
	var res *result
	doc := s.documentAt(path)
	if doc != nil {
		res = doc.run.result
	}
	s.mu.Unlock()
	if doc == nil {
		s.publishUnversioned(uri.File(path), s.closedDiagnostics(path))
	} else if res != nil {
		s.publishResult(res)
	}
}

// accept makes res the document's result, unless it is out of date. It returns
// the result before, or nil.
func (s *server) accept(ctx context.Context, doc *document, r *run, res *result) (last *result, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return nil, false
	}
	for c := range r.missed {
		if c.affects(res.inputs) {
			s.schedule(doc)
			return nil, false
		}
	}
	last, doc.last = doc.last, res
	r.result, r.missed = res, nil
	s.watchOutside(res.buffer.path, res.inputs)
	return last, true
}

// clear removes a closed document's own diagnostics, unless it has new ones coming,
// and those that its last result put on other files.
func (s *server) clear(key uri.URI, closed *buffer, last *result) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	s.mu.Lock()
	_, flagged := s.flaggedConfigs[closed.path]
	reopened := s.documents[key] != nil && s.documents[key].run.result != nil
	s.mu.Unlock()
	if !flagged && !reopened {
		s.publishUnversioned(closed.uri, s.closedDiagnostics(closed.path))
	}
	s.publishMarks(last)
	s.publishConfigs()
}

func (s *server) publishUnversioned(u uri.URI, diagnostics []protocol.Diagnostic) {
	s.notify(protocol.MethodTextDocumentPublishDiagnostics,
		&protocol.PublishDiagnosticsParams{URI: u, Diagnostics: diagnostics})
}

func (r *result) configPath() string {
	if r == nil || r.config == nil {
		return ""
	}
	return r.config.Doc.Path
}

func status(res *result) *statusParams {
	params := &statusParams{
		Stats: report.Stats{Kind: analyzers.Unrelated}, URI: res.buffer.uri, Version: res.buffer.version,
		Config: res.configPath(),
	}
	switch {
	case res.analysis != nil:
		params.Stats = report.NewStats(res.analysis, res.build)
		params.Limits = append(params.Limits, res.problems...)
		params.Held = res.held
	case res.excluded:
		params.Kind = kindExcluded
	case res.failed:
		params.Limits = []string{"The analysis failed on an internal error, so its findings are missing."}
	}
	return params
}
