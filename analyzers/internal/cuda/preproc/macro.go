package preproc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Macro is one #define.
type Macro struct {
	Name string
	// FunctionLike is true if the macro takes arguments, even if Params is empty.
	FunctionLike bool
	// Variadic is true if the last of Params takes all remaining arguments.
	Variadic bool
	Params   []string
	Body     []token.Token
	// Position is the number of tokens that the unit had at the definition.
	Position int

	// path names the file that defines it.
	path string
}

func (p *preprocessor) define(line []token.Token) {
	m := parseMacro(line)
	if m == nil || p.cfg.Keep != nil && p.cfg.Keep(m.Name) {
		return
	}
	m.Position = len(p.Tokens)
	if len(p.open) > 0 {
		m.path = p.open[len(p.open)-1]
	}
	p.apply(effect{defines, m.Name, m})
}

// parseMacro reads what follows "#define". It returns nil if that is no definition.
func parseMacro(line []token.Token) *Macro {
	if len(line) == 0 || line[0].Kind != token.Ident {
		return nil
	}
	m := &Macro{Name: line[0].Text, Body: line[1:]}
	if len(m.Body) > 1 && m.Body[0].Text == "#" && m.Body[1].Text == "pragma" {
		m.Body = nil // nvcc reads the expansion again, and then takes it as a directive
	}
	if len(m.Body) > 0 && m.Body[0].Text == "(" && !m.Body[0].Has(token.Spaced) {
		end := slices.IndexFunc(m.Body, func(t token.Token) bool { return t.Text == ")" })
		if end < 0 {
			return nil
		}
		for i, t := range m.Body[1:end] {
			m.Variadic = t.Text == "..."
			if t.Kind == token.Ident {
				m.Params = append(m.Params, t.Text)
			} else if m.Variadic && m.Body[i].Kind != token.Ident {
				m.Params = append(m.Params, "__VA_ARGS__")
			}
		}
		m.FunctionLike, m.Body = true, m.Body[end+1:]
	}
	return m
}

// expand reports whether name starts a macro's invocation. If so, it takes the
// arguments from in, and leaves the replacement there to be read again.
func (p *preprocessor) expand(name *token.Token, in *input) bool {
	m := p.Macros[name.Text]
	if len(p.active) == 0 && p.depth == 0 {
		p.beforeUse, p.isDeep = p.expanded, false
	}
	p.isDeep = p.isDeep || len(p.active)+p.depth > deepUse
	switch {
	case m == nil || name.Has(token.Painted):
		return false
	case slices.Contains(p.active, m):
		name.Flags |= token.Painted
		return false
	case p.depth+len(in.frames) > maxMacroDepth:
		p.limit("Macros nest more than %d deep; the deeper ones were not expanded.", maxMacroDepth)
		return false
	case p.isSpent():
		return false
	}
	call := invocation{p: p, macro: m, site: *name}
	if m.FunctionLike && !call.readArguments(in) {
		return false
	}
	out := call.substitute(p.array(), m.Body)
	call.finish()
	if p.isDeep && p.isSpent() { // its arguments were cut short
		name.Flags |= token.Painted
		return false
	}
	if len(out) > 0 {
		const position = token.LineStart | token.Spaced
		out[0].Flags = out[0].Flags&^position | name.Flags&position
	}
	if len(p.open) == 1 {
		p.uses = append(p.uses, use{m, name.Start})
	}
	p.expanded += len(out) + 1
	in.push(m, out)
	return true
}

// isSpent reports whether macros have produced too many tokens, and notes the limit if so.
func (p *preprocessor) isSpent() bool {
	switch {
	case p.expanded > maxExpanded:
		p.limit("Macros expand to more than %d tokens; the later ones were not expanded.", maxExpanded)
	case p.isDeep && p.expanded-p.beforeUse > maxPerUse:
		p.limit("A macro expands to more than %d tokens; the rest of it was not expanded.", maxPerUse)
	default:
		return false
	}
	return true
}

// expandAll expands tokens on their own, as is done for an argument.
func (p *preprocessor) expandAll(tokens []token.Token) []token.Token {
	p.depth++
	out := p.array()
	(&input{p: p, frames: []frame{{rest: tokens}}}).drain(&out)
	p.depth--
	return out
}

// An invocation is one use of a macro.
type invocation struct {
	p     *preprocessor
	macro *Macro
	// site is the macro's name, with its span extended over the arguments.
	site token.Token
	// read holds the list of arguments, of which args are parts.
	read           []token.Token
	args, expanded [][]token.Token
}

func (v *invocation) finish() {
	v.p.recycle(v.read)
	for _, tokens := range v.expanded {
		v.p.recycle(tokens)
	}
}

