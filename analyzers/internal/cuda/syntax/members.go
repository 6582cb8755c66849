package syntax

import "github.com/warplint/warplint/analyzers/internal/cuda/token"

// IsDeferred reports whether r is a class of the shared headers. A file uses few of those, so their members
// are parsed on demand.
func (r *Record) IsDeferred() bool { return r.file != nil }

// Members returns the declarations in r's body.
func (r *Record) Members() []Stmt {
	if r.file != nil && !r.parsed {
		p := newParser(r.file.tokens[:r.Last+1], r.opener, r.file.names)
		p.file, p.names.horizon = r.file, r.opener
		p.members(r)
		p.finish()
		r.parsed = true
	}
	return r.members
}

func (p *parser) members(r *Record) {
	p.braced(func(limit int) { r.members = p.declarations(limit, inRecord) })
}

func (p *parser) deferMembers(r *Record) {
	r.file, r.opener = p.file, p.pos
	p.skipMembers()
}

// skipMembers passes over the class body that comes next. It only notes the types and templates that are declared
// there, on which the parse of later code depends.
func (p *parser) skipMembers() {
	defer p.setAngled(p.setAngled(false))
	closer := p.closer(p.pos)
	for p.pos++; p.pos < closer; {
		start := p.pos
		if p.tokens[start].Kind == token.Ident {
			p.noteMember()
		}
		p.failed, p.pos = false, max(p.pos, p.after(start))
	}
	p.pos = closer + 1
}

// noteMember notes the names that the next word introduces, if it is a keyword that introduces any.
func (p *parser) noteMember() {
	switch p.peek(0) {
	case "using":
		if p.peek(2) == "=" {
			p.note(p.peek(1), typeName)
		}
	case "template":
		if p.peek(1) == "<" {
			p.noteTypeParams()
			p.noteTemplate()
		}
	case "typedef", "struct", "class", "union", "enum":
		p.declaration(inRecord)
	}
}

// noteTypeParams passes over a template's header.
func (p *parser) noteTypeParams() {
	end := p.angleEnd(p.pos+1, true)
	for ; p.pos < end; p.pos = p.after(p.pos) {
		name := p.pos + 1
		if p.at(name).Text == "..." {
			name++
		}
		following := p.at(name + 1).Text
		if (p.is("class") || p.is("typename")) && p.isName(name) && following != "::" && following != "<" {
			p.note(p.at(name).Text, typeName)
		}
	}
}
