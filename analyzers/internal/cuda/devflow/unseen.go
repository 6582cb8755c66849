package devflow

import (
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file stands in for the calls whose bodies are not visible, or not followed.

func isAddress(p place) bool { return p.typ.IsAddress() }

// onlyComputes reports whether x, whose body is not visible, is taken to hold no barrier: it is called for its result,
// with no pointer to what threads could work on together, and its name does not say that they cooperate in it.
func (il *inliner) onlyComputes(x *syntax.Call, args []place) bool {
	mayBeCommon := func(p place) bool { return isAddress(p) && !il.pointsToOwnElement(p) }
	return il.usesResult(x) && !slices.ContainsFunc(args, mayBeCommon) && !catalog.Cooperative.Has(x.Ident())
}

// pointsToOwnElement reports whether p holds an address in global memory that threadIdx.x picks.
func (il *inliner) pointsToOwnElement(p place) bool {
	if p.cell == nil {
		return false
	}
	v := il.m.memory.get(p.cell, p.typ)
	return v.array != nil && !v.array.Shared && v.term.Has(term.ThreadX)
}

func (il *inliner) usesResult(x syntax.Expr) bool {
	if il.m.step == nil {
		return true
	}
	statement, _ := il.m.step.Stmt.(*syntax.ExprStmt)
	return statement == nil || statement.X != x
}

// isPlainLocal reports whether p lies in a local that is declared with no initialiser, as a vector in registers is. It
// was given no shared memory and no barrier to keep.
func (il *inliner) isPlainLocal(p place) bool {
	whole := p.node
	for {
		switch x := whole.(type) {
		case *syntax.Index:
			whole = x.X
		case *syntax.Member:
			whole = x.X
		case *syntax.Name:
			o := il.m.instance.ObjectOf(x)
			return p.array == nil && o != nil && o.Kind == sema.Local && o.Decl.Init == nil
		default:
			return false
		}
	}
}

// mayWait reports whether x has no arguments, as a call that only waits, or may run a barrier that is in plain sight.
func (il *inliner) mayWait(x *syntax.Call) bool {
	return len(x.Args) == 0 || il.m.reader.effectsOfCall(x)&waitsForBlock != 0
}

// touchShared records a read through a pointer into shared memory that is the only argument of x, as in
// vector.load(tile + i). A write would race with all that the read does.
func (il *inliner) touchShared(x *syntax.Call, args []place) {
	if len(args) != 1 || !il.m.leadsToShared(args[0]) || !isAddress(args[0]) {
		return
	}
	pointer := il.m.memory.load(args[0])
	il.escape(pointer, x)
	element := il.m.memory.deref(pointer)
	element.node = x
	if isSharedNumber(element) {
		il.m.memory.access(simt.Read, element, il.m.terms.Unknown(term.Data, nil)).Partial = true
	}
}

// isUnderBoundsCheck reports whether the current code is skipped by the threads past the end of the data. It then holds
// no barrier for the whole block.
func (il *inliner) isUnderBoundsCheck() bool {
	return il.isUnder(func(test *term.Term) bool { return test.Has(term.Threads) && test.Has(term.Blocks) })
}

// isForOneThread reports whether the current code is run for one value of threadIdx.x, and so waits for no others.
func (il *inliner) isForOneThread() bool {
	return il.isUnder(func(test *term.Term) bool {
		return test.Op == term.Equal && test.X.Bare().Op == term.Thread && test.X.Bare().N == 0
	})
}

// isUnder reports whether a test that can be computed, and that matches, lets threads into the current code.
func (il *inliner) isUnder(matches func(*term.Term) bool) bool {
	for test := range il.m.terms.Since(il.m.alive, il.m.guard).Conjuncts {
		if !test.Has(term.Opaque|term.DataTest) && matches(test) {
			return true
		}
	}
	return false
}

// sizeOfArgument returns the result of x, if that asks an argument of a class that is not visible for a size.
func (il *inliner) sizeOfArgument(x *syntax.Call, this place) (value, bool) {
	if this.cell == nil || this.vague || len(x.Args) > 1 || !catalog.SizeGetters.Has(x.Ident()) ||
		il.m.instance.ObjectOf(x.Fun) != nil {
		return value{}, false
	}
	argument, axis := il.m.memory.get(this.cell, this.typ).name, ""
	if len(x.Args) == 1 {
		n, isFixed := il.m.instance.Constant(x.Args[0])
		if !isFixed {
			return value{}, false
		}
		axis = strconv.FormatInt(n, 10)
	}
	if argument == "" {
		return value{}, false
	}
	return il.m.inputs.member(argument+"."+x.Ident()+"("+axis+")", unknownType), true
}

// accessorCall runs a call that holds no barrier, and whose result may be the element at its arguments.
func (il *inliner) accessorCall(x *syntax.Call, args []place) place {
	var indexes *term.Term
	for _, p := range args {
		if p.cell != nil && !p.vague {
			indexes = il.m.memory.addIndex(indexes, il.m.memory.load(p))
		}
	}
	if !il.usesResult(x) && len(args) == 1 {
		il.m.memory.presume(x, indexes, nil) // a functor that is run for each element
	}
	v := il.m.memory.load(il.unseenCall(x, args, false))
	v.indexes = indexes
	return il.m.memory.temporary(v)
}

// isSharedNumber reports whether p is one number in shared memory. A callee that is given it reads it, if no more.
func isSharedNumber(p place) bool {
	return p.array != nil && p.array.Shared && (p.typ.IsNumber() || p.typ.Kind == sema.Generic)
}

// passedByValue lists the parameters that no overload of o takes by reference.
func passedByValue(o *sema.Object) []int {
	var byValue []int
	for i := 0; o != nil && len(o.Overloads) > 0 && i < len(o.Overloads[0].Decl.Params); i++ {
		if !slices.ContainsFunc(o.Overloads, func(f *sema.Func) bool {
			return i < len(f.Decl.Params) && sema.IsReference(f.Decl.Params[i].Type) && !f.Decl.Params[i].Type.Const
		}) {
			byValue = append(byValue, i)
		}
	}
	return byValue
}

// unseenCall assumes the most that a function can do to the arguments that it is given.
func (il *inliner) unseenCall(x syntax.Expr, args []place, syncs bool, byValue ...int) place {
	var inputs *term.Term
	var values []value
	for i, p := range args {
		if p.cell == nil && p.typ.Kind != sema.Array && !slices.Contains(byValue, i) {
			il.escape(il.m.memory.address(p), x)
			if isSharedNumber(p) && !syncs && !mayBeAtomic(x) {
				il.m.memory.load(p)
			}
			inputs = il.m.terms.Uninterpreted("", inputs, il.m.terms.Unknown(term.Data, p.offset))
			continue
		}
		v := il.m.memory.load(p)
		values = append(values, v)
		inputs = il.m.terms.Uninterpreted("", inputs, il.m.memory.whole(v))
		il.escape(v, x)
		il.m.trace.Fenced = il.m.trace.Fenced || v.group.kind == gridGroup
		syncs = syncs || v.closure != nil || v.group.kind != noGroup
		if !slices.Contains(byValue, i) && il.isMutable(p) && !il.isIndex(v, x) {
			il.m.memory.havoc(p.cell, term.Exchanged)
		}
	}
	il.m.memory.presumeHanded(x, values)
	il.m.trace.Flushed = il.m.trace.Flushed || !il.usesResult(x)
	if syncs {
		il.m.unseen(x)
	}
	return il.m.memory.temporary(value{term: il.m.terms.Unknown(term.Exchanged, inputs), typ: il.m.instance.TypeOf(x)})
}

// isMutable reports whether a callee could change the local at p through a reference.
// Arguments and pointers are taken to be passed by value.
func (il *inliner) isMutable(p place) bool {
	if p.node == nil || p.cell == nil {
		return false
	}
	o := il.m.instance.ObjectOf(p.node)
	return (o == nil || !o.IsConst()) &&
		(len(p.cell.writes) == 0 || !p.typ.IsAddress() && il.m.memory.get(p.cell, p.typ).name == "")
}

// isIndex reports whether v is taken to be passed to x by value: it is a global thread index, or any other index in a
// call that is made for its result.
func (il *inliner) isIndex(v value, x syntax.Expr) bool {
	isGlobal := v.term.Has(term.Threads) && v.term.Has(term.Blocks)
	return v.cell == nil && isComputed(v.term) && (isGlobal || v.term.Has(term.Threads|term.Blocks) && il.usesResult(x))
}

func (il *inliner) isGlobalIndex(p place) bool {
	if p.cell == nil {
		return false
	}
	v := il.m.memory.get(p.cell, p.typ)
	return v.typ.IsInteger() && v.term.Has(term.Threads) && v.term.Has(term.Blocks) && isComputed(v.term)
}

// escape records that code which is not followed has v, and so the pointers in it.
func (il *inliner) escape(v value, n syntax.Node) {
	if v.closure != nil {
		il.escapeClosure(v.closure)
	}
	if v.cell != nil && il.m.nesting < maxNesting {
		il.m.nesting++
		for _, name := range v.cell.order {
			il.escapeMember(v.cell.parts[name], n)
		}
		il.m.nesting--
	}
	il.m.memory.forget(v)
	if v.array != nil && v.array.Shared {
		il.m.emit(simt.Event{Kind: simt.Gap, Node: n, Clobbers: true})
	}
}

// escapeMember lets a member of a local struct escape, if it leads to another local or to shared memory.
func (il *inliner) escapeMember(member *cell, n syntax.Node) {
	if member == nil || len(member.writes) == 0 && len(member.order) == 0 {
		return
	}
	v := il.m.memory.load(place{cell: member, typ: unknownType})
	if v.cell != nil || v.closure != nil || v.array != nil && v.array.Shared {
		il.escape(v, n)
	}
}

// mayBeAtomic reports whether x calls something whose name says that it is atomic.
func mayBeAtomic(x syntax.Expr) bool {
	call, _ := x.(*syntax.Call)
	return call != nil && containsAny(call.Ident(), "atom", "Atom")
}
