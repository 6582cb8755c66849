package check

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// maxQuoted bounds the length of the code that a message quotes, so that the fault itself stays in view.
const maxQuoted = 60

// Words formats code and values for messages.
type Words struct {
	Info *sema.Info
	Tree *Tree
}

// Name returns an argument as a message calls it: its code, without casts.
func (w *Words) Name(arg *hostflow.Arg) string {
	x := syntax.Uncast(arg.Expr)
	if w.Tree.Editable(x) || !w.Tree.Editable(arg.Expr) {
		return w.Code(x)
	}
	return w.Code(arg.Expr)
}

// BlockName returns the variable that holds b, or else what b is.
func (w *Words) BlockName(b *hostflow.Block) string {
	switch {
	case b.Variable != nil:
		return b.Variable.Name
	case b.Owner != nil:
		return b.Owner.Name
	case b.Storage != nil:
		return b.Storage.Object.Name
	case b.Acquirer != nil && b.Acquirer.Arg(catalog.New) != nil:
		return strings.TrimPrefix(w.Name(b.Acquirer.Arg(catalog.New)), "&")
	case b.Resource != nil:
		return "the " + b.Resource.Noun
	}
	if v, ok := b.Origin.(*syntax.Var); ok {
		return v.Name.Ident
	}
	return "the buffer"
}

// CallName returns the function or the kernel that call runs.
func (w *Words) CallName(call *hostflow.Call) string {
	if call.Launch != nil {
		if name, ok := call.Launch.Name.(*syntax.Name); ok {
			return name.Ident
		}
		return w.Code(call.Launch.Name)
	}
	return call.Name
}

// Origin points to where b, which may be nil, came from.
func (f *Finding) Origin(b *hostflow.Block) *Finding {
	switch {
	case b == nil:
		return f
	case b.Resource == nil && b.MappedFrom == nil:
		return f.Relate(b.Origin, "%s is declared here", f.pass.Words.BlockName(b))
	case b.Space == catalog.AnySpace || b.Resource == nil:
		return f.Relate(b.Origin, "%s is created here", f.pass.Words.BlockName(b))
	}
	return f.Relate(b.Origin, "%s is allocated here, as %s", f.pass.Words.BlockName(b), b.Resource.Noun)
}

// Amount returns n as a message writes it. Where the analysis has no short name
// for a part of n, it is the code x, which may be nil.
func (w *Words) Amount(n poly.Poly, x syntax.Expr) string {
	s := n.String()
	if x == nil || n.Known() && !strings.Contains(s, "…") && len(s) <= maxQuoted {
		return strings.Join(strings.Fields(s), " ")
	}
	return w.Code(x)
}

// Code returns n as a message may quote it: on one line, and not too long.
func (w *Words) Code(n syntax.Node) string {
	text := strings.Join(strings.Fields(w.Text(n)), " ")
	runes := []rune(text)
	if len(runes) > maxQuoted {
		return string(runes[:maxQuoted-1]) + "…"
	}
	return text
}

// Text returns n as it was written or, inside a macro's body, as it was expanded.
func (w *Words) Text(n syntax.Node) string {
	written := w.Info.Written(n)
	if written.Exact {
		return written.Text()
	}
	var b strings.Builder
	for i, t := range w.Info.Unit.Tokens[n.Tokens().First : n.Tokens().Last+1] {
		if i > 0 && t.Has(token.Spaced) {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}

// IsNull reports whether x is written as a null pointer. A macro of the program's that stands for one is not.
func (w *Words) IsNull(x syntax.Expr) bool {
	if !syntax.IsNull(x) {
		return false
	}
	x = syntax.Uncast(x)
	return w.Text(x) == "NULL" || w.Text(x) == w.Info.Unit.Tokens[x.Tokens().First].Text
}
