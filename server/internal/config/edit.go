package config

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/warplint/warplint/analyzers"
)

// TurnOff returns the edit that turns a rule off for the project. It returns
// false if the file is too broken to take one.
func (f *File) TurnOff(rule string) (analyzers.Edit, bool) {
	edit := f.add(rulesTable, rule+` = "off"`)
	e, ok := f.find(rulesTable, rule)
	if ok {
		edit.Span, edit.NewText = e.value.span, `"off"`
	}
	return edit, silences(edit, "", rule)
}

// IgnorePath is like TurnOff, for the one file at path.
func (f *File) IgnorePath(path, rule string) (edit analyzers.Edit, ok bool) {
	rel, ok := relative(f.Dir(), path)
	if !ok {
		return edit, false
	}
	key := literalPattern(rel)
	switch e, ok := f.find(ignoresTable, key); {
	case !ok:
		edit = f.add(ignoresTable, quote(key)+" = ["+quote(rule)+"]")
	case len(e.elements) == 0:
		edit = f.insert(e.span.End-len("]"), quote(rule))
	default:
		edit = f.insert(e.elements[len(e.elements)-1].span.End, ", "+quote(rule))
	}
	return edit, silences(edit, path, rule)
}

// Correct returns the edit that writes the name which was meant. It returns false if there
// is none, or if the file would be no better, as when that key is there already.
func (f *File) Correct(p Problem) (analyzers.Edit, bool) {
	written := f.Doc.Text[p.Span.Start:p.Span.End]
	edit := analyzers.Edit{Doc: f.Doc, Span: p.Span, NewText: strings.Replace(written, p.Written, p.Meant, 1)}
	if p.Meant == "" || edit.NewText == written {
		return edit, false
	}
	return edit, validate(analyzers.Apply(edit)) == nil || validate(f.Doc.Text) != nil
}

// silences reports whether an edit leaves valid TOML that turns rule off for path.
func silences(edit analyzers.Edit, path, rule string) bool {
	text := analyzers.Apply(edit)
	severity, set := Parse(edit.Doc.Path, text).Settings(path).Severities[rule]
	return set && severity == analyzers.Off && validate(text) == nil
}

func (f *File) find(key ...string) (entry, bool) {
	for _, e := range f.entries {
		if slices.EqualFunc(e.key, key, func(t token, part string) bool { return t.text == part }) {
			return e, true
		}
	}
	return entry{}, false
}

// add puts an assignment into a table, in the way that the file spells that table.
func (f *File) add(table, assignment string) analyzers.Edit {
	text, eol := f.Doc.Text, "\n"
	if strings.Contains(text, "\r\n") {
		eol = "\r\n"
	}
	members := slices.DeleteFunc(slices.Clone(f.entries), func(e entry) bool { return e.key[0].text != table })
	if len(members) == 0 {
		return f.insert(len(text), blankLineAfter(text, eol)+"["+table+"]"+eol+assignment+eol)
	}
	first, last := members[0], members[len(members)-1]
	switch {
	case first.value.kind == unstable.InlineTable && len(members) == 1:
		return f.insert(first.value.span.End, " "+assignment+" ")
	case first.value.kind == unstable.InlineTable:
		return f.insert(last.span.End, ", "+assignment)
	case first.value.kind != unstable.Table:
		assignment = table + "." + assignment
	}
	line := text[strings.LastIndexByte(text[:last.span.Start], '\n')+1:]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	rest, _, _ := strings.Cut(text[last.span.End:], "\n")
	return f.insert(last.span.End+len(strings.TrimSuffix(rest, "\r")), eol+indent+assignment)
}

// blankLineAfter returns the line ends that text needs to end in a blank line.
func blankLineAfter(text, eol string) string {
	switch {
	case text == "" || strings.HasSuffix(text, eol+eol):
		return ""
	case strings.HasSuffix(text, eol):
		return eol
	}
	return eol + eol
}

func (f *File) insert(offset int, text string) analyzers.Edit {
	return analyzers.Edit{Doc: f.Doc, Span: analyzers.Span{Start: offset, End: offset}, NewText: text}
}

// quote returns a TOML string, of which a JSON string is one form.
func quote(s string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSpace(b.String())
}
