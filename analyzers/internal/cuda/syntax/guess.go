package syntax

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// This file holds every guess that the parser makes about what a name is. Each
// looks ahead a bounded distance, and takes no token.

// lookahead bounds a guess, in tokens and bracketed groups.
const lookahead = 256

// isName reports whether the token at i is an identifier and no keyword.
func (p *parser) isName(i int) bool {
	t := p.at(i)
	return t.Kind == token.Ident && wordClass(t.Text) == plainWord
}

// IsMacroStyle reports whether name is spelled as macros are.
func IsMacroStyle(name string) bool {
	return len(name) > 2 && !strings.ContainsFunc(name, func(r rune) bool { return 'a' <= r && r <= 'z' })
}

func (p *parser) isKnownType(name string) bool {
	return p.names.has(name, typeName) || strings.HasSuffix(name, "_t") || name == "uint" || name == "dim3" ||
		name == "half" || name == "CUdeviceptr"
}

// angleEnd returns the index after the ">" that closes the "<" at i, or 0.
// Unless sure is set, operators that are rare in template arguments rule it out, where a comparison would do.
func (p *parser) angleEnd(i int, sure bool) int {
	depth, doubtful := 0, false
	for range lookahead {
		switch p.at(i).Text {
		case "<":
			if depth == 0 || p.at(i-1).Kind == token.Ident {
				depth++
			}
		case ">":
			depth--
			if depth == 0 && doubtful && !p.followsOnlyTemplate(i+1) {
				return 0
			}
			if depth == 0 {
				return i + 1
			}
		case "", ";", ")", "]", "}", "<<<":
			return 0
		case "&&", "||", "?":
			doubtful = !sure
		case "=", "{":
			if !sure {
				return 0
			}
		}
		i = p.after(i)
	}
	return 0
}

// followsOnlyTemplate reports whether the tokens at i, after a ">", call or launch a template and can be no operand.
func (p *parser) followsOnlyTemplate(i int) bool {
	return p.at(i).Text == "<<<" || p.at(i).Text == "(" && p.at(i+1).Text == ")"
}

// templateArgsEnd returns the index after the template arguments that follow
// the identifier at i, or 0 if a "<" there is a comparison.
func (p *parser) templateArgsEnd(i int, inType bool) int {
	if p.at(i+1).Text != "<" {
		return 0
	}
	sure := inType || i > 0 && p.at(i-1).Text == "template"
	known := p.names.has(p.at(i).Text, templateName) || i > 1 && p.at(i-2).Text == "std"
	end := p.angleEnd(i+1, sure || known)
	if sure || end == 0 {
		return end
	}
	switch symbolFor(p.at(end).Text) {
	case "(", "::", "{", "<<<", "<<", ")", ",", ";", "...", "&&", "||", "?", ":", "==", "!=", "}", "]", "[", ".",
		"->", "/", "%", "|", "^", "<=":
		return end
	}
	if known || p.angled && p.at(end).Text == ">" {
		return end
	}
	return 0
}

// nameEnd returns the index after the qualified name at i, or 0 if there is none. It treats every "<" that can be
// closed as the start of template arguments.
func (p *parser) nameEnd(i int) int {
	if p.at(i).Text == "::" {
		i++
	}
	for range lookahead {
		if p.at(i).Text == "template" {
			i++
		}
		if !p.isName(i) {
			break
		}
		i++
		if p.at(i).Text == "<" {
			i = max(i, p.angleEnd(i, p.names.has(p.at(i-1).Text, templateName) || i > 2 && p.at(i-3).Text == "std"))
		}
		if p.at(i).Text != "::" {
			return i
		}
		i++
	}
	return 0
}

// pointersEnd returns the index after the "*", "&" and qualifiers at i.
func (p *parser) pointersEnd(i int) int {
	for range lookahead {
		text := p.at(i).Text
		if text != "*" && text != "&" && text != "&&" && wordClass(text) != qualifierWord {
			break
		}
		i++
	}
	return i
}

// atTypeWord reports whether a keyword that starts a type or a declaration is at i.
func (p *parser) atTypeWord(i int) bool {
	t := p.at(i)
	return t.Kind == token.Ident && wordClass(t.Text) >= builtinWord
}

// atDeclaration reports whether the statement that comes next is a declaration.
// In a condition, a declaration needs an initialiser.
func (p *parser) atDeclaration(inCondition bool) bool {
	if p.atTypeWord(p.pos) {
		return !p.atKeywordOperand(p.pos) && (!inCondition || p.peek(1) != "(")
	}
	end := p.nameEnd(p.pos)
	if end == 0 {
		return false
	}
	name := p.pointersEnd(end)
	switch {
	case name == end && p.at(end).Text == "(": // T (*p)[4]
		following := p.at(p.after(end)).Text
		return !inCondition && p.at(end+1).Text == "*" && p.closer(end) == end+3 &&
			(following == "[" || following == "(")
	case name == end && !inCondition:
		return p.isName(end) || p.atTypeWord(end)
	case !p.isName(name):
		return !inCondition && p.atTypeWord(name)
	}
	switch p.at(name + 1).Text {
	case "=", "{", ":":
		return true
	case ";", ",", "[", "(":
		return !inCondition && p.at(end).Text != "&&"
	}
	return false
}

