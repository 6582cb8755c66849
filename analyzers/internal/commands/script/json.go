package script

import (
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/internal/rawtext"
)

// maxBrackets bounds the JSON parser's recursion, which has no limit of its own.
const maxBrackets = 50_000

// A jsonValue is a value of JSON with comments. The zero value stands for a missing one.
type jsonValue struct {
	source sourcemap.Text
	value  hujson.Value
}

func parseJSON(source sourcemap.Text) (jsonValue, bool) {
	if strings.Count(source.S, "[")+strings.Count(source.S, "{") > maxBrackets {
		return jsonValue{}, false
	}
	value, err := hujson.Parse([]byte(rawtext.Mask(source.S, '?')))
	_, literal := value.Value.(hujson.Literal)
	return jsonValue{source, value}, err == nil && !literal
}

func (v jsonValue) exists() bool { return v.value.Value != nil }

// members calls yield with the name and value of each member of an object.
func (v jsonValue) members(yield func(name, value jsonValue) bool) {
	if object, ok := v.value.Value.(*hujson.Object); ok {
		for _, m := range object.Members {
			if !yield(jsonValue{v.source, m.Name}, jsonValue{v.source, m.Value}) {
				return
			}
		}
	}
}

func (v jsonValue) get(key string) jsonValue {
	for name, value := range v.members {
		if name.text().S == key {
			return value
		}
	}
	return jsonValue{}
}

func (v jsonValue) elements() (all []jsonValue) {
	if array, ok := v.value.Value.(*hujson.Array); ok {
		for _, e := range array.Elements {
			all = append(all, jsonValue{v.source, e})
		}
	}
	return all
}

func (v jsonValue) isString() bool { return v.exists() && v.value.Value.Kind() == '"' }

// text returns a string without its quotes and escapes, or nothing for any other value.
func (v jsonValue) text() sourcemap.Text {
	if !v.isString() {
		return sourcemap.Text{}
	}
	return v.source.Slice(v.value.StartOffset+1, v.value.EndOffset-1).Rewrite(func(rest string) (int, string) {
		if strings.HasPrefix(rest, `\/`) {
			return 2, "/"
		}
		if rest[0] != '\\' {
			return 0, ""
		}
		r, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			return 0, ""
		}
		return len(rest) - len(tail), string(r)
	})
}

// word returns v as a word, in which any of the signs starts an expansion.
func (v jsonValue) word(signs string) cmdline.Word {
	span := v.source.Span(v.value.StartOffset, v.value.EndOffset)
	return expanding(cmdline.Word{Span: span, Text: v.text().S, Listed: true, Opaque: !v.isString()}, signs)
}

func jsonWords(list []jsonValue, signs string) (words []cmdline.Word) {
	for _, e := range list {
		words = append(words, e.word(signs))
	}
	return words
}

// direct records a list of values as a command, and reads the script that it may
// give to "sh -c". Any of the signs starts an expansion.
func (s *Script) direct(list []jsonValue, signs string) {
	cmd := &cmdline.Command{Dialect: cmdline.Direct, Words: jsonWords(list, signs)}
	s.add(cmd)
	if w := cmd.Words; len(w) > 2 && (w[0].Program() == "sh" || w[0].Program() == "bash") && w[1].Is("-c") {
		shell{script: s, escape: escapeJSON}.read(list[2].text())
	}
}

func escapeJSON(text string) string { return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) }
