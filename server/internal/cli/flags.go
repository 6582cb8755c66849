package cli

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/spell"
)

var formats = map[string]func(io.Writer, report.Options) report.Writer{
	"text":   report.NewText,
	"json":   report.NewJSON,
	"sarif":  report.NewSARIF,
	"github": report.NewGitHub,
}

// thresholds gives, for each value of --fail-on, the least severity that fails a run.
var thresholds = map[string]analyzers.Severity{
	"hint": analyzers.Hint, "info": analyzers.Info, "warning": analyzers.Warning, "error": analyzers.Error,
	"never": analyzers.Error + 1,
}

type checkFlags struct {
	format, color, toolkit, failOn string
	baseline, writeBaseline        string
	fix, diff, review              bool
	stats, hints, explain          bool
	noGitignore, honorExcludes     bool
	noCache                        bool
	context                        uint8
}

func (f *checkFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "text", "the report's `format`: text, json, sarif or github")
	flags.StringVar(&f.color, "color", "auto", "`when` to colour text: auto, always or never")
	flags.StringVar(&f.toolkit, "toolkit", "", "the CUDA toolkit `version` to judge against, such as 12.4")
	flags.StringVar(&f.failOn, "fail-on", "warning",
		"the least `severity` that makes the exit code 1: error, warning, info, hint or never")
	flags.StringVar(&f.baseline, "baseline", "", "report only the findings that this `file` does not hold")
	flags.StringVar(&f.writeBaseline, "write-baseline", "", "write all findings to this `file`, in place of a report")
	flags.BoolVar(&f.fix, "fix", false, "apply the safe fixes, and report what is left")
	flags.BoolVar(&f.diff, "diff", false, "print what --fix would change, and change nothing")
	flags.BoolVar(&f.review, "review", false, "with --fix or --diff, include the fixes that need review")
	flags.BoolVar(&f.stats, "stats", false, "say what was understood of each file")
	flags.BoolVar(&f.hints, "hints", false, "report hints too; JSON always has them")
	flags.BoolVar(&f.explain, "explain", false, "show each finding's causes and remedies in text; JSON always has them")
	flags.BoolVar(&f.noGitignore, "no-gitignore", false, "in folders, also check the files that git ignores")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither use nor keep the results of earlier runs")
	flags.BoolVar(&f.honorExcludes, "honor-excludes", false, "pass over an excluded file even if it is named")
	flags.Uint8Var(&f.context, "context", 0, "show this many `lines` before and after each finding in text")
}

func (f *checkFlags) validate(args []string) error {
	switch colors := []string{"auto", "always", "never"}; {
	case len(args) == 0:
		return errors.New(`name a file or a folder to check, "." for this folder, or "-" for standard input`)
	case formats[f.format] == nil:
		return spell.Unknown("format", f.format, slices.Sorted(maps.Keys(formats)))
	case thresholds[f.failOn] == analyzers.Off:
		return spell.Unknown("--fail-on value", f.failOn, slices.Sorted(maps.Keys(thresholds)))
	case !slices.Contains(colors, f.color):
		return spell.Unknown("--color value", f.color, colors)
	case f.review && !f.fix && !f.diff:
		return errors.New("--review needs --fix or --diff")
	case f.diff && (f.format != "text" || f.stats):
		return errors.New("--diff prints a diff in place of the report, so it takes no --format or --stats")
	case f.writeBaseline != "" && (f.format != "text" || f.diff || f.baseline != ""):
		return errors.New("--write-baseline writes in place of the report, so it takes no --format, " +
			"--diff or --baseline")
	}
	return nil
}
