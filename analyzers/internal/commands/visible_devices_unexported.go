package commands

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed visible_devices_unexported.md
var visibleDevicesUnexportedPage string

var visibleDevicesUnexported = &lint.Rule{
	ID: "visible-devices-unexported", Category: lint.Command, Severity: lint.Warning,
	Page: visibleDevicesUnexportedPage,
}

// mayExport matches whatever could export the variable, or make use of it in another way.
var mayExport = lazy.New(`\$[{(]?(?i:env:)?` + visibleDevices + `\b\s*($|[^=\s])|\bexport\b[^\n=]*` + visibleDevices +
	`|` +
	`\bset -\w*a|allexport|\.EXPORT_ALL_VARIABLES|(?m:^export\s*$)|#SBATCH|#PBS|(?m:^ENV\b)|--env\b|\s-[ex] ` +
	visibleDevices)

func checkDeviceExports(pass *lint.Pass, s *script.Script) {
	if s.Quoted || strings.Contains(s.Doc.Text, visibleDevices) && mayExport.MatchString(s.Doc.Text) {
		return
	}
	for i, cmd := range s.Commands {
		if len(cmd.Words) == 2 && cmd.Dialect == cmdline.PowerShell && cmd.Words[0].Is("set") {
			checkPowerShellSet(pass, cmd)
		}
		for _, a := range cmd.Env {
			if a.Name != visibleDevices || a.Exported || len(cmd.Words) > 0 || a.Span == (lint.Span{}) ||
				!runsProgram(s.Commands[i+1:]) {
				continue
			}
			f := pass.Report(visibleDevicesUnexported, a.Span,
				"%s is set but never exported, so programs do not see it", visibleDevices)
			f.Detail = "Unless the caller has already exported it, the programs below can use every GPU."
			switch {
			case cmd.Dialect == cmdline.PowerShell:
				f.Detail = "Without `$env:` this is a PowerShell variable, and not one of the environment."
				f.Remedy = "Put `env:` after the `$`."
				offer(f, lint.Review, "Set it in the environment", pass.Insert(a.Span.Start+len("$"), "env:"))
			case cmd.Dialect == cmdline.POSIX ||
				s.Comments.FlushLeft && strings.HasPrefix(s.Doc.Text[a.Span.Start:], visibleDevices):
				offer(f, lint.Review, "Export it", pass.Insert(a.Span.Start, "export "))
			}
			return
		}
	}
}

func runsProgram(commands []*cmdline.Command) bool {
	return slices.ContainsFunc(commands, func(cmd *cmdline.Command) bool {
		return len(cmd.Words) > 0 && !cmd.Words[0].Is("echo")
	})
}

// checkPowerShellSet finds cmd.exe's "set NAME=value", which means something else in PowerShell.
func checkPowerShellSet(pass *lint.Pass, cmd *cmdline.Command) {
	value, ok := strings.CutPrefix(cmd.Words[1].Text, visibleDevices+"=")
	if ok && indexList.MatchString(value) {
		f := pass.Report(visibleDevicesUnexported, cmd.Span(), "set does not export %s in PowerShell", visibleDevices)
		f.Detail = "There `set` means `Set-Variable`, which leaves the environment alone."
		assignment := "$env:" + visibleDevices + " = '" + value + "'"
		f.Remedy = "Assign it with `$env:` before its name."
		offer(f, lint.Review, "Set it in the environment", pass.Replace(cmd.Span(), assignment))
	}
}
