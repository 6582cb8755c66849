package syntax

import "github.com/warplint/warplint/analyzers/internal/cuda/token"

// A deferred is a function body whose parsing is deferred until it is needed.
type deferred struct {
	// file is nil for a body that was parsed at once, and for a prototype.
	file   *File
	braces Range
	// tally is the body's contribution to the file's Tally.
	tally Tally
	// located is nil until an edit before the body has moved it.
	located *located
}

// located lists all that holds an index of a token in one body. Moving a list costs a tenth of walking a tree.
type located struct {
	ranges []*Range
	names  []*Name
}

// HasBody reports whether f is a definition.
func (f *Func) HasBody() bool { return f.body != nil || f.file != nil }

// Braces locates a body that is parsed on its own, and so can be replaced. It
// returns false for any other.
func (f *Func) Braces() (Range, bool) { return f.braces, f.file != nil }

// Body returns the function's body, or nil. It is parsed on first use.
func (f *Func) Body() *Block {
	if f.body == nil && f.file != nil {
		p := newParser(f.file.tokens[:f.braces.Last+1], f.braces.First, f.file.names)
		p.inBody = true
		f.body = p.block()
		p.finish()
		f.tally = p.Tally
		f.file.add(1, f.tally)
		if f.file.isPrefix {
			f.file.opened = append(f.file.opened, f)
		}
	}
	return f.body
}

// Tally says how much of a body that is parsed on its own could be read.
func (f *Func) Tally() Tally { return f.tally }

// A Shift is how an edit moves tokens: the indexes from From on change by By.
type Shift struct{ From, By int }

// Of returns where the token at index i goes.
func (s Shift) Of(i int) int {
	if i < s.From {
		return i
	}
	return i + s.By
}

// Move makes r follow its tokens.
func (s Shift) Move(r *Range) { *r = Range{First: s.Of(r.First), Last: s.Of(r.Last)} }

// Rebase points f at new tokens, which end with an EOF token, and differ from the old ones only in their offsets.
func (f *File) Rebase(tokens []token.Token) { f.tokens = tokens[:len(tokens)-1] }

// Replace points f at new tokens, which end with an EOF token, and differ from the old ones only between the braces of
// fn. It keeps every node outside those. If the braces no longer match, it returns false and changes nothing.
func (f *File) Replace(tokens []token.Token, fn *Func) (Shift, bool) {
	tokens = tokens[:len(tokens)-1]
	shift := Shift{From: fn.braces.Last, By: len(tokens) - len(f.tokens)}
	first, last := fn.braces.First, shift.Of(fn.braces.Last)
	if last <= first {
		return Shift{}, false
	}
	partners, _ := matchBrackets(tokens[:last+1], first)
	closed, excess := int(partners[0]) == last, 0
	if !closed || !f.isBalanced {
		excess = openBraces(tokens[f.start:])
	}
	unclosed := unclosedBodies(tokens, f.start, excess)
	if !isAtMost(f.unclosed, fn.braces) || !isAtMost(unclosed, Range{First: first, Last: last}) ||
		!closed && len(unclosed) == 0 {
		return Shift{}, false
	}
	f.unclosed, f.isBalanced = unclosed, closed && excess <= 0
	f.add(-1, fn.tally)
	f.tokens, fn.body, fn.located, fn.tally = tokens, nil, nil, Tally{}
	if shift.By == 0 {
		return shift, true
	}
	if f.typedIn != fn {
		f.typedIn, f.later = fn, appendReaching(f.later[:0], f.Own(), shift.From)
	}
	for _, n := range f.later {
		shift.moveNode(n)
	}
	return shift, true
}

// isAtMost reports whether bodies holds no other than body.
func isAtMost(bodies []Range, body Range) bool {
	return len(bodies) == 0 || len(bodies) == 1 && bodies[0] == body
}

// appendReaching appends to an empty list the nodes of decls that end at or after a token. It leaves out the bodies
// that are parsed on their own, which move with their functions.
func appendReaching(nodes []Node, decls []Stmt, token int) []Node {
	// Declarators share nodes, which must be listed once. A negative First marks a node as visited.
	var visit func(Node)
	visit = func(n Node) {
		r := rangeOf(n)
		if r.First >= 0 && r.Last >= token {
			r.First, nodes = ^r.First, append(nodes, n)
			parts(n, visit)
		}
	}
	each(decls, visit)
	for _, n := range nodes {
		rangeOf(n).First = ^rangeOf(n).First
	}
	return nodes
}

func (s Shift) moveNode(n Node) {
	s.Move(rangeOf(n))
	switch n := n.(type) {
	case *Name:
		n.At = s.Of(n.At)
	case *Func:
		if n.file != nil && n.body != nil && n.braces.First >= s.From {
			s.moveBody(n)
		}
		s.Move(&n.braces)
	}
}

func (s Shift) moveBody(f *Func) {
	if f.located == nil {
		f.located = locate(f.body)
	}
	for _, r := range f.located.ranges {
		s.Move(r)
	}
	for _, name := range f.located.names {
		name.At = s.Of(name.At)
	}
}

func locate(body *Block) *located {
	nodes := appendReaching(nil, []Stmt{body}, body.First)
	l := &located{ranges: make([]*Range, len(nodes))}
	for i, n := range nodes {
		l.ranges[i] = rangeOf(n)
		if name, ok := n.(*Name); ok {
			l.names = append(l.names, name)
		}
	}
	return l
}

func rangeOf(n Node) *Range {
	return n.(interface{ Movable() *Range }).Movable() //nolint:forcetypeassert // every node of a tree embeds one
}

// parts calls visit for every node that n refers to, other than a body that is parsed on its own.
func parts(n Node, visit func(Node)) {
	if f, ok := n.(*Func); ok {
		present(f.Name, visit)
		present(f.Result, visit)
		if f.file == nil {
			present(f.body, visit)
		}
		each(f.Template, visit)
		signature(f, visit)
		return
	}
	Children(n, visit)
	switch n := n.(type) {
	case *Name:
		present(n.Qualifier, visit)
	case *Member:
		visit(n.Name)
	case *Type:
		present(n.Record, visit)
		present(n.Enum, visit)
		for _, d := range n.Derived {
			each(d.Params, visit)
		}
	case *Decl:
		visit(n.Base)
		each(n.Funcs, visit)
		each(n.Template, visit)
	case *Var:
		present(n.Name, visit)
	case *Record:
		present(n.Name, visit)
		each(n.Bases, visit)
	case *Enum:
		present(n.Name, visit)
		present(n.Base, visit)
	case *Using:
		visit(n.Name)
	}
}

// present visits n, unless it is nil.
func present[N interface {
	comparable
	Node
}](n N, visit func(Node)) {
	var absent N
	if n != absent {
		visit(n)
	}
}
