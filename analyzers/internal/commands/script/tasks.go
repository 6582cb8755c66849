package script

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// readTasks reads VS Code's tasks.json and launch.json.
func readTasks(s *Script, text sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "//"}
	s.jsonComments(text)
	root, ok := parseJSON(text)
	if !ok {
		s.Skipped++
		return
	}
	s.environment(root.get("options").get("env"))
	for _, entry := range slices.Concat(root.get("tasks").elements(), root.get("configurations").elements()) {
		inShell := entry.get("type").text().S == "shell"
		s.task(entry, inShell, false)
		for _, system := range []string{"linux", "osx", "windows"} {
			s.task(entry.get(system), inShell, system == "windows")
		}
	}
}

func (s *Script) jsonComments(t sourcemap.Text) {
	for at, quoted := 0, false; at < len(t.S); at++ {
		switch rest := t.S[at:]; {
		case rest[0] == '"':
			quoted = !quoted
		case rest[0] == '\\':
			at++
		case quoted:
		case strings.HasPrefix(rest, "//"):
			at = s.comment(t, at)
		case strings.HasPrefix(rest, "/*"):
			end := after(t.S, at+2, "*/")
			s.Comments.Spans = append(s.Comments.Spans, t.Span(at, end))
			at = end - 1
		}
	}
}

func (s *Script) task(task jsonValue, inShell, windows bool) {
	s.environment(task.get("env"))
	s.environment(task.get("options").get("env"))
	for _, entry := range task.get("environment").elements() {
		s.variable(entry.get("name"), entry.get("value"))
	}
	program, args := task.get("command"), task.get("args").elements()
	if !program.exists() {
		program = task.get("program")
	}
	if !program.isString() {
		return
	}
	// With arguments, VS Code takes the command for one word, spaces or not.
	line := program.text().Rewrite(editorVariable)
	switch {
	case !inShell || len(args) > 0:
		s.direct(append([]jsonValue{program}, args...), "$")
	case windows || cmdline.LooksWindows(line.S):
		// The shell is a setting: PowerShell by default, or cmd.exe. Both split words alike.
		inner := &Script{Doc: s.Doc}
		(&powerShell{script: inner, text: line}).read()
		s.Commands = append(s.Commands, inner.Commands...)
	default:
		shell{script: s, escape: escapeJSON}.read(line)
	}
}

// editorVariable rewrites "${config:name}" and its kin as a variable that a shell can parse.
func editorVariable(rest string) (int, string) {
	if !strings.HasPrefix(rest, "${") {
		return 0, ""
	}
	return after(rest, 0, "}"), Unknown
}

func (s *Script) environment(object jsonValue) {
	for name, value := range object.members {
		s.variable(name, value)
	}
}

func (s *Script) variable(name, value jsonValue) {
	if name.isString() && value.isString() {
		key, w := name.word(""), value.word("$")
		a := cmdline.Assignment{
			Span: cmdline.SpanOf(key, w), Name: key.Text, Value: w, Before: `"`, After: `"`, Exported: true,
		}
		s.add(&cmdline.Command{Dialect: cmdline.Direct, Env: []cmdline.Assignment{a}})
	}
}
