package syntax

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A Change says that the tokens from First up to Shift.From were replaced. Both may be equal.
type Change struct {
	First int
	Shift
}

// A Patch is what a Change does to the declarations of one namespace.
type Patch struct {
	Change
	// Path names the namespace.
	Path           []string
	Removed, Added []Stmt
	// Recast lists the names that have become types or templates, or are so no longer.
	Recast []string

	// list holds the removed declarations from index at on.
	list *[]Stmt
	at   int
	// outliner has read the new declarations.
	outliner *parser
	unclosed []Range
}

// Compare parses the declarations in tokens, which end with an EOF token, and differ from f's by a change.
// It parses no function's body, and leaves f as it is.
func (f *File) Compare(tokens []token.Token, change Change) *Patch {
	p := &Patch{Change: change, list: &f.Decls, at: f.shared}
	p.outliner, p.unclosed = newOutliner(f, tokens[:len(tokens)-1], f.start, f.names.outer)
	p.Removed, p.Added = f.Decls[f.shared:], p.outliner.declarations(len(tokens)-1, inNamespace)
	for p.trim(); len(p.Removed) == 1 && len(p.Added) == 1; p.trim() {
		old, _ := p.Removed[0].(*Namespace)
		now, _ := p.Added[0].(*Namespace)
		if old == nil || now == nil || !slices.Equal(old.Path, now.Path) ||
			old.First >= p.First || old.First != now.First || old.Last < p.From || p.Of(old.Last) != now.Last {
			break
		}
		p.Path, p.list, p.at = append(p.Path, old.Path...), &old.Decls, 0
		p.Removed, p.Added = old.Decls, now.Decls
	}
	p.Removed = slices.Clone(p.Removed)
	p.Recast = slices.Concat(f.names.notIn(p.outliner.names), p.outliner.names.notIn(f.names))
	return p
}

// trim drops the declarations at either end that have the same tokens as before.
func (p *Patch) trim() {
	for len(p.Removed) > 0 && len(p.Added) > 0 {
		last, newLast := len(p.Removed)-1, len(p.Added)-1
		head, tail := p.Removed[0].Tokens(), p.Removed[last].Tokens()
		moved := Range{First: tail.First + p.By, Last: tail.Last + p.By}
		switch {
		case head.Last < p.First && isAlike(p.Removed[0], p.Added[0], head):
			p.Removed, p.Added, p.at = p.Removed[1:], p.Added[1:], p.at+1
		case tail.First >= p.From && isAlike(p.Removed[last], p.Added[newLast], moved):
			p.Removed, p.Added = p.Removed[:last], p.Added[:newLast]
		default:
			return
		}
	}
}

// isAlike reports whether now lies where old is expected, and was read in the same way.
func isAlike(old, now Stmt, expected Range) bool {
	_, wasBad := old.(*Bad)
	_, isBad := now.(*Bad)
	return now.Tokens() == expected && wasBad == isBad && hasDeferredBody(old) == hasDeferredBody(now)
}

func hasDeferredBody(decl Stmt) bool {
	f, ok := decl.(*Func)
	return ok && f.file != nil
}

// notIn lists the names that have a role in n, and lack it in other.
func (n *names) notIn(other *names) (missing []string) {
	for r, since := range n.since {
		for name := range since {
			if !other.has(name, role(r)) {
				missing = append(missing, name)
			}
		}
	}
	return missing
}

// Apply makes the patch that Compare has just returned. It keeps every other node. The declarations that it
// removes may be functions, but must hold none with bodies of their own.
func (f *File) Apply(p *Patch) {
	for _, decl := range p.Removed {
		fn, ok := decl.(*Func)
		if ok {
			f.add(-1, fn.tally)
		}
	}
	*p.list = slices.Delete(*p.list, p.at, p.at+len(p.Removed))
	if p.By != 0 {
		f.later = appendReaching(f.later[:0], f.Decls[f.shared:], p.From)
		for _, n := range f.later {
			p.moveNode(n)
		}
	}
	*p.list = slices.Insert(*p.list, p.at, p.Added...)
	f.add(-1, f.outline)
	f.add(1, p.outliner.Tally)
	f.tokens, f.names, f.outline, f.unclosed = p.outliner.tokens, p.outliner.names, p.outliner.Tally, p.unclosed
	f.typedIn, f.isBalanced = nil, false
}

// FuncAt returns the outermost function among Own whose declaration holds the token at an index, or nil.
// It parses nothing.
func (f *File) FuncAt(index int) (found *Func) {
	var visit func(Node)
	visit = func(n Node) {
		if !n.Tokens().Covers(Range{First: index, Last: index}) {
			return
		}
		switch n := n.(type) {
		case *Func:
			found = n
		case *Decl:
			each(n.Funcs, visit)
			present(n.Base.Record, visit)
		case *Namespace, *Record:
			Children(n, visit)
		}
	}
	each(f.Own(), visit)
	return found
}
