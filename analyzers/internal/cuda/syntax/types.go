package syntax

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A place is where a declaration stands.
type place uint8

const (
	inNamespace place = iota
	inRecord
	inBlock
	inParameters
	inType // a type on its own, as in a cast
)

// modifiers holds a declaration's specifiers and attributes.
type modifiers struct {
	specs        Specs
	launchBounds []Expr
	align        []Expr
}

// mark notes attributes around a record, which may be nil. Compilers differ on whether they apply to the type.
func (mods modifiers) mark(r *Record) {
	if r != nil && (mods.align != nil || mods.specs.Has(Irregular|Unread)) {
		r.Irregular = true
	}
}

// specifiers reads the words that open a declaration.
func (p *parser) specifiers(where place) (*Type, modifiers) {
	defer p.ascend(p.descend())
	first, t, hasType := p.pos, &Type{}, false
	var mods modifiers
	for {
		p.attributes(&mods)
		word := p.tok()
		if word.Kind != token.Ident && word.Text != "::" {
			break
		}
		class := wordClass(word.Text)
		if class == qualifierWord || class == specifierWord {
			t.Const = t.Const || word.Text == "const"
			mods.specs |= specifier(p.next())
			if word.Text == "extern" && p.tok().Kind == token.String {
				p.pos++
			}
			continue
		}
		if class == builtinWord && t.Name == nil {
			if t.Builtin != "" {
				t.Builtin += " "
			}
			t.Builtin += p.next()
			hasType = true
			continue
		}
		end := p.unreadEnd(hasType)
		if end > 0 && where != inType {
			p.pos, mods.specs = end, mods.specs|Unread
			continue
		}
		if hasType || class == reservedWord || class == plainWord && where <= inRecord && p.atDeclaratorName() {
			break
		}
		hasType = true
		if class == tagWord {
			p.taggedType(t)
		} else {
			t.Name = p.name(true)
		}
	}
	if !hasType && where > inRecord {
		p.failed = true
	}
	mods.mark(t.Record)
	t.Range = p.from(first)
	return t, mods
}

// attributes reads any attributes that come next.
func (p *parser) attributes(mods *modifiers) {
	for {
		switch t := p.tok(); {
		case t.Text == "__launch_bounds__" && p.peek(1) == "(":
			p.pos++
			mods.launchBounds = p.arguments(")", true)
			continue
		case (t.Text == "alignas" || t.Text == "__align__" || t.Text == "__builtin_align__") && p.peek(1) == "(":
			p.pos++
			mods.align = append(mods.align, p.arguments(")", true)...)
			continue
		case t.Text == "[" && p.peek(1) == "[":
		case t.Kind == token.Ident && wordClass(t.Text) == attributeWord:
			p.pos++
			if !p.is("(") {
				continue
			}
		default:
			return
		}
		first := p.pos
		p.skipGroup(p.peek(0))
		for i := first; i < p.pos; i++ {
			mods.specs |= specifier(p.at(i).Text) & (NoReturn | Irregular)
		}
	}
}

// taggedType reads a type that starts with struct, class, union, enum or decltype.
func (p *parser) taggedType(t *Type) {
	first := p.pos
	tag := p.next()
	if tag != "struct" && tag != "class" && tag != "union" && tag != "enum" {
		if p.peek(1) == "auto" {
			p.skipGroup("(")
			return
		}
		t.Decltype = p.parenthesised()
		if p.is("::") {
			t.Decltype = &Bad{p.name(true).Range}
		}
		return
	}
	scoped := tag == "enum" && (p.accept("class") || p.accept("struct"))
	var mods modifiers
	p.attributes(&mods)
	for p.isName(p.pos) && IsMacroStyle(p.peek(0)) { // class EXPORT Widget {
		end, hasArguments := p.pos+1, p.peek(1) == "("
		if hasArguments {
			end = p.after(end)
		}
		following := p.at(end + 1).Text
		isNamed := p.isName(end) && (following == "{" || following == ":" || following == "final")
		isAnonymous := hasArguments && p.at(end).Text == "{" // struct ALIGN(8) {
		if !isNamed && !isAnonymous {
			break
		}
		p.pos, mods.specs = end, mods.specs|Irregular
	}
	var name *Name
	if p.isName(p.pos) || p.is("::") {
		name = p.name(true)
		p.note(name.Ident, typeName)
	}
	p.accept("final")
	switch {
	case !p.is("{") && !p.is(":"):
		t.Name, p.failed = name, p.failed || name == nil
	case tag == "enum":
		t.Enum = &Enum{Name: name, Scoped: scoped}
		if p.accept(":") {
			t.Enum.Base, _ = p.specifiers(inType)
		}
		t.Enum.Items = p.enumerators()
		t.Enum.Range = p.from(first)
	default:
		t.Record = &Record{Name: name, Union: tag == "union", Align: mods.align, Irregular: mods.specs.Has(Irregular)}
		p.bases(t.Record)
		if p.inPrefix && p.blocks == 0 && p.is("{") && p.closer(p.pos) != 0 {
			p.deferMembers(t.Record)
		} else {
			p.members(t.Record)
		}
		t.Record.Range = p.from(first)
	}
}

func (p *parser) bases(r *Record) {
	for ok := p.accept(":"); ok; ok = p.accept(",") {
		for p.is("public") || p.is("private") || p.is("protected") || p.is("virtual") {
			r.Irregular = r.Irregular || p.is("virtual")
			p.pos++
		}
		r.Bases = append(r.Bases, p.name(true))
		p.accept("...")
	}
}

