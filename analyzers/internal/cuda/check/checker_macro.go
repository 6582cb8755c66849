package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A form is the syntactic form of a checker's expansion. Each fits fewer places than the one before.
type form int

const (
	expression form = iota
	// statement is one statement once the semicolon follows, as do { } while (0) is.
	statement
	// complete is a whole statement without the semicolon, such as a block. The semicolon would detach an else.
	complete
	// unusable is several statements, or does not run its argument exactly once and check it in every build.
	unusable
)

// A checker is a macro or a function that checks a status. Its fields are the worst case over all its definitions.
type checker struct {
	name    string
	isMacro bool
	form    form
	// mayExit is true if it may throw or end the program.
	mayExit bool
	// local is true if it fits only some functions, because it returns, jumps or names their variables.
	local bool
	// declares lists its own variables, which hide those of the same names from its argument.
	declares []string
	// position is the number of tokens before the place from which it can be used.
	position int
}

// usualNames are common names for a check macro's local variable. A macro with no visible definition may use any.
var usualNames = []string{"e", "err", "error", "status", "stat", "result", "res", "ret", "rc", "code"}

// examine describes the checker with the given name.
func (checks *Checks) examine(name string) *checker {
	c := &checker{name: name, isMacro: true}
	active, definitions := checks.Info.Unit.Macros[name], checks.Info.Unit.Definitions(name)
	switch {
	case active != nil:
		c.position = active.Position
		for _, m := range append(definitions, active) {
			checks.addDefinition(c, m, map[string]bool{name: true})
		}
	case len(definitions) > 0: // it is undefined again, or defined in other builds only
		c.form = unusable
	case checks.Info.Lookup(name) != nil:
		c.isMacro = false
		checks.addFunction(c, name, map[string]bool{})
	default:
		c.form, c.mayExit, c.declares = complete, true, checks.mayDeclare(name)
		c.local = checks.declaredHere(name) || checks.resolves(name)
	}
	return c
}

// mayDeclare returns usualNames, without those that the file already passes to the macro.
func (checks *Checks) mayDeclare(macro string) []string {
	names := slices.Clone(usualNames)
	for _, i := range checks.Tree.Occurrences(macro, 0) {
		if i+1 == len(checks.Tree.Source) || checks.Tree.Source[i+1].Text != "(" {
			continue
		}
		for _, t := range checks.Tree.Source[i:token.ClosingParen(checks.Tree.Source, i+1)] {
			names = slices.DeleteFunc(names, func(name string) bool { return name == t.Text })
		}
	}
	return names
}

// declaredHere reports whether name may be a function or a variable that the main file declares.
func (checks *Checks) declaredHere(name string) bool {
	return slices.ContainsFunc(checks.Tree.Occurrences(name, 1), func(i int) bool {
		isCalled := i+1 < len(checks.Tree.Source) && checks.Tree.Source[i+1].Text == "("
		return !isCalled || i > 0 && isTypeEnd(checks.Tree.Source[i-1]) && !checks.Tree.Source[i].Has(token.LineStart)
	})
}

// resolves reports whether the first call of name finds a declaration, as in a namespace of a header.
func (checks *Checks) resolves(name string) bool {
	for _, f := range checks.Info.Funcs {
		for _, n := range f.Nodes() {
			if call, ok := n.(*syntax.Call); ok && call.Callee() != nil && call.Callee().Ident == name {
				return checks.Info.Object(call.Callee()) != nil
			}
		}
	}
	return false
}

func (checks *Checks) addDefinition(c *checker, m *preproc.Macro, seen map[string]bool) {
	if !m.FunctionLike && len(m.Body) == 1 { // another name for a checker
		checks.addCallee(c, m.Body[0].Text, true, seen)
		return
	}
	if len(m.Params) == 0 || len(m.Params) > 2 || len(m.Params) == 2 && !m.Variadic || !checksOnce(m) {
		c.form = unusable
		return
	}
	c.form = max(c.form, formOf(m.Body))
	checks.addBody(c, m, true, seen)
}

// addBody adds what a macro's body does. If outermost is set, the macro is all that the checker expands to.
func (checks *Checks) addBody(c *checker, m *preproc.Macro, outermost bool, seen map[string]bool) {
	text := func(i int) string {
		if i < 0 || i >= len(m.Body) {
			return ""
		}
		return m.Body[i].Text
	}
	for i, t := range m.Body {
		switch previous, next := text(i-1), text(i+1); {
		case t.Kind != token.Ident || slices.Contains(m.Params, t.Text) || previous == "." || previous == "->":
		case t.Text == "return" || t.Text == "goto":
			c.local = true
		case t.Text == "break" || t.Text == "continue":
			if text(0) != "do" {
				c.form = unusable // it would leave whichever loop is around it
			}
		case t.Text == "throw":
			c.mayExit = true
		case syntax.IsKeyword(t.Text):
		case i > 0 && isTypeEnd(m.Body[i-1]) && slices.Contains([]string{"=", ";", "(", "{", "["}, next):
			c.declares = append(c.declares, t.Text)
		case next == "(" || checks.Info.Unit.Macros[t.Text] != nil:
			whole := outermost && i == 0 && token.ClosingParen(m.Body, 1) == len(m.Body)-1
			checks.addCallee(c, t.Text, whole, seen)
		case previous != "::" && next != "::" && !isTypeUse(m.Body[i+1:]):
			c.local = c.local || !slices.Contains(c.declares, t.Text) && !checks.isGlobal(t.Text)
		}
	}
}

