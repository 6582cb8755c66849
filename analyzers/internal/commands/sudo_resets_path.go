package commands

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed sudo_resets_path.md
var sudoResetsPathPage string

// The command works where the tool is in /usr/bin, so it takes evidence to make this a warning.
var sudoResetsPath = &lint.Rule{
	ID: "sudo-resets-path", Category: lint.Command, Severity: lint.Info, Page: sudoResetsPathPage,
}

func checkSudo(pass *lint.Pass, s *script.Script) {
	var extension *lint.Span
	for _, cmd := range s.Commands {
		if len(cmd.Words) > 1 && cmd.Words[0].Is("alias") && strings.HasPrefix(cmd.Words[1].Text, "sudo=") {
			return
		}
		span, ok := addsToolkitToPath(cmd)
		if ok {
			extension = &span
		}
		call, sudo, ok := sudoLooksFor(cmd)
		if !ok || cmd.Answered {
			continue
		}
		tool := call.Program.Text
		f := pass.Report(sudoResetsPath, cmdline.SpanOf(sudo, call.Program),
			"sudo may not find %s, as it usually resets PATH", tool)
		f.Detail = "Its `secure_path` lists only system folders, and NVIDIA installs the tools in " +
			"`/usr/local/cuda/bin`."
		f.Remedy = "Give the full path. Your own shell can look it up: `sudo " + Located(tool) + "`."
		if extension != nil {
			f.Severity = lint.Warning
			f.Detail = "The script adds the toolkit to `PATH`, but sudo searches its own `secure_path`, even with `-E`."
			pass.Relate(f, *extension, "the toolkit is added to PATH here")
		}
		offer(f, lint.Review, "Give sudo the full path of "+tool, FullPath(cmd, tool)...)
	}
}

// toolkitPrograms lists those that NVIDIA's installers put only in /usr/local/cuda/bin.
var toolkitPrograms = []string{
	"nvprof", "ncu", "nsys", "compute-sanitizer", "cuda-memcheck", "cuda-gdb", "nvcc", "nvvp", "ncu-ui",
}

// sudoLooksFor returns the call of a toolkit's program that sudo has to find on its own PATH, and the word "sudo".
func sudoLooksFor(cmd *cmdline.Command) (call cmdline.Call, sudo cmdline.Word, ok bool) {
	call = cmd.Innermost()
	if len(call.Wrappers) == 0 || !slices.ContainsFunc(toolkitPrograms, call.Program.Is) ||
		cmd.Dialect == cmdline.Cmd || cmd.Dialect == cmdline.PowerShell {
		return call, sudo, false
	}
	words := call.Wrappers[len(call.Wrappers)-1]
	setsPath := func(w cmdline.Word) bool {
		return strings.Contains(w.Text, "PATH=") && !strings.Contains(w.Text, "_PATH=")
	}
	// A shell started by sudo may read a profile that sets PATH.
	return call, words[0], words[0].Program() == "sudo" && !slices.ContainsFunc(words, setsPath) &&
		!hasFlag(words, "is", "--login", "--shell")
}

// hasFlag reports whether words hold one of the short flags, alone or in a group, or start with one of the long ones.
func hasFlag(words []cmdline.Word, short string, long ...string) bool {
	return slices.ContainsFunc(words, func(w cmdline.Word) bool {
		name, _, _ := strings.Cut(w.Text, "=")
		return slices.Contains(long, name) ||
			strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--") && strings.ContainsAny(name, short)
	})
}

// Located returns shell text for a program's full path, as the user's own PATH finds it.
func Located(program string) string { return `"$(command -v ` + program + `)"` }

// FullPath returns the edit that gives sudo the full path of tool, if cmd leaves
// sudo to find it. Where no shell can look the path up, it is a guess.
func FullPath(cmd *cmdline.Command, tool string) []lint.Edit {
	switch call, _, ok := sudoLooksFor(cmd); {
	case !ok || !call.Program.Is(tool):
		return nil
	case cmd.Escape == nil:
		return []lint.Edit{cmd.Replace(call.Program, "/usr/local/cuda/bin/"+tool)}
	default:
		return []lint.Edit{{Doc: cmd.Doc, Span: call.Program.Span, NewText: cmd.Escape(Located(tool))}}
	}
}

// addsToolkitToPath finds "PATH=…cuda…" and "module load cuda".
func addsToolkitToPath(cmd *cmdline.Command) (lint.Span, bool) {
	namesCUDA := func(w cmdline.Word) bool { return strings.Contains(strings.ToLower(w.Text), "cuda") }
	for _, a := range cmd.Env {
		if a.Name == "PATH" && namesCUDA(a.Value) {
			return a.Span, true
		}
	}
	words := cmd.Words
	if len(words) > 2 && words[0].Is("module") && (words[1].Is("load") || words[1].Is("add")) &&
		slices.ContainsFunc(words[2:], namesCUDA) {
		return cmdline.SpanOf(words...), true
	}
	return lint.Span{}, false
}