// atAdjacentMacro reports whether previous is the call of a macro, and another comes next.
func (p *parser) atAdjacentMacro(previous Expr) bool {
	call, ok := previous.(*Call)
	return ok && IsMacroStyle(call.Ident()) && p.isName(p.pos) && IsMacroStyle(p.peek(0)) && p.peek(1) == "("
}

// keywordTypeEnd returns the index after the simple type that a keyword at i starts, as in unsigned, typename T::u
// and decltype(x)::u. It returns 0 if there is none.
func (p *parser) keywordTypeEnd(i int) int {
	isDependent := p.at(i).Text == "typename"
	if isDependent {
		i++
	}
	switch word := p.at(i).Text; {
	case wordClass(word) == builtinWord:
		return i + 1
	case wordClass(word) == tagWord && p.at(i+1).Text == "(":
		end := p.after(i + 1)
		if p.at(end).Text == "::" {
			return p.nameEnd(end)
		}
		return end
	case isDependent:
		return p.nameEnd(i)
	}
	return 0
}

// atKeywordOperand reports whether the type's keyword at i starts an expression: a functional cast such as
// unsigned(n) or typename T::u{}, or a member as in decltype(x)::size + 1.
func (p *parser) atKeywordOperand(i int) bool {
	end := p.keywordTypeEnd(i)
	if end == 0 {
		return false
	}
	switch following := p.at(end).Text; following {
	case "{":
		return true
	case "(":
		isFunctionType := p.angled && p.atTypeWord(end+1) // function<void(int)>
		return !isFunctionType && !p.atGroupedDeclarator(end)
	case "*", "&", "&&":
		return p.at(end+1).Kind == token.Number
	case "<", ">":
		return false
	default:
		return token.Precedence(following) > 0 || following == "?"
	}
}

// atType reports whether a type comes next, and nothing that could also be an
// expression: a plain name is left for the scopes to decide.
func (p *parser) atType() bool {
	if p.atTypeWord(p.pos) {
		return !p.atKeywordOperand(p.pos)
	}
	end := p.nameEnd(p.pos)
	if end == 0 {
		return false
	}
	last := p.pointersEnd(end)
	switch p.at(last).Text {
	case ")", ",", ">", "...":
		return last > end
	case "[":
		return p.at(last+1).Text == "]"
	case "(": // T (*)[4]
		return p.at(last+1).Text == "*" && p.at(last+2).Text == ")"
	}
	return false
}

// atCast reports whether the "(" that comes next opens a cast.
func (p *parser) atCast() bool {
	closer := p.closer(p.pos)
	sure := p.startsOnlyOperand(closer + 1)
	switch p.at(closer + 1).Text {
	case "(":
		sure = p.startsOnlyOperand(p.after(closer + 1)) // (A)(B)x
	case "*", "&", "-", "+", "++", "--", "[":
	default:
		if !sure {
			return false
		}
	}
	p.pos++
	defer func() { p.pos-- }()
	return p.atType() || p.nameEnd(p.pos) == closer && (sure || p.isKnownType(p.at(closer-1).Text))
}

// startsOnlyOperand reports whether the token at i can start an operand, and
// cannot follow one.
func (p *parser) startsOnlyOperand(i int) bool {
	t := p.at(i)
	if t.Kind == token.Punct {
		return t.Text == "!" || t.Text == "~" || t.Text == "{" || t.Text == "::"
	}
	return t.Kind != token.EOF && !isWordOperator(t.Text) && t.Text != "else"
}

// atParameters reports whether the "(" that comes next, after a declared name,
// opens parameters and not the arguments of a constructor.
func (p *parser) atParameters(where place) bool {
	first := p.pos + 1
	switch {
	case where != inBlock && where != inNamespace, p.at(first).Text == ")", p.at(first).Text == "...":
		return true
	case p.atTypeWord(first):
		return where == inNamespace || p.at(first+1).Text != "(" && !p.atKeywordOperand(first)
	case where == inNamespace && p.at(p.after(p.pos)).Text != ";" && p.at(p.after(p.pos)).Text != ",":
		return true
	}
	end := p.nameEnd(first)
	if end == 0 {
		return p.at(first).Text == "[" && p.at(first+1).Text == "[" // an attribute, and no lambda
	}
	last := p.pointersEnd(end)
	following := p.at(last).Text
	if following == "," || following == ")" {
		return last > end || where == inNamespace && p.isKnownType(p.at(end-1).Text)
	}
	return p.isName(last) && (last == end || where == inNamespace)
}

// atDeclaratorName reports whether the name that comes next, where no type has
// been read yet, is itself what is declared: a constructor, a destructor, a
// conversion, or a macro that heads a function.
func (p *parser) atDeclaratorName() bool {
	i := p.pos
	for range lookahead {
		text := p.at(i).Text
		if text == "~" || text == "operator" {
			return true
		}
		if !p.isName(i) {
			break
		}
		i = max(i+1, p.templateArgsEnd(i, true))
		if p.at(i).Text != "::" {
			return p.at(i).Text == "(" && !p.atGroupedDeclarator(i)
		}
		i++
	}
	return false
}

