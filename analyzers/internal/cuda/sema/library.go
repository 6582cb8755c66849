package sema

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// libraryTypes holds the numeric types of the catalog by name.
var libraryTypes = loadLibraryTypes()

func loadLibraryTypes() map[string]*Type {
	types := map[string]*Type{"size_t": sizeType, "dim3": dim3Type}
	for _, row := range catalog.NumericTypes() {
		t := &Type{Kind: Integer, Name: row.Name, Size: row.Size, Unsigned: row.Unsigned}
		namespace, name, ok := strings.Cut(row.Name, "::")
		if ok {
			t.Namespace, t.Name = namespace, name
		}
		switch {
		case row.Floating:
			t.Kind = Floating
		case row.Lanes > 0:
			t.Kind, t.Elem = Vector, typeNamed(types, row.Of)
			t.Size = row.Lanes * t.Elem.Size
		case row.Of != "":
			t = typeNamed(types, row.Of)
		}
		types[row.Name] = t
	}
	return types
}

// typeNamed returns one of types, or else the type that keywords spell.
func typeNamed(types map[string]*Type, name string) *Type {
	return cmp.Or(types[name], builtinType(name))
}

// libraryType returns the type that a library gives an undeclared name, or nil.
func libraryType(name *syntax.Name) *Type {
	if t := libraryTypes[name.Ident]; t != nil || name.Qualifier == nil {
		return t
	}
	return libraryTypes[name.Qualifier.Ident+"::"+name.Ident]
}

// hasKernelMacro reports whether the heading of f has a macro such as MYLIB_KERNEL, from a header that was not read.
func (info *Info) hasKernelMacro(f *syntax.Func) bool {
	isMacroResult := f.Result != nil && f.Result.Name != nil && syntax.IsMacroStyle(f.Result.Name.Ident)
	if !f.Specs.Has(syntax.Unread) && !isMacroResult {
		return false
	}
	heading := info.Unit.Tokens[f.First : max(f.First, f.Name.First)+1]
	for i, t := range heading[:len(heading)-1] {
		if catalog.KernelMacros.Has(t.Text) && heading[i+1].Text != "(" {
			return true
		}
	}
	return false
}
