package syntax

import "strings"

// statements reads the lines that are indented further than a block's header.
func (p *parser) statements(header int32) (list []Stmt) {
	for p.tokens[p.pos].indent > header && p.tokens[p.pos].kind != endToken {
		list = p.statement(list)
	}
	return list
}

// statement appends the statements that start on the next line, with their blocks.
func (p *parser) statement(list []Stmt) []Stmt {
	defer func(depth int) { p.depth = depth }(p.depth)
	first, before := p.pos, len(list)
	p.startLine()
	p.descend()
	s := p.compound()
	if s != nil {
		list = append(list, s)
		p.file.Statements++
	} else {
		list = p.simpleLine(list)
	}
	if !p.failed {
		return list
	}
	p.failed, p.pos = false, max(p.pos, p.line+1)
	p.pos = min(p.pos, len(p.tokens)-1)
	tooDeep := p.depth >= MaxDepth
	for !p.tokens[p.pos].opensLine || tooDeep && p.tokens[p.pos].indent > p.tokens[first].indent {
		p.pos++
	}
	p.skip(0)
	p.file.Skipped++
	body := p.statements(p.tokens[first].indent)
	return append(list[:before], &Bad{p.from(p.tokens[first].start), body})
}

// block reads a colon, and the statements that belong to the header before it.
func (p *parser) block() []Stmt {
	p.expect(":")
	switch {
	case p.failed:
		return nil
	case !p.atEnd():
		return p.simpleLine(nil)
	}
	return p.statements(p.tokens[p.line].indent)
}

// continues moves to the next line if a keyword opens it, as far indented as a header. It reads the keyword.
func (p *parser) continues(keyword string, indent int32) bool {
	t := p.tokens[p.pos]
	if p.failed || !t.opensLine || t.indent != indent || p.textOf(t) != keyword {
		return false
	}
	p.startLine()
	p.skip(1)
	return true
}

// compound reads a statement that has a block. It returns nil, having read nothing, for any other.
func (p *parser) compound() Stmt {
	var decorators []Expr
	for p.accept("@") {
		decorators = append(decorators, p.expr())
		p.failIf(!p.atEnd())
		if !p.failed {
			p.startLine()
		}
	}
	start, indent := p.start(), p.tokens[p.line].indent
	p.accept("async")
	switch {
	case p.accept("def"):
		return p.function(start, decorators)
	case p.accept("class"):
		return p.class(start, decorators)
	case len(decorators) > 0:
		p.failIf(true)
	case p.accept("if"):
		return p.branch(start, indent)
	case p.word == "for" || p.word == "while":
		return p.loop(start, indent)
	case p.accept("with"):
		return p.with(start)
	case p.accept("try"):
		return p.try(start, indent)
	case p.word == "match" && p.atMatch():
		return p.match(start, indent)
	}
	return nil
}

func (p *parser) function(start int32, decorators []Expr) Stmt {
	f := &Func{Decorators: decorators, Name: p.name()}
	p.typeParams()
	p.expect("(")
	f.Params = p.params(")")
	if p.accept("->") {
		f.Result = p.expr()
	}
	f.Body = p.block()
	f.Range = p.from(start)
	return f
}

func (p *parser) typeParams() {
	if p.accept("[") {
		p.params("]")
	}
}

func (p *parser) class(start int32, decorators []Expr) Stmt {
	c := &Class{Decorators: decorators, Name: p.name()}
	p.typeParams()
	if p.accept("(") {
		c.Bases = p.args()
	}
	c.Body = p.block()
	c.Range = p.from(start)
	return c
}

func (p *parser) branch(start, indent int32) Stmt {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	s := &If{Cond: p.expr()}
	s.Body = p.block()
	next := p.start()
	switch {
	case p.continues("elif", indent):
		s.Else = []Stmt{p.branch(next, indent)}
	case p.continues("else", indent):
		s.Else = p.block()
	}
	s.Range = p.from(start)
	return s
}

func (p *parser) loop(start, indent int32) Stmt {
	s := &Loop{}
	if p.accept("for") {
		s.Target = p.target()
		p.expect("in")
	} else {
		p.skip(1)
	}
	s.Over = p.tuple(p.expr)
	s.Body = p.block()
	if p.continues("else", indent) {
		s.Else = p.block()
	}
	s.Range = p.from(start)
	return s
}

func (p *parser) with(start int32) Stmt {
	s := &With{}
	items := Unparen(p.tuple(p.element))
	if list, ok := items.(*Sequence); ok && list.Bracket == '(' {
		s.Items = list.Elems
	} else {
		s.Items = []Expr{items}
	}
	s.Body = p.block()
	s.Range = p.from(start)
	return s
}

