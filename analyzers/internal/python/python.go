// Package python analyses the use of a GPU in Python files and notebooks. Other faults are for other tools.
//
// It adds front ends, and no second analysis of CUDA: C in a string or a cell goes to package cuda, and a shell's
// lines go to package commands. Nothing is ever imported or run.
package python

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/excerpt"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/embedded"
	"github.com/warplint/warplint/analyzers/internal/python/rules/host"
	"github.com/warplint/warplint/analyzers/internal/python/rules/triton"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// maxFileSize bounds a program, in bytes. A notebook's outputs do not count.
const maxFileSize = 16 << 20

const unclosedLimit = "A bracket or a string is never closed, so some code after it was not analysed."

// An Analyzer checks Python. It is safe for concurrent use.
type Analyzer struct {
	// CUDA checks the C that Python holds.
	CUDA *cuda.Analyzer
	// Memo may be nil.
	Memo *Memo
}

// Rules returns the rules that are Python's own.
func Rules() (all []*lint.Rule) {
	for _, rule := range slices.Concat(host.Rules(), embedded.Rules()) {
		all = append(all, &rule.Rule)
	}
	return append(all, triton.Rules()...)
}

// allRules returns those of C++ too.
var allRules = sync.OnceValue(func() []*lint.Rule { return slices.Concat(cuda.Rules(), Rules()) })

// Claims reports whether doc is Python or a notebook, judging by its name and its language.
func Claims(doc *lint.Document) bool {
	return doc.Language == "python" || doc.Notebook != nil ||
		slices.Contains([]string{".py", ".pyw", ".ipynb"}, strings.ToLower(filepath.Ext(doc.Path)))
}

// Analyze examines a document that the package claims.
func (a *Analyzer) Analyze(ctx context.Context, pass *lint.Pass) {
	switch doc := pass.Doc; {
	case doc.Notebook != nil:
		a.analyzeCell(ctx, pass)
	case !mayUseGPU(doc.Text):
	case strings.EqualFold(filepath.Ext(doc.Path), ".ipynb"):
		a.analyzeFile(ctx, pass)
	default:
		a.analyzeProgram(ctx, pass)
	}
	if pass.Stats.Kind == lint.Source {
		pass.Stats.Language = lint.Python
	}
}

// mayUseGPU is a quick test that spares unrelated files a parse.
func mayUseGPU(text string) bool {
	return mentions(text, "triton") || mayQueueWork(text) ||
		mentions(text, "__global__", "nvcc", "nvprof", "nsys", "ncu ")
}

// mayQueueWork is one that spares a file of kernels the run of its host code.
func mayQueueWork(text string) bool {
	return mentions(text, "cuda", "CUDA", "cupy", "non_blocking", ".stream(", "active_torch_device")
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// usesGPU reports whether a file imports something that can.
func usesGPU(info *sema.Info) bool {
	return slices.ContainsFunc([]string{"torch", "triton", "cupy", "numba", "pycuda", "cuda"}, info.Imported)
}

func (a *Analyzer) analyzeProgram(ctx context.Context, pass *lint.Pass) {
	checkShellLines(ctx, pass, a.analyzePython(ctx, pass))
}

// analyzePython checks all of a program but its lines for a shell. It returns its tree, or nil if there was no need for
// one.
func (a *Analyzer) analyzePython(ctx context.Context, pass *lint.Pass) *syntax.File {
	if !mayUseGPU(pass.Doc.Text) {
		return nil
	}
	if len(pass.Doc.Text) > maxFileSize {
		pass.Stats.Kind = lint.Source
		pass.Skip(fmt.Sprintf("The file is larger than %d MiB, and was not analysed.", maxFileSize>>20))
		return nil
	}
	file := syntax.Parse(pass.Doc.Text)
	pass.Comments = commentsOf(file)
	info := sema.Check(file)
	if !usesGPU(info) && !strings.Contains(file.Text, "__global__ void") {
		return file
	}
	pass.Stats.Kind = lint.Source
	pass.Stats.Statements += file.Statements
	pass.Stats.Skipped += file.Skipped
	if file.TooDeep {
		pass.Limit(fmt.Sprintf("Code that nests more than %d deep was skipped.", syntax.MaxDepth))
	}
	if file.Unclosed {
		pass.Limit(unclosedLimit)
	}
	p := check.NewPass(pass, info)
	if mayQueueWork(file.Text) {
		p.Run(ctx, host.Rules())
	}
	p.Run(ctx, embedded.Rules())
	embedded.Check(ctx, p, a.CUDA)
	triton.Check(ctx, p, allRules())
	describe(p)
	return file
}

func commentsOf(file *syntax.File) lint.Comments {
	return lint.Comments{Opener: "#", Continuation: '\\', Spans: file.Comments, Verbatim: file.Strings}
}

// describe records the file's functions. Those who check a kernel have listed it already.
func describe(p *check.Pass) {
	for _, f := range p.Funcs {
		p.Out.Functions = append(p.Out.Functions, f.Decl.Span())
		switch {
		case slices.ContainsFunc(p.Out.Kernels, func(k lint.Symbol) bool { return k.NameSpan == f.Decl.Name.Span() }):
		case p.IsTriton(f), p.Decorator(f, "numba.cuda.jit") != nil:
			p.Out.Stats.DeviceFunctions++
		default:
			p.Out.Stats.Functions++
		}
	}
	slices.SortStableFunc(p.Out.Kernels, func(a, b lint.Symbol) int { return a.Span.Start - b.Span.Start })
}

// checkShellLines checks each of IPython's lines that start with "!". Each runs in a shell of its own.
func checkShellLines(ctx context.Context, pass *lint.Pass, file *syntax.File) {
	if file == nil || !strings.Contains(file.Text, "\n!") && !strings.Contains(file.Text, " !") && file.Text[0] != '!' {
		return
	}
	for n := range syntax.All[*syntax.Magic](file) {
		// IPython puts the values of Python's expressions in the place of braces.
		if file.Source(n)[0] == '!' && !strings.Contains(file.Source(n), "{") {
			line := excerpt.Excerpt{Text: sourcemap.Of(file.Text, n.Span()).From(len("!")), Suffix: ".sh"}
			line.Translate = func(edit lint.Edit, span lint.Span) (lint.Span, string, bool) {
				return span, edit.NewText, !strings.ContainsAny(edit.NewText, "\r\n")
			}
			line.Check(pass, func(child *lint.Pass) { commands.Analyze(ctx, child) })
		}
	}
}
