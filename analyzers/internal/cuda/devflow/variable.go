package devflow

import (
	"math"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// maxNesting bounds a chain of declarations that refer to each other.
const maxNesting = 12

// variable returns the place that a name stands for.
func (m *machine) variable(name *syntax.Name) place {
	o, owner := m.Resolve(name)
	if o == nil {
		return m.temporary(m.undeclared(name))
	}
	if p, ok := m.variables[o]; ok {
		return p
	}
	if n, ok := owner.Value(o); ok {
		return m.temporary(value{term: m.Const(n), typ: owner.ObjectType(o)})
	}
	switch {
	case o.Name == "this" && m.frame.this != nil:
		return m.temporary(m.address(*m.frame.this))
	case o.Kind == sema.Field && m.frame.this != nil:
		return m.member(*m.frame.this, o.Name)
	case o.Has(syntax.Shared):
		return m.shared(o)
	case o.Kind == sema.ValueParam:
		return m.temporary(m.symbolicArgument(o, owner))
	case o.Kind != sema.Global && o.Kind != sema.Enumerator:
		return place{typ: m.ObjectType(o)}
	}
	key := static{o, owner}
	if p, ok := m.globals[key]; ok {
		return p
	}
	guard, in := m.guard, m.Instance
	m.guard, m.Instance = m.True, owner
	m.globals[key] = place{typ: m.ObjectType(o)} // for a declaration that refers to itself
	m.nesting++
	if m.nesting < maxNesting {
		m.globals[key] = m.global(o)
	}
	m.nesting--
	m.guard, m.Instance = guard, in
	return m.globals[key]
}

// symbolicArgument returns the value of a template parameter that is not bound to a constant.
func (m *machine) symbolicArgument(param *sema.Object, owner *sema.Instance) value {
	typ, arg := owner.ObjectType(param), owner.Argument(param)
	if p, ok := m.variables[param]; ok { // the kernel's own, to which the host gave a value
		return m.load(p)
	}
	switch {
	case arg.Param != nil:
		return m.convert(m.symbolicArgument(arg.Param, arg.In), typ)
	case arg.Expr != nil:
		return m.convert(m.evalIn(arg.In, arg.Expr), typ)
	}
	return m.guess(param.Name, typ)
}

// evalIn evaluates a constant expression from a declaration in another instance.
func (m *machine) evalIn(in *sema.Instance, x syntax.Expr) value {
	if m.nesting >= maxNesting {
		return m.unknown(unknownType)
	}
	at, outer := m.At, m.Instance
	m.Instance = in
	m.nesting++
	v := m.eval(x)
	m.nesting--
	m.At, m.Instance = at, outer
	return v
}

func (m *machine) global(o *sema.Object) place {
	typ := m.ObjectType(o)
	switch {
	case o.Kind == sema.Enumerator && o.Decl.Init == nil:
		return m.temporary(m.guess("::"+o.Name, typ))
	case o.Kind == sema.Enumerator:
		return m.temporary(m.convert(m.eval(o.Decl.Init), intType))
	case o.IsConst() && o.Decl.Init != nil && typ.Kind != sema.Array:
		return m.temporary(m.initial(typ, o.Decl.Init))
	case o.Has(syntax.Device|syntax.Managed) && !o.Has(syntax.Constant) && typ.Kind != sema.Pointer,
		typ.Kind == sema.Array:
		array := newArray(o.Name, o.Decl, typ)
		array.Variable = o
		if size, assumed := m.sizeOf(typ); !assumed && !size.Has(term.Opaque) {
			array.Bytes = size
		}
		return place{array: array, offset: m.False, typ: typ}
	}
	return m.temporary(m.globalInput(o, typ))
}

// undeclared returns the value of a name from a header that was not read.
func (m *machine) undeclared(name *syntax.Name) value {
	if n, ok := m.Constant(name); ok {
		return value{term: m.Const(n), typ: boolType} // a standard trait
	}
	switch text := name.Ident; {
	case catalog.WarpSizes.Has(text):
		return value{term: m.Const(term.WarpSize), typ: intType}
	case text == "NULL":
		return value{term: m.False, typ: intType}
	case name.Qualifier != nil && m.Written(name).Exact:
		return m.guess(m.Written(name).Text(), unknownType)
	case text == strings.ToUpper(text) && len(name.Args) == 0 && !mayNameThread(text):
		if _, known := m.unknowns[text]; !known {
			m.unknowns[text] = value{
				typ: unknownType, name: text,
				term: m.Symbol(text, term.UnknownArg|term.Undeclared, math.MinInt32, 1<<40),
			}
		}
		return m.unknowns[text]
	}
	return m.unknown(unknownType)
}

// builtinVariable evaluates threadIdx.x and its kin.
func (m *machine) builtinVariable(x *syntax.Member) (value, bool) {
	name, _ := x.X.(*syntax.Name)
	axis := strings.Index("xyz", x.Name.Ident)
	if name == nil || axis < 0 || len(x.Name.Ident) != 1 {
		return value{}, false
	}
	m.At = x
	v := value{typ: uintType}
	switch name.Ident {
	case "threadIdx":
		v.term, m.trace.Uses = m.threadIdx(axis), m.trace.Uses|term.ThreadX<<axis
	case "blockIdx":
		v.term, m.trace.Uses = m.blockIdx(axis), m.trace.Uses|term.BlockX<<axis
	case "blockDim":
		v.term = m.blockDim(axis)
	case "gridDim":
		v.term = m.gridDim(axis)
	}
	return v, v.term != nil
}

func (m *machine) threadIdx(axis int) *term.Term {
	return m.Index(term.Thread, axis, m.trace.Block[axis])
}
func (m *machine) blockIdx(axis int) *term.Term { return m.Index(term.Block, axis, m.gridDim(axis)) }
func (m *machine) blockDim(axis int) *term.Term {
	return m.Extent(term.BlockDim, axis, m.trace.Block[axis])
}
func (m *machine) gridDim(axis int) *term.Term {
	return m.Extent(term.GridDim, axis, m.trace.Grid[axis])
}

// shared returns the place of a __shared__ variable. All extern ones are one array.
func (m *machine) shared(o *sema.Object) place {
	p := place{typ: m.ObjectType(o), offset: m.False}
	if o.Has(syntax.Extern) {
		p.array = m.dynamic
		if DeclOf(p.array) == nil {
			declareArray(p.array, o.Name, o.Decl, p.typ)
		}
		return p
	}
	key := static{o, m.Owner(o)}
	p.array = m.statics[key]
	if p.array == nil {
		p.array = newArray(o.Name, o.Decl, p.typ)
		p.array.Shared = true
		if size, _ := m.sizeOf(p.typ); !size.Has(term.Opaque) {
			p.array.Bytes = size
		}
		for t := p.typ; t.Kind == sema.Array; t = t.Elem {
			p.array.Extents = append(p.array.Extents, m.length(t))
		}
		m.statics[key] = p.array
	}
	return p
}

// declare runs the declaration of one local.
func (m *machine) declare(v *syntax.Var) {
	o := m.Object(v.Name)
	if o == nil || !o.IsVariable() {
		return
	}
	typ, init := m.ObjectType(o), v.Init
	if v.Type.Builtin == "auto" {
		typ = unknownType
	}
	switch {
	case v.Specs.Has(syntax.Shared):
		m.variables[o] = m.shared(o)
	case v.Specs.Has(syntax.Unread), v.Specs.Has(syntax.Static|syntax.Extern) && !o.IsConst():
		m.variables[o] = place{typ: typ}
	case o.IsReference() && init != nil:
		if list, ok := init.(*syntax.List); ok && len(list.Elems) == 1 {
			init = list.Elems[0]
		}
		m.variables[o] = m.place(init)
	case init == nil && (typ.Record == nil || typ.Record.IsPlain()):
		m.variables[o] = place{cell: &cell{}, typ: typ}
	default:
		start := m.initial(typ, init)
		m.define(o, start)
		if typ.Kind == sema.Array {
			m.variables[o] = place{cell: start.cell, typ: typ}
		}
	}
}

// initial returns the value that init, which may be nil, gives a variable of type typ.
func (m *machine) initial(typ *sema.Type, init syntax.Expr) value {
	list, _ := init.(*syntax.List)
	switch {
	case init == nil:
		return m.construct(typ, nil, nil)
	case list == nil && typ.Kind != sema.Array:
		return m.assignable(m.eval(init), typ)
	case list == nil || list.Designated:
		v := m.unknown(typ)
		v.cell = m.temporary(v).cell
		return v
	}
	return m.construct(typ, list.Elems, list)
}

// construct makes a value of type typ from the arguments in x, which may be nil.
func (m *machine) construct(typ *sema.Type, args []syntax.Expr, x syntax.Expr) value {
	switch typ.Kind {
	case sema.Array, sema.Vector, sema.Struct, sema.Opaque:
	default:
		if len(args) == 1 {
			return m.convert(m.eval(args[0]), typ)
		}
		if len(args) == 0 {
			return value{term: m.False, typ: typ}
		}
	}
	places := m.places(args)
	if v, ok := m.libraryObject(typ, places); ok {
		return v
	}
	v := m.unknown(typ)
	if typ.Kind == sema.Array {
		v.term = m.False
	}
	this := m.temporary(v)
	v.cell = this.cell
	if f := constructor(typ.Record, len(args)); f != nil {
		m.inline(f, &this, places, nil, x)
		return v
	}
	for i, p := range places {
		element := m.load(p)
		if name, t := nthField(typ, i); name != "" && (len(args) > 1 || element.typ.Kind != typ.Kind) {
			m.set(v.cell.part(name), m.convert(element, t))
		} else {
			m.escape(element, x)
			m.setWhole(v.cell, value{term: m.Unknown(0, m.whole(element)), typ: typ})
		}
	}
	return v
}

// constructor returns the one constructor of r that takes n arguments, or nil.
func constructor(r *sema.Record, n int) *sema.Func {
	var found *sema.Func
	for i := 0; r != nil && i < len(r.Methods); i++ {
		if f := r.Methods[i]; f.Name == r.Name && f.Decl.HasBody() && len(f.Decl.Params) == n {
			if found != nil {
				return nil
			}
			found = f
		}
	}
	return found
}
