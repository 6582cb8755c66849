package sema

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"strconv"
	"strings"
)

// A key spells types and arguments. It is the same for two only if nothing that this package knows tells them apart.
// Its methods append to it.
type key []byte

func haveSameKey(a, b Argument) bool {
	var x, y [64]byte
	return bytes.Equal(key(x[:0]).argument(a), key(y[:0]).argument(b))
}

func (k key) text(s string) key { return append(k, s...) }

func (k key) number(n int64) key { return strconv.AppendInt(k, n, 10) }

// address takes a pointer, or nil.
func (k key) address(pointer any) key {
	var at uintptr
	if pointer != nil {
		at = reflect.ValueOf(pointer).Pointer()
	}
	return binary.LittleEndian.AppendUint64(k.text("@"), uint64(at))
}

func (k key) argument(a Argument) key {
	switch {
	case a.Type != nil:
		return k.typ(a.Type)
	case a.Constant:
		return k.number(a.Value)
	}
	return k.text("?").address(a.Param).address(a.Expr).address(a.site).address(a.In)
}

func (k key) typ(t *Type) key {
	switch t.Kind {
	case Integer:
		return k.integer(t)
	case Floating:
		return k.text(strings.TrimLeft(t.Name, "_")) // half is __half
	case Vector:
		if t != dim3Type && t.Namespace == "" { // cuComplex is float2
			return k.typ(t.Elem).text("x").number(int64(t.Size))
		}
	case Pointer:
		return k.typ(t.Elem).text("*")
	case Array:
		if t.Count > 0 {
			return k.typ(t.Elem).text("[").number(t.Count).text("]")
		}
		return k.typ(t.Elem).text("[").address(t.Len).address(t.In).text("]")
	case Struct, Generic:
		return k.address(t)
	default:
	}
	if t.IsContainer() && t.Len != nil && t.Count == 0 {
		return k.address(t.Len).address(t.In) // its length is evaluated later, so it must be this code's
	}
	k = k.text(t.Namespace).text("::").text(t.Name)
	if t.args != nil {
		return k.text("#").number(int64(t.args.id))
	}
	return k
}

// integer names an integer type by its width and sign, so that int32_t and int are one.
func (k key) integer(t *Type) key {
	switch {
	case t.Name == "char":
		return k.text(t.Name)
	case t.Unsigned:
		return k.text("u").number(int64(t.Size))
	}
	return k.text("i").number(int64(t.Size))
}
