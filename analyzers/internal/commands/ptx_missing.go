package commands

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/nvccflag"
)

//go:embed ptx_missing.md
var ptxMissingPage string

var ptxMissing = &lint.Rule{
	ID: "ptx-missing", Category: lint.Command, Severity: lint.Info, Page: ptxMissingPage,
}

func checkPTX(pass *lint.Pass, s *script.Script) {
	if s.Quoted {
		return
	}
	reported := map[lint.Span]bool{}
	for _, list := range WithoutPTX(s) {
		t := list.Newest()
		if !reported[t.Span] {
			reported[t.Span] = true
			f := pass.Report(ptxMissing, t.Span,
				"the build has no PTX, so it cannot run on GPUs after compute capability %d.x", t.Number/10)
			f.Detail = fmt.Sprintf("Its newest machine code is for sm_%d. On a later generation, "+
				"every launch fails with \"no kernel image is available\".", t.Number)
			offer(f, lint.Review, "Add PTX for later GPUs", list.AddPTX())
		}
	}
}

// WithoutPTX returns the complete lists of architectures in s that ask only for machine code, and could ask for PTX.
func WithoutPTX(s *script.Script) []nvcc.List {
	lists := nvcc.Lists(s)
	for _, b := range nvcc.Builds(s) {
		_, cubin := b.Flag(nvccflag.Cubin)
		if !cubin {
			lists = append(lists, b.Targets())
		}
	}
	return slices.DeleteFunc(lists, func(l nvcc.List) bool {
		return !l.Whole || len(l.Targets) == 0 || l.HasPTX() || l.Newest().Specific
	})
}
