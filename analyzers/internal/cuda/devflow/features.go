package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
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
		f.add(r.file.Info, kernel)
		r.features[kernel] = f
	}
	return f
}

func (f *Features) add(info *sema.Info, fn *sema.Func) {
	if f.read[fn.Outermost()] || !fn.Decl.HasBody() {
		return
	}
	f.read[fn.Outermost()] = true
	syntax.Walk(fn.Body(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			f.DynamicShared = f.DynamicShared || catalog.SharedMemoryClasses.Has(n.Ident)
			f.addObject(info, info.Object(n))
		case *syntax.Type:
			f.DynamicShared = f.DynamicShared || n.Name != nil && catalog.SharedMemoryClasses.Has(n.Name.Ident)
		case *syntax.Member:
			f.addObject(info, info.ObjectOf(n))
		}
		return true
	})
}

func (f *Features) addObject(info *sema.Info, o *sema.Object) {
	if o == nil {
		return
	}
	f.DynamicShared = f.DynamicShared || o.Has(syntax.Shared) && o.Has(syntax.Extern)
	for _, overload := range o.Overloads {
		f.add(info, overload)
	}
}
