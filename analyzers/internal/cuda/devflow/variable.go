package devflow

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A scope gives each name its place: a local, a global, a shared array or a built-in variable.
type scope struct {
	m       *machine
	globals map[static]place
}

// maxNesting bounds a chain of declarations that refer to each other.
const maxNesting = 12

// read returns the value of a name. Unlike its place, that of a constant needs no cell.
func (sc *scope) read(name *syntax.Name) value {
	sc.m.steps++
	o, owner := sc.m.instance.Resolve(name)
	p, isLocal := sc.m.variables[o]
	if !isLocal {
		v, isConstant := sc.folded(o, owner)
		if isConstant {
			return v
		}
		p = sc.variable(name)
	}
	p.node = name
	return sc.m.memory.load(p)
}

// folded returns the value of o, which may be nil, if that is a constant in the instance that declares it.
func (sc *scope) folded(o *sema.Object, owner *sema.Instance) (value, bool) {
	if o == nil {
		return value{}, false
	}
	n, ok := owner.Value(o)
	if !ok {
		return value{}, false
	}
	return value{term: sc.m.terms.Const(n), typ: owner.ObjectType(o)}, true
}

// variable returns the place that a name stands for.
func (sc *scope) variable(name *syntax.Name) place {
	o, owner := sc.m.instance.Resolve(name)
	if o == nil {
		return sc.m.memory.temporary(sc.undeclared(name))
	}
	if p, ok := sc.m.variables[o]; ok {
		return p
	}
	v, isConstant := sc.folded(o, owner)
	if isConstant {
		return sc.m.memory.temporary(v)
	}
	switch {
	case o.Name == "this" && sc.m.frame.this != nil:
		return sc.m.memory.temporary(sc.m.memory.address(*sc.m.frame.this))
	case o.Kind == sema.Field && sc.m.frame.this != nil:
		return sc.m.memory.member(*sc.m.frame.this, o.Name)
	case o.Has(syntax.Shared):
		return sc.shared(o)
	case o.Kind == sema.Function:
		return sc.m.memory.temporary(sc.function(o))
	case o.Kind == sema.ValueParam:
		return sc.m.memory.temporary(sc.symbolicArgument(o, owner))
	case o.Kind != sema.Global && o.Kind != sema.Enumerator:
		return place{typ: sc.m.instance.ObjectType(o)}
	}
	key := static{variable: o, instance: owner}
	if p, ok := sc.globals[key]; ok {
		return p
	}
	guard, in := sc.m.guard, sc.m.instance
	sc.m.guard, sc.m.instance = sc.m.terms.True, owner
	sc.globals[key] = place{typ: sc.m.instance.ObjectType(o)} // for a declaration that refers to itself
	sc.m.nesting++
	if sc.m.nesting < maxNesting {
		sc.globals[key] = sc.global(o)
	}
	sc.m.nesting--
	sc.m.guard, sc.m.instance = guard, in
	return sc.globals[key]
}

// symbolicArgument returns the value of a template parameter that is not bound to a constant.
func (sc *scope) symbolicArgument(param *sema.Object, owner *sema.Instance) value {
	typ, arg := owner.ObjectType(param), owner.Argument(param)
	if p, ok := sc.m.variables[param]; ok { // the kernel's own, to which the host gave a value
		return sc.m.memory.load(p)
	}
	switch {
	case arg.Param != nil:
		return sc.m.convert(sc.symbolicArgument(arg.Param, arg.In), typ)
	case arg.Expr != nil:
		return sc.m.convert(sc.evalIn(arg.In, arg.Expr), typ)
	}
	return sc.m.memory.guess(param.Name, typ)
}

// evalIn evaluates a constant expression from a declaration in another instance.
func (sc *scope) evalIn(in *sema.Instance, x syntax.Expr) value {
	if sc.m.nesting >= maxNesting {
		return sc.m.memory.unknown(unknownType)
	}
	at, outer := sc.m.terms.At, sc.m.instance
	sc.m.instance = in
	sc.m.nesting++
	v := sc.m.eval(x)
	sc.m.nesting--
	sc.m.terms.At, sc.m.instance = at, outer
	return v
}

