package sema

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// IsTuple reports whether t is a library's pair or tuple.
func (t *Type) IsTuple() bool { return t.Kind == Opaque && (t.Name == "pair" || t.Name == "tuple") }

// TupleElement names element i of a pair or a tuple. Both use the pair's names, so the type need not be known.
func TupleElement(i int) string {
	switch i {
	case 0:
		return "first"
	case 1:
		return "second"
	}
	return strconv.Itoa(i)
}

// Part returns the element or member of t that value i of a list in braces initialises, and that name i of a structured
// binding stands for. The name is empty if there is none.
func (t *Type) Part(i int) (name string, part *Type) {
	switch {
	case t.Kind == Array && t.Elem.Kind != Array:
		return strconv.Itoa(i), t.Elem
	case t.Kind == Vector && i < len("xyzw"):
		return "xyzw"[i : i+1], t.Elem
	case t.Record != nil && t.Record.IsAggregate() && i < len(t.Record.Fields):
		return t.Record.Fields[i].Name, t.In.ObjectType(t.Record.Fields[i])
	case t.IsTuple():
		return TupleElement(i), unknownType
	}
	return "", nil
}

// VectorMadeBy returns the type that x makes, if it calls make_int2 or one of its kin. Otherwise it returns nil.
func (in *Instance) VectorMadeBy(x *syntax.Call) *Type {
	name, makes := strings.CutPrefix(x.Ident(), "make_")
	if !makes {
		return nil
	}
	t := in.NamedType(&syntax.Name{Ident: name, At: x.Last})
	if t.Kind != Vector {
		return nil
	}
	return t
}
