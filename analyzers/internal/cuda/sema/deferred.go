package sema

import "github.com/warplint/warplint/analyzers/internal/cuda/syntax"

// deferred gives a header's class template, alias or function its object, and leaves the rest until that is used.
func (r *resolver) deferred(n *syntax.Deferred) {
	o := r.scope.names[n.Name]
	switch n.Kind {
	case syntax.DeferredFunc:
		if o == nil || o.Kind != Function {
			o = &Object{Name: n.Name, Kind: Function}
			r.scope.declare(o)
		}
	case syntax.DeferredAlias:
		o = &Object{Name: n.Name, Kind: TypeName}
		r.scope.declare(o)
	case syntax.DeferredForward:
		if r.scope.lookup(n.Name) != nil {
			return
		}
		o = &Object{Name: n.Name, Kind: TypeName, isTemplate: true}
		r.scope.declare(o)
	case syntax.DeferredClass:
		if !o.isAnnounced() || o.isDefinitionPending {
			o = &Object{Name: n.Name, Kind: TypeName, isTemplate: true}
			r.scope.declare(o)
		}
		o.isDefinitionPending = true
	case syntax.DeferredSpecialisation:
		o = r.scope.lookup(n.Name)
		if o == nil || o.Kind != TypeName {
			return
		}
	}
	o.postpone(func() { r.resolveDeferred(n, o) })
}

// resolveDeferred resolves a declaration of o as it would have been resolved where it stands.
func (r *resolver) resolveDeferred(n *syntax.Deferred, o *Object) {
	eager := r.eager
	r = r.nested()
	r.scope.declare(o)
	r.eager, r.scope.horizon = false, n.Last
	forward, ok := n.Decl().(*syntax.Decl)
	if ok && n.Kind == syntax.DeferredForward {
		o.template = r.withTemplate(forward.Template).scope.template
	} else {
		r.node(n.Decl())
	}
	if n.Kind == syntax.DeferredAlias {
		*o = *r.scope.names[n.Name].completed()
	}
	o.isTemplate = o.isTemplate && o.template != nil // its parameters may not have parsed
	r.eager, r.scope.horizon, r.scope.names = eager, 0, nil
}

// isAnnounced reports whether o, which may be nil, is a class template whose definition has not been resolved.
func (o *Object) isAnnounced() bool {
	return o != nil && o.isTemplate && o.record == nil && o.Decl == nil
}

// postpone puts work off until o is used.
func (o *Object) postpone(work func()) { o.pending, o.isPending = append(o.pending, work), true }

// completed returns o, which may be nil, after doing the work on it that was put off. It returns nil for a function
// whose declarations have all turned out to be unreadable.
func (o *Object) completed() *Object {
	if o != nil && o.isPending {
		pending := o.pending
		o.pending, o.isPending = nil, false
		for _, work := range pending {
			work()
		}
	}
	if o != nil && o.Kind == Function && len(o.Overloads) == 0 {
		return nil
	}
	return o
}