func (p *parser) enumerators() []*Var {
	if !p.accept("{") {
		return nil
	}
	var items []*Var
	for !p.is("}") && !p.done() {
		first := p.pos
		item := &Var{Name: p.name(false), Specs: Constexpr}
		item.Type = &Type{Range: item.Name.Range, Builtin: "int"}
		p.attributes(&modifiers{})
		p.initialiser(item)
		item.Range = p.from(first)
		items = append(items, item)
		if !p.accept(",") {
			break
		}
	}
	p.expect("}")
	return items
}

// typeID reads a type with no declared name.
func (p *parser) typeID() *Type {
	base, mods := p.specifiers(inType)
	t, _ := p.declarator(base, &mods, inType)
	return t
}

// declarator reads what follows the specifiers, and returns the declared type
// and name. The name is nil if there is none.
func (p *parser) declarator(base *Type, mods *modifiers, where place) (*Type, *Name) {
	derived, name := p.derivations(mods, where)
	if len(derived) == 0 {
		return base, name
	}
	t := *base
	t.Derived, t.Range = derived, p.from(base.First)
	return &t, name
}

func (p *parser) derivations(mods *modifiers, where place) (derived []Derivation, name *Name) {
	defer p.ascend(p.descend())
	derived = p.pointers()
	for where != inType {
		p.attributes(mods)
		if wordClass(p.peek(0)) == specifierWord {
			mods.specs |= specifier(p.next())
		} else {
			end := p.unreadEnd(true)
			if end <= 0 {
				break
			}
			p.pos = end
		}
		derived = append(derived, p.pointers()...)
	}
	if p.accept("...") {
		mods.specs |= Pack
	}
	var inner []Derivation
	switch {
	case p.is("(") && p.atGroupedDeclarator(p.pos):
		for p.pos++; p.tok().Kind == token.Ident || p.is("::"); {
			p.pos++
		}
		inner, name = p.derivations(mods, max(where, inParameters))
		p.expect(")")
		where = inParameters
	case where == inType:
	case p.isName(p.pos) || p.is("operator") || p.is("~") || p.is("::"):
		name = p.declaredName(where)
	}
	if p.is("(") && p.atParameters(where) {
		derived = append(derived, Derivation{Kind: Function, Params: p.parameters()})
	} else {
		derived = append(derived, p.arrays()...)
	}
	return append(derived, inner...), name
}

// declaredName reads the name in a declarator. No function returns a function, so in NAME(x)(int n) a macro that was
// not seen makes the name.
func (p *parser) declaredName(where place) *Name {
	if where != inNamespace || !p.isName(p.pos) || p.peek(1) != "(" || p.at(p.after(p.pos+1)).Text != "(" {
		return p.name(where <= inRecord)
	}
	first := p.pos
	p.pos = p.after(first + 1)
	return p.opaqueName(first)
}

func (p *parser) pointers() []Derivation {
	var derived []Derivation
	for {
		switch text := p.peek(0); {
		case text == "*":
			derived = append(derived, Derivation{Kind: Pointer})
		case text == "&" || text == "&&":
			derived = append(derived, Derivation{Kind: Reference})
		case len(derived) > 0 && wordClass(text) == qualifierWord:
			last := &derived[len(derived)-1]
			last.Const = last.Const || text == "const"
		default:
			return derived
		}
		p.pos++
		p.failed = len(derived) > MaxDepth
	}
}

// arrays reads array bounds, and returns them innermost first.
func (p *parser) arrays() []Derivation {
	defer p.setAngled(p.setAngled(false))
	var derived []Derivation
	for p.is("[") && p.peek(1) != "[" {
		d := Derivation{Kind: Array}
		p.pos++
		if !p.is("]") {
			d.Len = p.expression()
		}
		p.expect("]")
		derived = append(derived, d)
		p.failed = p.failed || len(derived) > MaxDepth
	}
	slices.Reverse(derived)
	return derived
}

func (p *parser) parameters() []*Var {
	defer p.setAngled(p.setAngled(false))
	var params []*Var
	p.expect("(")
	if p.is("void") && p.peek(1) == ")" {
		p.pos++
	}
	for !p.is(")") && !p.accept("...") && !p.done() {
		params = append(params, p.parameter())
		if !p.accept(",") {
			break
		}
	}
	p.expect(")")
	return params
}

func (p *parser) parameter() *Var {
	first, v := p.pos, &Var{}
	base, mods := p.specifiers(inParameters)
	v.Type, v.Name = p.declarator(base, &mods, inParameters)
	p.attributes(&mods)
	if p.accept("=") {
		v.Init = p.typeOrExpr()
	}
	v.Range, v.Specs = p.from(first), mods.specs
	return v
}

// templateParams reads the list after "template". One that cannot be read is left out.
func (p *parser) templateParams() []*Var {
	defer p.setAngled(p.setAngled(true))
	end := p.angleEnd(p.pos, true)
	if end == 0 {
		p.failed = true
		return nil
	}
	params := []*Var{}
	for p.pos++; p.pos < end-1 && !p.done(); {
		params = append(params, p.templateParam())
		if p.failed {
			params = params[:len(params)-1]
		}
		if !p.accept(",") {
			break
		}
	}
	p.failed, p.pos = false, end
	return params
}

func (p *parser) templateParam() *Var {
	first := p.pos
	if p.accept("template") {
		p.pos = max(p.pos, p.angleEnd(p.pos, true))
	}
	if !p.is("class") && !p.is("typename") || p.peek(2) == "::" {
		return p.parameter()
	}
	p.pos++
	v := &Var{Type: &Type{Range: p.from(first)}, Specs: TypeParam}
	if p.accept("...") {
		v.Specs |= Pack
	}
	if p.isName(p.pos) {
		v.Name = p.name(false)
		p.note(v.Name.Ident, typeName)
	}
	if p.accept("=") {
		v.Init = p.typeID()
	}
	v.Range = p.from(first)
	return v
}
