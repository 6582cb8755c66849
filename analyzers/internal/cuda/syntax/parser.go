package syntax

import (
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// MaxDepth bounds the depth of a tree. Each operator of a chain and each
// "else if" counts as a level.
const MaxDepth = 4000

// MaxBodyTokens is the size of a function's body past which the code that #include puts there is skipped. Such code
// is generated, and can have millions of tokens.
const MaxBodyTokens = 50_000

// A File is a parsed unit. The bodies of its functions are parsed on demand, so it
// is not safe for concurrent use.
type File struct {
	Decls []Stmt
	// Tally covers the declarations, and the bodies that have been parsed so far.
	Tally

	tokens []token.Token
	names  *names
	// shared counts the leading declarations that are shared with a prefix.
	shared int
	// start is the index of the first token after that prefix.
	start int
	// outline is the part of the Tally that lies in no deferred body.
	outline Tally
	// unclosed locates the bodies in which a brace is open.
	unclosed []Range
	// isBalanced is true if the last edit found that no brace is open.
	isBalanced bool
	// typedIn, if not nil, is the function edited last, and later caches the nodes that an edit of its body moves.
	typedIn *Func
	later   []Node
	// isPrefix is true for the file of a Prefix, and opened then lists the functions whose bodies were parsed.
	isPrefix bool
	opened   []*Func
}

// A Tally says how much of the main file could be read.
type Tally struct {
	// Statements counts statements and declarations, and Skipped those of them that could not be read.
	Statements, Skipped int
	// TooDeep counts the places that nest deeper than MaxDepth.
	TooDeep int
	// TooLong counts the blocks that were cut short by MaxBodyTokens.
	TooLong int
}

func (t *Tally) add(sign int, u Tally) {
	t.Statements += sign * u.Statements
	t.Skipped += sign * u.Skipped
	t.TooDeep += sign * u.TooDeep
	t.TooLong += sign * u.TooLong
}

type parser struct {
	Tally
	// file is the one whose declarations are being read, or nil.
	file   *File
	names  *names
	tokens []token.Token
	eof    token.Token
	// partners holds, for each opening bracket from start on, the index of its partner, or 0.
	partners []int32
	start    int
	pos      int
	// failed is set at a syntax error. Until it is cleared, the parser sees
	// only the end of the file, so that every loop stops.
	failed bool
	depth  int
	// blocks counts the open blocks. Inside one, no function body is deferred.
	blocks int
	// inBody is true if start is the opening brace of a function's body.
	inBody bool
	// inPrefix is true while the tokens that several units share are read.
	inPrefix bool
	// angled is true where ">" closes a list, and so is no operator.
	angled bool
}

// newParser returns a parser for the tokens from start on, which also knows the names in outer.
func newParser(tokens []token.Token, start int, outer *names) *parser {
	partners, _ := matchBrackets(tokens, start)
	return &parser{names: &names{outer: outer}, tokens: tokens, partners: partners, start: start, pos: start}
}

// Parse parses tokens, which end with an EOF token.
func Parse(tokens []token.Token) *File { return new(Prefix).Extend(tokens) }

// sparePartners holds the tables of parsers that have finished. One can take megabytes.
var sparePartners = sync.Pool{New: func() any { return new([]int32) }}

// manyPartners is the size from which a table is worth recycling.
const manyPartners = 64

// finish recycles the parser's table. The parser may not be used again.
func (p *parser) finish() {
	if len(p.partners) >= manyPartners {
		sparePartners.Put(new(p.partners))
	}
}

func newPartners(tokens int) []int32 {
	if tokens < manyPartners {
		return make([]int32, tokens)
	}
	spare := sparePartners.Get().(*[]int32)
	return append((*spare)[:0], make([]int32, tokens)...)
}

// matchBrackets pairs the brackets from start on. Braces win over the others, so that a missing
// parenthesis harms nothing beyond its block. The braces of the unclosed bodies win over all.
// It also reports whether every brace is closed.
func matchBrackets(tokens []token.Token, start int, unclosed ...Range) (closer []int32, closed bool) {
	closer = newPartners(len(tokens) - start)
	var open []int32
	braces := 0
	top := func() byte { return tokens[open[len(open)-1]].Text[0] }
	for i := start; i < len(tokens); i++ {
		if !tokens[i].Has(token.Bracket) {
			continue
		}
		var opener byte
		switch tokens[i].Text[0] {
		case '{':
			braces++
			fallthrough
		case '(', '[':
			open = append(open, int32(i))
		case ')':
			opener = '('
		case ']':
			opener = '['
		case '}':
			if len(unclosed) > 0 && unclosed[0].Last == i {
				for ; int(open[len(open)-1]) > unclosed[0].First; open = open[:len(open)-1] {
					braces -= nesting(&tokens[open[len(open)-1]])
				}
				unclosed = unclosed[1:]
			}
			if braces > 0 {
				braces, opener = braces-1, '{'
				for top() != '{' {
					open = open[:len(open)-1]
				}
			}
		}
		n := len(open) - 1
		if opener != 0 && n >= 0 && top() == opener {
			closer[int(open[n])-start], open = int32(i), open[:n]
		}
	}
	return closer, braces == 0
}

// at returns the token at index i, or the EOF token.
func (p *parser) at(i int) *token.Token {
	if p.failed || i >= len(p.tokens) {
		return &p.eof
	}
	return &p.tokens[i]
}

func (p *parser) tok() *token.Token { return p.at(p.pos) }

// peek returns the text of the token n places ahead.
func (p *parser) peek(n int) string { return p.at(p.pos + n).Text }

func (p *parser) is(text string) bool { return p.tok().Text == text }

func (p *parser) done() bool { return p.tok().Kind == token.EOF }

// next takes a token, and returns its text.
func (p *parser) next() string {
	if p.done() {
		p.failed = true
		return ""
	}
	p.pos++
	return p.tokens[p.pos-1].Text
}

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.pos++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.failed = true
	}
}

