package diverge

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var warpMaskMismatch = &check.Rule{
	Rule:   lint.Describe(pages, "warp-mask-mismatch", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkWarpMask),
}

type mismatches []witness.Divergence

func findMismatches(k *witness.Kernel) mismatches { return witness.Divergences(k, simt.WarpSync) }

func checkWarpMask(p *check.Pass, k *witness.Kernel) {
	for _, d := range kernelpass.Search(p, k, findMismatches) {
		e, shown, lane := d.Event, site(p, &d), d.Absent.Rank%term.WarpSize
		if d.Test != nil && p.Repeats(kernelpass.Test(d.Test), shown) {
			continue
		}
		var f *check.Finding
		switch mask := uint32(d.Present.Value(e.Mask)); {
		case d.Test == nil:
			f = p.Report(shown, "lane %d calls %s, but the mask %#08x leaves it out", lane, e.Name,
				uint32(d.Absent.Value(e.Mask)))
		case d.Doubt == witness.ByData:
			f = p.Report(shown, "the mask %#08x of %s names lanes that may skip the call, depending on their data",
				mask, e.Name)
		default:
			f = p.Report(shown, "the mask %#08x of %s names lane %d, but %s does not reach the call%s",
				mask, e.Name, lane, name(d.Absent), kernelpass.Given(d.Absent, d.Test))
		}
		f.Covers(kernelpass.Test(d.Test)).Relate(e.Node, "the call").
			Relate(kernelpass.Test(d.Test), "the lanes diverge here")
		kernelpass.Severity(kernelpass.Setting(f, k), d.Doubt)
		call, _ := e.Node.(*syntax.Call)
		if call != nil && shown == e.Node && len(call.Args) > 0 && k.SameLanes(&d) && keepsResult(&d) {
			mask := fmt.Sprintf("%#08x", d.Active)
			f.Fix(lint.Review, "Name the lanes that make the call, "+mask, p.Edit.Replace(call.Args[0], mask))
		}
	}
}

// keepsResult reports whether setting the mask to the active lanes keeps the call's intended result. A vote, a match or
// a reduction combines every lane of its mask, so the new mask may only drop absent lanes.
func keepsResult(d *witness.Divergence) bool {
	e := d.Event
	if strings.HasPrefix(e.Name, "__shfl") || e.Name == "__syncwarp" {
		return true
	}
	return !e.Mask.Has(term.Varying) && d.Test != nil && d.Active&^uint32(d.Present.Value(e.Mask)) == 0
}
