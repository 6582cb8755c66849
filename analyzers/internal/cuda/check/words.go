package check

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// Name returns an argument as a message calls it: its code, without casts.
func (p *Pass) Name(arg *hostflow.Arg) string {
	if x := syntax.Uncast(arg.Expr); p.Editable(x) || !p.Editable(arg.Expr) {
		return p.Code(x)
	}
	return p.Code(arg.Expr)
}

// BlockName returns the variable that holds b, or else what b is.
func (p *Pass) BlockName(b *hostflow.Block) string {
	switch {
	case b.Variable != nil:
		return b.Variable.Name
	case b.Owner != nil:
		return b.Owner.Name
	case b.Storage != nil:
		return b.Storage.Object.Name
	case b.Acquirer != nil && b.Acquirer.Arg(catalog.New) != nil:
		return strings.TrimPrefix(p.Name(b.Acquirer.Arg(catalog.New)), "&")
	case b.Resource != nil:
		return "the " + b.Resource.Noun
	}
	if v, ok := b.Origin.(*syntax.Var); ok {
		return v.Name.Ident
	}
	return "the buffer"
}

// CallName returns the function or the kernel that call runs.
func (p *Pass) CallName(call *hostflow.Call) string {
	if call.Launch != nil {
		if name, ok := call.Launch.Name.(*syntax.Name); ok {
			return name.Ident
		}
		return p.Code(call.Launch.Name)
	}
	return call.Name
}

// Origin points to where b, which may be nil, came from.
func (f *Finding) Origin(b *hostflow.Block) *Finding {
	switch {
	case b == nil:
		return f
	case b.Resource == nil && b.MappedFrom == nil:
		return f.Relate(b.Origin, "%s is declared here", f.pass.BlockName(b))
	case b.Space == catalog.AnySpace || b.Resource == nil:
		return f.Relate(b.Origin, "%s is created here", f.pass.BlockName(b))
	}
	return f.Relate(b.Origin, "%s is allocated here, as %s", f.pass.BlockName(b), b.Resource.Noun)
}

// Amount returns n as a message writes it. Where the analysis has no short name
// for a part of n, it is the code x, which may be nil.
func (p *Pass) Amount(n poly.Poly, x syntax.Expr) string {
	const longest = 60
	if s := n.String(); x == nil || n.Known() && !strings.Contains(s, "…") && len(s) <= longest {
		return strings.Join(strings.Fields(s), " ")
	}
	return p.Code(x)
}
