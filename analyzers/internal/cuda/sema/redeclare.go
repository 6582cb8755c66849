package sema

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxUsers bounds the bodies that one edit of declarations may have resolved again. More cost as much as all.
const maxUsers = 32

// Redeclare is like Revise, for a change of tokens that no one body holds. It can follow one that adds and removes
// functions and variables whose names are declared once, and used only in the bodies of the main file's functions.
// Those bodies are resolved again, and all other objects stay.
func (info *Info) Redeclare(unit *preproc.Unit, change syntax.Change, wanted func(lint.Span) bool) (*Revision, bool) {
	patch := info.File.Compare(unit.Tokens, change)
	gone, wasPlain := plainNames(patch.Removed)
	come, isPlain := plainNames(patch.Added)
	home := info.global
	for _, name := range patch.Path {
		o := home.names[name]
		if o == nil || o.Kind != Namespace {
			return nil, false
		}
		home = o.members
	}
	inHeader := func(name string) bool { return home.names[name] != nil && home.history.names[name] < unit.Headers }
	if !wasPlain || !isPlain || slices.ContainsFunc(slices.Concat(gone, come), inHeader) {
		return nil, false
	}
	info.Unit, info.wanted = unit, wanted
	r := &Revision{Shift: change.Shift, Removed: info.undeclare(patch, home, gone)}
	if slices.ContainsFunc(r.Removed, func(f *Func) bool { return f.folded || f.isLocal }) {
		return nil, false
	}
	info.File.Apply(patch)
	info.objects.move(change.First, change.Shift)
	added := extentOf(patch.Added)
	info.objects.clear(added)
	info.dropMemos()

	users, ok := info.usersOf(slices.Concat(gone, come), patch.Recast, added)
	if !ok || !info.declareAll(patch.Added, home) {
		return nil, false
	}
	for _, f := range users {
		_, ok = info.replaceBody(f, r)
		if !ok {
			return nil, false
		}
	}
	r.Edited = append(r.Edited, info.funcsIn(added)...)
	return r, info.isAsWanted()
}

// plainNames returns the names that decls declare. It returns false unless they are only functions and
// variables of their own namespace, or could not be read.
func plainNames(decls []syntax.Stmt) (names []string, plain bool) {
	plain = true
	add := func(name *syntax.Name) {
		plain = plain && name != nil && name.Qualifier == nil && name.Args == nil
		if plain {
			names = append(names, name.Ident)
		}
	}
	for _, decl := range decls {
		switch d := decl.(type) {
		case *syntax.Bad, *syntax.ExprStmt:
		case *syntax.Func:
			add(d.Name)
		case *syntax.Decl:
			plain = plain && d.Base.Record == nil && d.Base.Enum == nil && d.Template == nil
			for _, v := range d.Vars {
				add(v.Name)
			}
			for _, f := range d.Funcs {
				add(f.Name)
			}
		default:
			plain = false
		}
	}
	return names, plain
}

// extentOf returns the tokens of consecutive declarations. It covers nothing if there are none.
func extentOf(decls []syntax.Stmt) syntax.Range {
	if len(decls) == 0 {
		return syntax.Range{Last: -1}
	}
	return syntax.Range{First: decls[0].Tokens().First, Last: decls[len(decls)-1].Tokens().Last}
}

// funcsIn lists those of Funcs and Deferred that lie in some tokens.
func (info *Info) funcsIn(r syntax.Range) []*Func {
	return slices.DeleteFunc(slices.Concat(info.Funcs, info.Deferred), func(f *Func) bool {
		return !r.Covers(f.Decl.Range)
	})
}

// undeclare undoes the resolution of the declarations that a patch removes, and returns their functions.
func (info *Info) undeclare(patch *syntax.Patch, home *scope, names []string) []*Func {
	extent := extentOf(patch.Removed)
	funcs := info.funcsIn(extent)
	for _, decl := range patch.Removed {
		written, isFunc := decl.(*syntax.Func)
		info.eager = !isFunc || slices.ContainsFunc(info.Funcs, func(f *Func) bool { return f.Decl == written })
		if info.eager {
			info.forget(decl)
		}
	}
	info.eager = false
	info.objects.clear(extent)
	removed := func(f *Func) bool { return slices.Contains(funcs, f) }
	info.Funcs, info.Deferred = slices.DeleteFunc(info.Funcs, removed), slices.DeleteFunc(info.Deferred, removed)
	for _, name := range names {
		delete(home.names, name)
		for _, sealed := range home.sealed {
			delete(sealed, name)
		}
	}
	return funcs
}

