package index

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var indexOverflow = &check.Rule{
	Rule: lint.Describe(pages, "index-overflow", lint.Correctness, lint.Warning),
	OnFile: func(p *check.Pass) {
		kernelpass.Each(checkOverflow)(p)
		checkWidths(p)
		kernelpass.Each(checkNarrowIndexes)(p)
	},
}

// maxUnproven bounds the unproven overflows of one file that are shown as more than hints.
const maxUnproven = 3

// wideSize is the size of a 64-bit integer, in bytes.
const wideSize = 8

// checkOverflow reports each overflow that a launch proves, and of the likely ones the first in each kernel.
func checkOverflow(p *check.Pass, k *witness.Kernel) {
	for _, l := range kernelpass.Search(p, k, witness.EndlessLoops) {
		f := kernelpass.Setting(p.Report(devflow.LoopOf(l).Cond, "%s must count to %d, which does not fit in %s",
			l.Counter, l.Bound.Lo, width(l.Width)), k)
		d, ok := devflow.LoopOf(l).Init.(*syntax.Decl)
		if ok {
			f.Fix(lint.Review, "Count in 64 bits", widenVariable(p, d, "size_t"))
		}
	}
	for _, o := range kernelpass.Search(p, k, witness.Overflows) {
		n := o.Term.Node
		if n == nil || o.Evidence != witness.Proven && p.Repeats(devflow.KernelOf(k.Trace), n) {
			continue
		}
		var f *check.Finding
		switch code := p.Words.Code(n); o.Evidence {
		case witness.Proven:
			if o.Term.Op == term.Convert && o.Term.X.Node != nil {
				n, code = o.Term.X.Node, p.Words.Code(o.Term.X.Node)
			}
			f = kernelpass.Setting(p.Report(n, "%s is %d for %s, which does not fit in %s", code, o.Value,
				kernelpass.ThreadOfBlock(o.Thread), width(o.Term.Type)), k)
			p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
		case witness.WideDestination:
			f = p.Report(n, "%s is computed in 32 bits, and can overflow before it is stored in 64", code)
		case witness.WideNeighbour:
			f = p.Report(n, "%s is computed in 32 bits, and can overflow before it is added to a 64-bit product", code)
		case witness.ManyFactors:
			f = p.Report(n, "%s multiplies several sizes in 32 bits, and overflows for a large enough array", code)
		case witness.Apportioned:
			f = p.Report(n, "%s is computed in 32 bits, and can overflow before it is divided by the number of blocks",
				code)
		}
		f.Covers(devflow.KernelOf(k.Trace))
		if o.Evidence != witness.Proven {
			kernelpass.Severity(f, witness.BySize).AtMost(maxUnproven)
		}
		f.Fix(lint.Review, "Compute it in 64 bits", widen(p, o.Product))
	}
}

func width(t term.Type) string {
	if t.Unsigned {
		return "32 bits"
	}
	return "an int"
}

// widen casts a product's first factor to 64 bits, and widens the variable that the result initialises, if any.
func widen(p *check.Pass, product *term.Term) check.Change {
	if product == nil {
		return nil
	}
	written, _ := product.Node.(syntax.Expr)
	return widenProduct(p, written, wideType(product.Type.Unsigned))
}

func wideType(unsigned bool) string {
	if unsigned {
		return "size_t"
	}
	return "long long"
}

func widenProduct(p *check.Pass, product syntax.Expr, wide string) check.Change {
	first := product
	for b, ok := first.(*syntax.Binary); ok && (b.Op == "*" || b.Op == "<<"); b, ok = first.(*syntax.Binary) {
		first = b.X
	}
	if first == product {
		return nil
	}
	cast := p.Edit.Wrap(first, "static_cast<"+wide+">(", ")")
	if _, parenthesised := first.(*syntax.Paren); parenthesised {
		cast = p.Edit.Wrap(first, "static_cast<"+wide+">", "")
	}
	for _, outer := range slices.Backward(p.Tree.Path(first)) {
		switch outer := outer.(type) {
		case *syntax.Index, *syntax.Call, *syntax.Func:
			return cast
		case *syntax.Assign:
			t := p.Info.TypeOf(outer.X)
			if t.IsInteger() && t.Size < wideSize {
				return nil
			}
		case *syntax.Decl:
			return check.Join(widenVariable(p, outer, wide), cast)
		}
	}
	return cast
}

func widenVariable(p *check.Pass, d *syntax.Decl, wide string) check.Change {
	t := p.Info.TypeOf(d.Vars[0].Type)
	if !t.IsInteger() || t.Size == wideSize {
		return check.Change{}
	}
	if len(d.Vars) > 1 {
		return nil
	}
	if d.Base.Const {
		wide = "const " + wide
	}
	return p.Edit.Replace(syntax.Range{First: d.First, Last: d.Vars[0].Name.At - 1}, wide)
}
