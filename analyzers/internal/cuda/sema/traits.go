package sema

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// trait returns the standard type trait that name uses, as in std::is_same<A, B>::value
// or std::is_same_v<A, B>, and its arguments. It returns "" for any other name.
func trait(name *syntax.Name, member, suffix string) (string, []syntax.Expr) {
	ident, short := strings.CutSuffix(name.Ident, suffix)
	if name.Ident == member && name.Qualifier != nil {
		name, ident = name.Qualifier, name.Qualifier.Ident
	} else if !short {
		return "", nil
	}
	if len(name.Args) == 0 || name.Qualifier != nil && name.Qualifier.Ident != "std" {
		return "", nil
	}
	return ident, name.Args
}

// traitType returns the type that one of the standard traits gives, or nil.
func (in *Instance) traitType(name *syntax.Name) *Type {
	switch ident, args := trait(name, "type", "_t"); ident {
	case "remove_cv", "remove_const", "remove_reference", "remove_cvref":
		return in.TypeArgument(args[0])
	case "decay":
		return in.TypeArgument(args[0]).Decay()
	case "conditional":
		cond, ok := in.Constant(args[0])
		if ok && len(args) == 3 {
			return in.TypeArgument(args[2-truth(cond != 0).value])
		}
	case "enable_if":
		cond, ok := in.Constant(args[0])
		if ok && cond != 0 && len(args) == 1 {
			return voidType
		}
		if ok && cond != 0 {
			return in.TypeArgument(args[1])
		}
	}
	return nil
}

// traitValue returns the value that one of the standard traits gives.
func (in *Instance) traitValue(name *syntax.Name) number {
	ident, args := trait(name, "value", "_v")
	if ident == "" && name.Ident == "is_same" && name.In("std") {
		ident, args = name.Ident, name.Args // an object of it converts to its value
	}
	if ident == "" || slices.ContainsFunc(args, hasQualifiers) {
		return number{}
	}
	switch t := in.TypeArgument(args[0]); {
	case ident == "is_same" && len(args) == 2:
		same := sameType(t, in.TypeArgument(args[1]))
		return number{truth(same == yes).value, same != maybe}
	case t.Kind == Unknown || t.Kind >= Opaque:
	case ident == "is_integral":
		return truth(t.Kind == Integer || t.Kind == Bool)
	case ident == "is_floating_point":
		return truth(t.Kind == Floating && t.Size > 2)
	case ident == "is_pointer":
		return truth(t.Kind == Pointer)
	}
	return number{}
}
