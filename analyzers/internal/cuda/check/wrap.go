package check

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// ownChecker returns the file's best checker of library that can check the code argument at n, or nil.
func (p *Pass) ownChecker(library *catalog.Library, n syntax.Node, argument string) *checker {
	if p.checkers == nil {
		p.checkers = p.findCheckers()
	}
	for _, name := range p.checkers[library] {
		known := Shared(p, func(*Pass) map[string]*checker { return map[string]*checker{} })
		if known[name] == nil {
			known[name] = p.examine(name)
		}
		if p.fits(known[name], n, argument) {
			return known[name]
		}
	}
	return nil
}

// anyChecker is like ownChecker, but falls back on a new macro.
func (p *Pass) anyChecker(library *catalog.Library, n syntax.Node, argument string) *checker {
	own := p.ownChecker(library, n, argument)
	if own != nil {
		return own
	}
	fresh := &p.newCheckerFor(library).checker
	if !p.fits(fresh, n, argument) {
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
func (p *Pass) CheckStatement(library *catalog.Library, n syntax.Node, status string) (name, code string) {
	c := p.anyChecker(library, n, status)
	if c == nil {
		return "", ""
	}
	return c.name, c.statement(status)
}

// Checked returns call as a statement for a block at n: inside a checker or, if none can stand there, cast to void.
func (p *Pass) Checked(n syntax.Node, call string) string {
	callee, _, _ := strings.Cut(call, "(")
	_, code := p.CheckStatement(catalog.LibraryOf(callee), n, call)
	if code == "" {
		return "(void)" + call + ";"
	}
	return code
}

// Check returns a checker's name, and the change that puts a check of status in the
// place of x. X is status itself or holds it, and its value is not used.
func (p *Pass) Check(library *catalog.Library, x, status syntax.Node) (string, Change) {
	argument := p.Text(status)
	c := p.anyChecker(library, x, argument)
	if c == nil || p.IsMacroArgument(x) || c.isMacro && p.holdsDirective(status) {
		return "", nil
	}
	before, after := c.brackets(argument)
	change := p.Replace(x, before+argument+after)
	if x == status {
		change = p.Wrap(x, before, after)
	}
	stmt, parent := p.Statement(x)
	switch {
	case c.form == expression:
	case stmt == nil || !p.standsAlone(x):
		return "", nil
	case c.form == complete && p.goesOn(stmt, parent):
		change = Join(p.Wrap(stmt, "{ ", ""), change, p.Wrap(stmt, "", " }"))
	}
	return c.name, change
}
