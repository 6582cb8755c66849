package sema

import (
	"math"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// TypeOf returns the type of x or, if x is a type, the type that it names.
func (info *Info) TypeOf(x syntax.Expr) *Type {
	switch x := x.(type) { // not worth remembering
	case nil:
		return unknownType
	case *syntax.Literal:
		return literalType(x.Text)
	case *syntax.Name:
		return info.nameType(x)
	}
	t, ok := info.types[x]
	if !ok {
		t = info.typeOf(x)
		info.types[x] = t
	}
	return t
}

// IsType reports whether x names a type, as far as can be told.
func (info *Info) IsType(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Type:
		return true
	case *syntax.Name:
		if o := info.Object(x); o != nil {
			return o.Kind == TypeName
		}
		return x.Ident != "" && wellKnownType(x.Ident) != nil
	}
	return false
}

// ObjectType returns the type of a variable, or the type that o names.
func (info *Info) ObjectType(o *Object) *Type {
	if o.typ != nil {
		return o.typ
	}
	o.typ = unknownType // for a declaration that refers to itself
	info.depth++
	if o.Decl != nil && info.depth < syntax.MaxDepth {
		o.typ = info.declaredType(o)
	}
	info.depth--
	return o.typ
}

func (info *Info) declaredType(o *Object) *Type {
	v := o.Decl
	switch {
	case v.Specs.Has(syntax.TypeParam):
		return &Type{Kind: Generic, Name: o.Name}
	case v.Type.Builtin != "auto":
		if o.Kind == Param && !o.IsReference() {
			return info.TypeOf(v.Type).Decay()
		}
		return info.TypeOf(v.Type)
	case o.over != nil:
		return info.TypeOf(o.over).Element()
	case o.IsReference():
		return info.TypeOf(v.Init)
	}
	if list, ok := v.Init.(*syntax.List); ok && len(list.Elems) == 1 {
		return info.TypeOf(list.Elems[0]).Decay()
	}
	return info.TypeOf(v.Init).Decay()
}

func (info *Info) nameType(name *syntax.Name) *Type {
	if o := info.Object(name); o != nil {
		return info.ObjectType(o)
	}
	switch name.Ident {
	case "threadIdx", "blockIdx", "blockDim", "gridDim":
		return dim3Type
	case "warpSize":
		return intType
	case "":
		return unknownType
	}
	if t := wellKnownType(name.Ident); t != nil {
		return t
	}
	return unknownType
}

// NamedType returns the type that name stands for where only a type can stand.
func (info *Info) NamedType(name *syntax.Name) *Type {
	if o := info.Object(name); o != nil && o.Kind == TypeName || o == nil && info.IsType(name) {
		return info.nameType(name)
	}
	t := &Type{Kind: Opaque, Name: name.Ident}
	if len(name.Qualifiers) > 0 {
		t.Namespace = name.Qualifiers[0]
	}
	if len(name.Args) > 0 {
		t.Elem = info.TypeArgument(name.Args[0])
	}
	if len(name.Args) > 1 {
		t.Len = name.Args[1]
	}
	return t
}

// TypeArgument returns the type that a template argument names.
func (info *Info) TypeArgument(arg syntax.Expr) *Type {
	if name, ok := arg.(*syntax.Name); ok {
		return info.NamedType(name)
	}
	return info.TypeOf(arg)
}

func (info *Info) writtenType(w *syntax.Type) *Type {
	var t *Type
	switch {
	case w.Name != nil:
		t = info.NamedType(w.Name)
	case w.Record != nil && info.records[w.Record] != nil:
		t = info.records[w.Record].typ
	case w.Enum != nil:
		t = &Type{Kind: Enum, Name: "enum"}
	case w.Decltype != nil:
		t = info.TypeOf(w.Decltype)
	default:
		t = builtinType(w.Builtin)
	}
	for _, d := range w.Derived {
		switch d.Kind {
		case syntax.Pointer:
			t = PointerTo(t)
		case syntax.Array:
			t = &Type{Kind: Array, Elem: t, Len: d.Len}
		case syntax.Function:
			t = unknownType
		case syntax.Reference:
		}
	}
	return t
}

func (info *Info) typeOf(x syntax.Expr) *Type {
	switch x := x.(type) {
	case *syntax.Type:
		return info.writtenType(x)
	case *syntax.Paren:
		return info.TypeOf(x.X)
	case *syntax.Cast:
		return info.TypeOf(x.Type)
	case *syntax.New:
		return PointerTo(info.TypeOf(x.Type))
	case *syntax.Assign:
		return info.TypeOf(x.X)
	case *syntax.Index:
		return info.TypeOf(x.X).Element()
	case *syntax.Unary:
		return info.unaryType(x)
	case *syntax.Binary:
		return info.binaryType(x)
	case *syntax.Choice:
		a, b := info.TypeOf(x.Then).Decay(), info.TypeOf(x.Else).Decay()
		if a.Kind == Pointer || a == b {
			return a
		}
		return Arithmetic(a, b)
	case *syntax.Member:
		return info.memberType(x)
	case *syntax.Call:
		return info.resultType(x)
	}
	return unknownType
}

func (info *Info) unaryType(x *syntax.Unary) *Type {
	switch x.Op {
	case "!":
		return boolType
	case "sizeof":
		return sizeType
	case "&":
		return PointerTo(info.TypeOf(x.X))
	case "*":
		return info.TypeOf(x.X).Element()
	case "++", "--":
		return info.TypeOf(x.X)
	case "+", "-", "~":
		return Arithmetic(info.TypeOf(x.X), intType)
	}
	return voidType
}

