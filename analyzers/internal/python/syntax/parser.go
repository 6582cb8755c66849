package syntax

import "github.com/warplint/warplint/analyzers/internal/slab"

// MaxDepth bounds the nesting of blocks and expressions, so that any walk over the tree may recurse.
const MaxDepth = 1000

// A parser reads tokens. Within a statement it sees no token of the next logical line.
type parser struct {
	file   *File
	tokens []token
	pos    int
	// line is the index of the token that opens the logical line.
	line  int
	depth int
	// failed is true once the line cannot be read.
	failed bool
	// kind and word are those of the next token. At the end of the line they are endToken and "".
	kind tokenKind
	word string
	// The commonest nodes come from these.
	names      slab.Of[Name]
	literals   slab.Of[Literal]
	attributes slab.Of[Attribute]
	calls      slab.Of[Call]
	binaries   slab.Of[Binary]
}

// Parse returns the tree of text.
func Parse(text string) *File { return ParseAfter("", text) }

// ParseAfter returns the tree of text as if another text came before it, so that nodes of both can be told apart. The
// tree's Text holds both. Its Comments count from its own start.
func ParseAfter(before, text string) *File {
	s, start := scan(text, 0), int32(len(before))
	for i := 0; start > 0 && i < len(s.tokens); i++ {
		s.tokens[i].start += start
		s.tokens[i].end += start
	}
	f := &File{Range: Range{start, start + int32(len(text))}, Text: before + text, Comments: s.comments}
	f.Unclosed = s.abandoned || s.closers() != ""
	p := &parser{file: f, tokens: s.tokens}
	f.Body = p.statements(-1)
	scanners.Put(s)
	return f
}

func (p *parser) textOf(t token) string { return p.file.Text[t.start:t.end] }

func (p *parser) atEnd() bool { return p.kind == endToken }

// skip passes over some tokens, and looks at the next.
func (p *parser) skip(tokens int) {
	p.pos += tokens
	t := p.tokens[p.pos]
	p.kind, p.word = t.kind, p.textOf(t)
	if p.failed || t.opensLine && p.pos != p.line {
		p.kind, p.word = endToken, ""
	}
}

// startLine makes the next token the first of the line.
func (p *parser) startLine() {
	p.line = p.pos
	p.skip(0)
}

func (p *parser) failIf(isWrong bool) {
	if isWrong {
		p.failed, p.kind, p.word = true, endToken, ""
	}
}

// second returns the text of the token after the next, or "".
func (p *parser) second() string {
	if p.atEnd() || p.tokens[p.pos+1].opensLine {
		return ""
	}
	return p.textOf(p.tokens[p.pos+1])
}

func (p *parser) accept(text string) bool {
	found := p.word == text
	if found {
		p.skip(1)
	}
	return found
}

func (p *parser) expect(text string) {
	p.failIf(!p.accept(text))
}

func (p *parser) start() int32 { return p.tokens[p.pos].start }

// from returns the range from an offset to the end of the last token that was read.
func (p *parser) from(start int32) Range {
	return Range{start, max(start, p.tokens[max(p.pos-1, 0)].end)}
}

// descend counts one more level of nesting. The caller restores depth.
func (p *parser) descend() {
	p.depth++
	if p.depth > MaxDepth {
		p.file.TooDeep = true
		p.failIf(true)
	}
}

func (p *parser) name() *Name {
	t := p.tokens[p.pos]
	return p.names.Put(Name{Range{t.start, t.end}, p.identifier()})
}

func (p *parser) identifier() string {
	word := p.word
	p.failIf(p.kind != nameToken || isKeyword(word))
	if !p.failed {
		p.skip(1)
	}
	return word
}

// list reads items with commas between them, and a closing bracket.
func (p *parser) list(closer string, item func()) {
	for !p.atEnd() && p.word != closer {
		item()
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}

func isKeyword(word string) bool {
	switch word {
	case "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "else", "except",
		"finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or", "pass",
		"raise", "return", "try", "while", "with", "yield":
		return true
	}
	return false
}
