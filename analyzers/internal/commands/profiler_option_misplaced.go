package commands

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed profiler_option_misplaced.md
var profilerOptionMisplacedPage string

var profilerOptionMisplaced = &lint.Rule{
	ID: "profiler-option-misplaced", Category: lint.Command, Severity: lint.Warning, Page: profilerOptionMisplacedPage,
}

func checkMisplacedOptions(pass *lint.Pass, s *script.Script) {
	for _, cmd := range s.Commands {
		inv, ok := profiler.Parse(cmd)
		if ok {
			checkApplicationArguments(pass, inv)
		}
	}
}

func checkApplicationArguments(pass *lint.Pass, inv *profiler.Invocation) {
	likely := inv.Misplaced(profiler.Likely)
	if len(likely) == 0 {
		return
	}
	certain := inv.Misplaced(profiler.Certain)
	f := pass.Report(profilerOptionMisplaced, cmdline.SpanOf(likely[0]...),
		"%s goes to %s, not to %s", likely[0].Name(), applicationName(inv), inv.Tool)
	f.Detail = fmt.Sprintf("%s reads options only until the first word that is not one.", inv.Tool)
	if len(certain) == 0 {
		f.Detail += " If the application has such an option too, nothing is wrong."
		if len(inv.Options) > 0 {
			f.Severity = lint.Info // the author knows where the tool's options go
		}
	}
	for _, other := range likely[1:] {
		pass.Relate(f, cmdline.SpanOf(other...), other.Name()+" goes to the application too")
	}

	level := lint.Review
	if len(certain) == len(likely) {
		level = lint.Safe
	}
	offerMove(f, level, inv, likely)
	all := inv.Misplaced(profiler.Common)
	if len(all) > len(likely) {
		offerMove(f, lint.Review, inv, all)
	}
}

// applicationName names the program that gets the arguments, which for an interpreter is its script.
func applicationName(inv *profiler.Invocation) string {
	app := inv.App
	if cmdline.IsInterpreter(app[0].Program()) && len(app) > 1 && !strings.HasPrefix(app[1].Text, "-") {
		return inv.Call.Written(app[1])
	}
	return inv.Call.Written(app[0])
}

// offerMove offers a fix whose title names each option that it moves.
func offerMove(f *lint.Finding, level lint.FixLevel, inv *profiler.Invocation, options []profiler.Option) {
	edits, ok := inv.Adopt(options)
	if !ok {
		return
	}
	var names []string
	for _, o := range options {
		names = append(names, o.Name())
	}
	offer(f, level, "Move "+inWords(slices.Compact(names))+" before the application", edits...)
}

// inWords joins items as a sentence lists them. There must be one.
func inWords(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
