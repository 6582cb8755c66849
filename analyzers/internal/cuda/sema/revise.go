package sema

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Revision says which functions an edit has changed, and how it has moved the tokens of the rest.
type Revision struct {
	// Edited lists those that are new or have new bodies, and Removed those that are gone.
	Edited, Removed []*Func
	Shift           syntax.Shift
}

// Touched lists the functions of which nothing that was known still holds.
func (r *Revision) Touched() []*Func { return slices.Concat(r.Edited, r.Removed) }

// Revise brings info up to date with unit, whose tokens differ from the last only
// in where they were written and, unless f is nil, between f's braces. All objects
// outside those braces stay. If it returns false, info must not be used again.
func (info *Info) Revise(unit *preproc.Unit, f *Func, wanted func(lint.Span) bool) (*Revision, bool) {
	info.Unit, info.wanted = unit, wanted
	if f == nil {
		info.File.Rebase(unit.Tokens)
		return &Revision{}, info.isAsWanted()
	}
	r := &Revision{}
	shift, ok := info.replaceBody(f, r)
	r.Shift = shift
	return r, ok && info.isAsWanted()
}

// isAsWanted reports whether Funcs still holds just the functions that are wanted.
func (info *Info) isAsWanted() bool {
	unwanted := func(f *Func) bool { return !info.wants(f) }
	return !slices.ContainsFunc(info.Funcs, unwanted) && !slices.ContainsFunc(info.Deferred, info.wants)
}

// replaceBody adds f to r, with the methods of its local classes as they were and as they are. It fails if those are
// not all wanted, and for a body that constants were computed with, on which any type may depend.
func (info *Info) replaceBody(f *Func, r *Revision) (shift syntax.Shift, ok bool) {
	braces, _ := f.Decl.Braces()
	methods := info.funcsIn(braces)
	isBinding := func(g *Func) bool { return g.folded || !slices.Contains(info.Funcs, g) }
	if f.folded || slices.ContainsFunc(methods, isBinding) {
		return shift, false
	}
	info.eager = slices.Contains(info.Funcs, f)
	defer func() { info.eager = false }()
	if f.resolved {
		info.forget(f.Decl.Body())
		f.nodes = nil
	}
	info.Funcs = slices.DeleteFunc(info.Funcs, func(g *Func) bool { return slices.Contains(methods, g) })
	shift, ok = info.File.Replace(info.Unit.Tokens, f.Decl)
	if !ok {
		return shift, false
	}
	info.objects.move(braces.First, shift)
	info.ageMemos()
	funcs, deferred := len(info.Funcs), len(info.Deferred)
	if f.resolved {
		info.noteLocal(func() { (&resolver{Info: info, scope: f.params, fn: f}).node(f.Decl.Body()) })
	}
	r.Edited, r.Removed = append(r.Edited, f), append(r.Removed, methods...)
	if len(info.Funcs) > funcs {
		info.resolveBodies()
		braces, _ = f.Decl.Braces()
		r.Edited = append(r.Edited, info.funcsIn(braces)...)
	}
	return shift, len(info.Deferred) == deferred
}

// forget undoes the resolution of a body or a declaration.
func (info *Info) forget(code syntax.Node) {
	unmention := func(o *Object) {
		if o != nil && info.counts(o) {
			o.Mentions--
		}
	}
	for token := code.Tokens().First; token <= code.Tokens().Last; token++ {
		unmention(info.objects.get(token))
	}
	syntax.Walk(code, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Bad:
			for _, o := range info.mentions[n] {
				unmention(o)
			}
			delete(info.mentions, n)
		case *syntax.Call:
			delete(info.dispatches, n)
		case *syntax.Lambda:
			delete(info.lambdas, n)
		case *syntax.Record:
			delete(info.records, n)
		}
		if x, ok := n.(syntax.Expr); ok {
			delete(info.types, x)
		}
		return true
	})
}
