package sema

import (
	"cmp"
	"math"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// TypeOf returns the type of x or, if x is a type, the type that it names.
func (in *Instance) TypeOf(x syntax.Expr) *Type {
	switch x := x.(type) { // not worth remembering
	case nil:
		return unknownType
	case *syntax.Literal:
		return literalType(x.Text)
	case *syntax.Name:
		return in.nameType(x)
	}
	if in != in.info.root {
		return remember(&in.memo().types, x, unknownType, in.typeOf)
	}
	t, ok := in.info.types[x]
	if !ok {
		t = in.typeOf(x)
		in.info.types[x] = t
	}
	return t
}

// IsType reports whether x names a type, as far as can be told.
func (in *Instance) IsType(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Type:
		return true
	case *syntax.Name:
		o, _ := in.Resolve(x)
		if o != nil {
			return o.Kind == TypeName
		}
		return libraryType(x) != nil
	}
	return false
}

// ObjectType returns the type of a variable, or the type that o names.
func (in *Instance) ObjectType(o *Object) *Type {
	owner := in.owner(o.template)
	if owner != in.info.root {
		return remember(&owner.memo().objectTypes, o, unknownType, owner.declaredType)
	}
	if o.typ == nil {
		o.typ = unknownType // for a declaration that refers to itself
		o.typ = owner.declaredType(o)
	}
	return o.typ
}

func (in *Instance) declaredType(o *Object) *Type {
	defer in.info.leave()
	if !in.info.enter() {
		return unknownType
	}
	v := o.Decl
	switch {
	case o.record != nil && o.Kind == Param:
		return PointerTo(in.recordType(o.record))
	case v == nil && o.enum != nil:
		return in.enumType(o.enum)
	case v == nil && o.Kind == TypeName:
		return in.classType(o)
	case v == nil:
		return unknownType
	case v.Specs.Has(syntax.TypeParam):
		return in.paramType(o)
	case v.Type.Builtin != "auto":
		if o.Kind == Param && !o.IsReference() {
			return in.TypeOf(v.Type).Decay()
		}
		return in.TypeOf(v.Type)
	case o.over != nil:
		return in.TypeOf(o.over).Element()
	case o.IsReference():
		return in.TypeOf(v.Init)
	}
	return in.TypeOf(soleElement(v.Init)).Decay()
}

// soleElement returns the one element of a list in braces or parentheses, or else x itself.
func soleElement(x syntax.Expr) syntax.Expr {
	if list, ok := x.(*syntax.List); ok && len(list.Elems) == 1 {
		return list.Elems[0]
	}
	return x
}

func (in *Instance) paramType(o *Object) *Type {
	if in == in.info.root {
		return &Type{Kind: Generic, Name: o.Name, param: o}
	}
	t := in.Argument(o).Type
	if t != nil {
		return t
	}
	return in.info.ObjectType(o)
}

func (in *Instance) enumType(e *syntax.Enum) *Type {
	t := &Type{Kind: Enum, Name: "enum", Elem: intType}
	if e.Name != nil {
		t.Name = e.Name.Ident
	}
	if e.Base != nil {
		t.Elem = in.TypeOf(e.Base)
	}
	return t
}

func (in *Instance) nameType(name *syntax.Name) *Type {
	o, owner := in.Resolve(name)
	if o != nil {
		return owner.ObjectType(o)
	}
	switch name.Ident {
	case "threadIdx", "blockIdx", "blockDim", "gridDim":
		return dim3Type
	case "warpSize":
		return intType
	}
	t := libraryType(name)
	if t != nil {
		return t
	}
	return unknownType
}

// NamedType returns the type that name stands for where only a type can stand.
func (in *Instance) NamedType(name *syntax.Name) *Type {
	o, owner := in.Resolve(name)
	// A parameter with arguments of its own stands for a template, which is not followed.
	if o != nil && o.Kind == TypeName && (name.Args == nil || !o.Has(syntax.TypeParam)) {
		t := owner.ObjectType(o)
		if repeatsHandle(o, t) {
			return &Type{Kind: Opaque, Name: o.Name, In: in}
		}
		return t
	}
	if name.Qualifier == nil && name.Args == nil { // not worth remembering
		return in.undeclaredType(name)
	}
	return remember(&in.memo().undeclared, name, unknownType, in.undeclaredType)
}

