// This program uses every name that package analyzers exported in release 9709cf0. It must not be edited.
package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	a "github.com/warplint/warplint/analyzers"
)

var (
	_ func(string) error                                                                  = a.CheckFunction
	_ func(string) (string, bool)                                                         = a.Explain
	_ func(string) (a.Version, error)                                                     = a.ParseVersion
	_ func([]*a.Analysis) []*a.Analysis                                                   = a.Together
	_ func(*a.Engine, context.Context, *a.Document, a.Options) (*a.Analysis, error)       = (*a.Engine).Analyze
	_ func(*a.Engine, context.Context, string, io.Reader, a.Options) (*a.Analysis, error) = (*a.Engine).Digest
	_ func(*a.Analysis) []a.Failure                                                       = (*a.Analysis).Failures
	_ func(*a.Analysis) []a.Measurement                                                   = (*a.Analysis).Measurements
	_ func(*a.Analysis) []a.Reference                                                     = (*a.Analysis).References

	number, text, flag = 1, "", true
	span               = a.Span{Start: number, End: number}
	doc                = &a.Document{Path: text, Language: text, Text: text, LineNumbers: []int{}}
	rule               = &a.Rule{ID: text, Category: a.Category(text), Severity: a.Severity(number), Page: text}
	place              = a.Place{File: text, Line: number, Kernel: text}

	_ = a.Finding{
		Rule: rule, Severity: a.Error, Span: span, Message: text, Detail: text,
		Related: []a.Related{{Doc: doc, Span: span, Message: text}},
		Fixes: []a.Fix{
			{Title: text, Level: a.FixLevel(text), Edits: []a.Edit{{Doc: doc, Span: span, NewText: text}}, Text: text},
		},
		Places: []a.Place{place}, SourceRules: []string{}, Deprecated: flag, Unnecessary: flag,
	}
	_ = a.Hover{Span: span, Markdown: text}
	_ = a.Failure{Rule: rule, Cause: text, Stack: text}
	_ = a.Symbol{Name: text, Detail: text, Kernel: flag, Span: span, NameSpan: span, Children: []a.Symbol{}}
	_ = a.Reference{Span: span, Place: place}.File
	_ = a.Measurement{Kernel: text, Span: span, Time: time.Second, Calls: number, Registers: number, SpillBytes: number}
	_ = a.Stats{
		Kind: a.Kind(text), Functions: number, Kernels: number, Statements: number, Skipped: number,
		MissingIncludes: []string{}, Toolkit: a.Version{Major: number, Minor: number}, ToolkitAssumed: flag,
		Reports: number, Commands: number, Limits: []string{},
	}
	_ = a.Target{
		Toolkit: a.Version{}, Architectures: []int{}, Platform: a.Platform(text),
		Defines: []string{}, IncludePaths: []string{}, Functions: []string{},
	}

	// These types are comparable.
	_ = map[a.Span]map[a.Place]map[a.Version]map[a.Edit]map[a.Related]map[a.Reference]a.Hover{}
)

// files has the two methods of a.Files, and no other.
type files map[string]string

func (f files) ReadDir(string) ([]string, error) { return nil, fs.ErrNotExist }

func (f files) ReadFile(path string) (string, error) {
	text, ok := f[path]
	if !ok {
		return "", fs.ErrNotExist
	}
	return text, nil
}

const source = `#include "room.h"
__global__ void fill(float *d) { d[0] = 1; }
void upload(const float *host) {
  float *d;
  cudaMalloc(&d, ROOM);
  cudaMemcpy(d, host, 4096, cudaMemcpyHostToDevice);
  cudaThreadSynchronize();
  cudaFree(d);
}
`

const log = "CUDA error at main.cu:12 code=700(cudaErrorIllegalAddress) \"cudaDeviceSynchronize()\"\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	fmt.Printf("severities %d %[1]v\n", []a.Severity{a.Off, a.Hint, a.Info, a.Warning, a.Error})
	fmt.Println("constants", a.Safe, a.Review, a.Shown, a.Unrelated, a.Source, a.Output, a.Script)
	fmt.Println("platforms", a.Linux, a.Windows, a.WSL)
	for _, category := range a.Categories() {
		fmt.Println("category", category)
	}
	fmt.Println("names", a.IsScript("a.sh"), a.IsSource("a.cu"), a.Recognises("a.log"), a.Recognises("a.png"))
	fmt.Println("jobs", a.JobOf("rank0.log") == a.JobOf("rank1.log"), a.JobOf("run.log") == "")
	fmt.Println("functions", a.CheckFunction("poolFree(free:device)") == nil, a.CheckFunction("(") == nil)
	_, explained := a.Explain("700")
	fmt.Println("topics", explained, slices.Contains(a.Topics(), "copy-overrun"))
	first := a.Rules()[0]
	fmt.Println("pages", first.Title() != "", first.Link() != "")
	version := must(a.ParseVersion("12.4"))
	fmt.Println("version", version.String(), version.IsZero(), version.Compare(a.Version{Major: 13}))

	var engine a.Engine
	ctx := context.Background()
	options := a.Options{
		Target:     a.Target{Toolkit: version},
		Severities: map[string]a.Severity{"error-handling": a.Off},
		Files:      a.Files(files{"/p/room.h": "#define ROOM 1024\n"}),
		Scripts:    func() []string { return nil },
	}
	analysis := must(engine.Analyze(ctx, &a.Document{Path: "/p/a.cu", Text: source}, options))
	fmt.Println("source", analysis.Stats().Kind, analysis.Outline()[0].Name, len(analysis.Failures()))
	fmt.Println("inputs", slices.Contains(analysis.Inputs(), "/p/room.h"))
	describe(analysis)

	options.Previous, options.FindingsOnly = nil, true
	ranks := a.Together([]*a.Analysis{
		must(engine.Analyze(ctx, &a.Document{Path: "/p/rank0.log", Text: log}, options)),
		must(engine.Digest(ctx, "/p/rank1.log", strings.NewReader(log), options)),
	})
	fmt.Println("job", len(ranks[0].Findings())+len(ranks[1].Findings()), ranks[0].References()[0].Place)
	describe(ranks[0])
}

func describe(analysis *a.Analysis) {
	for _, f := range analysis.Findings() {
		hover, _ := analysis.Hover(f.Span.Start)
		onLine, _ := analysis.IgnoreOnLine(f)
		inFile, _ := analysis.IgnoreInFile(f)
		underlined := analysis.Document().Text[f.Span.Start:f.Span.End]
		fmt.Printf("%s %v %q %q %q\n", f.Rule.ID, f.Severity, underlined, onLine.NewText, inFile.NewText)
		fmt.Println(f.Rule.ID, "is explained", f.Explanation() != "", hover.Span.Contains(f.Span.Start))
	}
}
