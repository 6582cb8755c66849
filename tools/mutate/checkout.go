package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers"
)

var usesCUDA = regexp.MustCompile(`__global__|__device__|<<<|\bcuda(?:Malloc|Free|Mem)`)

// A checkout is a project's source. It gives an analysis its files, and is never written.
type checkout struct {
	root string
	// sources holds the files that use CUDA, and texts all of them.
	sources []*source
	texts   map[string]string
	paths   []string

	engine analyzers.Engine
	index  func() *analyzers.Index
	// before holds the findings of the files as they are.
	before map[*source][]*analyzers.Finding
}

func openCheckout(dir string) (*checkout, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &checkout{root: root, texts: map[string]string{}, before: map[*source][]*analyzers.Finding{}}
	c.index = sync.OnceValue(c.buildIndex)
	return c, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !analyzers.IsSource(path) {
			return err
		}
		const largest = 1 << 20 // a larger file is generated, or is data
		info, err := entry.Info()
		if err != nil || info.Size() > largest {
			return err
		}
		text, err := os.ReadFile(path)
		c.texts[path], c.paths = string(text), append(c.paths, path)
		if usesCUDA.Match(text) {
			c.sources = append(c.sources, newSource(path, c.texts[path]))
		}
		return err
	})
}

func (c *checkout) ReadFile(path string) (string, error) {
	text, ok := c.texts[path]
	if !ok {
		return "", fs.ErrNotExist
	}
	return text, nil
}

// ReadDir lists nothing: only logs and scripts look into folders.
func (*checkout) ReadDir(string) ([]string, error) { return nil, nil }

func (c *checkout) buildIndex() *analyzers.Index {
	facts := map[string]*analyzers.FileFacts{}
	for path, text := range c.texts {
		facts[path] = analyzers.FactsOf(text)
	}
	return analyzers.NewIndex(facts)
}

func (c *checkout) Named(name string) []string {
	return slices.DeleteFunc(slices.Clone(c.paths), func(path string) bool { return filepath.Base(path) != name })
}

// faults returns the findings on correctness that show in the Problems panel.
func (c *checkout) faults(ctx context.Context, path, text string) (faults []*analyzers.Finding, _ error) {
	opts := analyzers.Options{Files: c, Workspace: c, Index: c.index, FindingsOnly: true}
	analysis, err := c.engine.Analyze(ctx, &analyzers.Document{Path: path, Text: text}, opts)
	if err != nil {
		return nil, err
	}
	for _, f := range analysis.Findings() {
		if f.Rule.Category == "correctness" && f.Severity >= analyzers.Info {
			faults = append(faults, f)
		}
	}
	return faults, nil
}

// gained returns the worst fault that a slip adds to its file, or nil.
func (c *checkout) gained(ctx context.Context, at site) (worst *analyzers.Finding, err error) {
	s := at.source
	before, ok := c.before[s]
	if !ok {
		before, err = c.faults(ctx, s.path, s.text)
		if err != nil {
			return nil, err
		}
		c.before[s] = before
	}
	type class struct {
		rule     *analyzers.Rule
		severity analyzers.Severity
	}
	known := map[class]int{}
	for _, f := range before {
		known[class{f.Rule, f.Severity}]++
	}
	after, err := c.faults(ctx, s.path, s.with(at.slip))
	for _, f := range after {
		key := class{f.Rule, f.Severity}
		known[key]--
		if known[key] < 0 && (worst == nil || f.Severity > worst.Severity) {
			worst = f
		}
	}
	return worst, err
}
