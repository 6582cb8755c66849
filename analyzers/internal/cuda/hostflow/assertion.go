package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file recognises a project's own assertions and fatal errors, whose definitions are missing, or throw from a
// destructor.

// assertedComparisons gives the operator for the end of a name such as CHECK_LE.
var assertedComparisons = map[string]string{"EQ": "==", "NE": "!=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}

// assertion runs x if it is a macro, from a header that was not read, that asserts a condition. It reports whether it
// did.
func (cd *conditions) assertion(x *syntax.Call) bool {
	name, forks := x.Ident(), cd.in.state.forks
	var holds, fails State
	switch {
	case len(x.Args) > 0 && isTest(x.Args[0]) && catalog.Assertions.Has(name):
		holds, fails = cd.branch(x.Args[0])
	case len(x.Args) > 1 && catalog.ComparingAssertions.Has(name) && assertedComparisons[name[len(name)-2:]] != "":
		a, b := cd.in.eval(x.Args[0]), cd.in.eval(x.Args[1])
		holds, fails = cd.compare(assertedComparisons[name[len(name)-2:]], a, b)
	default:
		return false
	}
	cd.in.state = holds
	if !holds.reachable() { // a test's assertion may let it go on
		cd.in.state = fails
	}
	cd.in.state.forks = forks
	cd.in.state.order.forget(cd.in.tick()) // an operator in the condition may wait for the device
	return true
}

func isTest(x syntax.Expr) bool {
	test, ok := syntax.Unparen(x).(*syntax.Binary)
	return ok && slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "&&", "||"}, test.Op)
}

// isFatalReport reports whether the statement x is like LOG(FATAL) << "why", or MY_THROW("why").
func isFatalReport(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Binary:
		return x.Op == "<<" && isFatalReport(x.X)
	case *syntax.Member:
		return isFatalReport(x.X)
	case *syntax.Call:
		if len(x.Args) == 0 {
			return isFatalReport(x.Fun)
		}
		switch first := x.Args[0].(type) {
		case *syntax.Literal:
			return first.Text == `"` && catalog.FatalReports.Has(x.Ident())
		case *syntax.Name:
			return first.Ident == "FATAL" || first.Ident == "__FILE__" && catalog.FatalReports.Has(x.Ident())
		}
	}
	return false
}
