package bounds

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var aliasedSharedArrays = &check.Rule{
	Rule:   lint.Describe(pages, "aliased-shared-arrays", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkAliasedArrays),
}

// checkAliasedArrays looks for stores to the same bytes through two names, with no barrier between them, after which
// both names are read.
func checkAliasedArrays(p *check.Pass, k *witness.Kernel) {
	if !kernelpass.Search(p, k, findNamedStores) {
		return
	}
	var earlier *simt.Event
	for _, e := range k.Trace.Events {
		if e.Kind == simt.Barrier || e.Syncs {
			earlier = nil
		}
		if e.Kind != simt.Write || externArray(p, e) == nil {
			continue
		}
		if earlier != nil && overwrites(p, k, earlier, e) {
			first, second := externArray(p, earlier), externArray(p, e)
			kernelpass.Report(p, e, "%s overwrites %s, since all extern __shared__ arrays start at one address",
				p.Words.Code(e.Node), p.Words.Code(earlier.Node)).
				Relate(first.Decl, "%s is declared here", first.Name).
				Relate(second.Decl, "%s is declared here", second.Name)
			p.Claim(kernelpass.Unguarded{Array: e.Array})
			return
		}
		earlier = e
	}
}

func overwrites(p *check.Pass, k *witness.Kernel, earlier, e *simt.Event) bool {
	first, second := externArray(p, earlier), externArray(p, e)
	if first.Name == second.Name || devflow.FuncOf(earlier.Step) != devflow.FuncOf(e.Step) {
		return false
	}
	_, overlap := k.Overlap(earlier, e)
	later := k.Trace.Events[e.Seq+1:]
	return overlap && isReadNext(p, later, first) && isReadNext(p, later, second)
}

// isReadNext reports whether the next access to array among events is a read.
func isReadNext(p *check.Pass, events []*simt.Event, array *sema.Object) bool {
	for _, e := range events {
		if e.IsAccess() && externArray(p, e) == array {
			return e.Kind != simt.Write
		}
	}
	return false
}

// storesByTwoNames says whether a kernel stores to dynamic shared memory through more than one name.
type storesByTwoNames bool

func findNamedStores(k *witness.Kernel) storesByTwoNames {
	first := ""
	for _, e := range k.Trace.Events {
		name, _ := e.Pointer.(*syntax.Name)
		if name == nil || e.Kind != simt.Write || !e.Array.Dynamic {
			continue
		}
		first = cmp.Or(first, name.Ident)
		if name.Ident != first {
			return true
		}
	}
	return false
}

// externArray returns the extern __shared__ array that e subscripts by its own name, or nil.
func externArray(p *check.Pass, e *simt.Event) *sema.Object {
	name, _ := e.Pointer.(*syntax.Name)
	if name == nil || !e.Array.Dynamic {
		return nil
	}
	o := p.Info.Object(name)
	if o != nil && o.Has(syntax.Extern) {
		return o
	}
	return nil
}
