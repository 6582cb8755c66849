package status

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var statusInAssert = &check.Rule{
	Rule:   lint.Describe(pages, "status-in-assert", lint.ErrorHandling, lint.Warning),
	OnFile: checkAsserts,
}

func checkAsserts(p *check.Pass) {
	check.Pick(p, check.Calls(func(name string) bool {
		return name == "assert"
	}), func(f *sema.Func, assert *syntax.Call) {
		if len(assert.Args) != 1 || !f.OnHost() {
			return
		}
		status, library := testedStatus(p, assert.Args[0])
		if library == nil || controlsAsserts(p) ||
			!p.Tree.Editable(assert) && (evaluatedBefore(p, assert, status) || p.Repeats(p.Doc, assert)) {
			return
		}
		reportAssert(p, assert, status, library)
	})
}

func reportAssert(p *check.Pass, assert *syntax.Call, status syntax.Expr, library *catalog.Library) {
	checker, change := p.Checks.Check(library, assert, status)
	test, _ := syntax.Unparen(assert.Args[0]).(*syntax.Binary)
	if test == nil || test.Op != "==" || !isSuccess(test, library) || asserts(p, checker) || !isOperand(status, test) {
		change = nil
	}
	switch call, isCall := status.(*syntax.Call); {
	case isCall && !p.Host.API(call).Is(catalog.LastError):
		f := p.Report(call.Fun, "%s is called inside assert, so a build with NDEBUG does not call it at all",
			p.Words.Code(call.Fun)).
			Fix(lint.Review, "Check it with "+checker, change)
		if !p.Tree.Editable(assert) {
			f.Covers(p.Doc) // the macro is the one cause
		}
	case !p.Tree.Editable(assert):
	case p.Repeats(library, assert):
		p.AlsoFix(library, change)
	default:
		p.Report(assert, "%s is checked by assert, so a build with NDEBUG does not check it", p.Words.Code(status)).
			As(lint.Hint).Covers(library).
			Fix(lint.Review, "Check it with "+checker, change)
	}
}

func isOperand(x syntax.Expr, test *syntax.Binary) bool {
	return x == syntax.Unparen(test.X) || x == syntax.Unparen(test.Y)
}

func asserts(p *check.Pass, macro string) bool {
	m := p.Info.Unit.Macros[macro]
	return m != nil && slices.ContainsFunc(m.Body, func(t token.Token) bool { return t.Text == "assert" })
}

// testedStatus returns a call in x that returns a status, or else a variable that holds one.
func testedStatus(p *check.Pass, x syntax.Expr) (status syntax.Expr, library *catalog.Library) {
	syntax.Walk(x, func(n syntax.Node) bool {
		_, isCall := n.(*syntax.Call)
		_, isName := n.(*syntax.Name)
		if x, _ := n.(syntax.Expr); (isCall || isName && status == nil) && libraryOf(p, x) != nil {
			status, library = x, libraryOf(p, x)
			return false
		}
		return true
	})
	return status, library
}

func isSuccess(test *syntax.Binary, library *catalog.Library) bool {
	return slices.ContainsFunc([]syntax.Expr{test.X, test.Y}, func(x syntax.Expr) bool {
		name, ok := x.(*syntax.Name)
		return ok && name.Ident == library.Success
	})
}

// evaluatedBefore reports whether the macro that holds an assert has already run the argument that it asserts.
func evaluatedBefore(p *check.Pass, assert *syntax.Call, status syntax.Expr) bool {
	stmt, _ := p.Tree.Statement(assert)
	first := p.Info.Unit.Tokens[status.Tokens().First]
	return stmt != nil && slices.ContainsFunc(p.Info.Unit.Tokens[stmt.Tokens().First:assert.First],
		func(t token.Token) bool {
			return t.Start == first.Start && t.Text == first.Text
		})
}

// controlsAsserts reports whether the file names NDEBUG, and so knows when its assertions run.
func controlsAsserts(p *check.Pass) bool {
	return p.Tree.Mentions("NDEBUG")
}
