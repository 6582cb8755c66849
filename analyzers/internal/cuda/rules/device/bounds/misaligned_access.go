package bounds

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var misalignedAccess = &check.Rule{
	Rule:   lint.Describe(pages, "misaligned-access", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkAlignment),
}

func checkAlignment(p *check.Pass, k *witness.Kernel) {
	for _, m := range kernelpass.Search(p, k, witness.Misalignments) {
		e, site := m.Event, kernelpass.Site(p, m.Event)
		where := "neighbouring threads access it %d bytes apart"
		if m.ByBlock {
			where = "neighbouring blocks access it %d bytes apart"
		}
		if m.FromStart {
			where = "it lies %d bytes into its allocation"
		}
		launch := devflow.LaunchOf(k.Trace)
		if launch != nil && !p.Info.InMainFile(site) {
			site = launch.Expr.Fun
		}
		f := kernelpass.ReportAt(p, site, e, "%s is a %s, which must be aligned to %d bytes, but "+where,
			p.Words.Code(e.Node), devflow.TypeOf(e), e.Size, max(m.Offset, -m.Offset))
		if m.FromStart {
			kernelpass.Setting(f, k)
		}
		f.Relate(e.Node, "the access")
		p.Claim(e.Node)
	}
}
