package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/spell"
)

// FileName is the name of a project's configuration file.
const FileName = ".warplint.toml"

const (
	rulesTable   = "rules"
	ignoresTable = "per-path-ignores"
)

var topKeys = slices.Sorted(maps.Keys(keySchemas()))

// A File is a parsed configuration file. It never changes.
type File struct {
	Doc *analyzers.Document
	// Problems lists what is wrong with the file, in order.
	Problems []Problem

	settings Settings
	exclude  []pattern
	ignores  []ignore
	entries  []entry
}

// A Problem is a fault in a configuration file.
type Problem struct {
	Span    analyzers.Span
	Message string
	// Meant is the name that was likely meant in the place of Written, or empty.
	Written, Meant string
}

// An ignore turns rules or categories off for some paths.
type ignore struct {
	paths pattern
	names []string
}

// Parse reads the text of the configuration file at path.
func Parse(path, text string) *File {
	entries, invalid := scan(text)
	f := &File{Doc: &analyzers.Document{Path: path, Text: text}, entries: entries}
	for _, e := range entries {
		f.read(e)
	}
	if invalid != nil {
		f.Problems = append(f.Problems, *invalid)
	}
	// A misspelt header is part of the key of every entry below it.
	f.Problems = slices.Compact(f.Problems)
	slices.SortStableFunc(f.Problems, func(a, b Problem) int { return a.Span.Start - b.Span.Start })
	return f
}

// Dir returns the folder to which the file's paths are relative.
func (f *File) Dir() string { return filepath.Dir(f.Doc.Path) }

// Excludes reports whether path is left out of analysis.
func (f *File) Excludes(path string) bool {
	return slices.ContainsFunc(f.exclude, func(p pattern) bool { return p.matches(f.Dir(), path) })
}

// Settings returns the choices that hold for path.
func (f *File) Settings(path string) Settings {
	var ignored Settings
	for _, ignore := range f.ignores {
		if ignore.paths.matches(f.Dir(), path) {
			for _, name := range ignore.names {
				ignored.setSeverity(name, analyzers.Off)
			}
		}
	}
	return ignored.Over(f.settings)
}

func (f *File) read(e entry) {
	switch key := e.key[0]; {
	case !slices.Contains(topKeys, key.text):
		f.ok(key, spell.Unknown("key", key.text, topKeys))
	case key.text == rulesTable || key.text == ignoresTable:
		f.readTable(e)
	case len(e.key) > 1 || e.isTable():
		f.ok(key, fmt.Errorf("%s takes a value, and is not a table", key.text))
	default:
		f.readValue(e)
	}
}

func (f *File) readValue(e entry) {
	target := &f.settings.Target
	switch e.key[0].text {
	case "toolkit":
		target.Toolkit, _ = readOne(f, e.value, analyzers.ParseVersion)
	case "platform":
		target.Platform, _ = readOne(f, e.value, parsePlatform)
	case "architectures":
		target.Architectures = readList(f, e, parseArchitecture)
	case "defines":
		target.Defines = readList(f, e, parseDefine)
	case "include-paths":
		target.IncludePaths = readList(f, e, pathParser(f.Dir()))
	case "functions":
		target.Functions = readList(f, e, func(row string) (string, error) { return row, analyzers.CheckFunction(row) })
	case "compile-commands":
		f.settings.Database, _ = readOne(f, e.value, pathParser(f.Dir()))
	case "exclude":
		f.exclude = readList(f, e, parsePattern)
	}
}

func (f *File) readTable(e entry) {
	table := e.key[0]
	if len(e.key) == 1 {
		if !e.isTable() {
			f.ok(table, fmt.Errorf("%s is a table; write [%[1]s] and put its entries below", table.text))
		}
		return
	}
	switch key := e.key[1]; {
	case slices.Contains(topKeys, key.text) && (table.text == rulesTable || !listsRules(e)):
		f.ok(key, fmt.Errorf("%s must stand above the first table; here it is read as part of [%s]", key.text,
			table.text))
	case len(e.key) > 2 || e.isTable():
		f.ok(key, fmt.Errorf("[%s] holds no tables; a key with a dot in it needs quotes", table.text))
	case table.text == rulesTable:
		name, known := readOne(f, key, parseRuleName)
		severity, ok := readOne(f, e.value, parseSeverity)
		if known && ok {
			f.settings.setSeverity(name, severity)
		}
	default:
		paths, ok := readOne(f, key, parsePattern)
		if ok {
			f.ignores = append(f.ignores, ignore{paths, readList(f, e, parseRuleName)})
		}
	}
}

// listsRules reports whether e's value names a rule. Its key is then a folder, even if a top-level key has that name.
func listsRules(e entry) bool {
	return slices.ContainsFunc(e.elements, func(t token) bool {
		_, err := parseRuleName(t.text)
		return err == nil
	})
}

// ok records err, if there is one, as a problem at t.
func (f *File) ok(t token, err error) bool {
	if err == nil {
		return true
	}
	problem := Problem{Span: t.span, Message: err.Error()}
	misspelt, ok := errors.AsType[*spell.MisspeltError](err)
	if ok {
		problem.Written, problem.Meant = misspelt.Word, misspelt.Meant
	}
	f.Problems = append(f.Problems, problem)
	return false
}

// readOne takes a number as it is written, so that 12.10 is not 12.1.
func readOne[T any](f *File, t token, parse func(string) (T, error)) (value T, ok bool) {
	if t.kind == unstable.Array || t.kind == unstable.InlineTable || t.kind == unstable.ArrayTable {
		return value, f.ok(t, errors.New("expected one value in quotes, not a list or a table"))
	}
	value, err := parse(t.text)
	return value, f.ok(t, err)
}

func readList[T any](f *File, e entry, parse func(string) (T, error)) []T {
	if e.value.kind != unstable.Array {
		f.ok(e.value, fmt.Errorf("%s takes a list; write [%q]", e.key[len(e.key)-1].text, e.value.text))
		return nil
	}
	values := []T{}
	for _, element := range e.elements {
		value, ok := readOne(f, element, parse)
		if ok {
			values = append(values, value)
		}
	}
	return values
}
