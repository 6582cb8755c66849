package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

func describe(p *check.Pass, k *triton.Kernel) {
	if !p.Owns(k.Func.Decl) {
		return
	}
	name := k.Func.Decl.Name.Span()
	p.Out.Kernels = append(p.Out.Kernels,
		lint.Symbol{Name: k.Func.Name, Detail: "Triton", Kernel: true, Span: k.Func.Decl.Span(), NameSpan: name})
	p.Out.Stats.Kernels++

	c := lint.Coverage{Kernel: k.Func.Name, Span: name}
	if k.Launches == nil {
		c.Miss("launch not found", "The grid and the arguments are checked where it is launched.")
	} else {
		c.Checked = append(c.Checked, figure.Counted(float64(len(k.Launches)), "launch"))
	}
	if slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool { return l.Grid == nil }) {
		c.Miss("grid not known at the launch", "A tuple, or a function that only returns one, is understood.")
	}
	followed := 0
	for _, a := range k.Accesses {
		if a.Base == nil || k.Deps(a.Offset, a.Mask).Unknown {
			c.Miss("some accesses", "Their address or mask comes from code that was not followed.")
		} else {
			followed++
		}
	}
	if followed > 0 {
		c.Checked = append(c.Checked, "the masks and offsets of "+figure.Counted(float64(followed), "access"))
	}
	for _, call := range k.Unfollowed {
		c.Miss("the code of "+p.Code(call.Fun), "Only the jit functions of this file and its project are followed.")
	}
	if k.Truncated {
		c.Miss("the rest of the kernel", "It is too large, or does not parse.")
		p.Out.Limit(k.Func.Name + " is too large or does not parse, and its last part was not analysed.")
	}
	c.Miss("the sizes of its tensors", "compute-sanitizer checks each access when it runs.")
	p.Out.Cover(c)
}