// addCallee adds what a macro or a function that the checker uses does.
func (checks *Checks) addCallee(c *checker, name string, outermost bool, seen map[string]bool) {
	m := checks.Info.Unit.Macros[name]
	if m == nil {
		if outermost && checks.Info.Lookup(name) == nil {
			c.form = max(c.form, complete)
		}
		checks.addFunction(c, name, seen)
		return
	}
	if seen[name] {
		return
	}
	seen[name] = true
	c.position = max(c.position, m.Position)
	if outermost {
		c.form = max(c.form, formOf(m.Body))
	}
	checks.addBody(c, m, outermost, seen)
}

// addFunction adds the effects of a call of name. A function that is neither visible nor known to be harmless is
// assumed to throw or exit.
func (checks *Checks) addFunction(c *checker, name string, seen map[string]bool) {
	isAPI := catalog.LibraryOf(name) != nil && checks.Host.Table.Function(name) != nil
	if seen[name] || isReporter(name) || isAPI {
		return
	}
	seen[name] = true
	o := checks.Info.Lookup(name)
	if o == nil || len(o.Overloads) == 0 {
		c.mayExit = true
		return
	}
	c.position = max(c.position, o.Overloads[0].Decl.First)
	defined := false
	for _, f := range o.Overloads {
		defined = defined || f.Decl.HasBody()
		braces, ok := f.Decl.Braces()
		for i := braces.First; ok && i < braces.Last; i++ {
			t := checks.Info.Unit.Tokens[i]
			isCall := t.Kind == token.Ident && checks.Info.Unit.Tokens[i+1].Text == "(" && !syntax.IsKeyword(t.Text)
			c.mayExit = c.mayExit || t.Text == "throw" || isCall && !isReporter(t.Text)
		}
	}
	c.mayExit = c.mayExit || !defined
}

// reporters are the standard functions that print an error and return.
var reporters = []string{"printf", "fprintf", "puts", "fputs", "fflush", "perror"}

func isReporter(name string) bool {
	return slices.Contains(reporters, name) || strings.Contains(name, "GetError") || strings.Contains(name, "GetStatus")
}

// isGlobal reports whether a name in a macro means the same in every function.
func (checks *Checks) isGlobal(name string) bool {
	standard := []string{"stderr", "stdout", "cerr", "cout", "endl", "errno", "size_t", "__func__"}
	return slices.Contains(standard, name) || name == strings.ToUpper(name) || catalog.LibraryOf(name) != nil ||
		catalog.LibraryOfStatus(name) != nil || checks.Info.Lookup(name) != nil
}

// isTypeEnd reports whether t can be the last word of a type, before the name that is declared.
func isTypeEnd(t token.Token) bool {
	starts := []string{"return", "else", "do", "throw", "goto", "case", "new", "delete"}
	return t.Kind == token.Ident && !slices.Contains(starts, t.Text) || t.Text == "*" || t.Text == "&"
}

// isTypeUse reports whether the tokens after a name show it to be a type.
func isTypeUse(rest []token.Token) bool { return len(rest) > 0 && rest[0].Kind == token.Ident }

// checksOnce reports whether a macro evaluates its argument once, in every build, and does more than that.
func checksOnce(m *preproc.Macro) bool {
	uses, words, asserted := 0, 0, -1
	for i, t := range m.Body {
		switch {
		case t.Text == "assert":
			asserted = token.ClosingParen(m.Body, min(i+1, len(m.Body)-1))
		case t.Text == m.Params[0] && i < asserted:
			return false
		case t.Text == m.Params[0] && (i == 0 || m.Body[i-1].Text != "#"):
			uses++
		case t.Kind == token.Ident && !slices.Contains([]string{"do", "while", "void", "static_cast"}, t.Text):
			words++
		}
	}
	return uses == 1 && words > 0
}

// formOf returns what a macro's body is.
func formOf(body []token.Token) form {
	if len(body) == 0 {
		return unusable
	}
	// ends holds the indexes of the tokens that end a statement at the top level.
	var ends []int
	depth := 0
	for i, t := range body {
		switch t.Text {
		case "(", "{":
			depth++
		case ")", "}":
			depth--
		}
		goesOn := i+1 < len(body) && slices.Contains([]string{"else", "while", "catch", ";", "("}, body[i+1].Text)
		if depth == 0 && (t.Text == ";" || t.Text == "}") && !goesOn {
			ends = append(ends, i)
		}
	}
	switch first := body[0].Text; {
	case len(ends) > 1 || len(ends) == 1 && ends[0] < len(body)-1:
		return unusable
	case len(body) > 1 && !syntax.IsKeyword(first) && isTypeEnd(body[0]) && isTypeUse(body[1:]) || first == "auto":
		return unusable // a declaration, of which a scope takes only one
	case len(ends) == 1 || first == "if":
		return complete
	case first == "do":
		return statement
	}
	return expression
}
