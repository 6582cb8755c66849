// Package embedded checks the kernels in a Python file that are CUDA C, or as good as: those in strings, and Numba's.
//
// Each becomes a text for package cuda, with a source map. Each launch of it is added to that text as a function, so
// that the rules for C++ see its grid, its block and its arrays.
package embedded

import (
	"context"
	"embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules for launches from Python.
func Rules() []*check.Rule { return []*check.Rule{kernelArgumentType, stridedKernelArgument} }

// Check applies the rules for C++ to the file's strings of CUDA C, and to its Numba kernels.
func Check(ctx context.Context, p *check.Pass, analyzer *cuda.Analyzer) {
	for _, source := range sourcesOf(p) {
		source.check(ctx, p, analyzer)
	}
	for _, f := range p.Funcs {
		if isNumbaKernel(p.Info, f) && ctx.Err() == nil {
			checkNumba(ctx, p, analyzer, f)
		}
	}
}

// A writer builds the text of an excerpt.
type writer struct{ sourcemap.Builder }

// put appends text that stands for n. The map must not take the two for alike if they happen to be as long.
func (w *writer) put(text string, n syntax.Node) {
	span := n.Span()
	if len(text) == span.End-span.Start && len(text) > 1 {
		w.Put(text[:1], span)
		text = text[1:]
	}
	w.Put(text, span)
}

// launchRules are those that judge a launch itself. What others find in its function is an artefact of that.
var launchRules = []string{
	"dynamic-shared-size", "grid-block-swapped", "launch-over-limit", "wrong-grid-size", "partial-warp-block",
	"buffer-overrun", "shared-overrun", "block-index-ignored",
}

// dropArtefacts removes what is said of the functions for the launches, which start at an offset.
func dropArtefacts(results *lint.Pass, launches int) {
	results.Findings = slices.DeleteFunc(results.Findings, func(f *lint.Finding) bool {
		return f.Span.Start >= launches && !slices.Contains(launchRules, f.Rule.ID)
	})
	results.Notes = slices.DeleteFunc(results.Notes, func(n lint.Note) bool { return n.Span.Start >= launches })
	before := len(results.Functions)
	results.Functions = slices.DeleteFunc(results.Functions, func(f lint.Span) bool { return f.Start >= launches })
	results.Stats.Functions -= before - len(results.Functions)
}