// repeatsHandle reports whether the alias o for t declares one of the toolkit's handles as the toolkit does, which
// spares a header the #include: using cudaStream_t = struct CUstream_st *.
func repeatsHandle(o *Object, t *Type) bool {
	return t.Kind == Pointer && strings.HasSuffix(t.Elem.Name, "_st") && catalog.LibraryOf(o.Name) != nil
}

func (in *Instance) undeclaredType(name *syntax.Name) *Type {
	known := cmp.Or(libraryType(name), in.traitType(name))
	if known != nil && in.ObjectOf(name) == nil {
		return known
	}
	t := &Type{Kind: Opaque, Name: name.Ident, Namespace: name.Namespace(), In: in}
	if name.HasArgs() || in.mayBeClass(name.Qualifier) {
		t.args = in.opaqueArguments(name)
	}
	if len(name.Args) > 0 {
		t.Elem = in.TypeArgument(name.Args[0])
	}
	if len(name.Args) > 1 {
		t.Len = name.Args[1]
		t.Count, _ = in.Constant(t.Len)
	}
	return t
}

// TypeArgument returns the type that a template argument names.
func (in *Instance) TypeArgument(arg syntax.Expr) *Type {
	if name, ok := arg.(*syntax.Name); ok {
		return in.NamedType(name)
	}
	return in.TypeOf(arg)
}

// Measured returns the type that sizeof measures, given its operand.
func (in *Instance) Measured(operand syntax.Expr) *Type {
	name, ok := syntax.Unparen(operand).(*syntax.Name)
	if ok && in.ObjectOf(name) == nil {
		return in.NamedType(name)
	}
	return in.TypeOf(operand)
}

func (in *Instance) writtenType(w *syntax.Type) *Type {
	var t *Type
	switch {
	case w.Name != nil:
		t = in.NamedType(w.Name)
	case w.Record != nil && in.info.records[w.Record] != nil:
		t = in.recordType(in.info.records[w.Record])
	case w.Enum != nil:
		t = in.enumType(w.Enum)
	case w.Decltype != nil:
		t = in.TypeOf(w.Decltype)
	default:
		t = builtinType(w.Builtin)
	}
	for _, d := range w.Derived {
		switch d.Kind {
		case syntax.Pointer:
			t = PointerTo(t)
		case syntax.Array:
			t = in.arrayOf(t, d.Len)
		case syntax.Function:
			t = unknownType
		case syntax.Reference:
		}
	}
	return t
}

func (in *Instance) arrayOf(elem *Type, length syntax.Expr) *Type {
	count, _ := in.Constant(length)
	return &Type{Kind: Array, Elem: elem, Len: length, Count: count, In: in}
}

func (in *Instance) typeOf(x syntax.Expr) *Type {
	switch x := x.(type) {
	case *syntax.Type:
		return in.writtenType(x)
	case *syntax.Paren:
		return in.TypeOf(x.X)
	case *syntax.Cast:
		return in.TypeOf(x.Type)
	case *syntax.New:
		return PointerTo(in.TypeOf(x.Type))
	case *syntax.Assign:
		return in.TypeOf(x.X)
	case *syntax.Index:
		if in.IsType(x.X) { // T[4], where an expression could stand too
			return in.arrayOf(in.TypeOf(x.X), x.I)
		}
		if inner, ok := x.X.(*syntax.Index); ok && in.IsType(inner.X) {
			return in.arrayOf(in.arrayOf(in.TypeOf(inner.X), x.I), inner.I)
		}
		return in.TypeOf(x.X).Element()
	case *syntax.Unary:
		return in.unaryType(x)
	case *syntax.Binary:
		return in.binaryType(x)
	case *syntax.Choice:
		a, b := in.TypeOf(x.Then).Decay(), in.TypeOf(x.Else).Decay()
		if a.Kind == Pointer || a == b {
			return a
		}
		return Arithmetic(a, b)
	case *syntax.Member:
		return in.memberType(x)
	case *syntax.Call:
		return in.resultType(x)
	}
	return unknownType
}

