package sema

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Revise brings info up to date with unit, whose tokens differ from the last only
// in where they were written and, unless f is nil, between f's braces. All objects
// outside those braces stay. If it returns false, info must not be used again.
func (info *Info) Revise(unit *preproc.Unit, f *Func, wanted func(lint.Span) bool) (shift syntax.Shift, ok bool) {
	info.Unit, info.wanted = unit, wanted
	if f == nil {
		info.File.Rebase(unit.Tokens)
	} else {
		shift, ok = info.replaceBody(f)
		if !ok {
			return shift, false
		}
	}
	unwanted := func(f *Func) bool { return !info.wants(f) }
	return shift, !slices.ContainsFunc(info.Funcs, unwanted) && !slices.ContainsFunc(info.Deferred, info.wants)
}

// replaceBody fails for a body with a local class, whose methods are among the file's functions,
// and for one that constants were computed with, on which any type may depend.
func (info *Info) replaceBody(f *Func) (shift syntax.Shift, ok bool) {
	if f.folded {
		return shift, false
	}
	braces, _ := f.Decl.Braces()
	local := func(g *Func) bool { return braces.Covers(g.Decl.Range) }
	if slices.ContainsFunc(info.Funcs, local) || slices.ContainsFunc(info.Deferred, local) {
		return shift, false
	}
	info.eager = slices.Contains(info.Funcs, f)
	defer func() { info.eager = false }()
	if f.resolved {
		info.forgetBody(f)
	}
	shift, ok = info.File.Replace(info.Unit.Tokens, f.Decl)
	if !ok {
		return shift, false
	}
	info.objects = info.objects.moved(len(info.Unit.Tokens), braces.First, shift)
	info.memo = newMemo()
	before := len(info.Funcs) + len(info.Deferred)
	if f.resolved {
		(&resolver{Info: info, scope: f.params, fn: f}).node(f.Decl.Body())
	}
	return shift, len(info.Funcs)+len(info.Deferred) == before
}

// forgetBody undoes the resolution of f's body.
func (info *Info) forgetBody(f *Func) {
	unmention := func(o *Object) {
		if o != nil && info.counts(o) {
			o.Mentions--
		}
	}
	body := f.Decl.Body()
	for token := body.First; token < body.Last; token++ {
		unmention(info.objects.get(token))
	}
	syntax.Walk(body, func(n syntax.Node) bool {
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
	f.nodes = nil
}