// readArguments takes a parenthesised list from in. If there is none, or it is
// not closed or does not fit the macro, in is left as it was.
func (v *invocation) readArguments(in *input) bool {
	open := in.peek()
	if open == nil || open.Text != "(" {
		return false
	}
	read := v.p.array()
	parens, braces, start := 0, 0, 1
	for t, ok := in.next(); ok; t, ok = in.next() {
		read = append(read, t)
		switch t.Text {
		case "(":
			parens++
		case ")":
			parens--
		case "{":
			braces++
		case "}":
			braces--
		}
		variadicPart := v.macro.Variadic && len(v.args) == len(v.macro.Params)-1
		if parens == 0 || parens == 1 && t.Text == "," && !variadicPart {
			v.args, start = append(v.args, read[start:len(read)-1]), len(read)
		}
		if parens == 0 || braces < 0 { // an unclosed list must not swallow the rest of the file
			break
		}
	}
	v.p.expanded += len(read)
	if v.macro.Variadic && len(v.args) == len(v.macro.Params)-1 {
		v.args = append(v.args, nil)
	}
	if parens != 0 || len(v.args) != max(len(v.macro.Params), 1) {
		v.p.braceInFailedCall = v.p.braceInFailedCall ||
			slices.ContainsFunc(read, func(t token.Token) bool { return t.Text == "{" })
		in.push(nil, read)
		return false
	}
	closer := read[len(read)-1]
	if closer.File == v.site.File {
		v.site.Start, v.site.End = min(v.site.Start, closer.Start), max(v.site.End, closer.End)
	}
	v.read, v.expanded = read, make([][]token.Token, len(v.args))
	return true
}

// substitute appends body to out, with its parameters replaced.
func (v *invocation) substitute(out, body []token.Token) []token.Token {
	// operand is where the left side of a possible ## starts in out.
	operand := len(out)
	for i := 0; i < len(body) && len(out) <= maxExpanded; i++ {
		t, start := body[i], len(out)
		following := ""
		if i+1 < len(body) {
			following = body[i+1].Text
		}
		switch {
		case t.Kind != token.Ident && t.Text[0] != '#':
			out = append(out, v.produced(t))
		case t.Text == "##" && following != "":
			i++
			out = v.paste(out, len(out) > operand, body[i])
			continue
		case t.Text == "#" && v.param(following) >= 0:
			i++
			out = append(out, v.produced(token.Token{
				Kind: token.String, Text: strconv.Quote(spell(v.args[v.param(following)])),
			}))
		case t.Text == "__VA_OPT__" && v.macro.Variadic && following == "(":
			end := token.ClosingParen(body, i+1)
			if len(v.args[len(v.args)-1]) > 0 {
				out = v.substitute(out, body[i+2:end])
			}
			i = end
		default:
			out = v.appendOperand(out, t, following != "##")
		}
		operand = start
	}
	return out
}

func (v *invocation) param(name string) int { return slices.Index(v.macro.Params, name) }

// produced marks a token of the macro's body as standing for the invocation.
func (v *invocation) produced(t token.Token) token.Token {
	t.Start, t.End, t.File = v.site.Start, v.site.End, v.site.File
	t.Flags |= token.FromMacro | v.site.Flags&token.InArgument
	return t
}

// appendOperand appends t or, if t is a parameter, its argument.
func (v *invocation) appendOperand(out []token.Token, t token.Token, expand bool) []token.Token {
	i := v.param(t.Text)
	if i < 0 {
		return append(out, v.produced(t))
	}
	arg := v.args[i]
	if expand {
		if v.expanded[i] == nil {
			v.expanded[i] = v.p.expandAll(arg)
		}
		arg = v.expanded[i]
	}
	if v.p.isDeep && v.p.isSpent() {
		return out
	}
	out = slices.Grow(out, len(arg))
	for j, a := range arg {
		a.Flags |= token.InArgument
		if j == 0 {
			a.Flags = a.Flags&^token.Spaced | t.Flags&token.Spaced
		}
		out = append(out, a)
	}
	return out
}

// paste joins right to the last token of out, if the left operand gave one.
func (v *invocation) paste(out []token.Token, hasLeft bool, right token.Token) []token.Token {
	at := len(out)
	out = v.appendOperand(out, right, false)
	switch {
	case !hasLeft:
		return out
	case out[at-1].Text == "," && v.macro.Variadic && v.param(right.Text) == len(v.args)-1:
		if len(out) == at { // ", ## __VA_ARGS__" drops its comma when there are none
			return out[:at-1]
		}
		return out
	case len(out) == at:
		return out
	}
	const longestToken = 4096 // bytes, since nested pastes can double a token at each level
	text := out[at-1].Text + out[at].Text
	if len(text) > longestToken {
		return out
	}
	joined := token.Scan(text).Tokens
	if len(joined) != 1 {
		return out
	}
	joined[0].Flags = out[at-1].Flags & token.Spaced
	return slices.Replace(out, at-1, at+1, v.produced(joined[0]))
}

// spell joins tokens as they were spaced. It stops early, so that macros which
// quote each other cannot build an enormous string.
func spell(tokens []token.Token) string {
	const longest = 1024
	var b strings.Builder
	for i, t := range tokens {
		if b.Len()+len(t.Text) > longest {
			break
		}
		if i > 0 && t.Has(token.Spaced) {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}

func spanOf(tokens []token.Token) lint.Span {
	return lint.Span{Start: int(tokens[0].Start), End: int(tokens[len(tokens)-1].End)}
}
