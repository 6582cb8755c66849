package commands

import (
	_ "embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed profiled_launch_blocking.md
var profiledLaunchBlockingPage string

var profiledLaunchBlocking = &lint.Rule{
	ID: "profiled-launch-blocking", Category: lint.Command, Severity: lint.Warning, Page: profiledLaunchBlockingPage,
}

const launchBlocking = "CUDA_LAUNCH_BLOCKING"

func checkLaunchBlocking(pass *lint.Pass, s *script.Script) {
	for cmd, exported := range withExports(s) {
		inv, ok := profiler.Parse(cmd)
		traces := ok && len(inv.App) > 0 &&
			(inv.Tool == profiler.Nsys || inv.Tool == profiler.Nvprof && !inv.CountsEvents())
		a, set := lastAssignment(slices.Concat(exported, cmd.Assignments()), launchBlocking)
		if !traces || !set || !a.Value.Is("1") {
			continue
		}
		f := pass.Report(profiledLaunchBlocking, inv.Call.Program.Span,
			"%s=1 makes every launch wait, so the timeline of %s shows no overlap", launchBlocking, inv.Tool)
		f.Detail = "Each launch will seem to take as long as its kernel, and the GPU will sit idle between kernels."
		pass.Relate(f, a.Span, "set here")
		if a.Value.Variable == "" {
			offer(f, lint.Review, "Set "+launchBlocking+" to 0", cmd.Assign(a, "0"))
		}
	}
}

func lastAssignment(all []cmdline.Assignment, name string) (cmdline.Assignment, bool) {
	for _, a := range slices.Backward(all) {
		if a.Name == name {
			return a, true
		}
	}
	return cmdline.Assignment{}, false
}
