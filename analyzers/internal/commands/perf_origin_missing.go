package commands

import (
	_ "embed"
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/perf"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

//go:embed perf_origin_missing.md
var perfOriginMissingPage string

var perfOriginMissing = &lint.Rule{
	ID: "perf-origin-missing", Category: lint.Command, Severity: lint.Hint, Page: perfOriginMissingPage,
}

func checkPerfOrigins(pass *lint.Pass, s *script.Script) {
	for _, cmd := range s.Commands {
		stat, ok := perf.Parse(cmd)
		if !ok || cmd.Answered {
			continue
		}
		core, compared := stat.First(perf.CoreMiss)
		edits := stat.SplitByOrigin()
		if !compared || edits == nil {
			continue
		}
		reads, _ := stat.First(perf.Reads)
		f := pass.Report(perfOriginMissing, cmdline.SpanOf(stat.Call.Program, stat.Call.Args[0]),
			"%s also counts the integrated GPU and devices, so it need not match %s", reads.Name, core.Name)
		f.Detail = fmt.Sprintf("If %s comes out far above %s, this run will not show why.",
			markdown.Code(reads.Name), markdown.Code(core.Name))
		offer(f, lint.Review, perf.OriginTitle, edits...)
	}
}
