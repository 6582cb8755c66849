// Package analyzers is warplint's engine. It finds pitfalls in CUDA source, in
// the output of GPU tools and profilers, and in the commands that run them.
//
// The engine knows no editor protocol, writes no log, keeps no global state and
// opens no file of its own accord. Every offset counts bytes. The same document,
// options and files always give the same analysis.
package analyzers

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// An Engine analyses documents, and shares work between them. Its zero value is
// ready to use. It is safe for concurrent use, and must not be copied.
type Engine struct {
	source cuda.Analyzer
	// trials verifies an editor's fixes, so that source keeps what the next keystroke needs.
	trials cuda.Analyzer
}

// Options adjusts an analysis. The zero value is valid.
type Options struct {
	Target Target
	// Severities overrides the severity of findings. A key is a rule id or a
	// category; the rule's own entry wins.
	Severities map[string]Severity
	// Files supplies headers and scripts. If it is nil, there are none.
	Files Files
	// Scripts returns the paths of the workspace's scripts, whose commands a
	// log's fixes may edit. If it is nil, only those beside the log are known.
	Scripts func() []string
	// FindingsOnly is for a document that nobody is editing. It saves the work for
	// hovers that belong to no finding, and keeps nothing for the next version.
	FindingsOnly bool
	// Previous is an earlier analysis of the same document, or nil. A log that
	// has only grown since then is not read again.
	Previous *Analysis
}

// Analyze examines doc. It fails only when ctx ends first.
func (e *Engine) Analyze(ctx context.Context, doc *Document, opts Options) (*Analysis, error) {
	var log, earlier *logs.Log
	if opts.Previous != nil {
		earlier = opts.Previous.log
	}
	d := newDraft(doc, opts)
	d.pass.Guard(nil, func() {
		switch classify(doc) {
		case Source:
			e.source.Analyze(ctx, d.pass)
		case Script:
			commands.Analyze(ctx, d.pass)
		default:
			log = logs.Scan(ctx, doc, earlier)
			logs.Report([]*lint.Pass{d.pass}, []*logs.Log{log})
		}
	})
	d.pass.Guard(suppress.Unknown, func() { suppress.Check(d.pass, sync.OnceValue(RuleNames)) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return d.analysis(log), nil
}

// Digest examines a log of any size in bounded memory. The reader gives UTF-8,
// and path may be empty.
//
// The analysis's document is an excerpt: the lines that its findings point to, and
// a few around each. It has no hovers but those of its findings, and no outline.
func (e *Engine) Digest(ctx context.Context, path string, r io.Reader, opts Options) (*Analysis, error) {
	log, err := logs.Stream(ctx, path, r)
	if err != nil {
		return nil, err
	}
	d := newDraft(log.Document(), opts)
	d.pass.Guard(nil, func() { logs.Report([]*lint.Pass{d.pass}, []*logs.Log{log}) })
	return d.analysis(log), nil
}

// Together reads the analyses of one job's logs as a whole, and returns new ones
// in the same order. A fault that many ranks print is then one finding, and related
// places may lie in any of the logs. An analysis of something else is returned as it is.
func Together(analyses []*Analysis) []*Analysis {
	var passes []*lint.Pass
	var scanned []*logs.Log
	drafts := map[int]draft{}
	for i, a := range analyses {
		if a.log != nil {
			drafts[i] = newDraft(a.doc, a.opts)
			passes, scanned = append(passes, drafts[i].pass), append(scanned, a.log)
		}
	}
	if len(passes) > 0 {
		passes[0].Guard(nil, func() { logs.Report(passes, scanned) })
	}
	joined := slices.Clone(analyses)
	for i, d := range drafts {
		joined[i] = d.analysis(analyses[i].log)
	}
	return joined
}

// JobOf returns a key that the logs of one job share, where each rank has a file
// of its own, such as "rank3.log" or "3/stderr.log". It returns "" if path names no rank.
func JobOf(path string) string { return logs.JobOf(path) }

// A draft is an analysis in the making.
type draft struct {
	pass  *lint.Pass
	files *recordedFiles
	opts  Options
}

func newDraft(doc *Document, opts Options) draft {
	files := &recordedFiles{files: opts.Files}
	opts.Previous = nil // or each analysis would keep all those before it alive
	pass := &lint.Pass{
		Doc: doc, Target: opts.Target, Files: files, Scripts: opts.Scripts, FindingsOnly: opts.FindingsOnly, Stats: Stats{Kind: Unrelated},
	}
	return draft{pass, files, opts}
}
