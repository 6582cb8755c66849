package race

import (
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var blockIndexIgnored = &check.Rule{
	Rule:   lint.Describe(pages, "block-index-ignored", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkBlockIndexIgnored),
}

func checkBlockIndexIgnored(p *check.Pass, k *witness.Kernel) {
	write := witness.IgnoredGrid(k)
	if write == nil || p.Claimed(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)}) ||
		!p.Info.InMainFile(devflow.LaunchOf(k.Trace).Expr) {
		return
	}
	p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
	grid := devflow.LaunchOf(k.Trace).Launch.Grid.Expr
	blocks := p.Words.Code(grid)
	n, ok := devflow.LaunchOf(k.Trace).Launch.Grid.Count().Const()
	if ok {
		blocks = strconv.FormatInt(n, 10)
	}
	shown := kernelpass.Site(p, write)
	if !p.Info.InMainFile(shown) {
		shown = grid
	}
	f := p.Report(shown, "%s never reads blockIdx, so each of its %s blocks writes the same elements of %s",
		devflow.KernelOf(k.Trace).Name, blocks, write.Array.Name).
		Relate(grid, "the grid").Relate(write.Node, "the write")
	if k.OneBlockSuffices() {
		f.As(lint.Info).Explain("One block does all the work here, so the others only cost time.")
		return
	}
	index := onlyThreadIndex(k)
	if index != nil {
		f.Fix(lint.Review, "Use the global thread index",
			p.Edit.Replace(index, "blockIdx.x * blockDim.x + threadIdx.x"))
	}
}

// onlyThreadIndex returns the threadIdx.x that initialises a variable, if the kernel has no other use of threadIdx,
// blockDim or shared memory.
func onlyThreadIndex(k *witness.Kernel) syntax.Expr {
	var index syntax.Expr
	mentions := 0
	syntax.Walk(devflow.KernelOf(k.Trace).Body(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if n.Ident == "threadIdx" || n.Ident == "blockDim" {
				mentions++
			}
		case *syntax.Var:
			if n.Specs.Has(syntax.Shared) {
				mentions++
			}
			if m, ok := n.Init.(*syntax.Member); ok && m.Name.Ident == "x" {
				if name, ok := m.X.(*syntax.Name); ok && name.Ident == "threadIdx" {
					index = m
				}
			}
		}
		return true
	})
	if mentions != 1 {
		return nil
	}
	return index
}
