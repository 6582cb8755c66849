package hostflow

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file follows values through the two things that launch wrappers are made of: a parameter pack, and a struct
// whose constructor only stores its arguments.

// packAt returns the position of f's parameter pack, if that is its last parameter. Otherwise it returns -1.
func packAt(f *sema.Func) int {
	last := len(f.Decl.Params) - 1
	if last < 0 || !f.Decl.Params[last].Specs.Has(syntax.Pack) {
		return -1
	}
	return last
}

// launchesPack reports whether f takes a parameter pack, and launches a kernel itself.
func (il *inliner) launchesPack(f *sema.Func) bool {
	if packAt(f) < 0 || !f.Decl.HasBody() {
		return false
	}
	il.in.heap.consult(f)
	f.Body()
	return slices.ContainsFunc(f.Nodes(), func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		return ok && (call.Config != nil || il.in.program.API(call).Takes(catalog.LaunchConfig))
	})
}

// isLaunchWrapper reports whether f takes a parameter pack, and launches a kernel itself or is given one.
func (il *inliner) isLaunchWrapper(f *sema.Func, args []Arg) bool {
	return packAt(f) >= 0 && slices.ContainsFunc(args, isKernel) || il.launchesPack(f)
}

// namesKernel reports whether x is the name of a kernel, as a launch wrapper takes one.
func (p *Program) namesKernel(x syntax.Expr) bool {
	name, _ := syntax.Uncast(cmp.Or(syntax.Addressed(x), x)).(*syntax.Name)
	if name == nil {
		return false
	}
	o := p.Object(name)
	return o != nil && slices.ContainsFunc(o.Overloads, (*sema.Func).IsKernel)
}

// callee returns the function that x calls, or nil. Unlike sema, it also finds a launch wrapper that takes a pack.
func (il *inliner) callee(x *syntax.Call) *sema.Func {
	f, o := il.in.instance.Callee(x), il.in.instance.ObjectOf(x.Fun)
	forwards := il.in.frame.pack != nil || slices.ContainsFunc(x.Args, il.in.program.namesKernel)
	if o == nil || f != nil && !forwards {
		return f
	}
	var wrappers []*sema.Func
	for _, g := range o.Overloads {
		if il.fitsBeforePack(g, x.Args) && (forwards || len(o.Overloads) == 1 && il.launchesPack(g)) {
			wrappers = append(wrappers, g)
		}
	}
	if len(wrappers) != 1 {
		return f
	}
	return wrappers[0]
}

// fitsBeforePack reports whether f is defined with a pack, and its other parameters can take the first of args: none
// wants a struct for a number, or a number for a struct.
func (il *inliner) fitsBeforePack(f *sema.Func, args []syntax.Expr) bool {
	if packAt(f) < 0 || len(args) <= packAt(f) || !f.Decl.HasBody() {
		return false
	}
	f.Body()
	for i, param := range f.Decl.Params[:packAt(f)] {
		wanted, given := il.in.program.TypeOf(param.Type), il.in.instance.TypeOf(args[i])
		if wanted.Kind == sema.Struct && given.IsInteger() || wanted.IsInteger() && given.Kind == sema.Struct {
			return false
		}
	}
	return true
}

// expansion returns the arguments that x stands for, if it passes the running function's pack on unchanged.
func (il *inliner) expansion(x syntax.Expr) ([]Arg, bool) {
	bad, _ := x.(*syntax.Bad)
	if bad == nil || il.in.frame.pack == nil {
		return nil, false
	}
	f := il.in.frame.Func
	mentioned, words := il.in.program.Mentioned(bad), il.in.program.spelling(bad)
	isPack := len(mentioned) == 1 && mentioned[0].Decl == f.Decl.Params[packAt(f)] && words[len(words)-1] == "..."
	return il.in.frame.pack, isPack && (len(words) == 2 || slices.Contains(words, "forward"))
}

// storingConstructor returns a constructor of t that takes n arguments, if all such do no more than copy the same
// parameters to the same members, and t has no destructor. Otherwise it returns nil.
func (om *objectModel) storingConstructor(t *sema.Type, n int) (found *sema.Func) {
	if t.Kind != sema.Struct {
		return nil
	}
	for _, f := range t.Record.Methods {
		switch {
		case f.Name == "~"+t.Record.Name:
			return nil
		case f.Name != t.Record.Name || len(f.Decl.Params) != n:
		case !om.storesLike(f, cmp.Or(found, f)):
			return nil
		default:
			found = f
		}
	}
	return found
}

// storesLike reports whether all that f does is to copy parameters to members, in the same way as other.
func (om *objectModel) storesLike(f, other *sema.Func) bool {
	if !f.Decl.HasBody() || len(f.Decl.Inits) == 0 {
		return false
	}
	om.in.heap.consult(f)
	return len(f.Body().List) == 0 && slices.EqualFunc(f.Decl.Inits, other.Decl.Inits, func(a, b *syntax.Call) bool {
		i := om.storedParam(f, a)
		return i >= 0 && i == om.storedParam(other, b) && a.Ident() == b.Ident()
	})
}

// storedParam returns the position of the parameter that a member initialiser copies, or -1.
func (om *objectModel) storedParam(f *sema.Func, init *syntax.Call) int {
	field := om.in.program.Object(init.Callee())
	if field == nil || field.Kind != sema.Field || field.IsReference() || len(init.Args) != 1 {
		return -1
	}
	o := om.in.program.ObjectOf(syntax.Uncast(init.Args[0]))
	if o == nil {
		return -1
	}
	return slices.Index(f.Decl.Params, o.Decl)
}

// stored returns the object that a storing constructor makes of args.
func (om *objectModel) stored(f *sema.Func, args []Arg) Value {
	var members record
	for _, init := range f.Decl.Inits {
		field := om.in.program.Object(init.Callee())
		om.in.notes(om.in.program.storage(field)).Mixed = true
		v := om.in.operators.convert(args[om.storedParam(f, init)].Value, om.in.instance.ObjectType(field))
		members = append(members, membersAt("."+field.Name, v)...)
	}
	return members
}

// isStoredInPlace reports whether init calls a storing constructor of t itself, so that no copy is made.
func (om *objectModel) isStoredInPlace(t *sema.Type, init syntax.Expr) bool {
	call, _ := init.(*syntax.Call)
	return call != nil && t.Kind == sema.Struct && om.in.instance.IsType(call.Fun) &&
		om.in.instance.TypeOf(call.Fun).Record == t.Record && om.storingConstructor(t, len(call.Args)) != nil
}
