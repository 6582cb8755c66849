package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Features says what any instance of a kernel may use, on any path and in any callee. A dispatch macro can
// make hundreds of instances, so a rule asks for a summary only if the kernel has what the rule is about.
type Features struct {
	DynamicShared bool

	// read holds the functions whose bodies were looked at.
	read map[*sema.Func]bool
}

// Features returns the features of a kernel, without running it.
func (r *Runs) Features(kernel *sema.Func) *Features {
	f := r.features[kernel]
	if f == nil {
		f = &Features{read: map[*sema.Func]bool{}}
		f.add(r.file, kernel)
		r.features[kernel] = f
	}
	return f
}

func (f *Features) add(in *file, fn *sema.Func) {
	if f.read[fn.Outermost()] || !fn.Decl.HasBody() {
		return
	}
	f.read[fn.Outermost()] = true
	text := recall(in.outlines.dynamicShared, in.Program, fn.Body(), outlineDynamicShared)
	f.DynamicShared = f.DynamicShared || text.own
	for _, function := range text.functions {
		for _, overload := range function.Overloads {
			f.add(in, overload)
		}
	}
}

func outlineDynamicShared(p *hostflow.Program, body *syntax.Block) *outline[bool] {
	text := &outline[bool]{}
	note := func(o *sema.Object) {
		text.own = text.own || o != nil && o.Has(syntax.Shared) && o.Has(syntax.Extern)
		if o != nil && len(o.Overloads) > 0 {
			text.leadsTo(o)
		}
	}
	syntax.Walk(body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			text.own = text.own || catalog.SharedMemoryClasses.Has(n.Ident)
			note(p.Object(n))
		case *syntax.Member:
			note(p.ObjectOf(n))
		}
		return true
	})
	return text
}
