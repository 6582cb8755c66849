package status

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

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

// An assertion is an assert that tests a status.
type assertion struct {
	*syntax.Call
	status  syntax.Expr
	library *catalog.Library
}

func checkAsserts(p *check.Pass) {
	var functions []*sema.Func
	dropped := map[*sema.Func][]assertion{}
	check.Pick(p, check.Calls(func(name string) bool {
		return name == "assert"
	}), func(f *sema.Func, assert *syntax.Call) {
		if len(assert.Args) != 1 || !f.OnHost() {
			return
		}
		status, library := testedStatus(p, assert.Args[0])
		if library == nil || controlsAsserts(p) {
			return
		}
		a := assertion{assert, status, library}
		call, isCall := status.(*syntax.Call)
		switch {
		case !isCall || p.Host.API(call).Is(catalog.LastError):
			reportStored(p, a)
		case !p.Tree.Editable(assert):
			if !evaluatedBefore(p, assert, status) && !p.Repeats(p.Doc, assert) {
				reportDropped(p, a).Covers(p.Doc) // the macro is the one cause
			}
		case !p.Silenced(call.Fun):
			if dropped[f] == nil {
				functions = append(functions, f)
			}
			dropped[f] = append(dropped[f], a)
		}
	})
	for _, f := range functions {
		reportDropped(p, dropped[f]...)
	}
}

// callee returns the name of the function that a calls. Its status must be a call.
func (a assertion) callee() syntax.Expr { return a.status.(*syntax.Call).Fun }

// replacement returns a check that stays in every build, and the change to it. That may be nil.
func (a assertion) replacement(p *check.Pass) (checker string, change check.Change) {
	checker, change = p.Checks.Check(a.library, a.Call, a.status)
	test, _ := syntax.Unparen(a.Args[0]).(*syntax.Binary)
	if test == nil || test.Op != "==" || !isSuccess(test, a.library) || asserts(p, checker) ||
		!isOperand(a.status, test) {
		return checker, nil
	}
	return checker, change
}

// reportDropped reports, at the first, calls that a release build drops.
func reportDropped(p *check.Pass, all ...assertion) *check.Finding {
	const most = 256 // calls in one fix, since merging its edits takes quadratic time
	first := all[0]
	f := p.Report(first.callee(), "%s is called inside assert, so a build with NDEBUG does not call it at all",
		p.Words.Code(first.callee()))
	checker, change := first.replacement(p)
	changes, pronoun := []check.Change{change}, "it"
	for i, a := range all[1:] {
		f.StandsFor(a.callee(), "also inside assert")
		_, change = a.replacement(p)
		if change != nil && i < most {
			changes, pronoun = append(changes, change), "them"
		}
	}
	switch {
	case isTestFile(p.Doc.Path):
		f.As(lint.Info).Assuming("This seems to be a test, which may always be built with its assertions.")
	case len(p.Info.Unit.Missing) > 0:
		f.As(lint.Info).Assuming("A header was not found, and may undefine `NDEBUG`.")
	}
	return f.Fix(lint.Review, "Check "+pronoun+" with "+checker, changes...)
}

// reportStored hints at a status that a release build gets, but does not check.
func reportStored(p *check.Pass, a assertion) {
	if !p.Tree.Editable(a.Call) {
		return
	}
	checker, change := a.replacement(p)
	if p.Repeats(a.library, a.Call) {
		p.AlsoFix(a.library, change)
		return
	}
	p.Report(a.Call, "%s is checked by assert, so a build with NDEBUG does not check it", p.Words.Code(a.status)).
		As(lint.Hint).Covers(a.library).
		Fix(lint.Review, "Check it with "+checker, change)
}

// isTestFile reports whether a word in the name of the file at path, or of its folder, says that it holds tests.
func isTestFile(path string) bool {
	names := filepath.Base(filepath.Dir(path)) + "." + filepath.Base(path)
	words := strings.FieldsFunc(strings.ToLower(names), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"test", "tests", "unittest", "unittests"}, word)
	})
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

// controlsAsserts reports whether the file names NDEBUG or a header undefines it, and so knows when asserts run.
func controlsAsserts(p *check.Pass) bool {
	return p.Info.Unit.KeepsAsserts || p.Tree.Mentions("NDEBUG")
}