// usersOf returns the functions whose bodies may read differently, now that some names are declared or not, and
// others have new roles in the parser. It returns false if any other code may, apart from the tokens in added.
func (info *Info) usersOf(declared, recast []string, added syntax.Range) (users []*Func, ok bool) {
	var sieve token.Sieve
	for _, name := range slices.Concat(declared, recast) {
		sieve.Add(name)
	}
	tokens := info.Unit.Tokens
	isUse := func(i int) bool {
		t := &tokens[i]
		if t.Kind != token.Ident || !sieve.MayHave(t.Text) || added.First <= i && i <= added.Last {
			return false
		}
		return i >= info.Unit.Headers && slices.Contains(recast, t.Text) ||
			slices.Contains(declared, t.Text) && info.mayNameGlobal(i)
	}
	for _, f := range info.opened {
		last := f.Decl.Last
		braces, deferred := f.Decl.Braces()
		if deferred && !f.resolved {
			last = braces.First
		}
		for i := f.Decl.First; i <= last; i++ {
			if isUse(i) {
				return nil, false
			}
		}
	}
	funcs := slices.Concat(info.Funcs, info.Deferred)
	for i := info.Unit.Headers; i < len(tokens); i++ {
		if !isUse(i) {
			continue
		}
		at := slices.IndexFunc(funcs, func(f *Func) bool {
			braces, replaceable := f.Decl.Braces()
			return replaceable && braces.First < i && i < braces.Last
		})
		if at < 0 && !slices.Contains(recast, tokens[i].Text) && info.isUnresolved(i) {
			continue
		}
		if at < 0 || len(users) == maxUsers {
			return nil, false
		}
		users, i = append(users, funcs[at]), funcs[at].Decl.Last
	}
	return users, true
}

// isUnresolved reports whether the token at an index lies in the parameters or the body of a function, and nobody has
// asked for those yet. They will be read with the names of that time.
func (info *Info) isUnresolved(index int) bool {
	decl := info.File.FuncAt(index)
	if decl == nil || index <= decl.Name.Last {
		return false
	}
	o := cmp.Or(info.objects.get(decl.Name.At), &Object{})
	return slices.ContainsFunc(o.Overloads, func(f *Func) bool {
		braces, deferred := decl.Braces()
		return f.Decl == decl && (f.params == nil || !f.resolved && deferred && index > braces.First)
	})
}

// mayNameGlobal reports whether the identifier at an index may stand for something in a namespace.
func (info *Info) mayNameGlobal(index int) bool {
	o := info.objects.get(index)
	if o != nil {
		return o.Kind != Local && o.Kind != Param && o.Kind != Field && o.Kind != ValueParam
	}
	before := info.Unit.Tokens[max(index-1, 0)].Text
	return before != "." && before != "->"
}

// declareAll resolves new declarations of the main file. It returns false if they would be resolved differently
// in their turn, when the later ones are not known.
func (info *Info) declareAll(decls []syntax.Stmt, home *scope) bool {
	info.eager = true
	defer func() { info.eager = false }()
	for _, decl := range decls {
		info.at = decl.Tokens().First
		(&resolver{Info: info, scope: home}).node(decl)
		if !info.InMainFile(decl) || info.looksAhead(decl) {
			return false
		}
		names, _ := plainNames([]syntax.Stmt{decl})
		for _, name := range names {
			for _, sealed := range home.sealed {
				sealed[name] = home.names[name]
			}
		}
	}
	info.resolveBodies()
	return true
}

// looksAhead reports whether decl, outside any function, has been bound to something that is declared after it.
func (info *Info) looksAhead(decl syntax.Stmt) bool {
	r := decl.Tokens()
	bad, _ := decl.(*syntax.Bad)
	objects := slices.Clone(info.mentions[bad])
	for i := r.First; i <= r.Last; i++ {
		objects = append(objects, info.objects.get(i))
	}
	return slices.ContainsFunc(objects, func(o *Object) bool { return o != nil && o.position() > r.Last })
}

// position returns the index of a token in o's first declaration, or 0 if that is not known.
func (o *Object) position() int {
	switch {
	case o.Decl != nil:
		return o.Decl.First
	case len(o.Overloads) > 0:
		return o.Overloads[0].Decl.First
	case o.record != nil && o.record.Decl != nil:
		return o.record.Decl.First
	case o.enum != nil:
		return o.enum.First
	}
	return 0
}
