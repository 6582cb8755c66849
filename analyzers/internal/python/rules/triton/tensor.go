package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// A tensor is an argument of a launch, with where it comes from and how the kernel indexes it.
type tensor struct {
	arrays.Array
	arg syntax.Expr
	// access is its first with lanes.
	access *triton.Access
	// own, foreign and unused are strides that the launch passes, or nil: one of its own that it is indexed with, one
	// of another tensor's, and one of its own that it is not indexed with.
	own, foreign, unused syntax.Expr
	// isStrided is true if it is indexed with any stride, and isDense if adjacent lanes reach adjacent elements.
	isStrided, isDense bool
}

func tensorsOf(p *check.Pass, k *triton.Kernel, l *triton.Launch) (all []*tensor) {
	for _, a := range k.Accesses {
		if a.Base == nil || l.Args[a.Base.Index] == nil || a.Lanes == nil || k.Deps(a.Offset).Unknown ||
			slices.ContainsFunc(all, func(t *tensor) bool { return t.access.Base == a.Base }) {
			continue
		}
		t := &tensor{arg: l.Args[a.Base.Index], access: a}
		t.Array = originOf(p, t.arg, 0)
		t.isDense = slices.ContainsFunc(a.Lanes, func(lane *triton.Symbol) bool {
			return l.Bind(triton.Stride(a.Offset, lane)).Is(1)
		})
		t.findStrides(p, k, l)
		all = append(all, t)
	}
	return all
}

// findStrides sorts a launch's strides by their part in t's offsets.
func (t *tensor) findStrides(p *check.Pass, k *triton.Kernel, l *triton.Launch) {
	var used uint64
	for _, a := range k.Accesses {
		if a.Base == t.access.Base {
			used |= k.Deps(a.Offset).Params
		}
	}
	// What a loaded index depends on includes the strides of the tensor that it came from.
	hasLookup := k.Deps(t.access.Offset).Loads != 0
	// A launch that gives one stride as 1 has worked them out from the shape.
	areComputed := k.Any(t.access.Offset, func(s *triton.Symbol) bool { return isStride(s) && l.Bind(s.Poly()).Is(1) })
	for i, param := range k.Params {
		hasOwner := l.Measures[i].Quantity == arrays.Stride
		isOwn := hasOwner && p.File.Source(l.Measures[i].Array) == p.File.Source(t.arg)
		isUsed := used&param.Deps.Params != 0 || i >= triton.MaxParams
		isFactor := t.access.Offset.Has(&param.Symbol)
		isRead := hasOwner || isStride(param) && !areComputed && l.Measures[i].Quantity != arrays.Extent
		t.isStrided = t.isStrided || (isFactor || isUsed && !hasLookup) && isRead
		switch {
		case isOwn && isUsed:
			t.own, t.isStrided = l.Args[i], true
		case isOwn:
			t.unused = l.Args[i]
		case hasOwner && isFactor:
			t.foreign = l.Args[i]
		}
	}
}

// originOf follows a tensor back through the file's calls. The result's Param is the parameter through which it enters
// the file, or nil if there is none, or if code on the way looks at its layout.
func originOf(p *check.Pass, x syntax.Expr, depth int) arrays.Array {
	const mostCalls = 3
	a := arrays.Of(p.Info, x)
	if a.Param == nil || isLookedAt(p, a.Param) || depth > mostCalls {
		a.Param = nil
		return a
	}
	given := p.Given(a.Param)
	for _, arg := range given {
		outer := originOf(p, arg, depth+1)
		if outer.Param != nil || outer.View != nil || !outer.IsDense() {
			return outer
		}
	}
	if given != nil {
		a.Param = nil
	}
	return a
}

// isLookedAt reports whether a parameter's function may test its layout, or make it contiguous.
func isLookedAt(p *check.Pass, param *sema.Object) bool {
	type lookedAt map[*sema.Object]bool
	known := check.Shared(p, func(*check.Pass) lookedAt { return lookedAt{} })
	isLooked, isKnown := known[param]
	if isKnown {
		return isLooked
	}
	isLooked = !p.IsPlain(param.Func)
	syntax.Walk(param.Func.Decl, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ExprStmt: // whose copy is dropped
			return !isLooked && p.File.Source(n) != param.Name+".contiguous()"
		case *syntax.Compare:
			isLooked = isLooked || strings.Contains(p.File.Source(n), param.Name+".stride")
		case *syntax.Call:
			isLooked = isLooked || looksAt(p, n, param)
		}
		return !isLooked
	})
	known[param] = isLooked
	return isLooked
}

// looksAt reports whether a call may need a parameter to be contiguous, or make it so.
func looksAt(p *check.Pass, call *syntax.Call, param *sema.Object) bool {
	object, method := call.Method()
	if method == "view" {
		return p.File.Source(call) == param.Name+".view(-1)"
	}
	if !strings.Contains(strings.ToLower(p.Callee(call)), "contig") {
		return false
	}
	// A helper, or a loop over some tensors, may see to any of them.
	other := p.ObjectOf(object)
	isLoopVariable := other != nil && other.Bindings[0].Param == nil && other.Bindings[0].Value == nil &&
		other.Bindings[0].Part == nil
	return object == nil || isLoopVariable || other == param || arrays.Of(p.Info, object).Param == param
}