func (p *parser) try(start, indent int32) Stmt {
	s := &Clauses{List: []Clause{{Keyword: "try", Body: p.block()}}}
	for _, keyword := range [...]string{"except", "else", "finally"} {
		for p.continues(keyword, indent) {
			clause := Clause{Keyword: keyword}
			p.accept("*")
			if p.atExpr() {
				clause.Args = []Expr{p.tuple(p.element)}
			}
			clause.Body = p.block()
			s.List = append(s.List, clause)
		}
	}
	s.Range = p.from(start)
	return s
}

// atMatch reports whether "match" opens a statement, and is no name: its line ends in a colon, and "case" follows.
func (p *parser) atMatch() bool {
	next := p.pos + 1
	for !p.tokens[next].opensLine {
		next++
	}
	return p.textOf(p.tokens[next-1]) == ":" && p.textOf(p.tokens[next]) == "case"
}

func (p *parser) match(start, indent int32) Stmt {
	p.skip(1)
	s := &Clauses{Subject: p.tuple(p.expr)}
	p.expect(":")
	pattern := func() Expr {
		first, x := p.start(), p.target()
		if p.accept("as") {
			name := p.name()
			return &Binary{p.from(first), "as", x, name}
		}
		return x
	}
	for inner := p.tokens[p.pos].indent; inner > indent && p.continues("case", inner); {
		clause := Clause{Keyword: "case", Args: []Expr{p.tuple(pattern)}}
		if p.accept("if") {
			clause.Args = append(clause.Args, p.expr())
		}
		clause.Body = p.block()
		s.List = append(s.List, clause)
	}
	s.Range = p.from(start)
	return s
}

// simpleLine appends the statements on the rest of the line.
func (p *parser) simpleLine(list []Stmt) []Stmt {
	for !p.atEnd() {
		list = append(list, p.simple())
		p.file.Statements++
		if !p.accept(";") {
			p.failIf(!p.atEnd())
		}
	}
	return list
}

func (p *parser) simple() Stmt {
	start, word := p.start(), p.word
	switch word {
	case "import", "from":
		return p.imports()
	case "return", "raise", "assert", "del", "global", "nonlocal", "pass", "break", "continue":
		p.skip(1)
		s := &Simple{Keyword: word}
		for more := p.atExpr(); more; more = (p.accept(",") || p.accept("from")) && p.atExpr() {
			if word == "return" {
				s.Args = append(s.Args, p.tuple(p.expr))
			} else {
				s.Args = append(s.Args, p.expr())
			}
		}
		s.Range = p.from(start)
		return s
	case "type":
		if p.tokens[p.pos+1].kind == nameToken && p.second() != "" && !isKeyword(p.second()) {
			p.skip(2)
			p.typeParams()
			p.expect("=")
			x := p.expr()
			return &Simple{p.from(start), word, []Expr{x}}
		}
	}
	if p.kind == magicToken {
		p.skip(1)
		body := p.simpleLine(nil)
		return &Magic{p.from(start), body}
	}
	return p.assignment()
}

func (p *parser) assignment() Stmt {
	start, x := p.start(), p.tuple(p.expr)
	s, op := &Assign{Targets: []Expr{x}}, p.word
	switch {
	case p.accept(":"):
		s.Annotation = p.expr()
		if p.accept("=") {
			s.Value = p.tuple(p.expr)
		}
	case p.accept("="):
		for s.Value = p.tuple(p.expr); p.accept("="); s.Value = p.tuple(p.expr) {
			s.Targets = append(s.Targets, s.Value)
		}
	case p.kind == operatorToken && strings.HasSuffix(op, "="):
		p.skip(1)
		s.Op, s.Value = op[:len(op)-1], p.tuple(p.expr)
	default:
		return &ExprStmt{p.from(start), x}
	}
	s.Range = p.from(start)
	return s
}

func (p *parser) imports() Stmt {
	start, s := p.start(), &Import{}
	if p.accept("from") {
		for p.word == "." || p.word == "..." {
			s.From += p.word
			p.skip(1)
		}
		if p.word != "import" {
			s.From += p.alias().Path
		}
	}
	p.expect("import")
	switch {
	case p.accept("*"):
		s.Names = []Alias{{Path: "*"}}
	case p.accept("("):
		p.list(")", func() { s.Names = append(s.Names, p.alias()) })
	default:
		for more := true; more; more = p.accept(",") {
			s.Names = append(s.Names, p.alias())
		}
	}
	s.Range = p.from(start)
	return s
}

func (p *parser) alias() Alias {
	name := p.name()
	alias := Alias{Path: name.Ident, Name: name}
	for p.accept(".") {
		alias.Path += "." + p.identifier()
	}
	if p.accept("as") {
		alias.Name, alias.Renamed = p.name(), true
	}
	return alias
}
