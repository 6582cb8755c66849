package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// isGetter reports whether x, a call of a method that cannot be seen, only asks an array for a size or for its data.
func (lib *libraryModel) isGetter(x *syntax.Call, m *syntax.Member) bool {
	isComputed := func(arg syntax.Expr) bool {
		_, isLiteral := arg.(*syntax.Literal)
		return !isLiteral
	}
	name := m.Name.Ident
	return (catalog.SizeGetters.Has(name) || catalog.DataGetters.Has(name)) && lib.in.statement != x &&
		!slices.ContainsFunc(x.Args, isComputed)
}

// getter runs such a call on the object at p. A size stays the same until unknown code may have changed the object.
func (lib *libraryModel) getter(x *syntax.Call, m *syntax.Member, p Pointer) Value {
	if !catalog.SizeGetters.Has(m.Name.Ident) {
		lib.in.memory.escape(p) // the result may point to what the object holds
		return lib.in.unknown(x, Unknown{})
	}
	question := []string{m.Name.Ident}
	for _, arg := range x.Args {
		question = append(question, lib.in.describe(arg))
	}
	kept := p.member("(" + strings.Join(question, " ") + ")")
	if lib.in.state.Load(kept) == nil {
		lib.in.memory.escape(p) // so that the answer ends with the epoch
		lib.in.memory.remember(kept, lib.in.unknown(x, Unknown{}))
	}
	return lib.in.state.Load(kept)
}