func (sc *scope) global(o *sema.Object) place {
	typ := sc.m.instance.ObjectType(o)
	switch {
	case o.Kind == sema.Enumerator && o.Decl.Init == nil:
		return sc.m.memory.temporary(sc.m.memory.guess("::"+o.Name, typ))
	case o.Kind == sema.Enumerator:
		return sc.m.memory.temporary(sc.m.convert(sc.m.eval(o.Decl.Init), intType))
	case o.IsConst() && o.Decl.Init != nil && typ.Kind != sema.Array:
		return sc.m.memory.temporary(sc.initial(typ, o.Decl.Init))
	case o.Has(syntax.Device|syntax.Managed) && !o.Has(syntax.Constant) && typ.Kind != sema.Pointer,
		typ.Kind == sema.Array:
		array := newArray(o.Name, o.Decl, typ)
		array.Variable = o
		size, assumed := sc.m.sizeOf(typ)
		if !assumed && !size.Has(term.Opaque) {
			array.Bytes = size
		}
		return place{array: array, offset: sc.m.terms.False, typ: typ}
	}
	return sc.m.memory.temporary(sc.m.inputs.globalInput(o, typ))
}

// undeclared returns the value of a name from a header that was not read.
func (sc *scope) undeclared(name *syntax.Name) value {
	n, ok := sc.m.instance.Constant(name)
	if ok {
		return value{term: sc.m.terms.Const(n), typ: boolType} // a standard trait
	}
	vector, ok := sc.builtinVector(name)
	if ok {
		return vector
	}
	variable, axis := catalog.HIPBuiltin(name.Ident)
	if variable != "" {
		sc.m.terms.At = name
		return value{term: sc.builtin(variable, axis), typ: uintType}
	}
	switch text := name.Ident; {
	case catalog.WarpSizes.Has(text):
		return value{term: sc.m.terms.Const(sc.m.trace.Lanes()), typ: intType}
	case text == "NULL":
		return value{term: sc.m.terms.False, typ: intType}
	case (name.Qualifier != nil || len(name.Args) > 0) && sc.m.file.Written(name).Exact:
		return sc.m.memory.guess(sc.m.file.Written(name).Text(), unknownType)
	case len(name.Args) == 0 && namesConstant(text):
		if _, known := sc.m.unknowns[text]; !known {
			n := sc.m.inputs.host.named(text)
			if n == nil {
				n = sc.m.terms.Symbol(text, term.UnknownArg|term.Undeclared, math.MinInt32, 1<<40)
			}
			sc.m.unknowns[text] = value{typ: unknownType, name: text, term: n}
		}
		return sc.m.unknowns[text]
	}
	return sc.m.memory.unknown(unknownType)
}

// builtinVariable evaluates threadIdx.x and its kin.
func (sc *scope) builtinVariable(x *syntax.Member) (value, bool) {
	name, _ := x.X.(*syntax.Name)
	axis := strings.Index(axisNames, x.Name.Ident)
	if name == nil || axis < 0 || len(x.Name.Ident) != 1 {
		return value{}, false
	}
	sc.m.terms.At = x
	v := value{term: sc.builtin(name.Ident, axis), typ: uintType}
	return v, v.term != nil
}

// builtin returns one axis of a built-in variable, and notes that it is read. It returns nil for any other name.
func (sc *scope) builtin(name string, axis int) *term.Term {
	switch name {
	case "threadIdx":
		sc.m.trace.Uses |= term.ThreadX << axis
		return sc.threadIdx(axis)
	case "blockIdx":
		sc.m.trace.Uses |= term.BlockX << axis
		return sc.blockIdx(axis)
	case "blockDim":
		return sc.blockDim(axis)
	case "gridDim":
		return sc.gridDim(axis)
	}
	return nil
}

