package commands

import (
	_ "embed"
	"iter"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed profiled_debug_build.md
var profiledDebugBuildPage string

var profiledDebugBuild = &lint.Rule{
	ID: "profiled-debug-build", Category: lint.Command, Severity: lint.Warning, Page: profiledDebugBuildPage,
}

func checkDebugBuilds(pass *lint.Pass, s *script.Script) {
	for inv, build := range builtAndRun(s, profiler.Nvprof, profiler.Nsys, profiler.Ncu) {
		debug, ok := build.Debug()
		if !ok || debug.Doubtful {
			continue
		}
		f := pass.Report(profiledDebugBuild, cmdline.SpanOf(inv.Call.Program, inv.App[0]),
			"%s is built with %s, so %s measures unoptimised kernels", inv.Call.Written(inv.App[0]), debug.Text,
			inv.Tool)
		f.Detail = "They can be many times slower than those of a release build, and have other bottlenecks."
		pass.Relate(f, debug.Span, "this turns off optimisation")
		offer(f, lint.Review, "Build with -lineinfo in place of "+debug.Text,
			build.Call.Replace(debug.Word, "-lineinfo"))
	}
}

// builtAndRun yields each run of one of the tools whose application s also builds.
func builtAndRun(s *script.Script, tools ...string) iter.Seq2[*profiler.Invocation, *nvcc.Build] {
	return func(yield func(*profiler.Invocation, *nvcc.Build) bool) {
		const mostBuilds = 200
		builds := nvcc.Builds(s)
		for _, cmd := range s.Commands {
			inv, ok := profiler.Parse(cmd)
			if !ok || !slices.Contains(tools, inv.Tool) || len(inv.App) == 0 || len(builds) > mostBuilds {
				continue
			}
			build := nvcc.MakerOf(builds, cmd, inv.App[0].Text)
			if build != nil && !yield(inv, build) {
				return
			}
		}
	}
}
