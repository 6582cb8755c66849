// Package jsonmap reads JSON, which may have comments, into values that know their places in the document.
package jsonmap

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/rawtext"
)

// maxBrackets bounds the parser's recursion, which has no limit of its own. A text with more must be plain JSON, whose
// validator does limit the depth.
const maxBrackets = 50_000

// A Value is one of JSON's. The zero Value stands for a missing one.
type Value struct {
	source sourcemap.Text
	value  hujson.Value
}

// Parse reads an object or an array.
func Parse(source sourcemap.Text) (Value, error) {
	text := []byte(rawtext.Mask(source.S, '?'))
	if strings.Count(source.S, "[")+strings.Count(source.S, "{") > maxBrackets {
		err := json.NewDecoder(strings.NewReader(source.S)).Decode(new(json.RawMessage))
		if err != nil {
			return Value{}, err
		}
	}
	value, err := hujson.Parse(text)
	_, isLiteral := value.Value.(hujson.Literal)
	if err == nil && isLiteral {
		err = errors.New("there is no object or array")
	}
	return Value{source, value}, err
}

// Exists reports whether v is not missing.
func (v Value) Exists() bool { return v.value.Value != nil }

// IsString reports whether v is one.
func (v Value) IsString() bool { return v.Exists() && v.value.Value.Kind() == '"' }

// Span locates v, with any quotes or brackets.
func (v Value) Span() lint.Span { return v.source.Span(v.value.StartOffset, v.value.EndOffset) }

// Members yields the name and the value of each member of an object.
func (v Value) Members(yield func(name, value Value) bool) {
	if object, ok := v.value.Value.(*hujson.Object); ok {
		for _, m := range object.Members {
			if !yield(Value{v.source, m.Name}, Value{v.source, m.Value}) {
				return
			}
		}
	}
}

// Get returns a member of an object.
func (v Value) Get(key string) Value {
	for name, value := range v.Members {
		if name.Text().S == key {
			return value
		}
	}
	return Value{}
}

// Elements returns those of an array.
func (v Value) Elements() (all []Value) {
	if array, ok := v.value.Value.(*hujson.Array); ok {
		for _, e := range array.Elements {
			all = append(all, Value{v.source, e})
		}
	}
	return all
}

// Text returns a string without its quotes and escapes, or nothing for any other value.
func (v Value) Text() sourcemap.Text {
	if !v.IsString() {
		return sourcemap.Text{}
	}
	return v.source.Slice(v.value.StartOffset+1, v.value.EndOffset-1).Rewrite(Unescape)
}

// escape matches a valid one. The halves of a surrogate pair count as one.
var escape = lazy.New(`^\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|["\\/bfnrt])`)

// Unescape decodes the escape that starts rest, if one does, for [sourcemap.Text.Rewrite].
func Unescape(rest string) (length int, with string) {
	if rest[0] != '\\' {
		return 0, ""
	}
	escaped := escape.FindString(rest)
	_ = json.Unmarshal([]byte(`"`+escaped+`"`), &with) // the pattern admits only what is valid
	return len(escaped), with
}

// Escape returns text as it stands inside a string.
func Escape(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always can be
	return strings.TrimSuffix(b.String()[1:], "\"\n")
}
