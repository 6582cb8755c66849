package embedded

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A template is a way to fill in a string: str.format, the % operator, or string.Template.
type template struct {
	notation
	// value returns that of the field with a position, or with a name and -1. It may be nil.
	value func(position int, name string) syntax.Expr
	// unnamed counts the fields so far that have no name.
	unnamed int
}

// A notation says how a template's fields are written.
type notation struct {
	// special holds the characters that are doubled to stand for themselves.
	special string
	// field matches one. Its groups are the name, and any format that changes the value's text.
	field *lazy.Regexp
}

var (
	braces   = notation{"{}", lazy.New(`^\{([^{}:!]*)([^{}]*)\}`)}
	percents = notation{"%", lazy.New(`^%(?:\((\w+)\))?(?:[sdi]|([-+#0-9.]*[a-zA-Z]))`)}
	dollars  = notation{"$", lazy.New(`^\$(\{\w+\}|\w+)()`)}
)

// A stretch is some bytes of a template. Text is a field's name, or else what they stand for. Value may be nil.
type stretch struct {
	length  int
	text    string
	isField bool
	value   syntax.Expr
}

// next returns the field or the plain text that starts rest.
func (t *template) next(rest string) stretch {
	switch i := strings.IndexAny(rest, t.special); {
	case i < 0:
		return stretch{length: len(rest), text: rest}
	case i > 0:
		return stretch{length: i, text: rest[:i]}
	case strings.HasPrefix(rest[1:], rest[:1]):
		return stretch{length: 2, text: rest[:1]}
	}
	m := t.field.FindStringSubmatch(rest)
	if m == nil {
		return stretch{length: 1, text: rest[:1]}
	}
	field := stretch{length: len(m[0]), text: strings.Trim(m[1], "{}"), isField: true}
	if field.text == "" {
		field.text = strconv.Itoa(t.unnamed)
		t.unnamed++
	}
	position, err := strconv.Atoi(field.text)
	if err != nil {
		position = -1
	}
	if m[2] == "" {
		field.value = t.value(position, field.text)
	}
	return field
}

// escape returns what stands for text.
func (n notation) escape(text string) string {
	for c := range strings.SplitSeq(n.special, "") {
		text = strings.ReplaceAll(text, c, c+c)
	}
	return text
}

// percentValues returns the values that the right operand of % gives to a template's fields.
func percentValues(info *sema.Info, operand syntax.Expr) func(int, string) syntax.Expr {
	return func(position int, name string) syntax.Expr {
		switch values := info.Value(operand).(type) {
		case *syntax.Dict, *syntax.Call:
			return info.Entries(values)[name]
		case *syntax.Sequence:
			if 0 <= position && position < len(values.Elems) {
				return values.Elems[position]
			}
		case *syntax.Literal, *syntax.String:
			return operand
		}
		return nil
	}
}
