package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/internal/rawtext"
	"github.com/warplint/warplint/server/internal/position"
)

// A token is a key's part or a value, with its place in the file.
type token struct {
	kind unstable.Kind
	text string
	span analyzers.Span
}

// An entry is a table's header or a key's value. However TOML spells a nested
// key (under a header, dotted, or in an inline table), key is its whole path.
type entry struct {
	key      []token
	value    token // of kind Table for a header
	elements []token
	span     analyzers.Span
}

func (e entry) isTable() bool {
	return e.value.kind == unstable.Table || e.value.kind == unstable.InlineTable
}

// scan returns the entries of text, in order. If text is not TOML, it returns
// those above the fault.
func scan(text string) ([]entry, *Problem) {
	var (
		parser  unstable.Parser
		entries []entry
		table   []token
	)
	for parser.Reset([]byte(rawtext.Mask(text, '?'))); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			entries = appendValue(entries, table, node)
			continue
		}
		table = keyOf(node)
		span := analyzers.Span{Start: table[0].span.Start, End: table[len(table)-1].span.End}
		entries = append(entries, entry{key: table, value: token{kind: node.Kind, span: span}, span: span})
	}
	return entries, validate(text)
}

func appendValue(entries []entry, table []token, node *unstable.Node) []entry {
	e := entry{key: slices.Concat(table, keyOf(node)), value: tokenOf(node.Value()), span: tokenOf(node).span}
	children := node.Value().Children()
	if e.value.kind == unstable.InlineTable {
		for entries = append(entries, e); children.Next(); {
			entries = appendValue(entries, e.key, children.Node())
		}
		return entries
	}
	for children.Next() {
		element := tokenOf(children.Node())
		if element.kind == unstable.Array { // the parser gives an array no place
			element.span = e.span
		}
		e.elements = append(e.elements, element)
	}
	if e.value.kind == unstable.Array {
		e.value.span = e.span
	}
	return append(entries, e)
}

func keyOf(node *unstable.Node) (key []token) {
	for parts := node.Key(); parts.Next(); {
		key = append(key, tokenOf(parts.Node()))
	}
	return key
}

func tokenOf(node *unstable.Node) token {
	start := int(node.Raw.Offset)
	return token{node.Kind, string(node.Data), analyzers.Span{Start: start, End: start + int(node.Raw.Length)}}
}

// validate finds what the parser alone does not, such as a key given twice.
func validate(text string) *Problem {
	err := toml.Unmarshal([]byte(rawtext.Mask(text, '?')), new(map[string]any))
	if err == nil {
		return nil
	}
	problem := &Problem{Message: "invalid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	located, ok := errors.AsType[*toml.DecodeError](err)
	if ok {
		line, column := located.Position()
		lines := position.NewMap(text)
		problem.Span.Start = lines.Offset(position.Position{Line: line - 1, Column: column - 1}, position.Bytes)
		_, problem.Span.End = lines.Line(max(line-1, 0))
	}
	return problem
}
