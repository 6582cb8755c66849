package syntax

// A Deferred is a class template, an alias or a function of the shared headers. A file uses few of those, so each
// is parsed on demand.
type Deferred struct {
	Range
	Name string
	Kind DeferredKind

	file *File
	decl Stmt
}

// A DeferredKind says what a Deferred declares.
type DeferredKind uint8

// The kinds of Deferred.
const (
	DeferredFunc DeferredKind = iota
	DeferredAlias
	// DeferredClass is a class template's definition, and DeferredForward a declaration with no body.
	DeferredClass
	DeferredForward
	DeferredSpecialisation
)

func (*Deferred) stmt() {}

// Decl returns the declaration.
func (d *Deferred) Decl() Stmt {
	if d.decl == nil {
		p := newParser(d.file.tokens[:d.Last+1], d.First, d.file.names)
		p.file, p.names.horizon, p.inPrefix = d.file, d.First, true
		d.decl = p.recovering(d.Last+1, func() Stmt { return p.declaration(inNamespace) })
		p.finish()
	}
	return d.decl
}

// deferDeclaration passes over the declaration that comes next, and notes the names that it introduces. It returns
// nil, and takes nothing, unless that is plainly one that a Deferred can stand for.
func (p *parser) deferDeclaration() *Deferred {
	first, start := p.pos, p.pos
	if p.is("template") && p.peek(1) == "<" {
		start = p.angleEnd(first+1, true)
	}
	isTemplate := start > first
	var d *Deferred
	switch word := p.at(start).Text; {
	case start < first:
	case isTemplate && (word == "struct" || word == "class"):
		d = p.skimClass(start + 1)
	case word == "using":
		d = p.skimAlias(start + 1)
	default:
		d = p.skimFunc(start, isTemplate)
	}
	if d == nil {
		return nil
	}
	if isTemplate {
		p.noteTypeParams()
		p.noteTemplate()
	}
	if d.Kind != DeferredFunc {
		p.note(d.Name, typeName)
		p.pos = d.First
		if p.is("{") {
			p.skipMembers()
		}
	}
	d.First, d.file, p.pos = first, p.file, d.Last+1
	return d
}

// skimClass takes the index of a class's name. The range of its result starts after the name and the bases.
func (p *parser) skimClass(name int) *Deferred {
	if !p.isName(name) {
		return nil
	}
	d := &Deferred{Name: p.at(name).Text, Kind: DeferredClass}
	i := name + 1
	if p.at(i).Text == "<" {
		d.Kind, i = DeferredSpecialisation, max(i, p.angleEnd(i, true))
	}
	if p.at(i).Text == ";" && d.Kind == DeferredClass {
		d.Kind, d.Range = DeferredForward, Range{First: i, Last: i}
		return d
	}
	if p.at(i).Text == ":" {
		for n := 0; n < lookahead && p.at(i).Text != "{" && p.at(i).Text != ";"; n++ {
			i = p.afterArguments(i)
		}
	}
	if p.at(i).Text != "{" || p.closer(i) == 0 || p.at(p.after(i)).Text != ";" {
		return nil
	}
	d.Range = Range{First: i, Last: p.after(i)}
	return d
}

// skimAlias takes the index of the name after "using".
func (p *parser) skimAlias(name int) *Deferred {
	if !p.isName(name) || p.at(name+1).Text != "=" {
		return nil
	}
	for n, i := 0, name; n < lookahead && p.at(i).Text != "}"; n, i = n+1, p.after(i) {
		if p.at(i).Text == ";" {
			return &Deferred{Range: Range{First: name, Last: i}, Name: p.at(name).Text, Kind: DeferredAlias}
		}
	}
	return nil
}

// skimFunc takes the index of a declaration's first specifier. Unless it is a template, only a definition is
// certain to be a function.
func (p *parser) skimFunc(start int, isTemplate bool) *Deferred {
	name := p.functionName(start)
	if name == 0 || p.closer(name+1) == 0 {
		return nil
	}
	last := p.after(name + 1)
	switch text := p.at(last).Text; {
	case text == "{" && p.closer(last) != 0:
		last = p.closer(last)
	case text != ";" || !isTemplate:
		return nil
	}
	return &Deferred{Range: Range{First: start, Last: last}, Name: p.at(name).Text, Kind: DeferredFunc}
}

// functionName returns the index of the plain name that follows a result type at start, and comes before a "(".
// It returns 0 if there is none.
func (p *parser) functionName(start int) int {
	for n, i := 0, start; n < lookahead; n, i = n+1, p.afterArguments(i) {
		switch word := p.at(i).Text; {
		case p.isName(i) && p.at(i+1).Text == "(":
			if i == start || IsMacroStyle(word) || p.at(i-1).Text == "::" {
				return 0
			}
			return i
		case p.isName(i), word == "::", word == "*", word == "&", word == "&&":
		case !p.atTypeWord(i), word == "typedef", wordClass(word) >= attributeWord:
			return 0
		}
	}
	return 0
}

// afterArguments is like after, and also passes the template arguments of a name at i.
func (p *parser) afterArguments(i int) int { return max(p.after(i), p.templateArgsEnd(i, true)) }
