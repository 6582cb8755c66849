package syntax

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
	// names is a chunk from which the commonest node is taken.
	names []Name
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

func (p *parser) atEnd() bool {
	return p.failed || p.tokens[p.pos].kind == endToken || p.tokens[p.pos].opensLine && p.pos != p.line
}

// kind returns that of the next token, or endToken at the end of the line.
func (p *parser) kind() tokenKind {
	if p.atEnd() {
		return endToken
	}
	return p.tokens[p.pos].kind
}

// peek returns the text of the next token, or "" at the end of the line.
func (p *parser) peek() string {
	if p.atEnd() {
		return ""
	}
	return p.textOf(p.tokens[p.pos])
}

// second returns the text of the token after the next, or "".
func (p *parser) second() string {
	if p.atEnd() || p.tokens[p.pos+1].opensLine {
		return ""
	}
	return p.textOf(p.tokens[p.pos+1])
}

func (p *parser) accept(text string) bool {
	found := p.peek() == text
	if found {
		p.pos++
	}
	return found
}

func (p *parser) expect(text string) {
	found := p.accept(text)
	p.failed = p.failed || !found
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
		p.failed, p.file.TooDeep = true, true
	}
}

// name reads an identifier.
func (p *parser) name() *Name {
	const chunk = 128
	if len(p.names) == cap(p.names) {
		p.names = make([]Name, 0, min(chunk, len(p.tokens)))
	}
	t := p.tokens[p.pos]
	p.names = append(p.names, Name{Range{t.start, t.end}, p.peek()})
	if p.kind() != nameToken || isKeyword(p.peek()) {
		p.failed = true
	} else {
		p.pos++
	}
	return &p.names[len(p.names)-1]
}

// list reads items with commas between them, and a closing bracket.
func (p *parser) list(closer string, item func()) {
	for !p.atEnd() && p.peek() != closer {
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
