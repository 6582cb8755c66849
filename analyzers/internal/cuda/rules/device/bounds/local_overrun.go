package bounds

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var localOverrun = &check.Rule{
	Rule:   lint.Describe(pages, "local-overrun", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkLocalOverrun),
}

func checkLocalOverrun(p *check.Pass, k *witness.Kernel) {
	for _, o := range kernelpass.Search(p, k, witness.LocalOverruns) {
		s := o.Subscript
		x, _ := s.Node.(*syntax.Index)
		if x == nil || !p.Info.InMainFile(x) || isAddressed(p, x) {
			continue
		}
		name, whose := p.Words.Code(measured(p, x.X)), ""
		if s.Index.Has(term.Threads) {
			whose = " in " + kernelpass.Thread(o.Thread)
		}
		f := p.Report(x, "the index reaches %d%s, but %s holds %d elements", o.Thread.Value(s.Index), whose, name,
			s.Length)
		kernelpass.Severity(f, o.Doubt)
		if whose != "" {
			kernelpass.Setting(f, k)
		}
		array := p.Info.ObjectOf(x.X)
		if array != nil {
			f.Relate(array.Decl, "declared here")
		}
	}
}

// measured returns the array whose length an index into array is held to: the whole, if array is its first row.
func measured(p *check.Pass, array syntax.Expr) syntax.Expr {
	rows := p.Info.Generic().FirstRowOf(array)
	if rows == nil {
		return array
	}
	return measured(p, rows)
}

// isAddressed reports whether only the address of x is taken, which may lie one past the end.
func isAddressed(p *check.Pass, x *syntax.Index) bool {
	address, _ := p.Tree.Parent(x).(*syntax.Unary)
	return address != nil && address.Op == "&"
}
