package index

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// checkNarrowIndexes reports a global index that runs up to a count of a wider type. The count's type is the
// evidence that the kernel is meant for so many elements. A size_t is not, since it is the type of any size.
func checkNarrowIndexes(p *check.Pass, k *witness.Kernel) {
	kernel := devflow.KernelOf(k.Trace)
	for _, test := range kernelpass.Search(p, k, findWideTests) {
		b, _ := test.Node.(*syntax.Binary)
		if b == nil || !p.Info.InMainFile(b) {
			continue
		}
		index, count := p.Info.ObjectOf(b.X), p.Info.ObjectOf(b.Y)
		if index == nil || count == nil || index.Kind != sema.Local || count.Kind != sema.Param {
			continue
		}
		narrow, wide := p.Info.ObjectType(index), p.Info.ObjectType(count)
		if !isTooNarrow(narrow, wide) || k.Trace.Uses&(term.BlockY|term.BlockZ) != 0 ||
			p.Repeats(kernel, index.Decl.Name) {
			continue
		}
		f := p.Report(index.Decl.Name, "%s has %d bits, but counts up to %s, which has %d",
			index.Name, 8*narrow.Size, count.Name, 8*wide.Size).
			Explain("The evidence is the count's type, which allows for more elements than the index can reach.").
			Relate(count.Decl.Name, "%d bits", 8*wide.Size).Covers(kernel)
		kernelpass.Severity(f, witness.BySize).AtMost(1)
	}
}

func isTooNarrow(index, count *sema.Type) bool {
	isAnySize := index.Size == intSize && count.Unsigned
	return index.IsInteger() && count.IsInteger() && 0 < index.Size && index.Size < count.Size && !isAnySize
}

// wideTests lists the comparisons of the global index on x with a number that may exceed an int, or its own type.
type wideTests []simt.Test

func findWideTests(k *witness.Kernel) (found wideTests) {
	for _, test := range k.Trace.Tests {
		isCutShort := test.X.Op == term.Convert && test.X.Type.Bits < 8*intSize && test.Y.Hi > test.X.Hi+1
		if (test.Y.Hi > 1<<31 || isCutShort) && witness.GridIndex(test.X) == 0 {
			found = append(found, test)
		}
	}
	return found
}