// from returns the range from first to the last token taken.
func (p *parser) from(first int) Range { return Range{First: first, Last: max(first, p.pos-1)} }

// after returns the index that follows the token at i or, if that token opens
// a bracket, its partner.
func (p *parser) after(i int) int {
	if i >= len(p.tokens) {
		return i
	}
	return max(i, p.closer(i)) + 1
}

// closer returns the index of the bracket that closes the one at i, or 0.
func (p *parser) closer(i int) int {
	if i < p.start || i >= len(p.tokens) {
		return 0
	}
	return int(p.partners[i-p.start])
}

// skipGroup skips a bracketed group, if opener comes next.
func (p *parser) skipGroup(opener string) {
	if p.is(opener) {
		p.failed = p.closer(p.pos) == 0
		p.pos = p.after(p.pos)
	}
}

// descend counts a level of the tree, and returns the depth to restore.
func (p *parser) descend() int {
	p.depth++
	if p.depth > MaxDepth && !p.failed {
		p.failed = true
		p.TooDeep++
	}
	return p.depth - 1
}

func (p *parser) ascend(depth int) { p.depth = depth }

// setAngled says whether ">" closes a list, and returns the setting to restore.
func (p *parser) setAngled(angled bool) bool {
	p.angled, angled = angled, p.angled
	return angled
}

// recovering runs parse on a statement or declaration that ends before limit.
// If that fails, it skips to the next one and returns a Bad node.
func (p *parser) recovering(limit int, parse func() Stmt) Stmt {
	start, statements, skipped := p.pos, p.Statements, p.Skipped
	s := parse()
	if p.failed || p.pos > limit || p.pos == start {
		p.failed, p.pos = false, p.resume(start, limit)
		p.Statements, p.Skipped = statements, skipped
		s = &Bad{p.from(start)}
		if p.tokens[start].File == 0 {
			p.Skipped++
			p.Statements++
		}
	} else if t := p.tokens[start]; t.File == 0 &&
		(!t.Has(token.FromMacro) || start == 0 || p.tokens[start-1].Start != t.Start) {
		p.Statements++ // the statements inside one macro count once
	}
	return s
}

// resume returns where the statement after the unreadable one at start begins.
func (p *parser) resume(start, limit int) int {
	for i := start; i < limit; i = p.after(i) {
		switch text := p.tokens[i].Text; {
		case text == ";", text == "}":
			return i + 1
		case text == "{" && p.closer(i) != 0 && p.at(p.after(i)).Text != ";":
			return min(p.after(i), limit)
		}
	}
	return max(limit, start+1)
}

// braced reads "{", runs contents up to the index of the closing brace, and
// reads that. It reports whether the brace was there.
func (p *parser) braced(contents func(limit int)) bool {
	if !p.is("{") {
		p.failed = true
		return false
	}
	defer p.setAngled(p.setAngled(false))
	limit := p.closer(p.pos)
	if limit == 0 {
		limit = len(p.tokens)
	}
	p.pos++
	contents(limit)
	return p.accept("}")
}

// Own returns the declarations that are not shared with a prefix. Those of the main file are among them.
func (f *File) Own() []Stmt { return f.Decls[f.shared:] }
