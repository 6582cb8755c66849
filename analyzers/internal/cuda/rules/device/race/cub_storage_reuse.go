package race

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var cubStorageReuse = &check.Rule{
	Rule:   check.Describe(pages, "cub-storage-reuse", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkStorageReuse),
}

func checkStorageReuse(p *check.Pass, k *witness.Kernel) {
	for _, r := range kernelpass.Search(p, k, witness.Reuses) {
		a, b := r.First, r.Second
		if !usesStorage(p, a) || !usesStorage(p, b) {
			continue
		}
		f := kernelpass.Report(p, b, "%s reuses %s while slower threads may still be in the previous %s", b.Name,
			b.Array.Name, a.Name)
		kernelpass.Severity(f, r.Doubt()).
			Relate(a.Node, "the earlier use").
			Fix(lint.Review, "Add __syncthreads() between the two uses",
				(&separator{pass: p, k: k, call: "__syncthreads();"}).separate(&witness.Race{First: a, Second: b}))
	}
}

// usesStorage reports whether a collective touches its storage. Loads and stores do so only to transpose.
func usesStorage(p *check.Pass, e *simt.Event) bool {
	if e.Name != "BlockLoad" && e.Name != "BlockStore" {
		return true
	}
	r, algorithm := devflow.FuncOf(e.Step).Decl.Range, "BLOCK_"+strings.ToUpper(strings.TrimPrefix(e.Name, "Block"))
	return slices.ContainsFunc(p.Info.Unit.Tokens[r.First:r.Last], func(t token.Token) bool {
		return strings.HasPrefix(t.Text, algorithm) && strings.Contains(t.Text, "TRANSPOSE")
	})
}
