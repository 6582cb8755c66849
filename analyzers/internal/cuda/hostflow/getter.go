package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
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

// getter runs such a call on the object at p. A size stays the same until unknown code is given the object.
func (lib *libraryModel) getter(x *syntax.Call, m *syntax.Member, p Pointer) Value {
	if !catalog.SizeGetters.Has(m.Name.Ident) {
		lib.in.memory.escape(p) // the result may point to what the object holds
		return lib.in.unknown(x, Unknown{})
	}
	question := []string{m.Name.Ident}
	for _, arg := range x.Args {
		question = append(question, lib.in.describe(arg))
	}
	return known(lib.keptSize(p, "("+strings.Join(question, " ")+")", lib.in.describe(x), Elsewhere))
}

// keptSize returns the number in a member of the object at p. It makes a symbol if there is none yet, so that the same
// question has the same answer.
func (lib *libraryModel) keptSize(p Pointer, member, name string, source Source) poly.Poly {
	p = p.member(member)
	if lib.in.state.Load(p) == nil {
		lib.in.memory.remember(p, Int{Poly: poly.Of(lib.in.heap.symbols.fresh(name, Unknown{Source: source}))})
	}
	return number(lib.in.state.Load(p))
}
