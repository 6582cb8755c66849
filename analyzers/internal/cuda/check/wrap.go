package check

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// ownChecker returns the file's best checker of library that can check the code argument at n, or nil.
func (checks *Checks) ownChecker(library *catalog.Library, n syntax.Node, argument string) *checker {
	if checks.checkers == nil {
		checks.checkers = checks.findCheckers()
	}
	for _, name := range checks.checkers[library] {
		known := checks.examined
		if known[name] == nil {
			known[name] = checks.examine(name)
		}
		if checks.fits(known[name], n, argument) {
			return known[name]
		}
	}
	return nil
}

// anyChecker is like ownChecker, but falls back on a new macro.
func (checks *Checks) anyChecker(library *catalog.Library, n syntax.Node, argument string) *checker {
	own := checks.ownChecker(library, n, argument)
	if own != nil {
		return own
	}
	fresh := &checks.newCheckerFor(library).checker
	if !checks.fits(fresh, n, argument) {
		return nil
	}
	return fresh
}

// brackets returns what goes before and after an argument. A macro would take the comma in f<1, 2>() for a separator.
func (c *checker) brackets(argument string) (before, after string) {
	if !c.isMacro || !strings.Contains(argument, ",") {
		return c.name + "(", ")"
	}
	depth := 0
	for _, t := range token.Scan(argument).Tokens {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		case t.Text == "," && depth == 0:
			return c.name + "((", "))"
		}
	}
	return c.name + "(", ")"
}

func (c *checker) statement(argument string) string {
	before, after := c.brackets(argument)
	return before + argument + after + ";"
}

// CheckStatement returns a checker's name, and a statement for a block at n in which it
// checks the code status. Both are empty if no checker can stand there.
func (checks *Checks) CheckStatement(library *catalog.Library, n syntax.Node, status string) (name, code string) {
	c := checks.anyChecker(library, n, status)
	if c == nil {
		return "", ""
	}
	return c.name, c.statement(status)
}

// Checked returns call as a statement for a block at n: inside a checker or, if none can stand there, cast to void.
func (checks *Checks) Checked(n syntax.Node, call string) string {
	callee, _, _ := strings.Cut(call, "(")
	_, code := checks.CheckStatement(catalog.LibraryOf(callee), n, call)
	if code == "" {
		return "(void)" + call + ";"
	}
	return code
}

// Check returns a checker's name, and the change that puts a check of status in the
// place of x. X is status itself or holds it, and its value is not used.
func (checks *Checks) Check(library *catalog.Library, x, status syntax.Node) (string, Change) {
	argument := checks.Words.Text(status)
	c := checks.anyChecker(library, x, argument)
	if c == nil || checks.IsMacroArgument(x) || c.isMacro && checks.Tree.holdsDirective(status) {
		return "", nil
	}
	before, after := c.brackets(argument)
	change := checks.Edit.Replace(x, before+argument+after)
	if x == status {
		change = checks.Edit.Wrap(x, before, after)
	}
	stmt, parent := checks.Tree.Statement(x)
	switch {
	case c.form == expression:
	case stmt == nil || !checks.standsAlone(x):
		return "", nil
	case c.form == complete && checks.Edit.isContinued(stmt, parent):
		change = Join(checks.Edit.Wrap(stmt, "{ ", ""), change, checks.Edit.Wrap(stmt, "", " }"))
	}
	return c.name, change
}
