package lsp

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A checker analyses open documents in the background, and hands their results to the publisher and to requests.
type checker struct {
	engine    batch.Engine
	tasks     *tasks
	log       *zap.Logger
	store     *store
	publisher *publisher
	watcher   *watcher
	// indexes holds each project's, by its root. It is guarded by store.mu.
	indexes map[string]*projectIndex
	lanes   lanes
	// edited is the document that was edited last, or nil. It never waits for another. It is guarded by store.mu.
	edited *document
}

// schedule starts an analysis of doc in place of its last. The caller holds store.mu.
func (c *checker) schedule(doc *document) { c.start(doc, nil, c.queuingOf(doc)) }

// scheduleEdit is like schedule, for when only the text of doc has changed.
func (c *checker) scheduleEdit(doc *document) { c.start(doc, doc.run.latest(), c.queuingOf(doc)) }

// scheduleRest is like schedule, for the code that a result has deferred. That is debounced.
func (c *checker) scheduleRest(doc *document, partial *result) {
	c.start(doc, partial, queuing{debounced: true})
}

func (c *checker) start(doc *document, base *result, queue queuing) {
	if doc.run != nil {
		doc.run.cancel()
	}
	ctx, cancel := context.WithCancel(c.tasks.life)
	r := &run{
		buffer: doc.buffer, folder: c.store.settings.folderOf(doc.buffer.home()), burst: doc.burst,
		cancel: cancel, done: make(chan struct{}), missed: map[change]bool{},
	}
	r.needed, r.typing, r.base = make(chan struct{}), doc.typing, base
	r.need = sync.OnceFunc(func() { close(r.needed) })
	doc.run = r
	c.tasks.background(func() {
		defer close(r.done)
		defer cancel()
		leave := queue.enter(ctx, r)
		defer leave()
		select {
		case doc.turn <- struct{}{}:
			defer func() { <-doc.turn }()
		case <-ctx.Done():
			return
		}
		c.store.mu.Lock()
		runner, last := c.store.newRunner(), doc.last
		r.begun = true
		r.cells = c.store.contextOf(doc)
		c.store.mu.Unlock()
		res := c.analyze(ctx, r, runner, doc, last)
		if ctx.Err() == nil {
			c.publish(ctx, doc, r, res)
		}
	})
}

// invalidate checks again the documents that a change affects. The caller holds store.mu.
func (c *checker) invalidate(news change) {
	for _, doc := range c.store.documents {
		switch {
		case news.path == "" || news.path == doc.buffer.path:
		case !doc.run.begun && doc.last != nil && news.affects(doc.last.inputs):
			c.schedule(doc) // which restarts its debounce
		case !doc.run.begun:
		case doc.run.result == nil:
			doc.run.missed[news] = true
		case news.affects(doc.run.result.inputs):
			c.schedule(doc)
		}
	}
}

// analyze makes a run's result. Last is the one before it, or nil.
func (c *checker) analyze(
	ctx context.Context, r *run, runner *batch.Runner, open *document, last *result,
) (res *result) {
	res = &result{buffer: r.buffer, scope: r.folder.scope(), excluded: !r.folder.editor.Enable}
	if res.excluded || ctx.Err() != nil {
		return res
	}
	res.failed = true // until the end is reached
	defer c.tasks.survive(nil)

	plan := runner.Files.Plan(r.buffer.home(), res.scope)
	res.config, res.inputs, res.build, res.problems = plan.Config, plan.Inputs, plan.Build, plan.Problems
	// A profile on the screen is never excluded, like a file that is named to check.
	res.excluded = plan.Excluded && !r.buffer.isConfig() && !r.buffer.shown
	isProfile := open.profile != nil && !res.excluded &&
		res.readAsProfile(ctx, runner, open.profile, plan.Options, last)
	if res.excluded || r.buffer.isConfig() || isProfile || r.buffer.shown {
		res.failed = false
		return res
	}

	start, opts := time.Now(), c.optionsFor(r, plan, last)
	res.project = plan.Project
	err := c.examine(ctx, r, res, opts)
	if err != nil {
		return res
	}
	res.inputs = slices.Concat(plan.Inputs, res.analysis.Inputs())
	// The log of a rank that printed nothing of GPUs may be the one to blame.
	kind := res.analysis.Stats().Kind
	if kind == analyzers.Output || kind == analyzers.Unrelated {
		res.readAsLog(ctx, runner, &open.job, opts, last)
	}
	c.holdBack(ctx, res, r.burst, opts, last)
	c.logAnalysis(res, time.Since(start))
	res.failed = false
	return res
}

// optionsFor adds to a plan's options what only an editor knows. Last may be nil.
func (c *checker) optionsFor(r *run, plan workspace.Plan, last *result) analyzers.Options {
	opts := plan.Options
	opts.Typing = r.typing
	if last != nil {
		opts.Previous = cmp.Or(last.alone, last.analysis)
	}
	if plan.Project != "" {
		opts.Index = func() *analyzers.Index { return c.indexOf(plan.Project) }
	}
	return opts
}

// examine gives res its analysis. It carries over that of the run's base, unless finished code has changed.
func (c *checker) examine(ctx context.Context, r *run, res *result, opts analyzers.Options) (err error) {
	doc := &analyzers.Document{
		Path: r.buffer.path, Language: r.buffer.language, Text: r.buffer.lines.Text(),
		ReadOnly: r.buffer.isTerminalOutput(), Notebook: r.cells,
	}
	if base := r.base; base != nil && base.origin != nil && base.buffer != res.buffer {
		res.origin, res.analysis = base.origin, base.origin.Carry(doc.Text)
	}
	if res.analysis == nil {
		res.analysis, err = c.engine.Analyze(ctx, doc, opts)
		res.origin = res.analysis
	}
	return err
}

func (c *checker) logAnalysis(res *result, took time.Duration) {
	where := zap.String("uri", string(res.buffer.uri))
	c.log.Debug("analysed", where, zap.Int32("version", res.buffer.version), zap.Int("findings", len(res.findings())),
		zap.Strings("limits", res.analysis.Stats().Limits), zap.Duration("took", took))
	for _, failure := range res.analysis.Failures() {
		rule := "all"
		if failure.Rule != nil {
			rule = failure.Rule.ID
		}
		c.log.Error("internal error in a rule", where, zap.String("rule", rule), zap.String("cause", failure.Cause),
			zap.String("stack", failure.Stack))
	}
}

// publish is the one way for a result to reach the client. It drops a result
// that is out of date.
func (c *checker) publish(ctx context.Context, doc *document, r *run, res *result) {
	c.publisher.mu.Lock()
	defer c.publisher.mu.Unlock()
	last, ok := c.accept(ctx, doc, r, res)
	if ok {
		c.publisher.replace(last, res)
	}
}

// accept makes res the document's result, unless it is out of date. It returns
// the result before, or nil.
func (c *checker) accept(ctx context.Context, doc *document, r *run, res *result) (last *result, ok bool) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if ctx.Err() != nil {
		return nil, false
	}
	for missed := range r.missed {
		if missed.affects(res.inputs) {
			c.schedule(doc)
			return nil, false
		}
	}
	last, doc.last = doc.last, res
	r.result, r.base, r.missed = res, nil, nil
	c.watcher.watchOutside(res.buffer.path, res.inputs)
	switch {
	case c.hasStaleLinks(res): // the index came while the analysis ran
		c.schedule(doc)
	case res.hasDeferredCode():
		c.scheduleRest(doc, res)
	}
	return last, true
}
