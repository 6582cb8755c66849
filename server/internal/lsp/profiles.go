package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/logsource"
	"github.com/warplint/warplint/server/internal/position"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A profileReader reads a document's file as a profile, and keeps the result while the file stays the same. Like a
// job, it is used only by the document's current run.
type profileReader struct {
	// life ends when the profile is closed. A run that is merely outdated does not stop a read that the next will need.
	life context.Context
	stop context.CancelFunc

	cache      *workspace.FileCache[*analyzers.Analysis]
	severities map[string]analyzers.Severity
}

func newProfileReader(ctx context.Context) *profileReader {
	life, stop := context.WithCancel(ctx)
	return &profileReader{life: life, stop: stop}
}

func (p *profileReader) read(runner *batch.Runner, path string, opts analyzers.Options) (*analyzers.Analysis, error) {
	if p.cache == nil || !maps.Equal(p.severities, opts.Severities) {
		p.cache, p.severities = new(workspace.FileCache[*analyzers.Analysis]), opts.Severities
	}
	if analyzers.IsProfile(path) { // an editor's buffer would garble it
		runner = &batch.Runner{Engine: runner.Engine, Files: workspace.NewSnapshot(nil)}
	}
	return p.cache.Get(runner.Files, path, func() (*analyzers.Analysis, error) {
		return runner.Profile(p.life, path, opts)
	})
}

// readAsProfile makes the result from the buffer's file, and reports whether that could be read. The result's buffer
// then holds the text that the findings' spans lie in.
func (r *result) readAsProfile(
	ctx context.Context, runner *batch.Runner, reader *profileReader, opts analyzers.Options, last *result,
) bool {
	a, err := reader.read(runner, r.buffer.path, opts)
	if err != nil {
		r.unread = workspace.Cause(err)
		return false
	}
	text, read := a.Document().Text, *r.buffer
	read.lines, read.numbers = position.NewMap(text), a.Document().LineNumbers
	if a.IsSummary() { // whose lines are not the file's
		read.numbers = slices.Repeat([]int{1}, strings.Count(text, "\n")+1)
	}
	r.buffer, r.analysis, r.tracker = &read, a, new(logsource.Tracker)
	if last.isLog() && last.analysis.Document().Text == text {
		r.tracker = last.tracker
	}
	r.trail = r.tracker.Search(ctx, runner.Engine, runner.Files, read.path, r.scope, runner.Roots).Follow(a)
	r.inputs = append(r.inputs, r.trail.Inputs...)
	return true
}

// A profiler runs the commands that show and compare profiles.
//
// A profile that is shown is a document of the store, so that it marks its source as an open log does. It has no text
// of the client's, and no diagnostics of its own.
type profiler struct {
	tasks     *tasks
	client    *client
	store     *store
	publisher *publisher
	checker   *checker
	navigator *navigator
}

// shownKey returns the key of a shown profile, whose file may be open as text too.
func shownKey(path string) uri.URI { return "warplint-profile:" + uri.File(path) }

func profilePath(address string) (string, error) {
	u, err := uri.Parse(address)
	if err != nil || !u.IsFile() {
		return "", requestFailed("%s is not a file", address)
	}
	return pathOf(u), nil
}

// open shows a profile on its source until it is closed, and answers with all that a screen needs.
func (p *profiler) open(ctx context.Context, call *invocation) (any, error) {
	path, err := profilePath(call.args[0])
	if err != nil {
		return nil, err
	}
	p.store.mu.Lock()
	doc := p.store.documents[shownKey(path)]
	if doc == nil {
		doc = &document{
			turn: make(chan struct{}, 1), profile: newProfileReader(p.tasks.life),
			buffer: &buffer{uri: uri.URI(call.args[0]), path: path, lines: position.NewMap(""), shown: true},
		}
		p.store.documents[shownKey(path)] = doc
	}
	p.checker.schedule(doc)
	p.store.mu.Unlock()

	res, err := p.checker.await(ctx, shownKey(path))
	switch {
	case err != nil:
		return nil, err
	case res == nil: // it was closed meanwhile
		return nil, protocol.ErrRequestCancelled
	case res.unread != nil:
		return unreadView(path, res.unread), nil //nolint:nilerr // The screen shows the cause and the way out.
	case !res.isLog():
		return unreadView(path, errors.New("was not read: warplint is off here, or met an internal error")), nil
	}
	return p.linker(ctx, res).profile(res.analysis), cancelled(ctx)
}

func (p *profiler) linker(ctx context.Context, res *result) *linker {
	return &linker{search: p.navigator.search(ctx, res), locator: newLocator(p.client, p.store, res.buffer)}
}

func (p *profiler) close(_ context.Context, call *invocation) (any, error) {
	path, err := profilePath(call.args[0])
	if err != nil {
		return nil, err
	}
	p.store.mu.Lock()
	defer p.store.mu.Unlock()
	doc := p.store.documents[shownKey(path)]
	if doc == nil {
		return nil, nil
	}
	delete(p.store.documents, shownKey(path))
	doc.run.cancel()
	doc.profile.stop()
	last := doc.last
	p.publisher.afterClosing(func() {
		p.publisher.mu.Lock()
		defer p.publisher.mu.Unlock()
		p.publisher.publishMarks(last)
		p.publisher.publishConfigs()
	})
	return nil, nil
}

// compare answers with what changed from one profile to another.
func (p *profiler) compare(ctx context.Context, call *invocation) (any, error) {
	jsonrpc2.Async(ctx)
	var runs []*result
	for _, address := range call.args {
		path, err := profilePath(address)
		if err != nil {
			return nil, err
		}
		p.store.mu.Lock()
		runner, scope := p.store.newRunner(), p.store.settings.folderOf(path).scope()
		p.store.mu.Unlock()
		res := &result{buffer: &buffer{uri: uri.URI(address), path: path}, scope: scope}
		if !res.readAsProfile(ctx, runner, &profileReader{life: ctx}, analyzers.Options{}, nil) {
			return problemView{Problem: unreadView(path, res.unread).Problem}, cancelled(ctx)
		}
		runs = append(runs, res)
	}
	c, err := analyzers.CompareProfiles(runs[0].analysis, runs[1].analysis)
	if err != nil {
		return problemView{Problem: "They cannot be compared: " + err.Error() + "."}, cancelled(ctx)
	}
	return p.linker(ctx, runs[1]).comparison(c), cancelled(ctx)
}
