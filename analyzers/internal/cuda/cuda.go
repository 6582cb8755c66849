// Package cuda analyses CUDA, HIP, C and C++ source.
//
// It reads a file as one or more real configurations. In the first, every macro
// that nothing defines is undefined. Further ones take the #if branches with
// CUDA in them that the first left out, and add only the findings inside those.
package cuda

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/hip"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/porting"
	"github.com/warplint/warplint/analyzers/internal/cuda/unitcache"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxFileSize bounds a source file, in bytes.
const maxFileSize = 16 << 20

// manyTokens is the size of a file in which each further configuration would be felt in a keystroke.
const manyTokens = 20_000

// An Analyzer checks source files, and caches their analyses between
// edits. Its zero value is ready, and safe for concurrent use.
type Analyzer struct {
	cache unitcache.Cache
}

// Rules returns the rules for source.
func Rules() []*lint.Rule {
	var rules []*lint.Rule
	for _, rule := range slices.Concat(host.Rules(), porting.Rules(), porting.DeviceRules(), device.Rules()) {
		rules = append(rules, &rule.Rule)
	}
	return rules
}

// Analyze examines the pass's document as source.
func (a *Analyzer) Analyze(ctx context.Context, pass *lint.Pass) {
	text := pass.Doc.Text
	if !isCUDA(pass.Doc) && !hip.IsFile(pass.Doc.Path) && !MayMentionCUDA(text) && !hip.MayMention(text) {
		return
	}
	if len(text) > maxFileSize {
		pass.Stats.Kind = lint.Source
		pass.Skip(fmt.Sprintf("The file is larger than %d MiB, and was not analysed.", maxFileSize>>20))
		return
	}
	source := a.cache.Scan(pass)
	tokens, isHIP := source.Tokens, hip.Is(pass.Doc, source.Tokens)
	if isHIP {
		tokens = hip.Rename(tokens)
		defer func() { hip.Restore(pass.Findings, source.Tokens) }()
	}
	if !isCUDA(pass.Doc) && !hip.IsFile(pass.Doc.Path) && !mentionsCUDA(tokens) {
		return
	}
	pass.Comments = lint.Comments{Opener: "//", Continuation: '\\', Spans: source.Comments, Verbatim: source.Verbatim}
	pass.Stats = lint.Stats{Kind: lint.Source, Toolkit: pass.Target.Toolkit}
	if isHIP {
		pass.Stats.Language = lint.HIP
	}
	if isJinja(tokens) {
		defer demote(pass)
	}
	if pass.Stats.Toolkit.IsZero() {
		pass.Stats.Toolkit, pass.Stats.ToolkitAssumed = lint.AssumedToolkit(), true
	}

	var runs []*run
	var running sync.WaitGroup
	defer running.Wait()
	for plan := newPlan(pass, tokens); plan != nil && ctx.Err() == nil; {
		r := &run{plan: plan, out: &lint.Pass{
			Doc: pass.Doc, Target: pass.Target, Files: pass.Files, Silences: pass.Silences,
			FindingsOnly: pass.FindingsOnly, Typing: pass.Typing, Focus: pass.Focus, Stats: pass.Stats,
		}}
		if plan.isFirst() {
			r.out.Link, r.out.Linked = pass.Link, pass.Linked
		}
		r.session = a.cache.Open(ctx, r.out, tokens, plan.config)
		runs, plan = append(runs, r), plan.next(r.session.Unit().Skipped, r.out)
		if plan != nil && len(tokens) > manyTokens && !plan.serves(pass.Focus) {
			plan = nil
			r.out.NoteDeferredCode()
		}
		running.Go(func() {
			r.out.Guard(nil, func() { r.check(ctx) })
			r.session.Close()
		})
	}
	running.Wait()
	for _, r := range runs {
		r.report(pass)
	}
}
