package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Change is some edits. It is nil if they cannot be made.
type Change []lint.Edit

// Replace returns the change that puts text in n's place.
func (p *Pass) Replace(n syntax.Node, text string) Change {
	return Change{p.Out.Replace(n.Span(), text)}
}

// InsertBefore returns the change that adds lines of code before a statement, which must open its own line.
// It is nil if one is empty.
func (p *Pass) InsertBefore(s syntax.Stmt, code ...string) Change {
	text, start := p.File.Text, s.Span().Start
	line, indent := lines.Start(text, start), lines.Indent(text, start)
	if slices.Contains(code, "") || line+len(indent) != start || strings.HasPrefix(text[start:], "elif") {
		return nil
	}
	ending := lines.Ending(text)
	return Change{p.Out.Insert(line, indent+strings.Join(code, ending+indent)+ending)}
}

// AddKeyword returns the change that gives a call one more argument, such as "mask=inside".
func (p *Pass) AddKeyword(call *syntax.Call, argument string) Change {
	if len(call.Args) == 0 {
		return Change{p.Out.Insert(call.Span().End-len(")"), argument)}
	}
	last := call.Args[len(call.Args)-1]
	if last.Value.Span().End == call.Span().End { // a generator that shares the call's parentheses
		return nil
	}
	return Change{p.Out.Insert(last.Span().End, ", "+argument)}
}

// Operand returns x's code in a form to which a method call or an operator can be added.
func (p *Pass) Operand(x syntax.Expr) string {
	switch x.(type) {
	case *syntax.Name, *syntax.Attribute, *syntax.Call, *syntax.Subscript, *syntax.Paren:
		return p.File.Source(x)
	}
	return "(" + p.File.Source(x) + ")"
}
