package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/spell"
)

// A Section is the "warplint" section of an editor's settings, by key.
type Section map[string]json.RawMessage

// Editor is what an editor's settings choose for one workspace folder.
type Editor struct {
	Settings Settings
	Enable   bool
	// LogLevel is error, warn, info or debug.
	LogLevel string
	// Problems has a sentence for each value that was left out.
	Problems []string
}

// ParseEditor reads the settings of the workspace folder root, which may be
// empty. For each key the last section that has it wins. Unknown keys belong to
// the editor, and are ignored.
func ParseEditor(root string, sections ...Section) Editor {
	r := editorReader{section: Section{}}
	for _, section := range sections {
		maps.Copy(r.section, section)
	}
	e := Editor{Enable: true, LogLevel: "info"}
	r.decode("enable", "true or false", &e.Enable)
	readSetting(&r, "logLevel", &e.LogLevel, parseLogLevel)
	readSetting(&r, "toolkit", &e.Settings.Target.Toolkit, analyzers.ParseVersion)
	readSetting(&r, "platform", &e.Settings.Target.Platform, parsePlatform)
	e.Settings.Target.Architectures = readSettings(&r, "architectures", parseArchitecture)
	e.Settings.Target.Defines = readSettings(&r, "defines", parseDefine)
	e.Settings.Target.IncludePaths = readSettings(&r, "includePaths", func(path string) (string, error) {
		return pathParser(root)(strings.Replace(path, "${workspaceFolder}", ".", 1))
	})
	// Outside a workspace folder, a relative path leads nowhere.
	e.Settings.Target.IncludePaths = slices.DeleteFunc(e.Settings.Target.IncludePaths, func(path string) bool {
		return !filepath.IsAbs(path)
	})

	var rules map[string]string
	r.decode("rules", "an object of strings", &rules)
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		_, nameErr := parseRuleName(name)
		severity, err := parseSeverity(rules[name])
		if r.ok("rules", nameErr) && r.ok("rules", err) {
			e.Settings.setSeverity(name, severity)
		}
	}
	e.Problems = r.problems
	return e
}

type editorReader struct {
	section  Section
	problems []string
}

func (r *editorReader) ok(key string, err error) bool {
	if err != nil {
		r.problems = append(r.problems, fmt.Sprintf("The setting warplint.%s: %v", key, err))
	}
	return err == nil
}

func (r *editorReader) decode(key, shape string, into any) {
	// Lua has one empty table, which Neovim sends as a list.
	if raw, ok := r.section[key]; ok && string(raw) != "[]" && json.Unmarshal(raw, into) != nil {
		r.ok(key, fmt.Errorf("must be %s", shape))
	}
}

func readSetting[T any](r *editorReader, key string, into *T, parse func(string) (T, error)) {
	var text string
	r.decode(key, "a string", &text)
	if text == "" {
		return
	}
	value, err := parse(text)
	if r.ok(key, err) {
		*into = value
	}
}

func readSettings[T any](r *editorReader, key string, parse func(string) (T, error)) (values []T) {
	var texts []string
	r.decode(key, "a list of strings", &texts)
	for _, text := range texts {
		if text == "" {
			continue
		}
		value, err := parse(text)
		if r.ok(key, err) {
			values = append(values, value)
		}
	}
	return values
}

func parseLogLevel(name string) (string, error) {
	if names := []string{"error", "warn", "info", "debug"}; !slices.Contains(names, name) {
		return "", spell.Unknown("level", name, names)
	}
	return name, nil
}
