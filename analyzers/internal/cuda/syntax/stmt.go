package syntax

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func (p *parser) block() *Block {
	first, b := p.pos, &Block{}
	p.blocks++
	b.Open = !p.braced(func(limit int) {
		for p.pos < limit && !p.done() {
			if p.atExcessInclusion() {
				b.List = append(b.List, p.skipInclusion(limit))
			} else {
				b.List = append(b.List, p.recovering(limit, p.statement))
			}
		}
	})
	p.blocks--
	b.Range = p.from(first)
	return b
}

// atExcessInclusion reports whether what comes next lies past MaxBodyTokens, and is from another file than the body.
func (p *parser) atExcessInclusion() bool {
	return p.inBody && p.pos-p.start > MaxBodyTokens && p.tok().File != p.tokens[p.start].File
}

// skipInclusion skips the rest of a block, which ends at the index limit.
func (p *parser) skipInclusion(limit int) Stmt {
	first := p.pos
	p.pos = limit
	p.TooLong++
	return &Bad{p.from(first)}
}

func (p *parser) statement() Stmt {
	defer p.ascend(p.descend())
	for p.is("_Pragma") || p.is("__pragma") || p.is("[") && p.peek(1) == "[" {
		p.attributes(&modifiers{})
	}
	first := p.pos
	switch word := p.peek(0); word {
	case "{":
		return p.block()
	case ";":
		p.pos++
		return &ExprStmt{Range: p.from(first)}
	case "if":
		return p.ifStmt()
	case "for":
		return p.forStmt()
	case "while", "do":
		return p.whileStmt()
	case "switch":
		p.pos++
		s := &Switch{}
		s.Init, s.Tag = p.condition()
		s.Body = p.statement()
		s.Range = p.from(first)
		return s
	case "case", "default":
		return p.label()
	case "return", "break", "continue", "goto":
		return p.jump()
	case "try":
		return p.try()
	case "asm", "__asm", "__asm__":
		return p.asm()
	case "using", "namespace", "static_assert", "_Static_assert":
		return p.declaration(inBlock)
	}
	return p.simpleStatement()
}

// simpleStatement reads a statement that starts with no keyword of its own.
func (p *parser) simpleStatement() Stmt {
	first := p.pos
	following := p.at(p.pos + 1)
	switch {
	case p.isName(first) && following.Text == ":":
		return p.label()
	case p.isName(first) && IsMacroStyle(p.peek(0)) && (following.Has(token.LineStart) || following.Text == "for") &&
		(following.Kind == token.Ident || following.Text == "}"):
		name := p.name(false) // a macro that was not seen, alone on its line or before a loop
		return &ExprStmt{name.Range, &Call{Range: name.Range, Fun: name}}
	case p.atDeclaration(false):
		// A lone word above a statement is being typed; it is no type.
		p.failed = p.isName(first) && following.Has(token.LineStart) && !p.isKnownType(p.peek(0))
		return p.declaration(inBlock)
	case p.isName(first) && following.Text == "(" && p.at(p.after(first+1)).Text == "{":
		name := p.name(false)
		head := &Call{Fun: name, Args: p.arguments(")", true)}
		head.Range = p.from(first)
		body := p.block()
		return &Loop{Range: p.from(first), Kind: MacroLoop, Over: head, Body: body}
	}
	x := p.expression()
	call, _ := x.(*Call)
	if call == nil || call.Callee() == nil || p.is(";") || !IsMacroStyle(call.Callee().Ident) {
		p.expect(";") // a macro may bring its own
	}
	return &ExprStmt{p.from(first), x}
}

func (p *parser) ifStmt() Stmt {
	first, s := p.pos, &If{}
	p.pos++
	if p.tok().Kind == token.Ident {
		p.pos++ // constexpr, or a macro for it
	}
	s.Init, s.Cond = p.condition()
	s.Then = p.statement()
	if p.accept("else") {
		s.Else = p.statement()
	}
	s.Range = p.from(first)
	return s
}

