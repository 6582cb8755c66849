package race

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var cubStorageReuse = &check.Rule{
	Rule:   lint.Describe(pages, "cub-storage-reuse", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkStorageReuse),
}

func checkStorageReuse(p *check.Pass, k *witness.Kernel) {
	for _, r := range kernelpass.Search(p, k, witness.Reuses) {
		a, b := r.First, r.Second
		f := kernelpass.Report(p, b, "%s reuses %s while slower threads may still be in the previous %s", b.Name,
			b.Array.Name, a.Name)
		kernelpass.Severity(f, r.Doubt()).
			Relate(a.Node, "the earlier use").
			Fix(lint.Review, "Add __syncthreads() between the two uses",
				(&separator{pass: p, k: k, call: "__syncthreads();"}).separate(&witness.Race{First: a, Second: b}))
	}
}
