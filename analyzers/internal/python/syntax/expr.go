package syntax

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// usualLength is that of a list which is gathered on the stack, and then allocated once.
const usualLength = 16

// The precedences of the operators, lowest first.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	bitOrLevel
	xorLevel
	bitAndLevel
	shiftLevel
	sumLevel
	productLevel
	unaryLevel
	powerLevel
)

func levelOf(op string) int {
	switch op {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "<", ">", "<=", ">=", "==", "!=", "in", "is", "not":
		return compareLevel
	case "|":
		return bitOrLevel
	case "^":
		return xorLevel
	case "&":
		return bitAndLevel
	case "<<", ">>":
		return shiftLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "//", "%", "@":
		return productLevel
	case "**":
		return powerLevel
	}
	return 0
}

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func() Expr) Expr {
	start, x := p.start(), item()
	if p.word != "," {
		return x
	}
	elems := []Expr{x}
	for p.accept(",") && p.atExpr() {
		elems = append(elems, item())
	}
	return &Sequence{p.from(start), '(', elems}
}

func (p *parser) atExpr() bool {
	switch word := p.word; p.kind {
	case endToken, magicToken:
		return false
	case nameToken:
		return !isKeyword(word) || word == "not" || word == "lambda" || word == "await" || word == "yield"
	case operatorToken:
		return word == "..." || word == "**" || len(word) == 1 && strings.ContainsAny(word, "([{+-~*")
	default:
		return true
	}
}

// target reads what a for loop assigns, which "in" ends.
func (p *parser) target() Expr {
	return p.tuple(func() Expr {
		if p.word == "*" {
			return p.prefixed(bitOrLevel)
		}
		return p.operation(bitOrLevel)
	})
}

// expr reads an expression with no comma. It takes more than Python does in some places, such as a star.
func (p *parser) expr() Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	start := p.start()
	switch p.word {
	case "lambda":
		return p.lambda()
	case "yield":
		return p.yield()
	case "*", "**":
		op := p.word
		p.skip(1)
		x := p.expr()
		return &Unary{p.from(start), op, x}
	}
	x := p.operation(orLevel)
	switch {
	case p.accept(":="):
		y := p.expr()
		return &Binary{p.from(start), ":=", x, y}
	case p.accept("if"):
		cond := p.operation(orLevel)
		p.expect("else")
		otherwise := p.expr()
		return &Choice{p.from(start), x, cond, otherwise}
	}
	return x
}

func (p *parser) yield() Expr {
	start, u := p.start(), &Unary{Op: "yield"}
	p.skip(1)
	if p.accept("from") {
		u.Op = "yield from"
	}
	if p.atExpr() {
		u.X = p.tuple(p.expr)
	}
	u.Range = p.from(start)
	return u
}

func (p *parser) lambda() Expr {
	start, f := p.start(), &Func{}
	p.skip(1)
	f.Params = p.params(":")
	first, x := p.start(), p.expr()
	f.Range, f.Body = p.from(start), []Stmt{&Simple{p.from(first), "return", []Expr{x}}}
	return f
}

// operation reads operators of at least the given precedence.
func (p *parser) operation(least int) Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	start := p.start()
	var x Expr
	switch p.word {
	case "not":
		x = p.prefixed(notLevel)
	case "-", "+", "~":
		x = p.prefixed(unaryLevel)
	case "await":
		x = p.prefixed(powerLevel + 1)
	default:
		x = p.postfix()
	}
	for level := levelOf(p.word); level >= least; level = levelOf(p.word) {
		p.descend()
		if level == compareLevel {
			x = p.comparison(start, x)
			continue
		}
		op, next := p.word, level+1
		if level == powerLevel {
			next = unaryLevel
		}
		if !p.accept(op) || p.failed {
			break
		}
		y := p.operation(next)
		x = p.binaries.Put(Binary{p.from(start), op, x, y})
	}
	return x
}

func (p *parser) prefixed(level int) Expr {
	start, op := p.start(), p.word
	p.skip(1)
	x := p.operation(level)
	return &Unary{p.from(start), op, x}
}

func (p *parser) comparison(start int32, x Expr) Expr {
	c := &Compare{Operands: []Expr{x}}
	for levelOf(p.word) == compareLevel {
		op := p.word
		p.skip(1)
		switch {
		case op == "not":
			op = "not in"
			p.expect("in")
		case op == "is" && p.accept("not"):
			op = "is not"
		}
		c.Ops, c.Operands = append(c.Ops, op), append(c.Operands, p.operation(bitOrLevel))
	}
	c.Range = p.from(start)
	return c
}

func (p *parser) postfix() Expr {
	start, x := p.start(), p.atom()
	for {
		switch {
		case p.accept("."):
			name := p.identifier()
			x = p.attributes.Put(Attribute{p.from(start), x, name})
		case p.accept("("):
			args := p.args()
			x = p.calls.Put(Call{p.from(start), x, args})
		case p.accept("["):
			index := p.indexes()
			x = &Subscript{p.from(start), x, index}
		default:
			return x
		}
		p.descend()
	}
}

// args reads a call's arguments, after its opening parenthesis.
func (p *parser) args() []Arg {
	opener, args := p.tokens[p.pos-1].start, make([]Arg, 0, usualLength)
	p.list(")", func() {
		start, arg := p.start(), Arg{}
		if p.kind == nameToken && p.second() == "=" {
			arg.Name = p.word
			p.skip(2)
		}
		arg.Value = p.element()
		if p.atLoop() {
			c := p.comprehension(nil, arg.Value)
			c.Range, arg.Value = Range{opener, p.tokens[p.pos].end}, c
		}
		arg.Range = p.from(start)
		args = append(args, arg)
	})
	return slices.Clone(args)
}