func (sc *scope) threadIdx(axis int) *term.Term {
	return sc.m.terms.Index(term.Thread, axis, sc.m.trace.Block[axis])
}
func (sc *scope) blockIdx(axis int) *term.Term {
	return sc.m.terms.Index(term.Block, axis, sc.gridDim(axis))
}
func (sc *scope) blockDim(axis int) *term.Term {
	return sc.m.terms.Extent(term.BlockDim, axis, sc.m.trace.Block[axis])
}
func (sc *scope) gridDim(axis int) *term.Term {
	return sc.m.terms.Extent(term.GridDim, axis, sc.m.trace.Grid[axis])
}

// shared returns the place of a __shared__ variable. All extern ones are one array.
func (sc *scope) shared(o *sema.Object) place {
	p := place{typ: sc.m.instance.ObjectType(o).AsArray(), offset: sc.m.terms.False}
	if o.Has(syntax.Extern) {
		p.array = sc.m.dynamic
		if DeclOf(p.array) == nil {
			declareArray(p.array, o.Name, o.Decl, p.typ)
		}
		return p
	}
	p.array = sc.static(static{variable: o, instance: sc.m.instance.Owner(o)}, o.Name, o.Decl, p.typ)
	return p
}

// sharedMember returns the array that stands for a member of a shared struct.
func (sc *scope) sharedMember(whole *simt.Array, name string, typ *sema.Type) *simt.Array {
	array := sc.static(static{whole: whole, member: name}, whole.Name+"."+name, DeclOf(whole), typ)
	array.Member = true
	return array
}

// static returns the shared array for a key, which it declares if that is new.
func (sc *scope) static(key static, name string, decl *syntax.Var, typ *sema.Type) *simt.Array {
	array := sc.m.statics[key]
	if array != nil {
		return array
	}
	array = newArray(name, decl, typ)
	array.Shared = true
	size, _ := sc.m.sizeOf(typ)
	if !size.Has(term.Opaque) {
		array.Bytes = size
	}
	for t := typ; t.Kind == sema.Array; t = t.Elem {
		array.Extents = append(array.Extents, sc.m.length(t))
	}
	sc.m.statics[key] = array
	return array
}

func (sc *scope) declareAll(d *syntax.Decl) {
	if d.IsBinding() {
		sc.bind(d.Vars[0], d.Vars[1:])
		return
	}
	for _, v := range d.Vars {
		sc.declare(v)
	}
}

// bind runs the structured binding of names to the parts of whole.
func (sc *scope) bind(whole *syntax.Var, names []*syntax.Var) {
	p := sc.m.memory.place(whole.Init)
	if !sema.IsReference(whole.Type) {
		v := sc.m.memory.load(p)
		p = place{cell: &cell{}, typ: v.typ}
		sc.m.memory.set(p.cell, v)
	}
	for i, name := range names {
		member, _ := p.typ.Part(i)
		o := sc.m.file.Object(name.Name)
		if o != nil {
			sc.m.variables[o] = sc.m.memory.member(p, cmp.Or(member, sema.TupleElement(i)))
		}
	}
}

// declare runs the declaration of one local.
func (sc *scope) declare(v *syntax.Var) {
	o := sc.m.file.Object(v.Name)
	if o == nil || !o.IsVariable() {
		return
	}
	typ, init := sc.m.instance.ObjectType(o), v.Init
	if v.Type.Builtin == "auto" {
		typ = unknownType
	}
	if v.Type.Name != nil && catalog.LockGuards.Has(v.Type.Name.Ident) {
		sc.m.trace.Fenced = true
	}
	switch {
	case v.Specs.Has(syntax.Shared):
		sc.m.variables[o] = sc.shared(o)
	case v.Specs.Has(syntax.Unread), v.Specs.Has(syntax.Static|syntax.Extern) && !o.IsConst():
		sc.m.variables[o] = place{typ: typ}
	case o.IsReference() && init != nil:
		if list, ok := init.(*syntax.List); ok && len(list.Elems) == 1 {
			init = list.Elems[0]
		}
		sc.m.variables[o] = sc.m.memory.place(init)
	case init == nil && startsUnset(typ) && !catalog.SharedMemoryClasses.Has(classOf(typ)):
		sc.m.variables[o] = place{cell: &cell{}, typ: typ}
	case v.Specs.Has(syntax.Constexpr) && (typ.IsInteger() || typ.Kind == sema.Bool):
		sc.m.memory.define(o, sc.constant(o.Name, typ, init))
	default:
		start := sc.initial(typ, init)
		sc.m.memory.define(o, start)
		n := start.term.Bare()
		if n.Has(term.UniformLoad) && !n.Has(term.Varying) && sc.m.trace.Names[n] == "" {
			sc.m.trace.Names[n] = o.Name
		}
		if typ.Kind == sema.Array {
			sc.m.variables[o] = place{cell: start.cell, typ: typ}
		}
	}
}