// condition reads the parentheses after if, while or switch.
func (p *parser) condition() (init Stmt, cond Expr) {
	end := p.after(p.pos) - 1
	p.expect("(")
	if p.find(";", end) {
		init = p.statement()
	}
	if init == nil && p.atDeclaration(true) {
		first := p.pos
		base, mods := p.specifiers(inBlock)
		t, name := p.declarator(base, &mods, inBlock)
		v := p.variable(first, t, name, mods, inBlock)
		p.expect(")")
		if p.failed {
			return nil, &Bad{v.Range}
		}
		return &Decl{Range: v.Range, Base: base, Vars: []*Var{v}}, name
	}
	cond = p.expression()
	p.expect(")")
	return init, cond
}

// find reports whether text comes before the index end, outside any brackets.
func (p *parser) find(text string, end int) bool {
	for i := p.pos; i < end && !p.failed; i = p.after(i) {
		if p.tokens[i].Text == text {
			return true
		}
	}
	return false
}

func (p *parser) whileStmt() Stmt {
	first, s := p.pos, &Loop{Kind: While}
	if p.next() == "do" {
		s.Kind, s.Body = DoWhile, p.statement()
		p.expect("while")
		s.Cond = p.parenthesised()
		p.accept(";")
	} else {
		s.Init, s.Cond = p.condition()
		if s.Init != nil {
			s.Cond = &Bad{s.Cond.Tokens()} // the variable is declared anew in each iteration
		}
		s.Body = p.statement()
	}
	s.Range = p.from(first)
	return s
}

func (p *parser) forStmt() Stmt {
	first, s := p.pos, &Loop{}
	p.pos++
	end := p.after(p.pos) - 1
	p.expect("(")
	if p.find(";", end) {
		s.Init = p.statement()
		if !p.is(";") {
			s.Cond = p.expression()
		}
		p.expect(";")
		if !p.is(")") {
			s.Post = p.expression()
		}
	} else {
		s.Kind, s.Init = RangeFor, p.rangeVariable()
		p.expect(":")
		s.Over = p.expression()
	}
	p.expect(")")
	s.Body = p.statement()
	s.Range = p.from(first)
	return s
}

func (p *parser) rangeVariable() Stmt {
	first := p.pos
	base, mods := p.specifiers(inBlock)
	d := &Decl{Base: base}
	if p.at(p.pointersEnd(p.pos)).Text == "[" {
		d.Vars = p.bindings(base)
	} else {
		t, name := p.declarator(base, &mods, inBlock)
		d.Vars = []*Var{p.variable(first, t, name, mods, inBlock)}
	}
	d.Range = p.from(first)
	return d
}

func (p *parser) label() Stmt {
	first, l := p.pos, &Label{}
	switch word := p.next(); word {
	case "case":
		l.Value = p.assignment()
		if !p.is(":") {
			p.assignment() // the end of a GNU range, whose start was read as a pack
		}
	case "default":
	default:
		l.Name = word
	}
	p.expect(":")
	l.Range = p.from(first)
	return l
}

func (p *parser) jump() Stmt {
	first := p.pos
	j := &Jump{Keyword: p.next()}
	switch {
	case j.Keyword == "goto":
		j.Label = p.next()
	case j.Keyword == "return" && !p.is(";"):
		j.Result = p.expression()
	}
	p.expect(";")
	j.Range = p.from(first)
	return j
}

func (p *parser) try() Stmt {
	first := p.pos
	p.pos++
	t := &Try{Body: p.block()}
	for p.accept("catch") {
		p.skipGroup("(")
		t.Handlers = append(t.Handlers, p.block())
	}
	t.Range = p.from(first)
	return t
}

func (p *parser) asm() Stmt {
	first, a := p.pos, &Asm{}
	for p.pos++; p.tok().Kind == token.Ident; {
		p.pos++
	}
	var text strings.Builder
	for p.expect("("); !p.is(")") && !p.done(); {
		switch {
		case p.is("(") && p.at(p.pos-1).Kind == token.String:
			a.Operands = append(a.Operands, p.parenthesised())
			continue
		case p.is(";"):
			p.failed = true
		case p.tok().Kind == token.String && p.peek(1) != "(":
			text.WriteString(strings.Trim(p.peek(0), `"`))
		}
		p.pos = p.after(p.pos)
	}
	p.expect(")")
	p.expect(";")
	a.Range, a.Text = p.from(first), text.String()
	return a
}
