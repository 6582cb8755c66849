package size

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var partlyScaledSize = &check.Rule{
	Rule:   lint.Describe(pages, "partly-scaled-size", lint.Correctness, lint.Warning),
	OnCall: checkScaling,
}

func checkScaling(p *check.Pass, call *hostflow.Call) {
	arg, n, ok := byteCount(call)
	if !ok || n.Sizeof == nil || n.Sizeof.Mixed || n.Sizeof.Sum == nil || n.Sizeof.Sum != n.Expr {
		return
	}
	sum, sizeof := n.Expr, n.Sizeof
	typed := typedBuffers(p, call)
	if len(typed) == 0 || !typed[0].wide() || !typed[0].stride.Equal(sizeof.Bytes) || p.Repeats(sum, call.Node) {
		return
	}
	bare, product := sum.X, sum.Y
	if bare.Tokens().Covers(sizeof.Expr.Range) {
		bare, product = product, bare
	}
	if saysBytes(p, bare) {
		return
	}
	scaledCount := n.Sub(sizeof.Unscaled).Div(sizeof.Bytes)
	why, ok := holds(p, call, typed, scaledCount.Add(sizeof.Unscaled))
	if !ok {
		why, ok = holds(p, call, typed, sizeof.Unscaled)
	}
	times, _ := product.(*syntax.Binary)
	chain := times != nil && times.Op == "+"
	for times != nil && times.Op == "+" {
		times, _ = times.X.(*syntax.Binary)
	}
	if !ok && times != nil && times.Tokens().Covers(sizeof.Expr.Range) {
		ok = shareName(p, times, syntax.Range{First: times.Last + 1, Last: sum.Last}) ||
			shareName(p, times, bare.Tokens())
	}
	// With no other evidence, only two forms are surely slips: "n + 1 * sizeof(T)" and "n * sizeof(T) + 1".
	if !ok && (times == nil || !scaledCount.Is(1)) && !sizeof.Unscaled.Is(1) {
		return
	}
	f := p.Report(arg.Expr, "%s scales only one term of %s, so %s counts as bytes", p.Words.Code(sizeof.Expr),
		p.Words.Code(sum),
		p.Words.Code(bare)).
		Relate(why.node, "%s", why.says).Relate(sum, "computed here").Covers(sum)
	switch {
	case chain:
	case times != nil && times.Y == sizeof.Expr && product == sum.Y:
		f.Fix(lint.Review, "Scale the whole sum", p.Edit.Wrap(sum.X, "(", ""), p.Edit.Wrap(times.X, "", ")"))
	case times != nil && times.X == sizeof.Expr && product == sum.X:
		f.Fix(lint.Review, "Scale the whole sum", p.Edit.Wrap(times.Y, "(", ""), p.Edit.Wrap(sum.Y, "", ")"))
	default:
		f.Fix(lint.Review, "Scale both terms",
			p.Edit.Replace(bare, p.Edit.Operand(bare)+" * "+p.Words.Text(sizeof.Expr)))
	}
}

// shareName reports whether a count of the scaled product is named in the other code too.
func shareName(p *check.Pass, product syntax.Expr, other syntax.Range) bool {
	return other.First <= other.Last && slices.ContainsFunc(p.Tree.SourceOf(other), func(t token.Token) bool {
		return t.Kind == token.Ident && p.Tree.MentionsIn(product, t.Text) && t.Text != "size" && t.Text != "size_t"
	})
}
