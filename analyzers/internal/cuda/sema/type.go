package sema

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A TypeKind is a class of types.
type TypeKind uint8

// The kinds of type.
const (
	// Unknown is the type of what could not be worked out.
	Unknown TypeKind = iota
	Void
	Bool
	Integer
	Floating
	Enum
	Pointer
	Array
	// Vector is one of CUDA's vector types, such as float4 or dim3.
	Vector
	// Struct is a class, struct or union that the unit declares.
	Struct
	// Opaque is a named type that the unit does not declare.
	Opaque
	// Generic is a template's type parameter.
	Generic
)

// A Type is a C++ type without its references and qualifiers. It is never nil.
type Type struct {
	Kind TypeKind
	// Name is set for all but pointers, arrays and structs. It has no qualifiers.
	Name string
	// Size is in bytes, for a number, a pointer or a vector. Other types have 0, and a [Type.Layout].
	Size     int
	Unsigned bool
	// Elem is the element of a pointer, an array or a vector, an enumeration's
	// underlying type, or an opaque template's first argument.
	Elem *Type
	// Len is an array's length, or an opaque template's second argument. It may be nil.
	Len syntax.Expr
	// Count is the value of Len, or 0 if that is not a constant.
	Count int64
	// In is the instance in which Len, or a struct's members, are read.
	In *Instance
	// Namespace is the first qualifier of an opaque type, such as "std".
	Namespace string
	Record    *Record

	// args holds an opaque template's arguments, or is nil.
	args *Instance
	// param is the template parameter that a generic type is.
	param *Object
}

// A Record is a class, struct or union.
type Record struct {
	Name string
	// Decl is nil if only the definitions of its methods were seen.
	Decl    *syntax.Record
	Fields  []*Object
	Methods []*Func

	// isTemplate is true for a primary template.
	isTemplate bool
	scope      *scope
}

// IsPlain reports whether r is data alone: it has no methods and no bases, so
// that no code runs unseen when one is made, copied or destroyed.
func (r *Record) IsPlain() bool {
	return r.Decl != nil && len(r.Methods) == 0 && len(r.Decl.Bases) == 0
}

// IsAggregate reports whether a list in braces sets r's Fields, in order.
func (r *Record) IsAggregate() bool {
	isConstructor := func(f *Func) bool { return f.Name == r.Name }
	return r.Decl != nil && len(r.Decl.Bases) == 0 && len(r.scope.usings) == 0 &&
		!slices.ContainsFunc(r.Methods, isConstructor)
}

// PointerTo returns the type of a pointer to t.
func PointerTo(t *Type) *Type { return &Type{Kind: Pointer, Size: 8, Elem: t} }

// AsArray returns the plain array that t wraps, if t is a std::array, and otherwise t.
func (t *Type) AsArray() *Type {
	if t.Kind != Opaque || t.Name != "array" || t.Elem == nil || t.Len == nil {
		return t
	}
	return &Type{Kind: Array, Elem: t.Elem, Len: t.Len, Count: t.Count, In: t.In}
}

// IsInteger reports whether t holds whole numbers.
func (t *Type) IsInteger() bool { return t.Kind == Integer || t.Kind == Bool || t.Kind == Enum }

// IsNumber reports whether t holds whole or floating-point numbers.
func (t *Type) IsNumber() bool { return t.IsInteger() || t.Kind == Floating }

// IsAddress reports whether t is a pointer or an array.
func (t *Type) IsAddress() bool { return t.Kind == Pointer || t.Kind == Array }

// Decay returns the pointer type that an array turns into, or t itself.
func (t *Type) Decay() *Type {
	if t.Kind == Array {
		return PointerTo(t.Elem)
	}
	return t
}

// Element returns what t points to or contains.
func (t *Type) Element() *Type {
	switch {
	case t.IsSmartPointer() && t.Elem.Kind == Array:
		return t.Elem.Elem
	case t.IsAddress() || t.IsContainer() || t.IsSmartPointer():
		return t.Elem
	}
	return unknownType
}

// IsContainer reports whether t is a library type that keeps its elements in one array.
func (t *Type) IsContainer() bool {
	return t.Kind == Opaque && t.Elem != nil && catalog.Containers.Has(t.Name) &&
		(t.Namespace == "" || t.Namespace == "std" || t.Namespace == "thrust" || t.Namespace == "rmm")
}

// IsDeviceContainer reports whether t is a container whose elements lie on the device.
func (t *Type) IsDeviceContainer() bool {
	return t.IsContainer() && catalog.DeviceContainers.Has(t.Name)
}

// IsSmartPointer reports whether t is a unique_ptr or a shared_ptr.
func (t *Type) IsSmartPointer() bool {
	return t.Kind == Opaque && t.Elem != nil && catalog.SmartPointers.Has(t.Name)
}

func (t *Type) String() string {
	const deepest = 8
	return t.spell(deepest)
}

func (t *Type) spell(depth int) string {
	if depth == 0 {
		return "…"
	}
	switch t.Kind {
	case Unknown:
		return "?"
	case Pointer:
		return t.Elem.spell(depth-1) + "*"
	case Array:
		return t.Elem.spell(depth-1) + "[]"
	case Struct:
		if t.Record.isTemplate {
			return t.Record.Name + t.In.spell(depth/2)
		}
		return t.Record.Name
	default:
	}
	name := t.Name
	if t.Namespace != "" {
		name = t.Namespace + "::" + name
	}
	if t.Kind == Opaque && t.Elem != nil {
		name += "<" + t.Elem.spell(depth-1) + ">"
	}
	return name
}

// The types that expressions produce. Like every Type, they never change.
var (
	unknownType = &Type{}
	voidType    = &Type{Kind: Void, Name: "void"}
	boolType    = &Type{Kind: Bool, Name: "bool", Size: 1}
	intType     = integer("int", 4, false)
	uintType    = integer("unsigned int", 4, true)
	longType    = integer("long long", 8, false)
	sizeType    = integer("size_t", 8, true)
	charType    = integer("char", 1, false)
	floatType   = &Type{Kind: Floating, Name: "float", Size: 4}
	doubleType  = &Type{Kind: Floating, Name: "double", Size: 8}
	stringType  = PointerTo(charType)
	dim3Type    = &Type{Kind: Vector, Name: "dim3", Size: 12, Elem: uintType}
)

func integer(name string, size int, unsigned bool) *Type {
	return &Type{Kind: Integer, Name: name, Size: size, Unsigned: unsigned}
}

// builtinType returns the type that keywords spell. It takes long for 64 bits.
func builtinType(words string) *Type {
	has := func(word string) bool { return strings.Contains(words, word) }
	switch words {
	case "int":
		return intType
	case "float":
		return floatType
	case "double":
		return doubleType
	case "void":
		return voidType
	case "bool", "_Bool":
		return boolType
	}
	size := 4
	switch {
	case words == "" || has("auto") || has("double") || has("_t") || has("128"):
		return unknownType
	case has("char"):
		size = 1
	case has("short"):
		size = 2
	case has("long") || has("64"):
		size = 8
	}
	return integer(words, size, has("unsigned"))
}