func (in *Instance) unaryType(x *syntax.Unary) *Type {
	switch x.Op {
	case "!":
		return boolType
	case "sizeof":
		return sizeType
	case "&":
		return PointerTo(in.TypeOf(x.X))
	case "*":
		return in.TypeOf(x.X).Element()
	case "++", "--":
		return in.TypeOf(x.X)
	case "+", "-", "~":
		return Arithmetic(in.TypeOf(x.X), intType)
	}
	return voidType
}

func (in *Instance) binaryType(x *syntax.Binary) *Type {
	switch x.Op {
	case "&&", "||", "==", "!=", "<", ">", "<=", ">=":
		return boolType
	case ",":
		return in.TypeOf(x.Y)
	case "<<", ">>":
		return Arithmetic(in.TypeOf(x.X), intType)
	}
	a, b := in.TypeOf(x.X), in.TypeOf(x.Y)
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

func (in *Instance) memberType(x *syntax.Member) *Type {
	o, owner := in.Resolve(x)
	if o != nil {
		return owner.ObjectType(o)
	}
	t := in.receiverType(x)
	if t.Kind == Vector {
		return t.Elem
	}
	return unknownType
}

// receiverType returns the type whose member x names.
func (in *Instance) receiverType(x *syntax.Member) *Type {
	if x.Arrow {
		return in.TypeOf(x.X).Element()
	}
	return in.TypeOf(x.X)
}

func (in *Instance) resultType(call *syntax.Call) *Type {
	defer in.info.leave()
	if !in.info.enter() {
		return unknownType
	}
	if in.IsType(call.Fun) {
		return in.TypeOf(call.Fun)
	}
	f := in.Callee(call)
	if f != nil {
		t := in.Called(f, call).TypeOf(f.Decl.Result)
		if f.template.declares(t.param) || f.template.declares(t.Element().param) {
			return unknownType // it was not deduced
		}
		return t
	}
	switch fun := syntax.Unparen(call.Fun).(type) {
	case *syntax.Member:
		return in.methodType(fun)
	case *syntax.Name:
		switch t := in.NamedType(fun); {
		case t.IsContainer():
			return t
		case catalog.OwnerMakers.Has(fun.Ident) && t.Elem != nil:
			return &Type{Kind: Opaque, Name: "unique_ptr", Namespace: t.Namespace, Elem: t.Elem}
		case (fun.Ident == "min" || fun.Ident == "max") && len(call.Args) == 2:
			return Arithmetic(in.TypeOf(call.Args[0]), in.TypeOf(call.Args[1]))
		case catalog.RawPointerCasts.Has(fun.Ident) && len(call.Args) == 1:
			return in.TypeOf(call.Args[0])
		case catalog.TensorMakers.Has(fun.Ident) && (fun.In("at") || fun.In("torch")):
			return &Type{Kind: Opaque, Name: "Tensor", Namespace: "at"}
		case catalog.IntegerParsers.Has(fun.Ident):
			return intType
		}
	}
	return unknownType
}

// methodType knows the methods of containers, smart pointers and PyTorch's tensors.
func (in *Instance) methodType(m *syntax.Member) *Type {
	t := in.receiverType(m)
	switch name := m.Name.Ident; {
	case (catalog.TensorPointers.Has(name) || name == "data") && len(m.Name.Args) == 1:
		return PointerTo(in.TypeArgument(m.Name.Args[0]))
	case t.Name == "Tensor" && catalog.TensorExtents.Has(name):
		return longType
	case t.Name == "Tensor" && catalog.TensorCopies.Has(name):
		return t
	case t.IsContainer() && name == "data", t.IsSmartPointer() && name == "get":
		return PointerTo(t.Element())
	case t.IsContainer() && name == "size":
		return sizeType
	case t.IsContainer() && catalog.ContainerElements.Has(name):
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
