package scan

import (
	"path/filepath"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/internal/rawtext"
)

// An export is the way to turn a profiler's binary report into a file that can be read.
type export struct {
	tool string
	// before and after stand around the report's name in the command.
	before, after string
}

// toLog ends the command of a tool that prints its export. The log's name follows it.
const toLog = "> "

var exports = map[string]export{
	".nsys-rep":             {"Nsight Systems", "nsys export --type sqlite", ""},
	".qdrep":                {"Nsight Systems", "nsys export --type sqlite", ""},
	".ncu-rep":              {"Nsight Compute", "ncu --import", " --page details " + toLog},
	".ncu-repz":             {"Nsight Compute", "ncu --import", " --page details " + toLog},
	".nsight-cuprof-report": {"Nsight Compute", "ncu --import", " --page details " + toLog},
	".nvvp":                 {"nvprof", "nvprof --import-profile", " " + toLog},
	".nvprof":               {"nvprof", "nvprof --import-profile", " " + toLog},
}

// IsReport reports whether path names a profiler's binary report.
func IsReport(path string) bool {
	_, ok := exports[strings.ToLower(filepath.Ext(path))]
	return ok
}

// refuse reports whether doc is no text, and records what the user can do instead.
func (s *Scanner) refuse(doc *lint.Document) bool {
	e, report := exports[strings.ToLower(filepath.Ext(doc.Path))]
	// nvprof's text output is often saved under the extensions of its binary reports.
	binary := rawtext.IsBinary(doc.Text)
	if !report || !binary && doc.Text != "" && e.tool == "nvprof" {
		if binary {
			s.Record.Unchecked = "This is a binary file, so it was not read."
		}
		return binary
	}
	name, dialect := filepath.Base(doc.Path), cmdline.POSIX
	if cmdline.LooksWindows(doc.Path) {
		dialect = cmdline.Cmd
	}
	command := e.before + " " + dialect.Join(name) + e.after
	if strings.HasSuffix(command, toLog) {
		command += dialect.Join(name+".log") + " 2>&1"
	}
	c := s.Fault(rules.BinaryReport, "", "", lint.Span{})
	c.Say("this is a binary %s report; export it with: %s", e.tool, command)
	c.Fixes = []lint.Fix{{Title: "Export the report, then open the result", Level: lint.Shown, Text: command}}
	return true
}
