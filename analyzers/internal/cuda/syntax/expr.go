package syntax

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func (p *parser) expression() Expr {
	defer p.ascend(p.depth)
	first := p.pos
	x := p.assignment()
	for p.accept(",") {
		p.descend()
		y := p.assignment()
		x = &Binary{p.from(first), ",", x, y}
	}
	return x
}

func (p *parser) assignment() Expr {
	defer p.ascend(p.descend())
	first := p.pos
	x := p.binary(1)
	if p.accept("?") {
		then := x // the GNU form x ?: y
		if !p.is(":") {
			then = p.expression()
		}
		p.expect(":")
		otherwise := p.assignment()
		return &Choice{p.from(first), x, then, otherwise}
	}
	switch op, width := p.operator(); op {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		p.pos += width
		y := p.assignment()
		return &Assign{p.from(first), op[:len(op)-1], x, y}
	}
	return x
}

// operator returns the operator that comes next, and how many tokens spell it.
func (p *parser) operator() (op string, width int) {
	t := p.tok()
	switch following := p.at(p.pos + 1); {
	case t.Kind == token.Ident:
		return symbolFor(t.Text), 1
	case t.Text != ">":
		return t.Text, 1
	case p.angled:
		return "", 0
	case following.Text == ">" || following.Text == ">=":
		return ">" + following.Text, 2
	}
	return ">", 1
}

func (p *parser) binary(least int) Expr {
	depth := p.depth
	first := p.pos
	x := p.unary()
	for {
		op, width := p.operator()
		precedence := token.Precedence(op)
		if precedence < least {
			p.ascend(depth)
			return x
		}
		p.pos += width
		p.descend()
		y := p.binary(precedence + 1)
		x = &Binary{p.from(first), op, x, y}
	}
}

func (p *parser) unary() Expr {
	defer p.ascend(p.descend())
	first := p.pos
	if p.is("::") && (p.peek(1) == "new" || p.peek(1) == "delete") {
		p.pos++
	}
	var x Expr
	op := symbolFor(p.peek(0))
	switch op {
	case "+", "-", "!", "~", "*", "&", "++", "--":
		p.pos++
		x = p.unary()
	case "sizeof":
		p.pos++
		if p.accept("...") {
			p.skipGroup("(")
			return p.opaqueName(first)
		}
		x = p.sizeofOperand()
	case "delete":
		p.pos++
		if p.is("[") {
			p.skipGroup("[")
			op = "delete[]"
		}
		x = p.unary()
	case "throw":
		p.pos++
		if !p.is(";") {
			x = p.assignment()
		}
	case "new":
		return p.newExpr()
	default:
		if op == "(" && p.closer(p.pos) != 0 && p.atCast() {
			return p.cast()
		}
		return p.postfix(first, p.primary())
	}
	return &Unary{Range: p.from(first), Op: op, X: x}
}

func (p *parser) cast() Expr {
	first := p.pos
	p.pos++
	t := p.typeID()
	p.expect(")")
	x := p.unary()
	return &Cast{p.from(first), t, x}
}

func (p *parser) sizeofOperand() Expr {
	if !p.is("(") {
		return p.unary()
	}
	defer p.setAngled(p.setAngled(false))
	first := p.pos
	p.pos++
	x := p.typeOrExpr()
	p.expect(")")
	return &Paren{p.from(first), x}
}

func (p *parser) typeOrExpr() Expr {
	if p.atType() {
		first := p.pos
		t := p.typeID()
		if p.is("{") || p.is("(") {
			return p.postfix(first, t)
		}
		return t
	}
	return p.assignment()
}

func (p *parser) newExpr() Expr {
	n := &New{}
	first := p.pos
	p.pos++
	if p.is("(") && p.at(p.after(p.pos)).Kind == token.Ident {
		n.Placement = p.arguments(")", false)
	}
	if p.accept("(") {
		n.Type = p.typeID()
		p.expect(")")
	} else {
		n.Type, _ = p.specifiers(inType)
		n.Type.Derived = p.pointers()
	}
	dims := p.arrays()
	if len(dims) > 0 {
		n.Count = dims[len(dims)-1].Len
		n.Type.Derived = append(n.Type.Derived, dims[:len(dims)-1]...)
	}
	if p.is("(") || p.is("{") {
		n.Args = p.list().Elems
	}
	n.Range = p.from(first)
	return n
}

func (p *parser) postfix(first int, x Expr) Expr {
	defer p.ascend(p.depth)
	for p.tok().Kind == token.Punct {
		switch op := p.peek(0); {
		case op == "(":
			name, _ := x.(*Name)
			args := p.arguments(")", name != nil && IsMacroStyle(name.Ident))
			x = &Call{Range: p.from(first), Fun: x, Args: args}
		case op == "{" && isTypeLike(x):
			args := p.list().Elems
			x = &Call{Range: p.from(first), Fun: x, Args: args}
		case op == "<<<" || op == "<<" && p.peek(1) == "<":
			x = p.launch(first, x)
		case op == "[":
			angled := p.setAngled(false)
			p.pos++
			i := p.expression()
			p.expect("]")
			p.setAngled(angled)
			x = &Index{p.from(first), x, i}
		case op == "." || op == "->":
			p.pos++
			name := p.name(false)
			x = &Member{p.from(first), x, name, op == "->"}
		case op == "++" || op == "--":
			p.pos++
			x = &Unary{p.from(first), op, x, true}
		case op == "...":
			p.pos++
			x = &Bad{p.from(first)} // a pack stands for any number of values
		default:
			return x
		}
		p.descend()
	}
	return x
}

