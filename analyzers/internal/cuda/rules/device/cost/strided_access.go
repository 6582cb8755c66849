package cost

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var stridedAccess = &check.Rule{
	Rule:   lint.Describe(pages, "strided-access", lint.Performance, lint.Info),
	OnFile: kernelpass.Each(checkStridedAccess),
}

// checkStridedAccess reports a strided access only if it is avoidable: threadIdx.y, or a loop's counter, has the unit
// stride that threadIdx.x should have.
func checkStridedAccess(p *check.Pass, k *witness.Kernel) {
	explainAccesses(p, k)
	const sector = 32     // the bytes that global memory is fetched in
	const minElements = 8 // a shorter stride is usual for interleaved components, such as x, y and z
	var strided []*simt.Event
	var stride string
	for _, pattern := range kernelpass.Search(p, k, witness.Patterns) {
		e := pattern.Event
		switch {
		case e.Array.Shared || !pattern.Regular || pattern.Lanes < term.WarpSize/2 || pattern.Stride == 0:
		case pattern.Stride == e.Size && e.Offset.Has(term.ThreadY):
			return // as in a transpose, swapping the axes would only move the stride
		case pattern.Stride >= max(2*sector, minElements*e.Size) && e.Kind != simt.Atomic &&
			(k.UnitStrideInY(e) || k.UnitStrideInLoop(e)):
			strided = append(strided, e)
			if stride == "" {
				stride = strideText(p, pattern)
			}
		}
	}
	for _, e := range strided {
		if !p.Repeats(devflow.KernelOf(k.Trace), e.Node) && p.Info.InMainFile(e.Node) {
			f := p.Report(e.Node, "%s is uncoalesced: neighbouring threads %s with a stride of %s elements",
				p.Words.Code(e.Node), kernelpass.Verb(e), stride).Covers(devflow.KernelOf(k.Trace))
			if k.UnitStrideInY(e) {
				f.Explain("`threadIdx.y` runs along the rows here, so each thread of a warp needs a sector of its own.")
				f.Advise("Swap the roles of `threadIdx.x` and `threadIdx.y`, in the launch too.")
			}
		}
	}
}
