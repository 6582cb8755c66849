package bounds

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var bufferOverrun = &check.Rule{
	Rule:   lint.Describe(pages, "buffer-overrun", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkBufferOverrun),
}

func checkBufferOverrun(p *check.Pass, k *witness.Kernel) {
	for o := range overruns(p, k, func(o *witness.Overrun) bool {
		return !o.Event.Array.Shared && o.Cause == witness.Index
	}) {
		// A buffer whose size is itself at fault has a finding where it is allocated.
		if origin := o.Event.Array.Origin; (origin == nil || !p.Faulty(origin)) &&
			!p.Repeats(o.Event.Step.Stmt, o.Event.Node) {
			f := report(p, k, o, kernelpass.Site(p, o.Event), "%s", describe(p, o)).Covers(o.Event.Step.Stmt)
			if o.Bytes == 0 && o.Thread.Value(o.Event.Offset) < 0 {
				f.Assuming("This is a guess: the pointer may lead past a halo, into the middle of its buffer.")
			}
		}
	}
}
