package index

import (
	"cmp"
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var gridStrideSlip = &check.Rule{
	Rule:   lint.Describe(pages, "grid-stride-slip", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkStrideSlip),
}

func checkStrideSlip(p *check.Pass, k *witness.Kernel) {
	checkMissingSteps(p, k)
	checkBlockStrides(p, k)
	for _, slip := range kernelpass.Search(p, k, witness.StrideSlips) {
		l, axis := slip.Loop, kernelpass.Axis(slip.Axis)
		if l.StrideExpr == nil {
			p.Report(cmp.Or(devflow.LoopOf(l).Post, devflow.LoopOf(l).Cond),
				"the loop starts at the global thread index but steps by 1, so every thread runs over the later "+
					"threads' elements")
			p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
			continue
		}
		stride := definition(p, l.StrideExpr.(syntax.Expr))
		whole := fmt.Sprintf("blockDim.%s * gridDim.%s", kernelpass.Axis(slip.ThreadAxis), axis)
		var f *check.Finding
		if slip.Local {
			f = p.Report(l.StrideExpr, "the loop starts at threadIdx.%s in every block but steps over the whole "+
				"grid, so blocks repeat some elements and all skip the rest", axis)
			f.Fix(lint.Review, "Start at the global thread index",
				p.Edit.Replace(definition(p, start(devflow.LoopOf(l))),
					fmt.Sprintf("blockIdx.%[1]s * blockDim.%[1]s + threadIdx.%[1]s", axis)))
		} else {
			f = p.Report(l.StrideExpr, "the loop starts at the global thread index but steps by %s, not by %s, "+
				"so blocks repeat or skip elements", p.Words.Code(stride), whole)
			f.Relate(stride, "the stride").Fix(lint.Review, "Step by "+whole, p.Edit.Replace(stride, whole))
		}
		if devflow.LaunchOf(k.Trace) != nil {
			f.Relate(devflow.LaunchOf(k.Trace).Expr, "launched here")
		}
		p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
		if !slip.Sure {
			f.Assuming("The grid is not known, and the loop may be right if it has one block in " + axis + ".")
		}
		if slip.MayBeOneBlock {
			f.As(lint.Info)
		}
	}
}

// checkBlockStrides reports a loop from threadIdx.x that steps by another constant than the block's size.
func checkBlockStrides(p *check.Pass, k *witness.Kernel) {
	for _, slip := range kernelpass.Search(p, k, witness.BlockStrides) {
		step, _ := slip.Loop.StrideExpr.(syntax.Expr)
		if step == nil || !p.Info.InMainFile(step) {
			continue
		}
		harm := "are skipped"
		if slip.Loop.Stride.Lo < k.Shape[0] {
			harm = "are updated by several threads"
		}
		f := p.Report(step, "the loop steps by %d, but the block has %d threads, so elements of %s %s",
			slip.Loop.Stride.Lo, k.Shape[0], slip.Store.Array.Name, harm)
		kernelpass.Setting(f, k).Advise("Step by `blockDim.x`.").
			Fix(lint.Review, "Step by blockDim.x", p.Edit.Replace(step, "blockDim.x"))
		p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
	}
}

// start returns the first value of a loop's counter as written, or nil.
func start(loop *syntax.Loop) syntax.Expr {
	if d, ok := loop.Init.(*syntax.Decl); ok && len(d.Vars) == 1 {
		return d.Vars[0].Init
	}
	return nil
}

// definition returns the initialiser of the local that x names, if that is its only use, and otherwise x.
func definition(p *check.Pass, x syntax.Expr) syntax.Expr {
	o := p.Info.ObjectOf(x)
	if o != nil && o.Kind == sema.Local && o.Mentions == 1 && o.Decl.Init != nil {
		if _, braced := o.Decl.Init.(*syntax.List); !braced {
			return o.Decl.Init
		}
	}
	return x
}
