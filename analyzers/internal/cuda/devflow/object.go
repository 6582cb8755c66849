package devflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file runs the members of a class that code calls without naming them: constructors, operators and destructors.

// operator runs an operator of the object at this, such as "operator[]", if it is plain which one is meant.
func (il *inliner) operator(name string, this place, args []place, x syntax.Expr) (place, bool) {
	f, class := this.typ.Method(name, len(args))
	if f == nil {
		return place{}, false
	}
	this.typ = class
	return il.inline(f, &this, args, nil, x), true
}

// binaryOperator runs an operator that this has as a method, or stands in for it.
func (il *inliner) binaryOperator(op string, this, operand place, x syntax.Expr) place {
	result, ok := il.operator("operator"+op, this, []place{operand}, x)
	if ok {
		return result
	}
	if strings.HasSuffix(op, "=") {
		il.escape(il.m.memory.address(this), x)
	}
	return il.unseenCall(x, []place{this, operand}, false)
}

// step runs x, an increment or a decrement of the object at this, if its class defines that.
func (il *inliner) step(x *syntax.Unary, this place) (place, bool) {
	if !this.typ.HasOperator(x.Op) {
		return place{}, false
	}
	var args []place
	if x.Postfix {
		args = append(args, il.m.memory.temporary(value{term: il.m.terms.False, typ: intType}))
	}
	return il.operator("operator"+x.Op, this, args, x)
}

// runConstructor initialises the object at this from args. It reports whether a constructor was found.
func (il *inliner) runConstructor(this place, args []place, x syntax.Expr) bool {
	f := il.constructor(this.typ, args)
	switch {
	case f != nil:
		il.inline(f, &this, args, nil, x)
	case x != nil && len(args) > 0 && il.mayWaitWhenMade(this.typ):
		il.m.unseen(x)
	}
	return f != nil
}

// mayWaitWhenMade reports whether a constructor of t has a barrier or, if t was not seen, its name suggests one.
func (il *inliner) mayWaitWhenMade(t *sema.Type) bool {
	if t.Record == nil {
		return t.Kind == sema.Opaque && catalog.WaitingClasses.Has(t.Name)
	}
	return slices.ContainsFunc(t.Record.Methods, func(f *sema.Func) bool {
		return f.Name == t.Record.Name && f.Decl.HasBody() &&
			il.m.reader.effectsOf(il.m.reader.bodyOf(f))&waitsForBlock != 0
	})
}

// constructor returns the one constructor of t that can take args, or nil.
func (il *inliner) constructor(t *sema.Type, args []place) (found *sema.Func) {
	r := t.Record
	if r == nil {
		return nil
	}
	for _, f := range r.Methods {
		if f.Name != r.Name || !f.Decl.HasBody() || !f.Accepts(len(args)) {
			continue
		}
		if len(args) == 1 && (t.In.TypeOf(f.Decl.Params[0].Type).Record == r) != (args[0].typ.Record == r) {
			continue // only one of them is a copy
		}
		if found != nil {
			return nil
		}
		found = f
	}
	return found
}

// initialiseMembers runs the initialisers that the members of the object at this were declared with, but for those that
// a constructor's list replaces.
func (il *inliner) initialiseMembers(this place, replaced []*syntax.Call) {
	if this.typ.Record == nil || il.m.nesting >= maxNesting {
		return
	}
	outer, frame := il.m.instance, il.m.frame
	inner := *frame
	inner.this = &this
	il.m.instance, il.m.frame = this.typ.In, &inner
	il.m.nesting++
	for _, field := range this.typ.Record.Fields {
		isReplaced := slices.ContainsFunc(replaced, func(init *syntax.Call) bool { return init.Ident() == field.Name })
		if field.Decl.Init != nil && !field.IsReference() && !isReplaced {
			member := il.m.memory.member(this, field.Name)
			il.m.memory.store(member, il.m.scope.initial(member.typ, field.Decl.Init), field.Decl.Init)
		}
	}
	il.m.nesting--
	il.m.instance, il.m.frame = outer, frame
}

// initialise runs one entry in a constructor's list, for a member or for a base class.
func (il *inliner) initialise(this place, init *syntax.Call) {
	o := il.m.file.Object(init.Callee())
	if o.IsVariable() && o.IsReference() && len(init.Args) == 1 {
		il.m.memory.bindMember(this, o.Name, il.m.memory.place(init.Args[0]))
		return
	}
	if o.IsVariable() {
		v := il.m.scope.construct(il.m.instance.ObjectType(o), init.Args, init)
		il.m.memory.store(il.m.memory.member(this, o.Name), v, init)
		return
	}
	args := il.places(init.Args)
	this.typ = this.typ.Base(init.Ident())
	if this.typ == nil || !il.runConstructor(this, args, init) {
		il.unseenCall(init, args, false)
	}
}

// destroy ends the locals of a block. A destructor is not followed, so one that waits counts as unseen code.
func (il *inliner) destroy(b *syntax.Block, entry *term.Term) {
	for _, s := range b.List {
		d, _ := s.(*syntax.Decl)
		if d == nil || !slices.ContainsFunc(d.Vars, il.waitsAtEnd) {
			continue
		}
		guard := il.m.guard
		il.m.guard = entry
		il.m.unseen(d)
		il.m.guard = guard
	}
}

func (il *inliner) waitsAtEnd(v *syntax.Var) bool {
	t := il.m.variables[il.m.file.Object(v.Name)].typ
	if t == nil || t.Record == nil {
		return t != nil && t.Kind == sema.Opaque && catalog.WaitingClasses.Has(t.Name)
	}
	destructor, _ := t.Method("~"+t.Record.Name, 0)
	return destructor != nil && il.m.reader.effectsOf(il.m.reader.bodyOf(destructor))&(synchronises|shuffles) != 0
}
