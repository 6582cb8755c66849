package embedded

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/excerpt"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// numbaElementSize is the bytes that the lowering gives each element of an array argument, whatever its type.
const numbaElementSize = 8

func isNumbaKernel(info *sema.Info, f *sema.Func) bool {
	jit := info.Decorator(f, "numba.cuda.jit")
	options, _ := jit.(*syntax.Call)
	if options == nil || options.Keyword("device") == nil {
		return jit != nil
	}
	return info.File.Source(options.Keyword("device")) == "False"
}

// numbaRules are those that hold for the lowering, which keeps indexes and barriers exactly, but not types.
var numbaRules = []string{
	"shared-race", "warp-lockstep", "shared-unwritten", "uneven-reduction", "divergent-barrier", "global-race",
	"barrier-across-blocks", "block-index-ignored", "missing-bounds-guard", "wrong-bounds-guard", "shared-overrun",
	"buffer-overrun", "local-overrun", "thread-index-slip", "grid-stride-slip", "grid-stride-return", "wrong-grid-size",
	"grid-block-swapped", "launch-over-limit", "partial-warp-block", "dynamic-shared-size",
}

func checkNumba(ctx context.Context, p *check.Pass, analyzer *cuda.Analyzer, f *sema.Func) {
	l := lower(p.Info, f)
	if l.Len() > maxLowered {
		p.Out.Limit(f.Name + " is too large, and was not analysed.")
		return
	}
	var launches []*launch
	for _, call := range p.Calls {
		launch := l.launchOf(call)
		if launch != nil {
			launches = append(launches, launch)
		}
	}
	kernelEnd := l.Len()
	l.writeLaunches(p, launches)
	code := excerpt.Excerpt{Text: l.Builder.Text(), Suffix: ".cu", Translate: numbaFixer{l, p}.translate}
	code.Check(p.Out, func(child *lint.Pass) {
		analyzer.Analyze(ctx, child)
		dropArtefacts(child, kernelEnd)
		l.adapt(child)
	})
}

// adapt keeps the results for the lowering that hold for the Python, and puts them into its words.
func (l *lowering) adapt(results *lint.Pass) {
	results.Findings = slices.DeleteFunc(results.Findings, func(f *lint.Finding) bool {
		countsFromEnd := strings.Contains(f.Message, "before the start") // as a negative index does in Python
		return !slices.Contains(numbaRules, f.Rule.ID) || countsFromEnd
	})
	words := l.words()
	for _, finding := range results.Findings {
		reword(finding, words)
	}
	// The Python's own statements are counted already, and the other hovers speak of types.
	results.Stats.Statements, results.Stats.DeviceFunctions, results.Functions, results.Notes = 0, 0, nil, nil
	for _, c := range slices.Clone(results.Stats.Coverage) {
		c.Kernel = l.fn.Name
		for i := range c.Gaps {
			c.Gaps[i].What, c.Gaps[i].Remedy = words.Replace(c.Gaps[i].What), numbaRemedy(c.Gaps[i])
		}
		results.Stats.Coverage = nil
		results.Cover(c)
	}
	for i := range results.Kernels {
		results.Kernels[i].Name = l.fn.Name
	}
}

// numbaRemedy replaces the advice that is for C++ alone.
func numbaRemedy(gap lint.Gap) string {
	if strings.Contains(gap.Remedy, "__launch_bounds__") || strings.Contains(gap.Remedy, "header") ||
		strings.Contains(gap.Remedy, "allocation") {
		return "Only this kernel's own code is followed, with the launches and the arrays that this file shows."
	}
	return gap.Remedy
}

// launchOf returns the launch that a call such as kernel[grid, block](args) is, or nil.
func (l *lowering) launchOf(call *syntax.Call) *launch {
	configured, _ := l.Value(call.Fun).(*syntax.Subscript)
	if configured == nil || l.FuncOf(configured.X) != l.fn {
		return nil
	}
	config, args := l.Through(configured.Index).Items(configured.Index), call.Positional()
	if len(config) < 2 || len(args) != len(l.ranks[l.fn]) || call.Unpacks() {
		return nil
	}
	name, ranks := cName(l.fn.Name), l.ranks[l.fn]
	found := &launch{call: call, kernel: name, grid: config[0], block: config[1], args: args, ranks: ranks}
	const sharedPosition = 3
	if len(config) > sharedPosition {
		found.shared = config[sharedPosition]
	}
	return found
}

// words returns what turns the lowering's names into Python's.
func (l *lowering) words() *strings.Replacer {
	module := cmp.Or(l.Spelling(l.fn.Decl, "numba.cuda"), "cuda")
	pairs := []string{
		"__syncthreads", module + ".syncthreads", "__syncwarp", module + ".syncwarp",
		"atomicAdd", module + ".atomic.add",
		"unseen", "other code", "(long)", "", "_size", ".size",
		"sizeof(short)", "2", "sizeof(int)", "4", "sizeof(long)", "8",
	}
	for axis := range 4 {
		pairs = append(pairs, fmt.Sprint("_shape", axis), fmt.Sprintf(".shape[%d]", axis))
	}
	// The kernel's own names come first, so that they stay as they are.
	var own []string
	for name := range syntax.All[*syntax.Name](l.fn.Decl) {
		if strings.Contains(name.Ident, "_s") {
			own = append(own, name.Ident, name.Ident)
		}
	}
	return strings.NewReplacer(append(own, pairs...)...)
}

func reword(f *lint.Finding, words *strings.Replacer) {
	f.Message, f.Detail, f.Caveat = words.Replace(f.Message), words.Replace(f.Detail), words.Replace(f.Caveat)
	f.Remedy = words.Replace(cmp.Or(f.Remedy, f.Rule.Remedy()))
	for i := range f.Related {
		f.Related[i].Message = words.Replace(f.Related[i].Message)
	}
	for i := range f.Fixes {
		f.Fixes[i].Title = words.Replace(f.Fixes[i].Title)
	}
}
