package commands

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed sudo_drops_variable.md
var sudoDropsVariablePage string

var sudoDropsVariable = &lint.Rule{
	ID: "sudo-drops-variable", Category: lint.Command, Severity: lint.Warning, Page: sudoDropsVariablePage,
}

// steersGPU reports whether a variable changes what a CUDA program does.
func steersGPU(name string) bool {
	return name == visibleDevices || name == launchBlocking || name == "CUDA_DEVICE_ORDER" ||
		strings.HasPrefix(name, "PYTORCH_") || strings.HasPrefix(name, "NCCL_")
}

func checkSudoEnvironment(pass *lint.Pass, s *script.Script) {
	for cmd, exported := range withExports(s) {
		call := cmd.Innermost()
		if len(call.Wrappers) == 0 || !call.Wrappers[0][0].Is("sudo") || call.Program.Text == "" ||
			hasFlag(call.Wrappers[0], "E", "--preserve-env") {
			continue
		}
		// An exported variable is meant for this program only if it is one that uses the GPU.
		meant := cmd.Env
		inv, ok := profiler.Parse(cmd)
		if ok && len(inv.App) > 0 {
			meant = slices.Concat(cmd.Env, exported)
		}
		passed := cmd.Assignments()[len(cmd.Env):]
		for _, a := range meant {
			if !steersGPU(a.Name) ||
				slices.ContainsFunc(passed, func(p cmdline.Assignment) bool { return p.Name == a.Name }) {
				continue
			}
			sudo := call.Wrappers[0][0]
			f := pass.Report(sudoDropsVariable, sudo.Span, "sudo probably drops %s before the program starts", a.Name)
			pass.Relate(f, a.Span, "set here")
			offer(f, lint.Review, "Have sudo keep the environment", cmd.InsertAfter(sudo, "-E"))
			break
		}
	}
}
