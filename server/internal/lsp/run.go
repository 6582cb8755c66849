package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/logsource"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A run is one attempt to analyse a buffer.
type run struct {
	buffer *buffer
	folder folder
	// burst is nil unless the user was typing.
	burst  *burst
	cancel context.CancelFunc
	done   chan struct{}

	// These are guarded by the server's mutex until done is closed.

	// result stays nil if the run is outdated before it ends.
	result *result
	// missed holds the changes to other files since the run began. Its inputs are known only when it ends.
	missed map[change]bool
}

// A result is what is known of one buffer. It never changes.
type result struct {
	buffer *buffer
	scope  workspace.Scope
	// config is the configuration file in force, or nil.
	config *config.File
	// build is the build file that was consulted, and problems says why others were not.
	build    string
	problems []string
	// analysis is nil if the buffer was not analysed.
	analysis *analyzers.Analysis
	// alone is a log's analysis before its job's other logs were read with it.
	alone *analyzers.Analysis
	// trail and tracker are nil unless the buffer is a log.
	trail   *logsource.Trail
	tracker *logsource.Tracker
	// excluded is true if the user chose that, and failed if a panic did.
	excluded, failed bool
	// burst is nil unless the user was typing. Then held counts the findings that were
	// taken out of analysis, and sightings tells the next result which are new.
	burst     *burst
	held      int
	sightings []sighting
	// inputs lists the paths on which the result depends.
	inputs []string
}

func (b *buffer) isConfig() bool { return filepath.Base(b.path) == config.FileName }

// isTerminalOutput reports whether b is one of the read-only logs that the VS Code extension makes.
func (b *buffer) isTerminalOutput() bool {
	return strings.HasPrefix(string(b.uri), "warplint-terminal:")
}

// isLog reports whether the result, which may be nil, is a log's.
func (r *result) isLog() bool { return r != nil && r.trail != nil }

func (r *result) findings() []*analyzers.Finding {
	switch {
	case r.isLog():
		return r.trail.Findings
	case r.analysis == nil:
		return nil
	}
	return r.analysis.Findings()
}

// schedule starts an analysis of doc in place of its last. The caller holds s.mu.
func (s *server) schedule(doc *document) {
	if doc.run != nil {
		doc.run.cancel()
	}
	ctx, cancel := context.WithCancel(s.life)
	r := &run{
		buffer: doc.buffer, folder: s.settings.folderOf(doc.buffer.path), burst: doc.burst,
		cancel: cancel, done: make(chan struct{}), missed: map[change]bool{},
	}
	doc.run = r
	s.background(func() {
		defer close(r.done)
		defer cancel()
		select {
		case doc.turn <- struct{}{}:
			defer func() { <-doc.turn }()
		case <-ctx.Done():
			return
		}
		s.mu.Lock()
		runner, last := s.newRunner(), doc.last
		s.mu.Unlock()
		res := s.analyze(ctx, r, runner, &doc.job, last)
		if ctx.Err() == nil {
			s.publish(ctx, doc, r, res)
		}
	})
}

// newRunner returns a runner for the files as they are now. The caller holds s.mu.
func (s *server) newRunner() *batch.Runner {
	return &batch.Runner{Engine: s.engine, Files: s.snapshot(), Roots: s.settings.roots()}
}

// analyze makes a run's result. Last is the one before it, or nil.
func (s *server) analyze(
	ctx context.Context, r *run, runner *batch.Runner, job *batch.Job, last *result,
) (res *result) {
	res = &result{buffer: r.buffer, scope: r.folder.scope(), excluded: !r.folder.editor.Enable}
	if res.excluded || ctx.Err() != nil {
		return res
	}
	res.failed = true // until the end is reached
	defer s.survive(nil)

	plan := runner.Files.Plan(r.buffer.path, res.scope)
	res.config, res.inputs, res.excluded = plan.Config, plan.Inputs, plan.Excluded && !r.buffer.isConfig()
	res.build, res.problems = plan.Build, plan.Problems
	if !res.excluded && !r.buffer.isConfig() {
		start := time.Now()
		if last != nil {
			plan.Options.Previous = last.alone
		}
		doc := &analyzers.Document{
			Path: r.buffer.path, Language: r.buffer.language, Text: r.buffer.lines.Text(),
			ReadOnly: r.buffer.isTerminalOutput(),
		}
		a, err := s.engine.Analyze(ctx, doc, plan.Options)
		if err != nil {
			return res
		}
		res.analysis, res.inputs = a, slices.Concat(plan.Inputs, a.Inputs())
		// The log of a rank that printed nothing of GPUs may be the one to blame.
		if kind := a.Stats().Kind; kind == analyzers.Output || kind == analyzers.Unrelated {
			res.readAsLog(ctx, runner, job, plan.Options, last)
		}
		s.holdBack(ctx, res, r.burst, plan.Options, last)
		s.logAnalysis(res, time.Since(start))
	}
	res.failed = false
	return res
}

// readAsLog joins a log with the others of its job, and resolves its source locations.
func (r *result) readAsLog(
	ctx context.Context, runner *batch.Runner, job *batch.Job, opts analyzers.Options, last *result,
) {
	joined, inputs, err := job.Join(ctx, runner, r.analysis, opts)
	if err != nil {
		r.problems = append(r.problems,
			fmt.Sprintf("This log was read alone, since %v. Digest it to read them together.", err))
	}
	r.alone, r.analysis, r.inputs = r.analysis, joined, append(r.inputs, inputs...)
	if joined.Stats().Kind != analyzers.Output && len(joined.Findings()) == 0 {
		return
	}

	// A log that has only grown is still about the files as they were. One that was
	// rewritten is about a new run.
	r.tracker = new(logsource.Tracker)
	if last.isLog() && strings.HasPrefix(r.buffer.lines.Text(), last.buffer.lines.Text()) {
		r.tracker = last.tracker
	}
	r.trail = r.tracker.Search(ctx, runner.Engine, runner.Files, r.buffer.path, r.scope, runner.Roots).
		Follow(r.analysis)
	r.inputs = append(r.inputs, r.trail.Inputs...)
}

func (s *server) logAnalysis(res *result, took time.Duration) {
	where := zap.String("uri", string(res.buffer.uri))
	s.log.Debug("analysed", where, zap.Int32("version", res.buffer.version), zap.Int("findings", len(res.findings())),
		zap.Strings("limits", res.analysis.Stats().Limits), zap.Duration("took", took))
	for _, failure := range res.analysis.Failures() {
		rule := "all"
		if failure.Rule != nil {
			rule = failure.Rule.ID
		}
		s.log.Error("internal error in a rule", where, zap.String("rule", rule), zap.String("cause", failure.Cause),
			zap.String("stack", failure.Stack))
	}
}

// await returns the result for the text that a request is about, and lets later
// messages pass while it waits. It returns nil if the document is not open.
func (s *server) await(ctx context.Context, key uri.URI) (*result, error) {
	r := s.currentRun(key)
	if r == nil {
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	for {
		select {
		case <-ctx.Done():
			return nil, protocol.ErrRequestCancelled
		case <-s.life.Done():
			return nil, protocol.ErrRequestCancelled
		case <-r.done:
		}
		if r.result != nil {
			return r.result, nil
		}
		// If only a header or a setting changed, the next run has the same text.
		next := s.currentRun(key)
		if next == nil || next == r || next.buffer != r.buffer {
			return nil, protocol.ErrContentModified
		}
		r = next
	}
}

func (s *server) currentRun(key uri.URI) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if doc := s.documents[key]; doc != nil {
		return doc.run
	}
	return nil
}
