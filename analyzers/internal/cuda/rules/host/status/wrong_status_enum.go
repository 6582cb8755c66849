package status

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var wrongStatusEnum = &check.Rule{
	Rule:   lint.Describe(pages, "wrong-status-enum", lint.ErrorHandling, lint.Warning),
	OnFile: checkEnums,
}

func checkEnums(p *check.Pass) {
	wanted := func(n syntax.Node) bool { return mayMixStatuses(p, n) }
	check.Pick(p, wanted, func(_ *sema.Func, n syntax.Node) {
		switch n := n.(type) {
		case *syntax.Binary:
			checkComparison(p, n.X, n.Y)
			checkComparison(p, n.Y, n.X)
		case *syntax.Cast:
			checkCast(p, n)
		case *syntax.Switch:
			body, _ := n.Body.(*syntax.Block)
			for i := 0; body != nil && i < len(body.List); i++ {
				if label, ok := body.List[i].(*syntax.Label); ok && label.Value != nil {
					checkComparison(p, n.Tag, label.Value)
				}
			}
		}
	})
}

func mayMixStatuses(p *check.Pass, n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Binary:
		return (n.Op == "==" || n.Op == "!=") && (mayBeForeign(p, n.X, n.Y) || mayBeForeign(p, n.Y, n.X))
	case *syntax.Cast:
		return n.Type.Builtin == "" && len(n.Type.Derived) == 0 && libraryOfType(p, n.Type) != nil
	case *syntax.Switch:
		body, _ := n.Body.(*syntax.Block)
		return body != nil && slices.ContainsFunc(body.List, func(s syntax.Stmt) bool {
			label, _ := s.(*syntax.Label)
			return label != nil && mayBeForeign(p, n.Tag, label.Value)
		})
	}
	return false
}

// mayBeForeign reports whether constant is named like a status of another library than the one that gave status.
func mayBeForeign(p *check.Pass, status, constant syntax.Expr) bool {
	name, _ := syntax.Unparen(constant).(*syntax.Name)
	if name == nil {
		return false
	}
	library := catalog.LibraryOfStatus(name.Ident)
	return library != nil && library != libraryOf(p, status)
}

func checkComparison(p *check.Pass, status, constant syntax.Expr) {
	name, ok := syntax.Unparen(constant).(*syntax.Name)
	if !ok || p.Info.Object(name) != nil {
		return
	}
	foreign := catalog.LibraryOfStatus(name.Ident)
	if foreign == nil {
		return
	}
	own := libraryOf(p, status)
	if own == nil || own == foreign || !p.Tree.Editable(name) && p.Repeats(name.Ident, name) {
		return
	}
	f := p.Report(name, "compares a status of %s with %s, which belongs to %s", own.Name, name.Ident, foreign.Name).
		Covers(name.Ident)
	twin := catalog.Twin(name.Ident, own)
	if name.Ident == foreign.Success {
		f.As(lint.Hint).
			Explain("Both constants are 0, so this test works, but the two APIs number their errors differently.").
			Fix(lint.Safe, "Use "+own.Success, p.Edit.Replace(name, own.Success))
	} else if twin != "" {
		f.Fix(lint.Review, "Use "+twin, p.Edit.Replace(name, twin))
	}
}

// checkCast finds a library's status dressed up as another's.
func checkCast(p *check.Pass, cast *syntax.Cast) {
	to := libraryOfType(p, cast.Type)
	if to == nil {
		return
	}
	from := libraryOf(p, cast.X)
	if from != nil && from != to && !shareNumbers(from, to) && !p.Repeats(from, cast) {
		p.Report(cast, "casts a status of %s to %s, so a failure gets the wrong name", from.Name, to.Status).
			As(lint.Info).Covers(from)
	}
}

// shareNumbers reports whether either status is the driver's, whose numbers the runtime mostly shares.
func shareNumbers(from *catalog.Library, to *catalog.Library) bool {
	return from == catalog.Driver() || to == catalog.Driver()
}
