package lifetime

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file tells which variables an expression stands for.

// root returns the variable or the member that x is, points to, or is an element of.
func root(x syntax.Expr) syntax.Expr {
	switch inner := syntax.Uncast(x).(type) {
	case *syntax.Unary:
		return root(inner.X)
	case *syntax.Index:
		return root(inner.X)
	case *syntax.Binary:
		return root(inner.X)
	case *syntax.Call:
		method, _ := inner.Fun.(*syntax.Member)
		if method != nil && catalog.ContainerElements.Has(method.Name.Ident) {
			return root(method.X)
		}
		return inner
	default:
		return inner
	}
}

// variableAt returns the object that root(x) names. For an undeclared one it makes a stand-in. If x is nil, or has no
// name, it returns nil.
func variableAt(p *check.Pass, x syntax.Expr) *sema.Object {
	name := syntax.FinalName(root(x))
	if name == nil {
		return nil
	}
	return cmp.Or(p.Info.ObjectOf(root(x)), &sema.Object{Name: name.Ident, Kind: sema.Field})
}

// outlivesCall reports whether x is a global, or a member of an object that is no local.
func outlivesCall(p *check.Pass, x syntax.Expr) bool {
	member, isMember := x.(*syntax.Member)
	if !isMember {
		o := p.Info.ObjectOf(x)
		return o == nil || o.Kind == sema.Global || o.Kind == sema.Field
	}
	holder := root(member.X)
	o := p.Info.ObjectOf(holder)
	return member.Arrow || o != nil && o.IsReference() || outlivesCall(p, holder)
}

// holdersOf returns the variables through which a value that is stored in x can be reached: the one that x names and,
// for a member of a local struct, that struct too. It has a nil if x may lie in an object of the caller's.
func holdersOf(p *check.Pass, x syntax.Expr) []*sema.Object {
	o := variableAt(p, x)
	if o == nil || isLasting(o) && outlivesCall(p, root(x)) {
		return []*sema.Object{o}
	}
	member, _ := root(x).(*syntax.Member)
	if member != nil {
		return append([]*sema.Object{o}, holdersOf(p, member.X)...)
	}
	isWhole := syntax.Uncast(x) == root(x) && o.Kind == sema.Local && !o.IsReference()
	if isWhole || ownsItsValue(p, o) {
		return []*sema.Object{o}
	}
	return []*sema.Object{o, nil}
}

// iterated returns what a range-for runs over, if x is its variable or the address of that. Otherwise it returns nil.
func iterated(p *check.Pass, x syntax.Expr) syntax.Expr {
	o := p.Info.ObjectOf(cmp.Or(syntax.Addressed(x), syntax.Uncast(x)))
	if o == nil || o.Kind != sema.Local || o.Decl.Init != nil || !p.Info.InMainFile(o.Decl) ||
		p.Info.Unit.Tokens[o.Decl.Name.Last+1].Text != ":" {
		return nil
	}
	loop, _ := p.Tree.Parent(p.Tree.Parent(o.Decl)).(*syntax.Loop)
	if loop == nil || loop.Kind != syntax.RangeFor || loop.Body.Tokens().Covers(o.Decl.Range) {
		return nil
	}
	return loop.Over
}

// holderOf returns the variable or the member that x is, or is an element of, also through a range-for. It may be nil.
func holderOf(p *check.Pass, x syntax.Expr) *sema.Object {
	return p.Info.ObjectOf(root(cmp.Or(iterated(p, x), x)))
}
