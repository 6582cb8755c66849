package library

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var wrongScalarType = &check.Rule{
	Rule:    lint.Describe(pages, "wrong-scalar-type", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkScalars),
}

func checkScalars(p *check.Pass, c clause) {
	if c.kind != catalog.Scalars {
		return
	}
	computeType := c.call.State.Named(c.args[0].Value)
	wanted, ok := catalog.FactorTypeOf(computeType)
	if !ok {
		return
	}
	for _, arg := range c.args[1:] {
		// Only the address of a variable shows what is there: a pointer's type may have been cast, or chosen.
		address, _ := syntax.Uncast(arg.Expr).(*syntax.Unary)
		if address == nil || address.Op != "&" {
			continue
		}
		given := c.call.Frame.Instance.TypeOf(address.X)
		if isOtherNumber(given, wanted) {
			c.report(p, arg, "%s is %s, but with %s %s reads it as %s", p.Words.Code(address.X), given, computeType,
				c.call.Name, wanted.Name).Relate(c.args[0].Expr, "the compute type")
			return
		}
	}
}

// isOtherNumber reports whether t is a float of another size than s, or a float where an integer is wanted. An integer
// may hold the bits of a float, as code without __half does.
func isOtherNumber(t *sema.Type, s catalog.FactorType) bool {
	return t.Kind == sema.Floating && (s.Integer || t.Size != s.Size)
}
