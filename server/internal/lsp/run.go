package lsp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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
	burst *burst
	// cells is nil unless the buffer is a notebook's cell. It is set when the run has its turn.
	cells  *analyzers.Notebook
	cancel context.CancelFunc
	done   chan struct{}
	// typing is true if the document had just been edited.
	typing bool
	// base is nil, or else the result of an earlier text since which nothing but the text has changed.
	base *result
	// need closes needed, for a request that waits for the result.
	need   func()
	needed chan struct{}

	// These are guarded by store.mu until done is closed.

	// begun is true once the run has its snapshot of the files.
	begun bool
	// result stays nil if the run is outdated before it ends.
	result *result
	// missed holds the changes to other files since the run began. Its inputs are known only when it ends.
	missed map[change]bool
}

// latest returns the newest result that only an edit to the buffer would outdate, or nil. The caller holds store.mu.
func (r *run) latest() *result {
	if len(r.missed) > 0 {
		return nil
	}
	return cmp.Or(r.result, r.base)
}

// A result is what is known of one buffer. It never changes.
type result struct {
	buffer *buffer
	scope  workspace.Scope
	// project is the folder whose index the analysis asked, or empty.
	project string
	// config is the configuration file in force, or nil.
	config *config.File
	// build is the build file that was consulted, and problems says why others were not.
	build    string
	problems []string
	// analysis is nil if the buffer was not analysed.
	analysis *analyzers.Analysis
	// alone is a log's analysis before its job's other logs were read with it.
	alone *analyzers.Analysis
	// origin is the last analysis of source that the engine made, with nothing held back. It may be of an earlier text.
	origin *analyzers.Analysis
	// trail and tracker are nil unless the buffer is a log.
	trail   *logsource.Trail
	tracker *logsource.Tracker
	// unread says why the file could not be read as a profile, or is nil.
	unread error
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

// isPartial reports whether work was postponed until the user pauses.
func (r *result) isPartial() bool { return r.analysis != nil && r.analysis.IsPartial() }

// hasDeferredCode reports whether some of that work should not wait so long.
func (r *result) hasDeferredCode() bool { return r.analysis != nil && r.analysis.HasDeferredCode() }

// isCarried reports whether the result, which may be nil, was carried over from an earlier text.
func (r *result) isCarried() bool { return r != nil && r.analysis != nil && r.analysis.IsCarried() }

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
