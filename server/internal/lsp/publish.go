package lsp

import (
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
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
	// Provisional is true if some of the analysis waits for that too.
	Provisional bool `json:"provisional"`
}

// A publisher keeps the client's diagnostics up to date, on open and closed files alike.
type publisher struct {
	tasks  *tasks
	client *client
	store  *store

	// mu is held from the check that diagnostics are current until they are sent. It is
	// taken before store.mu, and never by the reader of messages, so a client that is
	// slow to read cannot stop the server from reading.
	mu sync.Mutex

	// These are guarded by store.mu.

	// scanned holds the current scan's diagnostics by path.
	scanned map[string][]protocol.Diagnostic
	// scanFaulty holds the configuration files whose mistakes stop that scan.
	scanFaulty []*config.File
	// flaggedConfigs holds the text of each configuration file that has
	// diagnostics without being open, by path.
	flaggedConfigs map[string]string
	// closing is nil, or is closed once the last document to be closed has been cleared.
	closing chan struct{}
}

// replace sends a document's new result, and all that follows from it. Last may be nil. The caller holds p.mu.
func (p *publisher) replace(last, res *result) {
	p.publishConfigs()
	if !res.buffer.shown {
		p.publishResult(res)
	}
	p.publishMarks(last, res)
	if p.client.caps.extras.Status && !res.buffer.shown {
		p.client.notify(methodStatus, status(res))
	}
}

func (p *publisher) publishResult(res *result) {
	p.client.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{
		URI: res.buffer.uri, Version: protocol.NewOptional(res.buffer.version), Diagnostics: p.diagnostics(res),
	})
}

// publishMarks updates the files on which results, which may be nil, put marks or took them away.
func (p *publisher) publishMarks(results ...*result) {
	for _, path := range markedPaths(results...) {
		p.republish(path)
	}
	p.refreshLenses(results...)
}

// republish sends all that is shown on a file, unless a running analysis of it will do so.
// The caller holds p.mu.
func (p *publisher) republish(path string) {
	p.store.mu.Lock()
	var res *result
	doc := p.store.documentAt(path)
	if doc != nil {
		res = doc.run.result
	}
	p.store.mu.Unlock()
	if doc == nil {
		p.publishUnversioned(uri.File(path), p.closedDiagnostics(path))
	} else if res != nil {
		p.publishResult(res)
	}
}

// refreshLenses is called when results, which may be nil, are published or withdrawn.
func (p *publisher) refreshLenses(results ...*result) {
	measures := func(res *result) bool { return res.isLog() && len(res.analysis.Measurements()) > 0 }
	if p.client.caps.refreshLenses && slices.ContainsFunc(results, measures) {
		p.tasks.background(func() { p.client.call(protocol.MethodWorkspaceCodeLensRefresh, nil, nil) })
	}
}

// afterClosing runs work in the background, once the work for documents closed earlier is done.
// The caller holds store.mu.
func (p *publisher) afterClosing(work func()) {
	earlier, done := p.closing, make(chan struct{})
	p.closing = done
	p.tasks.background(func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		work()
	})
}

// clear removes a closed document's own diagnostics, unless it has new ones coming,
// and those that its last result put on other files.
func (p *publisher) clear(key uri.URI, closed *buffer, last *result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.store.mu.Lock()
	_, flagged := p.flaggedConfigs[closed.path]
	reopened := p.store.documents[key] != nil && p.store.documents[key].run.result != nil
	p.store.mu.Unlock()
	if !flagged && !reopened {
		p.publishUnversioned(closed.uri, p.closedDiagnostics(closed.path))
	}
	p.publishMarks(last)
	p.publishConfigs()
}

// setScanned replaces the scan's diagnostics on a file, and reports whether that can change
// what the file shows. The caller holds store.mu.
func (p *publisher) setScanned(path string, diagnostics []protocol.Diagnostic) (visible bool) {
	switch {
	case len(diagnostics) > 0:
		p.scanned[path] = diagnostics
	case len(p.scanned[path]) > 0:
		delete(p.scanned, path)
	default:
		return false
	}
	return p.store.documentAt(path) == nil
}

// dropScanned forgets all that a scan found, and returns the paths to withdraw. The caller holds store.mu.
func (p *publisher) dropScanned() (stale []string) {
	stale = slices.Sorted(maps.Keys(p.scanned))
	clear(p.scanned)
	p.scanFaulty = nil
	return stale
}

// withdraw clears the diagnostics that an ended scan published on some paths, and on configuration files.
func (p *publisher) withdraw(paths []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, path := range paths {
		p.republish(path)
	}
	p.publishConfigs()
}

func (p *publisher) publishUnversioned(u uri.URI, diagnostics []protocol.Diagnostic) {
	p.client.notify(protocol.MethodTextDocumentPublishDiagnostics,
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
		params.Held, params.Provisional = res.held, res.isPartial()
	case res.excluded:
		params.Kind = kindExcluded
	case res.failed:
		params.Limits = []string{"The analysis failed on an internal error, so its findings are missing."}
	}
	return params
}
