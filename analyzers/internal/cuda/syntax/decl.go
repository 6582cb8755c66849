package syntax

import "github.com/warplint/warplint/analyzers/internal/cuda/token"

// declarations reads the members of a namespace or a record, up to the index limit.
func (p *parser) declarations(limit int, where place) []Stmt {
	var decls []Stmt
	for p.pos < limit && !p.done() {
		if p.accept(";") || where == inRecord && p.accessLabel() {
			continue
		}
		decls = append(decls, p.recovering(limit, func() Stmt { return p.member(where) }))
	}
	return decls
}

// member reads one member of a namespace or a record.
func (p *parser) member(where place) Stmt {
	first, end := p.pos, p.loneMacroEnd(where)
	switch {
	case end > 0:
		p.pos = end
		return &ExprStmt{Range: p.from(first)}
	case where != inNamespace:
	case p.atTestCase():
		return p.testCase()
	case p.inPrefix:
		d := p.deferDeclaration()
		if d != nil {
			return d
		}
	case p.unfinishedEnd() > 0:
		p.pos = p.unfinishedEnd()
		p.Skipped++
		return &Bad{p.from(first)}
	}
	return p.declaration(where)
}

// atTestCase reports whether a macro that was not seen comes next, and heads a function with a title, as
// TEST_CASE("adds") and TEST_CASE_METHOD(Fixture, "adds") do. Its arguments are no parameters.
func (p *parser) atTestCase() bool {
	title := p.pos + 2
	if p.isName(title) && p.peek(3) == "," {
		title += 2
	}
	return p.isName(p.pos) && p.peek(1) == "(" && p.at(title).Kind == token.String && IsMacroStyle(p.peek(0)) &&
		p.at(p.after(p.pos+1)).Text == "{"
}

func (p *parser) testCase() Stmt {
	first := p.pos
	result, _ := p.specifiers(inNamespace)
	f := &Func{Result: result, Name: p.name(false)}
	p.skipGroup("(")
	p.function(f)
	f.Range = p.from(first)
	return f
}

// accessLabel takes "public:" and the like, Qt's "private slots:" included.
func (p *parser) accessLabel() bool {
	switch p.peek(0) {
	case "public", "private", "protected", "signals", "Q_SIGNALS":
		for _, n := range [...]int{1, 2} {
			if p.peek(n) == ":" {
				p.pos += n + 1
				return true
			}
		}
	}
	return false
}

func (p *parser) declaration(where place) Stmt {
	defer p.ascend(p.descend())
	first := p.pos
	var template []*Var
	var specs Specs
	for p.is("template") || p.is("extern") && p.peek(1) == "template" {
		p.accept("extern")
		p.pos++
		if !p.is("<") {
			specs |= Instantiation
			continue
		}
		if p.peek(1) == ">" {
			specs |= Specialisation
		}
		template = append(template, p.templateParams()...)
		p.skipConstraints()
		p.noteTemplate()
	}
	if p.is("inline") && p.peek(1) == "namespace" {
		p.pos++
	}
	switch p.peek(0) {
	case "namespace":
		return p.namespace()
	case "using":
		return p.using(template)
	case "static_assert", "_Static_assert", "concept":
		return p.ignored(first)
	case "extern":
		if p.at(p.pos+1).Kind == token.String && p.peek(2) == "{" {
			p.pos++
			return p.namespace()
		}
	}
	return p.declarators(first, template, specs, where)
}

// skipConstraints skips the requires clause of a template header, if there is one.
func (p *parser) skipConstraints() {
	for ok := p.accept("requires"); ok; ok = p.accept("&&") || p.accept("||") {
		if p.is("(") {
			p.skipGroup("(")
		} else {
			p.name(true)
		}
	}
}

// noteTemplate records the name that the template header just read introduces.
func (p *parser) noteTemplate() {
	for i := p.pos; i < p.pos+lookahead; i = p.after(i) {
		switch text := p.at(i).Text; {
		case text == "<" && i > p.pos:
			i = max(i, p.angleEnd(i, true)-1)
		case text == "(" && !p.isName(i-1):
		case text == "", text == "(", text == "{", text == ";", text == "=", text == ":":
			if p.isName(i - 1) {
				p.note(p.at(i-1).Text, templateName)
			}
			return
		}
	}
}

// ignored skips a declaration that means nothing to the analysis.
func (p *parser) ignored(first int) Stmt {
	for !p.is(";") && !p.is("}") && !p.done() {
		p.pos = p.after(p.pos)
	}
	p.expect(";")
	return &ExprStmt{Range: p.from(first)}
}

func (p *parser) namespace() Stmt {
	first, n := p.pos, &Namespace{}
	for p.pos++; p.isName(p.pos); p.accept("::") {
		n.Path = append(n.Path, p.next())
	}
	if len(n.Path) == 1 && p.accept("=") {
		return p.used(first, &Using{Namespace: true, Alias: n.Path[0]})
	}
	p.attributes(&modifiers{})
	p.braced(func(limit int) { n.Decls = p.declarations(limit, inNamespace) })
	n.Range = p.from(first)
	return n
}

func (p *parser) using(template []*Var) Stmt {
	first := p.pos
	p.pos++
	if p.peek(1) == "=" {
		alias := &Var{Name: p.name(false), Specs: Typedef}
		p.note(alias.Name.Ident, typeName)
		p.expect("=")
		alias.Type = p.typeID()
		p.expect(";")
		alias.Range = p.from(first)
		return &Decl{Range: alias.Range, Base: alias.Type, Vars: []*Var{alias}, Template: template}
	}
	u := &Using{Namespace: p.accept("namespace")}
	p.accept("typename")
	return p.used(first, u)
}