// atGroupedDeclarator reports whether the "(" at i groups a declarator, as in
// void (*f)(int), where a calling convention may come before the star.
func (p *parser) atGroupedDeclarator(i int) bool {
	following := p.at(p.after(i)).Text
	if following != "(" && following != "[" {
		return false
	}
	for i++; p.at(i).Kind == token.Ident || p.at(i).Text == "::"; {
		i++
	}
	return p.at(i).Text == "*" || p.at(i).Text == "&"
}

// unreadEnd returns the index after the word that comes next in a declaration,
// if that word must be a macro that was not seen, such as an export marker.
// Otherwise it returns 0.
func (p *parser) unreadEnd(hasType bool) int {
	if !p.isName(p.pos) {
		return 0
	}
	word, end := p.peek(0), p.pos+1
	if p.peek(1) == "(" {
		end = p.after(end)
		if !hasType && IsMacroStyle(word) && p.atTypeAndName(end) {
			return end
		}
		return 0
	}
	following := p.at(end)
	switch {
	case following.Kind != token.Ident:
		return 0
	case hasType: // no declared name is followed by another word, but for an attribute
		class := wordClass(following.Text)
		if class == attributeWord || following.Text == "asm" || following.Has(token.LineStart) && !IsMacroStyle(word) {
			return 0
		}
		return end
	case wordClass(following.Text) == builtinWord || wordClass(following.Text) == tagWord:
		return end
	case (IsMacroStyle(word) || strings.HasPrefix(word, "__")) && !p.isKnownType(word) && p.atTypeAndName(end):
		return end
	}
	return 0
}

// atTypeAndName reports whether a whole type and a declared name start at i.
func (p *parser) atTypeAndName(i int) bool {
	for limit := i + lookahead; p.atTypeWord(i) && i < limit; i++ {
		class := wordClass(p.at(i).Text)
		if class == builtinWord || class == tagWord {
			return true
		}
		if class == attributeWord && p.at(i+1).Text == "(" {
			i = p.after(i+1) - 1
		}
	}
	end := p.nameEnd(i)
	if end == 0 {
		return false
	}
	if wordClass(p.at(end).Text) == builtinWord { // INLINE bool
		return IsMacroStyle(p.at(i).Text)
	}
	return p.isName(p.pointersEnd(end)) || p.at(p.pointersEnd(end)).Text == "operator"
}

// loneMacroEnd returns the index after the macro that comes next, if it stands
// as a declaration of its own, like Q_OBJECT or REGISTER(x). Otherwise it returns 0.
func (p *parser) loneMacroEnd(where place) int {
	if !p.isName(p.pos) || p.names.has(p.peek(0), typeName) {
		return 0
	}
	end := p.pos + 1
	hasArguments := p.peek(1) == "(" && p.closer(end) != 0 && !p.atGroupedDeclarator(end)
	if hasArguments {
		end = p.after(end)
	}
	switch following := p.at(end); {
	case !IsMacroStyle(p.peek(0)) && (!hasArguments || where != inNamespace):
		return 0
	case following.Text == ";":
		return end + 1
	case following.Text == "}", following.Kind == token.EOF:
		return end
	case following.Text == "." && hasArguments: // REGISTER(x).option(y);
		return p.resume(end, len(p.tokens))
	case following.Has(token.LineStart) && following.Kind == token.Ident:
		// Not a result type above its function.
		if hasArguments || !p.isName(end) || p.atTypeAndName(end) || IsMacroStyle(following.Text) {
			return end
		}
	}
	return 0
}

// unfinishedEnd returns the index after the line that comes next, if that is a declaration which is still being
// typed above another, like "int n = 1". Otherwise it returns 0. Read together, they would hide the second.
func (p *parser) unfinishedEnd() int {
	end, hasType := p.pos, false
	for ; end == p.pos || !p.at(end).Has(token.LineStart); end = p.after(end) {
		t := p.at(end)
		if t.Kind == token.EOF || t.File != 0 || end > p.pos+lookahead || t.Text == ";" || t.Text == "{" ||
			t.Text == "template" || specifier(t.Text).Has(Global|Device) {
			return 0
		}
		hasType = hasType || isWholeType(t.Text) || t.Kind == token.Ident && p.isKnownType(t.Text)
	}
	last, next := p.at(end-1), p.at(end)
	if !hasType || last.Kind == token.Punct || !next.Has(token.FlushLeft) || next.Has(token.FromMacro) {
		return 0
	}
	if next.Text == "template" || p.atTypeAndName(end) && (p.atTypeWord(end) || p.isKnownType(next.Text)) {
		return end
	}
	return 0
}

// isWholeType reports whether word is a built-in type that no other can follow, as "int" can follow "long".
func isWholeType(word string) bool {
	return wordClass(word) == builtinWord && word != "signed" && word != "unsigned" && word != "long" && word != "short"
}
