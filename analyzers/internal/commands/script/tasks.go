package script

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/jsonmap"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// readTasks reads VS Code's tasks.json and launch.json.
func readTasks(s *Script, text sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "//"}
	s.jsonComments(text)
	root, err := jsonmap.Parse(text)
	if err != nil {
		s.Skipped++
		return
	}
	s.environment(root.Get("options").Get("env"))
	for _, entry := range slices.Concat(root.Get("tasks").Elements(), root.Get("configurations").Elements()) {
		inShell := entry.Get("type").Text().S == "shell"
		s.task(entry, inShell, false)
		for _, system := range []string{"linux", "osx", "windows"} {
			s.task(entry.Get(system), inShell, system == "windows")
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

func (s *Script) task(task jsonmap.Value, inShell, windows bool) {
	s.environment(task.Get("env"))
	s.environment(task.Get("options").Get("env"))
	for _, entry := range task.Get("environment").Elements() {
		s.variable(entry.Get("name"), entry.Get("value"))
	}
	program, args := task.Get("command"), task.Get("args").Elements()
	if !program.Exists() {
		program = task.Get("program")
	}
	if !program.IsString() {
		return
	}
	// With arguments, VS Code takes the command for one word, spaces or not.
	line := program.Text().Rewrite(editorVariable)
	switch {
	case !inShell || len(args) > 0:
		s.direct(append([]jsonmap.Value{program}, args...), "$")
	case windows || cmdline.LooksWindows(line.S):
		// The shell is a setting: PowerShell by default, or cmd.exe. Both split words alike.
		inner := &Script{Doc: s.Doc}
		(&powerShell{script: inner, text: line}).read()
		s.Commands = append(s.Commands, inner.Commands...)
	default:
		shell{script: s, escape: jsonmap.Escape}.read(line)
	}
}

// editorVariable rewrites "${config:name}" and its kin as a variable that a shell can parse.
func editorVariable(rest string) (int, string) {
	if !strings.HasPrefix(rest, "${") {
		return 0, ""
	}
	return after(rest, 0, "}"), Unknown
}

func (s *Script) environment(object jsonmap.Value) {
	for name, value := range object.Members {
		s.variable(name, value)
	}
}

func (s *Script) variable(name, value jsonmap.Value) {
	if name.IsString() && value.IsString() {
		key, w := jsonWord(name, ""), jsonWord(value, "$")
		a := cmdline.Assignment{
			Span: cmdline.SpanOf(key, w), Name: key.Text, Value: w, Before: `"`, After: `"`, Exported: true,
		}
		s.add(&cmdline.Command{Dialect: cmdline.Direct, Env: []cmdline.Assignment{a}})
	}
}