func (p *parser) indexes() Expr {
	start, commas := p.start(), false
	elems := make([]Expr, 0, usualLength)
	p.list("]", func() {
		elems = append(elems, p.slice())
		commas = commas || p.word == ","
	})
	if len(elems) == 1 && !commas && !IsStarred(elems[0]) {
		return elems[0]
	}
	p.failIf(len(elems) == 0)
	return &Sequence{Range{start, max(start, p.tokens[max(p.pos-2, 0)].end)}, '(', slices.Clone(elems)}
}

func (p *parser) slice() Expr {
	start := p.start()
	optional := func() Expr {
		if !p.atExpr() {
			return nil
		}
		return p.expr()
	}
	var low Expr
	if p.word != ":" {
		low = p.expr()
	}
	if !p.accept(":") {
		return low
	}
	s := &Slice{Low: low, High: optional()}
	if p.accept(":") {
		s.Step = optional()
	}
	s.Range = p.from(start)
	return s
}

func (p *parser) atom() Expr {
	t, word := p.tokens[p.pos], p.word
	switch {
	case p.kind == stringToken:
		return p.strings()
	case p.kind == numberToken, word == "None", word == "True", word == "False", word == "...":
		p.skip(1)
		return p.literals.Put(Literal{Range{t.start, t.end}, word})
	case word == "(" || word == "[" || word == "{":
		return p.display()
	}
	return p.name()
}

func (p *parser) strings() Expr {
	start, x := p.start(), &String{}
	for ; p.kind == stringToken; p.skip(1) {
		t := p.tokens[p.pos]
		part := (&scanner{text: p.file.Text[:t.end], pos: int(t.start)}).literal()
		for i := range part.Fields {
			part.Fields[i].X = p.fieldValue(&part.Fields[i])
		}
		if strings.ContainsAny(p.textOf(t), "\r\n") {
			p.file.Strings = append(p.file.Strings, lint.Span{Start: int(t.start), End: int(t.end)})
		}
		p.failIf(part.Body.End == int(t.end)) // it is never closed
		x.Parts = append(x.Parts, part)
	}
	x.Range = p.from(start)
	return x
}

func (p *parser) fieldValue(f *Field) Expr {
	s := scan(p.file.Text[:f.end], f.Span.Start+1)
	defer scanners.Put(s)
	inner := &parser{file: p.file, tokens: s.tokens, depth: p.depth}
	inner.skip(0)
	x := inner.tuple(inner.expr)
	p.failIf(inner.failed || inner.kind != endToken)
	return x
}

// element reads an item in brackets. In a pattern or a with statement, a name may follow it.
func (p *parser) element() Expr {
	start, x := p.start(), p.expr()
	if p.accept("as") {
		name := p.operation(bitOrLevel)
		return &Binary{p.from(start), "as", x, name}
	}
	return x
}

// display reads what a bracket opens: a tuple, a list, a set, a dictionary or a comprehension.
func (p *parser) display() Expr {
	start, opener := p.start(), p.word
	closer := ")]}"[strings.Index("([{", opener):][:1]
	p.skip(1)
	var keys, values []Expr
	var loop *Comprehension
	isDict, commas := opener == "{" && p.word == closer, false
	p.list(closer, func() {
		var key Expr
		isDict = isDict || p.word == "**"
		value := p.element()
		if opener == "{" && p.accept(":") {
			key, value, isDict = value, p.element(), true
		}
		if p.atLoop() {
			loop = p.comprehension(key, value)
		}
		values, commas = append(values, value), commas || p.word == ","
		if opener == "{" {
			keys = append(keys, key)
		}
	})
	switch r := p.from(start); {
	case loop != nil:
		loop.Range = r
		return loop
	case isDict && opener == "{":
		return &Dict{r, keys, values}
	case opener == "(" && len(values) == 1 && !commas:
		return &Paren{r, values[0]}
	default:
		return &Sequence{r, opener[0], values}
	}
}

func (p *parser) atLoop() bool { return p.word == "for" || p.word == "async" }

func (p *parser) comprehension(key, elem Expr) *Comprehension {
	c := &Comprehension{Key: key, Elem: elem}
	for p.atLoop() {
		start, loop := p.start(), &Loop{}
		p.accept("async")
		p.expect("for")
		loop.Target = p.target()
		p.expect("in")
		loop.Over = p.operation(orLevel)
		loop.Range, c.Loops = p.from(start), append(c.Loops, loop)
		for p.accept("if") {
			c.Conds = append(c.Conds, p.operation(orLevel))
		}
	}
	return c
}

// params reads the parameters of a def or a lambda, and what ends them.
func (p *parser) params(closer string) []Param {
	params, keywordOnly := make([]Param, 0, usualLength), false
	p.list(closer, func() {
		param := Param{KeywordOnly: keywordOnly}
		word := p.word
		if word == "*" || word == "**" || word == "/" {
			param.Stars, keywordOnly = word, word != "/"
			p.skip(1)
			if p.kind != nameToken {
				return
			}
		}
		param.Name = p.name()
		if closer != ":" && p.accept(":") {
			param.Annotation = p.expr()
		}
		if p.accept("=") {
			param.Default = p.expr()
		}
		params = append(params, param)
	})
	return slices.Clone(params)
}
