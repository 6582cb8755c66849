package race

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// checkHazards informs of a barrier that seems to be missing, in a kernel for which no race was shown.
func checkHazards(p *check.Pass, k *witness.Kernel) {
	kernel := devflow.KernelOf(k.Trace)
	if len(kernelpass.Search(p, k, witness.SharedRaces)) > 0 || p.Claimed(kernelpass.Unsynchronised{Kernel: kernel}) {
		return
	}
	for _, h := range kernelpass.Search(p, k, witness.Hazards) {
		a, b := h.First, h.Second
		if !p.Claim(b.Node) {
			continue
		}
		verb, evidence := kernelpass.Verb(b), "This is a guess, since the indexes cannot be compared."
		format := "%s may " + verb + " what other threads write in %s, and no barrier lies between the two"
		if b.Kind == simt.Write {
			format = "%s may overwrite, in the next iteration, what other threads still read in %s"
			evidence += " A barrier makes the read wait for this store, but none makes the next store wait for it."
		}
		f := kernelpass.ReportAt(p, site(p, &h.Race), b, format, p.Words.Code(b.Node), p.Words.Code(a.Node)).
			As(lint.Info).Assuming(evidence).Relate(a.Node, "the %s", kernelpass.Verb(a))
		separateAll(f, &separator{pass: p, k: k, call: "__syncthreads();"},
			"Add __syncthreads() between the two accesses", []witness.Race{h.Race})
		return
	}
}