func isTypeLike(x Expr) bool {
	switch x.(type) {
	case *Name, *Type:
		return true
	}
	return false
}

// launch reads <<<config>>>(args). Formatters often split the brackets with spaces.
func (p *parser) launch(first int, kernel Expr) Expr {
	if p.next() == "<<" {
		p.pos++
	}
	call := &Call{Fun: kernel}
	for ok := true; ok; ok = p.accept(",") {
		angled := p.setAngled(p.closesLaunch())
		call.Config = append(call.Config, p.assignment())
		p.setAngled(angled)
	}
	for range len(">>>") {
		p.expect(">")
	}
	if !p.is("(") {
		p.failed = true
	}
	call.Args = p.arguments(")", false)
	call.Range = p.from(first)
	return call
}

// closesLaunch reports whether the next launch argument must be read with ">"
// as its end: whether it is the last one.
func (p *parser) closesLaunch() bool {
	for i := p.pos; i < p.pos+lookahead; i = p.after(i) {
		switch text := p.at(i).Text; {
		case text == ",":
			return false
		case text == "" || text == ">" && p.at(i+1).Text == ">" && p.at(i+2).Text == ">":
			return true
		}
	}
	return true
}

// arguments reads a bracketed list whose opener comes next. If lenient is set,
// as for a macro that was not seen, an argument that is no expression becomes Bad,
// and macros that stand side by side become an argument each.
func (p *parser) arguments(closer string, lenient bool) []Expr {
	defer p.setAngled(p.setAngled(false))
	end := 0
	if !p.done() {
		end = p.closer(p.pos)
	}
	p.next()
	var args []Expr
	for !p.is(closer) && !p.done() {
		first := p.pos
		arg := p.typeOrExpr()
		if lenient && p.atAdjacentMacro(arg) {
			args = append(args, arg)
			continue
		}
		if lenient && end != 0 && !p.is(",") && !p.is(closer) {
			for p.failed, p.pos = false, first; p.pos < end && !p.is(","); {
				p.pos = p.after(p.pos)
			}
			arg = &Bad{p.from(first)}
		}
		args = append(args, arg)
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
	return args
}

// list reads an initialiser in braces or parentheses.
func (p *parser) list() *List {
	first, l := p.pos, &List{}
	if p.is("(") {
		l.Elems = p.arguments(")", false)
		l.Range = p.from(first)
		return l
	}
	defer p.setAngled(p.setAngled(false))
	for p.expect("{"); !p.is("}") && !p.done(); {
		for p.is(".") && p.isName(p.pos+1) || p.is("[") && p.at(p.after(p.pos)).Text == "=" {
			p.accept(".")
			p.pos, l.Designated = p.after(p.pos), true
			p.accept("=")
		}
		l.Elems = append(l.Elems, p.assignment())
		if !p.accept(",") {
			break
		}
	}
	p.expect("}")
	l.Range = p.from(first)
	return l
}

func (p *parser) primary() Expr {
	first := p.pos
	t := p.tok()
	switch t.Text {
	case "(":
		return p.parenthesised()
	case "{":
		return p.list()
	case "[":
		return p.lambda()
	case "static_cast", "reinterpret_cast", "const_cast", "dynamic_cast":
		p.pos++
		p.expect("<")
		to := p.typeID()
		p.expect(">")
		x := p.parenthesised()
		return &Cast{p.from(first), to, x}
	case "noexcept", "alignof", "__alignof__", "typeid", "offsetof":
		p.pos++
		p.skipGroup("(")
		return p.opaqueName(first)
	case "true", "false", "nullptr":
		p.pos++
		return &Literal{p.from(first), t.Text}
	}
	switch {
	case t.Kind == token.Number || t.Kind == token.Char:
		p.pos++
		return &Literal{p.from(first), t.Text}
	case t.Kind == token.String || p.isName(first) && p.at(first+1).Kind == token.String:
		// Adjacent strings join, also with macros such as PRIu64 or STR(x) between them.
		for p.tok().Kind == token.String ||
			p.isName(p.pos) && (p.pos == first || !p.tok().Has(token.LineStart) || p.at(p.pos+1).Kind == token.String) {
			if IsMacroStyle(p.next()) && p.isName(p.pos-1) {
				p.skipGroup("(")
			}
		}
		return &Literal{p.from(first), `"`}
	case p.atTypeWord(first):
		base, _ := p.specifiers(inType)
		if _, member := base.Decltype.(*Bad); member { // decltype(x)::value
			return p.opaqueName(first)
		}
		p.failed = p.failed || !p.is("(") && !p.is("{")
		return base
	}
	return p.name(false)
}

// opaqueName returns what was read since first as a name that nothing declares. That suits a constant whose value
// needs more of the type system than sema has: it is unknown, the same wherever it is spelt alike, and does nothing.
func (p *parser) opaqueName(first int) *Name {
	var spelling strings.Builder
	for i := first; i < p.pos; i++ {
		spelling.WriteString(p.at(i).Text)
	}
	return &Name{Range: p.from(first), Ident: spelling.String(), At: first}
}

func (p *parser) parenthesised() Expr {
	defer p.setAngled(p.setAngled(false))
	first := p.pos
	if !p.is("(") {
		p.failed = true
		return &Bad{p.from(first)}
	}
	end := p.after(first)
	if p.peek(1) == "{" {
		p.pos++
		block := p.block()
		p.expect(")")
		return &BlockExpr{p.from(first), block}
	}
	if p.peek(1) == "..." || end > first+3 && p.at(end-2).Text == "..." { // a fold
		p.skipGroup("(")
		return &Bad{p.from(first)}
	}
	p.pos++
	x := p.expression()
	p.expect(")")
	return &Paren{p.from(first), x}
}

func (p *parser) lambda() Expr {
	first, l := p.pos, &Lambda{Func: &Func{Result: &Type{Range: p.from(p.pos), Builtin: "auto"}}}
	l.copied = map[string]bool{}
	for _, capture := range p.captures() {
		name := ""
		if capture.Name != nil {
			name = capture.Name.Ident
		}
		l.copied[name] = len(capture.Type.Derived) == 0
		l.ByValue = l.ByValue || l.copied[name]
		if capture.Init != nil {
			l.Captures = append(l.Captures, capture)
		}
	}
	if p.is("<") {
		l.Func.Template = p.templateParams()
	}
	for p.tok().Kind == token.Ident { // __device__, or a macro for it
		word := p.next()
		l.Func.Specs |= specifier(word)
		if wordClass(word) == plainWord {
			l.Func.Specs |= Unread
		}
	}
	if p.is("(") {
		l.Func.Params = p.parameters()
	}
	p.functionSuffix(l.Func)
	l.Func.body = p.block()
	l.Range = p.from(first)
	l.Func.Range = l.Range
	return l
}

// Copies reports whether l captures the variable of that name by value, if it uses it.
func (l *Lambda) Copies(name string) bool {
	copied, isListed := l.copied[name]
	return copied || !isListed && l.copied[""]
}

func (p *parser) captures() []*Var {
	var vars []*Var
	for p.expect("["); !p.is("]") && !p.done(); p.accept(",") {
		first, v := p.pos, &Var{Type: &Type{Range: p.from(p.pos), Builtin: "auto"}}
		if p.accept("&") || p.is("this") {
			v.Type.Derived = []Derivation{{Kind: Reference}}
		}
		p.accept("*")
		if p.isName(p.pos) {
			v.Name = p.name(false)
			p.accept("...")
			p.initialiser(v)
		} else if !p.accept("=") && p.pos == first {
			p.failed = true
		}
		v.Range = p.from(first)
		vars = append(vars, v)
	}
	p.expect("]")
	return vars
}

// name reads a qualified name. In a type, every "<" opens template arguments.
func (p *parser) name(inType bool) *Name {
	defer p.ascend(p.depth)
	first, n := p.pos, &Name{}
	p.accept("::")
	for {
		p.accept("template")
		n.At = min(p.pos, len(p.tokens)-1)
		switch {
		case p.is("operator"):
			n.Ident = p.operatorName()
		case p.is("~") && p.isName(p.pos+1):
			n.Ident = p.next() + p.next()
		case p.isName(p.pos):
			n.Ident = p.next()
		default:
			p.failed = true
		}
		if p.is("<") {
			end := p.templateArgsEnd(p.pos-1, inType)
			if end > 0 {
				n.Args = p.templateArgs(end)
			}
		}
		n.Range = p.from(first)
		if !p.is("::") || p.peek(1) == "*" {
			return n
		}
		p.pos++
		p.descend()
		n = &Name{Qualifier: n}
	}
}

func (p *parser) operatorName() string {
	name := p.next()
	if p.is("(") {
		name += p.next()
	}
	words := []string{name}
	for !p.is("(") && !p.done() {
		words = append(words, p.next())
		p.failed = p.failed || len(words) > lookahead
	}
	name = strings.Join(words, "")
	return name
}

// templateArgs reads the arguments that end before the index end. If they
// cannot be read, they become one Bad argument.
func (p *parser) templateArgs(end int) []Expr {
	defer p.setAngled(p.setAngled(true))
	defer p.ascend(p.descend())
	if p.failed {
		return nil
	}
	first, args := p.pos, []Expr{}
	for p.pos++; !p.is(">") && !p.done(); {
		args = append(args, p.typeOrExpr())
		p.accept("...")
		if !p.accept(",") {
			break
		}
	}
	if !p.is(">") || p.pos != end-1 {
		args = []Expr{&Bad{Range{First: first, Last: end - 1}}}
	}
	p.failed, p.pos = false, end
	return args
}
