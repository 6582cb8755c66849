package race

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var partialResultUsed = &check.Rule{
	Rule:   lint.Describe(pages, "partial-result-used", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkPartialResults),
}

func checkPartialResults(p *check.Pass, k *witness.Kernel) {
	for _, u := range kernelpass.Search(p, k, witness.PartialResults) {
		if !p.Claim(u.Store.Node) {
			continue
		}
		whose := "thread 0"
		if u.Reduction.Kind == simt.WarpSync {
			whose = "lane 0"
		}
		f := kernelpass.Report(p, u.Store, "%s uses the result of %s for %s, but only %s gets the total",
			kernelpass.Thread(u.Thread), u.Reduction.Name, p.Words.Code(u.Store.Node), whose)
		f.Relate(u.Reduction.Node, "the reduction")
		if u.Reduction.Kind == simt.WarpSync {
			f.Advise("Reduce with `__shfl_xor_sync`, which gives every lane the total.")
		}
	}
}
