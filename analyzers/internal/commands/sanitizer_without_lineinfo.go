package commands

import (
	_ "embed"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed sanitizer_without_lineinfo.md
var sanitizerWithoutLineinfoPage string

var sanitizerWithoutLineinfo = &lint.Rule{
	ID: "sanitizer-without-lineinfo", Category: lint.Command, Severity: lint.Info, Page: sanitizerWithoutLineinfoPage,
}

func checkLineinfo(pass *lint.Pass, s *script.Script) {
	if s.Quoted {
		return // the sanitizer's report, if it has one, says so
	}
	for inv, build := range builtAndRun(s, profiler.Sanitizer, profiler.Memcheck) {
		if build.LacksLines() {
			f := pass.Report(sanitizerWithoutLineinfo, cmdline.SpanOf(inv.Call.Program, inv.App[0]),
				"%s is built without -lineinfo, so %s will name no source lines", inv.Call.Written(inv.App[0]),
				inv.Tool)
			f.Detail = "Each error will give only a kernel and an offset in its machine code."
			pass.Relate(f, build.Call.Span(), "built here")
			offer(f, lint.Safe, "Build with -lineinfo", build.AddLines())
		}
	}
}
