package porting

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A legacyIncluder is the name of a file that includes the main one only under older toolkits, or "".
type legacyIncluder string

// findLegacyIncluder looks among a header's neighbours. It finds none if one includes it under the present toolkit.
func findLegacyIncluder(p *check.Pass) (found legacyIncluder) {
	const oldestMajor = 7
	if !p.InHeader() || p.Files() == nil {
		return ""
	}
	folder, header := filepath.Split(p.Doc.Path)
	for _, name := range namesakes(p.Files(), filepath.Clean(folder), header) {
		text, err := p.Files().ReadFile(filepath.Join(folder, name))
		if err != nil || !strings.Contains(text, header) {
			continue
		}
		doc, tokens := &lint.Document{Text: text}, token.Scan(text).Tokens
		if includes(doc, tokens, header, p.Toolkit) {
			return ""
		}
		for major := p.Toolkit.Major; major >= oldestMajor && found == ""; major-- {
			if includes(doc, tokens, header, lint.Version{Major: major}) {
				found = legacyIncluder(name)
			}
		}
	}
	return found
}

// namesakes returns the few other files in folder whose names start most like header's.
func namesakes(files lint.Files, folder, header string) []string {
	const most = 8
	names, _ := files.ReadDir(folder) // a folder that cannot be listed shows nothing
	shared := func(name string) (n int) {
		for n < min(len(name), len(header)) && name[n] == header[n] {
			n++
		}
		return n
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == header })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(shared(b), shared(a)) })
	return names[:min(len(names), most)]
}

// includes reports whether doc's own directives include header under a toolkit.
func includes(doc *lint.Document, tokens []token.Token, header string, toolkit lint.Version) bool {
	version := toolkit.Major*1000 + toolkit.Minor*10
	unit := preproc.Run(context.Background(), doc, tokens, preproc.Config{
		Presumed: catalog.CUDASwitches.Has,
		Defines: []string{
			fmt.Sprint("CUDA_VERSION=", version), fmt.Sprint("CUDART_VERSION=", version),
			fmt.Sprint("__CUDACC_VER_MAJOR__=", toolkit.Major), fmt.Sprint("__CUDACC_VER_MINOR__=", toolkit.Minor),
		},
	})
	return slices.ContainsFunc(unit.Includes, func(i preproc.Include) bool { return path.Base(i.Name) == header })
}