// startsUnset reports whether no code runs for a variable of type t that is declared with no initialiser.
func startsUnset(t *sema.Type) bool {
	hasInitialiser := func(field *sema.Object) bool { return field.Decl.Init != nil }
	return t.Record == nil || t.Record.IsPlain() && !slices.ContainsFunc(t.Record.Fields, hasInitialiser)
}

// constant returns the value of a constexpr integer. The compiler works it out, so it has no effects, and is the same
// in all threads even if it is not known.
func (sc *scope) constant(name string, typ *sema.Type, init syntax.Expr) value {
	events := len(sc.m.trace.Events)
	v := sc.initial(typ, init)
	sc.m.trace.Events = sc.m.trace.Events[:events]
	if v.term.Has(term.Opaque) {
		lo, hi := wrapping(typ).Bounds()
		if typ.Kind == sema.Bool {
			hi = 1
		}
		v.term = sc.m.terms.Symbol(name, term.UnknownArg, max(lo, 0), min(hi, math.MaxInt32))
	}
	return v
}

// initial returns the value that init, which may be nil, gives a variable of type typ.
func (sc *scope) initial(typ *sema.Type, init syntax.Expr) value {
	list, _ := init.(*syntax.List)
	switch {
	case init == nil:
		return sc.construct(typ, nil, nil)
	case list == nil && typ.Kind != sema.Array:
		return sc.m.assignable(sc.m.eval(init), typ)
	case list == nil || list.Designated:
		if list != nil {
			sc.m.inliner.unseenCall(list, sc.m.inliner.values(list.Elems), false)
		}
		v := sc.m.memory.unknown(typ)
		v.cell = sc.m.memory.temporary(v).cell
		return v
	}
	return sc.construct(typ, list.Elems, list)
}

// construct makes a value of type typ from the arguments in x, which may be nil.
func (sc *scope) construct(typ *sema.Type, args []syntax.Expr, x syntax.Expr) value {
	switch typ.Kind {
	case sema.Array, sema.Vector, sema.Struct, sema.Opaque:
	default:
		if len(args) == 1 {
			return sc.m.convert(sc.m.eval(args[0]), typ)
		}
		if len(args) == 0 {
			return value{term: sc.m.terms.False, typ: typ}
		}
	}
	places := sc.m.inliner.places(args)
	object, ok := sc.m.library.libraryObject(typ, places, x)
	if ok {
		return object
	}
	v := sc.m.memory.unknown(typ)
	if typ.Kind == sema.Array {
		v.term = sc.m.terms.False
	}
	this := sc.m.memory.temporary(v)
	v.cell = this.cell
	if sc.m.inliner.runConstructor(this, places, x) || sc.m.memory.setCoordinates(this, places) {
		return v
	}
	if typ.Record != nil && typ.Record.IsAggregate() {
		sc.m.inliner.initialiseMembers(this, nil)
	}
	for i, p := range places {
		name, t := typ.Part(i)
		if typ.Member(name).Reference && p.typ.Record != typ.Record {
			sc.m.memory.bindMember(this, name, p)
			continue
		}
		element := sc.m.memory.load(p)
		if name != "" && (len(args) > 1 || element.typ.Kind != typ.Kind) {
			sc.m.memory.set(v.cell.part(name), sc.m.convert(element, t))
		} else {
			sc.m.inliner.escape(element, x)
			sc.m.memory.setWhole(v.cell, value{term: sc.m.terms.Unknown(0, sc.m.memory.whole(element)), typ: typ})
		}
	}
	return v
}