func (info *Info) binaryType(x *syntax.Binary) *Type {
	switch x.Op {
	case "&&", "||", "==", "!=", "<", ">", "<=", ">=":
		return boolType
	case ",":
		return info.TypeOf(x.Y)
	case "<<", ">>":
		return Arithmetic(info.TypeOf(x.X), intType)
	}
	a, b := info.TypeOf(x.X), info.TypeOf(x.Y)
	switch {
	case a.IsAddress() && b.IsAddress():
		return longType
	case a.IsAddress():
		return a.Decay()
	case b.IsAddress():
		return b.Decay()
	}
	return Arithmetic(a, b)
}

// Arithmetic returns the type in which operands of types a and b are combined.
func Arithmetic(a, b *Type) *Type {
	if a.Kind != Floating && b.Kind == Floating || a.Kind == b.Kind && b.Size > a.Size {
		a, b = b, a
	}
	switch {
	case a.Kind == Floating && (b.Kind == Floating || b.IsInteger()):
		return a
	case !a.IsInteger() || !b.IsInteger():
		return unknownType
	case a.Size < 4 && b.Size < 4:
		return intType
	case b.Size > a.Size || b.Size == a.Size && b.Unsigned:
		return b
	}
	return a
}

func (info *Info) memberType(x *syntax.Member) *Type {
	if o := info.ObjectOf(x); o != nil {
		return info.ObjectType(o)
	}
	t := info.TypeOf(x.X)
	if x.Arrow {
		t = t.Element()
	}
	if t.Kind == Vector {
		return t.Elem
	}
	return unknownType
}

func (info *Info) resultType(call *syntax.Call) *Type {
	if info.IsType(call.Fun) {
		return info.TypeOf(call.Fun)
	}
	if f := info.Callee(call); f != nil {
		f.Body()
		return info.instantiate(info.TypeOf(f.Decl.Result), f, call.Callee())
	}
	switch fun := syntax.Unparen(call.Fun).(type) {
	case *syntax.Member:
		return info.methodType(fun)
	case *syntax.Name:
		switch t := info.NamedType(fun); {
		case t.IsContainer():
			return t
		case fun.Ident == "make_unique" && t.Elem != nil:
			return &Type{Kind: Opaque, Name: "unique_ptr", Namespace: t.Namespace, Elem: t.Elem}
		case (fun.Ident == "min" || fun.Ident == "max") && len(call.Args) == 2:
			return Arithmetic(info.TypeOf(call.Args[0]), info.TypeOf(call.Args[1]))
		case fun.Ident == "raw_pointer_cast" && len(call.Args) == 1:
			return info.TypeOf(call.Args[0])
		case fun.Ident == "atoi" || fun.Ident == "stoi":
			return intType
		}
	}
	return unknownType
}

// instantiate returns t, or a pointer to it, with f's type parameter as name spells it out.
func (info *Info) instantiate(t *Type, f *Func, name *syntax.Name) *Type {
	if t.Kind != Generic && t.Element().Kind != Generic {
		return t
	}
	for i, param := range f.Decl.Template {
		if o := info.Object(param.Name); o != nil && name != nil && i < len(name.Args) {
			if formal := info.ObjectType(o); t == formal {
				return info.TypeArgument(name.Args[i])
			} else if t.Kind == Pointer && t.Elem == formal {
				return PointerTo(info.TypeArgument(name.Args[i]))
			}
		}
	}
	return unknownType
}

// methodType knows the methods of containers, smart pointers and PyTorch's tensors.
func (info *Info) methodType(m *syntax.Member) *Type {
	t := info.TypeOf(m.X)
	if m.Arrow {
		t = t.Element()
	}
	switch name := m.Name.Ident; {
	case (name == "data_ptr" || name == "data" || name == "mutable_data_ptr" || name == "const_data_ptr") &&
		len(m.Name.Args) == 1:
		return PointerTo(info.TypeArgument(m.Name.Args[0]))
	case t.Name == "Tensor" && (name == "numel" || name == "size" || name == "stride" || name == "dim"):
		return longType
	case t.IsContainer() && name == "data", t.IsSmartPointer() && name == "get":
		return PointerTo(t.Element())
	case t.IsContainer() && name == "size":
		return sizeType
	case t.IsContainer() && (name == "at" || name == "front" || name == "back"):
		return t.Elem
	}
	return unknownType
}

func literalType(text string) *Type {
	switch {
	case text == "true" || text == "false":
		return boolType
	case text == "nullptr":
		return PointerTo(voidType)
	case text == `"`:
		return stringType
	case strings.HasSuffix(text, "'"):
		return charType
	case token.IsFloat(text):
		if strings.HasSuffix(text, "f") || strings.HasSuffix(text, "F") {
			return floatType
		}
		return doubleType
	}
	value, suffix, ok := token.Integer(text)
	unsigned := strings.Contains(suffix, "u") || text[0] == '0' && value > math.MaxInt32 && value <= math.MaxUint32
	switch wide := !ok || strings.ContainsAny(suffix, "lz") || value > math.MaxUint32; {
	case unsigned && wide:
		return sizeType
	case unsigned:
		return uintType
	case wide || value > math.MaxInt32:
		return longType
	}
	return intType
}
