package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Contract returns what the library function that x calls requires of its arguments, or nil.
func (p *Program) Contract(x *syntax.Call) *catalog.Contract {
	name := x.Callee()
	if name == nil || x.Config != nil {
		return nil
	}
	qualifier := ""
	if name.Qualifier != nil {
		qualifier = name.Qualifier.Ident
	}
	contract := catalog.ContractOf(qualifier, name.Ident)
	if contract == nil || qualifier == "" && p.Object(name) != nil {
		return nil
	}
	return contract
}