// used completes u with the name that it ends in.
func (p *parser) used(first int, u *Using) Stmt {
	if p.nameEnd(p.pos) == 0 {
		return p.ignored(first)
	}
	u.Name = p.name(true)
	u.Range = p.ignored(first).Tokens()
	return u
}

// declarators reads specifiers and all that they declare, through the ";" or
// the function's body.
func (p *parser) declarators(first int, template []*Var, specs Specs, where place) Stmt {
	base, mods := p.specifiers(where)
	mods.specs |= specs
	d := &Decl{Base: base, Template: template}
	for ok := !p.is(";"); ok; ok = p.accept(",") {
		if p.is("[") || p.is("&") && p.peek(1) == "[" || p.is("&&") && p.peek(1) == "[" {
			d.Vars = p.bindings(base)
			break
		}
		start := p.pos
		t, name := p.declarator(base, &mods, where)
		n := len(t.Derived) - 1
		if n >= 0 && t.Derived[n].Kind == Function && name != nil && !mods.specs.Has(Typedef) {
			f := &Func{
				Name: name, Result: t, Params: t.Derived[n].Params, Specs: mods.specs, Template: template,
				LaunchBounds: mods.launchBounds,
			}
			t.Derived = t.Derived[:n]
			p.function(f)
			f.Range = p.from(first)
			if f.HasBody() {
				return f
			}
			d.Funcs = append(d.Funcs, f)
			continue
		}
		v := p.variable(start, t, name, mods, where)
		if v.Name != nil || v.Specs.Has(Irregular) {
			d.Vars = append(d.Vars, v)
		}
	}
	p.expect(";")
	d.Range = p.from(first)
	return d
}

func (p *parser) variable(first int, t *Type, name *Name, mods modifiers, where place) *Var {
	v := &Var{Name: name, Type: t}
	for p.attributes(&mods); p.isName(p.pos) && IsMacroStyle(p.peek(0)) && !p.tok().Has(token.LineStart); {
		p.pos++
		p.skipGroup("(")
		mods.specs |= Irregular
	}
	irregular := Specs(0)
	if where == inRecord && p.accept(":") {
		p.binary(1) // a bit field's width
		irregular = Irregular
	} else if name == nil {
		p.failed = true
	}
	if name != nil && mods.specs.Has(Typedef) {
		p.note(name.Ident, typeName)
	}
	p.initialiser(v)
	v.Range, v.Specs, v.Align = p.from(first), mods.specs|irregular, mods.align
	if v.Specs.Has(Shared) && hasLength(v.Type) {
		v.Specs &^= Extern // nvcc takes it for a definition, so the launch does not size it
	}
	return v
}

// IsBinding reports whether d is a structured binding with an initialiser.
func (d *Decl) IsBinding() bool {
	return len(d.Vars) > 1 && d.Vars[0].Name == nil && d.Vars[0].Init != nil
}

// bindings reads the structured binding "[a, b] = x". An unnamed variable comes first, and holds the initialiser.
func (p *parser) bindings(base *Type) []*Var {
	whole := &Var{Type: &Type{}}
	*whole.Type = *base
	whole.Type.Derived = p.pointers()
	first := p.pos
	vars := []*Var{whole}
	for _, x := range p.arguments("]", false) {
		if name, ok := x.(*Name); ok {
			vars = append(vars, &Var{Range: name.Range, Name: name, Type: &Type{Range: name.Range}})
		}
	}
	p.initialiser(whole)
	whole.Range = p.from(first)
	return vars
}

func (p *parser) initialiser(v *Var) {
	switch {
	case p.accept("="):
		v.Init = p.assignment()
	case p.is("(") || p.is("{"):
		v.Parens = p.is("(")
		v.Init = p.list()
	}
}

// function reads what follows a function's parameters.
func (p *parser) function(f *Func) {
	p.functionSuffix(f)
	if p.accept("=") {
		p.next() // 0, default or delete
		return
	}
	for ok := p.accept(":"); ok; ok = p.accept(",") {
		first := p.pos
		name := p.name(true)
		args := p.list().Elems
		p.accept("...")
		f.Inits = append(f.Inits, &Call{Range: p.from(first), Fun: name, Args: args})
	}
	switch start := p.pos; {
	case p.is("try"):
		body := p.try()
		f.body = &Block{Range: body.Tokens(), List: []Stmt{body}}
	case !p.is("{"):
	case p.closer(start) != 0 && p.blocks == 0:
		f.deferred = deferred{file: p.file, braces: Range{First: start, Last: p.closer(start)}}
		p.skipGroup("{")
	default:
		f.body = p.block()
	}
}

// functionSuffix reads the qualifiers, attributes and trailing result type of a function.
func (p *parser) functionSuffix(f *Func) {
	for {
		mods := modifiers{specs: f.Specs, launchBounds: f.LaunchBounds}
		p.attributes(&mods)
		f.Specs, f.LaunchBounds = mods.specs, mods.launchBounds
		switch word := p.peek(0); {
		case p.accept("->"):
			f.Result = p.typeID()
		case p.accept("requires"):
			for !p.is("{") && !p.is(";") && !p.done() {
				p.pos = p.after(p.pos)
			}
		case word == "const", word == "volatile", word == "&", word == "&&", word == "noexcept", word == "throw",
			word == "override", word == "final", word == "mutable", word == "constexpr", word == "__device__",
			p.isName(p.pos) && IsMacroStyle(word):
			f.Specs |= specifier(p.next())
			p.skipGroup("(")
		default:
			return
		}
	}
}

// hasLength reports whether t is an array with a length.
func hasLength(t *Type) bool { return len(t.Derived) > 0 && t.Derived[len(t.Derived)-1].Len != nil }
