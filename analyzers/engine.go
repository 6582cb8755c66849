// Package analyzers is warplint's engine. It finds pitfalls in CUDA source and Python, in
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
	"github.com/warplint/warplint/analyzers/internal/python"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// An Engine analyses documents, and shares work between them. Its zero value is
// ready to use. It is safe for concurrent use, and must not be copied.
type Engine struct {
	source cuda.Analyzer
	// trials verifies an editor's fixes, so that source keeps what the next keystroke needs.
	trials   cuda.Analyzer
	notebook python.Memo
}

// Options adjusts an analysis. The zero value is valid.
type Options struct {
	Target Target
	// Severities overrides the severity of findings. A key is a rule id or a
	// category; the rule's own entry wins.
	Severities map[string]Severity
	// Files supplies headers and scripts. If it is nil, there are none.
	Files Files
	// Workspace is searched for a header that no include path leads to. It may be nil.
	Workspace Workspace
	// Index returns the project's index, or nil if there is none yet. It is called only for source that launches a
	// kernel of another file, or the like. That file is then read too. If Index is nil, each file stands alone.
	Index func() *Index
	// Scripts returns the paths of the workspace's scripts, whose commands a
	// log's fixes may edit. If it is nil, only those beside the log are known.
	Scripts func() []string
	// FindingsOnly is for a document that nobody is editing. It saves the work for
	// hovers that belong to no finding, and keeps nothing for the next version.
	FindingsOnly bool
	// Typing is true while the user types in the document. Work is then left out, if that gives the findings of
	// Previous again: the further launches of costly kernels and, if the text has changed, the costly functions and
	// #if branches that hold neither the edit nor a finding.
	// [Analysis.IsPartial] and [Analysis.HasDeferredCode] say so.
	Typing bool
	// Previous is an earlier analysis of the same document, or nil. A log that
	// has only grown since then is not read again.
	Previous *Analysis
	// Cache, unless it is nil, may supply the analysis of source if FindingsOnly is set. [Analysis.Save] fills it.
	Cache *Cache

	// ledger is nil unless the cache applies.
	ledger *ledger
}

// severity returns what the options make of a finding's own severity.
func (o Options) severity(rule *Rule, own Severity) Severity {
	for _, key := range []string{rule.ID, string(rule.Category)} {
		if severity, ok := o.Severities[key]; ok {
			return severity
		}
	}
	return own
}

// Analyze examines doc. It fails only when ctx ends first.
func (e *Engine) Analyze(ctx context.Context, doc *Document, opts Options) (*Analysis, error) {
	if isCacheable(doc, opts) {
		recalled := opts.Cache.recall(doc, opts)
		if recalled != nil {
			return recalled, ctx.Err()
		}
		opts = withLedger(opts)
	}
	for previous := opts.Previous; ; {
		a, err := e.analyze(ctx, doc, opts)
		if err != nil || !a.partial || previous != nil && slices.Equal(a.found, previous.found) {
			return a, err
		}
		// No finding may come or go for want of a run. The next try leaves out less, and keeps the runs that were made.
		opts.Typing, opts.Previous = a.deferredCode, a
	}
}

func (e *Engine) analyze(ctx context.Context, doc *Document, opts Options) (*Analysis, error) {
	var log, earlier *logs.Log
	if opts.Previous != nil {
		earlier = opts.Previous.log
	}
	d := newDraft(doc, opts)
	d.pass.Focus = focusOf(doc, opts)
	d.pass.Guard(nil, func() {
		switch classify(doc) {
		case Source:
			analyzeSource(ctx, &e.source, &e.notebook, d.pass)
		case Script:
			commands.Analyze(ctx, d.pass)
		default:
			log = logs.Scan(ctx, doc, earlier)
			logs.Report([]*lint.Pass{d.pass}, []*logs.Log{log}, nil)
		}
	})
	d.pass.Guard(suppress.Unknown, func() { suppress.Check(d.pass, sync.OnceValue(RuleNames)) })
	err := ctx.Err()
	if err != nil {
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
	d.pass.Guard(nil, func() { logs.Report([]*lint.Pass{d.pass}, []*logs.Log{log}, nil) })
	return d.analysis(log), nil
}

// A draft is an analysis in the making.
type draft struct {
	pass  *lint.Pass
	files *recordedFiles
	opts  Options
	link  *link
}

func newDraft(doc *Document, opts Options) draft {
	files := &recordedFiles{files: opts.Files, workspace: opts.Workspace}
	l := &link{}
	if opts.Previous != nil && opts.Index != nil {
		*l = opts.Previous.link
	}
	opts.Previous = nil // or each analysis would keep all those before it alive
	pass := &lint.Pass{
		Doc: doc, Target: opts.Target, Files: files, Scripts: opts.Scripts, FindingsOnly: opts.FindingsOnly,
		Typing: opts.Typing, Stats: Stats{Kind: Unrelated},
	}
	if opts.Index != nil {
		pass.Linked = l.paths
		pass.Link = func(needs []lint.Need) []string {
			opts.ledger.noteLink(doc.Path, needs)
			return l.update(doc.Path, opts.Index, needs)
		}
	}
	comments := sync.OnceValue(func() *suppress.Set { return suppress.Parse(doc, pass.Comments) })
	pass.Silences = func(rule *Rule, span Span) bool {
		return opts.severity(rule, rule.Severity) == Off || comments().Covers(&Finding{Rule: rule, Span: span})
	}
	return draft{pass, files, opts, l}
}
