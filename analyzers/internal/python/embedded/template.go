package embedded

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A template is a way to fill in a string: str.format, the % operator, or string.Template.
type template interface {
	// next returns the field or the plain text that starts rest.
	next(rest string) stretch
	// escape returns what stands for text.
	escape(text string) string
}

// A stretch is some bytes of a template. Text is a field's name, or else what they stand for. Value may be nil.
type stretch struct {
	length  int
	text    string
	isField bool
	value   syntax.Expr
}

// plain returns the text before the first of some characters. One that is doubled stands for itself.
func plain(rest, special string) (_ stretch, ok bool) {
	switch i := strings.IndexAny(rest, special); {
	case i < 0:
		return stretch{length: len(rest), text: rest}, true
	case i > 0:
		return stretch{length: i, text: rest[:i]}, true
	case strings.HasPrefix(rest[1:], rest[:1]):
		return stretch{length: 2, text: rest[:1]}, true
	}
	return stretch{length: 1, text: rest[:1]}, false
}

var (
	braceField   = lazy.New(`^\{([^{}:!]*)([^{}]*)\}`)
	percentField = lazy.New(`^%(?:\((\w+)\))?([-+#0-9.]*[a-zA-Z])`)
	dollarField  = lazy.New(`^\$(?:\{(\w+)\}|(\w+))`)
)

// A braceTemplate is filled in by a call of format. Position counts the fields with no name.
type braceTemplate struct {
	call     *syntax.Call
	position int
}

func (t *braceTemplate) next(rest string) stretch {
	text, ok := plain(rest, "{}")
	m := braceField.FindStringSubmatch(rest)
	if ok || m == nil {
		return text
	}
	name := m[1]
	if name == "" {
		name = strconv.Itoa(t.position)
		t.position++
	}
	field := stretch{length: len(m[0]), text: name, isField: true}
	position, err := strconv.Atoi(name)
	if err != nil {
		position = -1
	}
	if m[2] == "" {
		field.value = t.call.Arg(position, name)
	}
	return field
}

func (*braceTemplate) escape(text string) string {
	return strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
}

// A percentTemplate is filled in from the right operand of %. Position counts the fields with no name.
type percentTemplate struct {
	info     *sema.Info
	values   syntax.Expr
	position int
}

func (t *percentTemplate) next(rest string) stretch {
	text, ok := plain(rest, "%")
	m := percentField.FindStringSubmatch(rest)
	if ok || m == nil {
		return text
	}
	field := stretch{length: len(m[0]), text: m[1], isField: true}
	if m[1] == "" {
		field.text = strconv.Itoa(t.position)
		t.position++
	}
	if m[2] == "s" || m[2] == "d" || m[2] == "i" {
		field.value = t.value(m[1])
	}
	return field
}

// value returns that of the field with a name or, for "", of the latest one with none. It may be nil.
func (t *percentTemplate) value(name string) syntax.Expr {
	switch values := t.info.Value(t.values).(type) {
	case *syntax.Dict:
		return t.info.Entry(values, name)
	case *syntax.Sequence:
		if name == "" && t.position <= len(values.Elems) {
			return values.Elems[t.position-1]
		}
	case *syntax.Call:
		if name != "" && t.info.Path(values.Fun) == "builtins.dict" {
			return values.Keyword(name)
		}
	case *syntax.Literal, *syntax.String:
		return t.values
	}
	return nil
}

func (*percentTemplate) escape(text string) string { return strings.ReplaceAll(text, "%", "%%") }

// A dollarTemplate is filled in by a call of substitute.
type dollarTemplate struct{ call *syntax.Call }

func (t dollarTemplate) next(rest string) stretch {
	text, ok := plain(rest, "$")
	m := dollarField.FindStringSubmatch(rest)
	if ok || m == nil {
		return text
	}
	return stretch{length: len(m[0]), text: m[1] + m[2], isField: true, value: t.call.Keyword(m[1] + m[2])}
}

func (dollarTemplate) escape(text string) string { return strings.ReplaceAll(text, "$", "$$") }
