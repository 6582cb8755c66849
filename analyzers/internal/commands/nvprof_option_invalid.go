package commands

import (
	_ "embed"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed nvprof_option_invalid.md
var nvprofOptionInvalidPage string

var nvprofOptionInvalid = &lint.Rule{
	ID: "nvprof-option-invalid", Category: lint.Command, Severity: lint.Error, Page: nvprofOptionInvalidPage,
}

// meantValues maps what people write for --unified-memory-profiling to what they mean.
var meantValues = map[string]string{
	profiler.PerProcess: profiler.PerProcess, "on": profiler.PerProcess, "true": profiler.PerProcess,
	"yes": profiler.PerProcess, "1": profiler.PerProcess,
	profiler.Off: profiler.Off, "false": profiler.Off, "no": profiler.Off, "none": profiler.Off, "0": profiler.Off,
}

func checkOptionValues(pass *lint.Pass, s *script.Script) {
	for _, cmd := range s.Commands {
		inv, ok := profiler.ParseAs(cmd, profiler.Nvprof)
		if !ok {
			continue
		}
		for _, option := range inv.Options {
			if option.Name() == profiler.UnifiedMemory {
				checkUnifiedMemoryValue(pass, inv, option)
			}
		}
	}
}

func checkUnifiedMemoryValue(pass *lint.Pass, inv *profiler.Invocation, option profiler.Option) {
	value, known := option.Value()
	valid := value == profiler.Off || value == profiler.PerProcess
	// An option that ends the command is still being typed, or takes its value from a caller.
	unfinished := len(inv.App) == 0 && value == ""
	if !known || unfinished || valid && len(option) > 1 {
		return
	}

	var f *lint.Finding
	switch span := cmdline.SpanOf(option...); {
	case valid:
		f = pass.Report(nvprofOptionInvalid, span, "nvprof takes the value of %s after a space, not after =",
			profiler.UnifiedMemory)
		f.Detail = "nvprof 12.9 stops at this form, and does not run the application."
		f.Severity = lint.Warning // older releases were not tried
	case value == "" || option.TookApplication():
		f = pass.Report(nvprofOptionInvalid, option[0].Span, "%s needs a value: off or per-process-device",
			profiler.UnifiedMemory)
		f.Detail = "nvprof takes the next word for the value, and stops."
	default:
		f = pass.Report(nvprofOptionInvalid, option[len(option)-1].Span,
			"%s takes off or per-process-device, not %s", profiler.UnifiedMemory, value)
	}

	choices, level := []string{profiler.Off, profiler.PerProcess}, lint.Review
	meant, ok := meantValues[strings.ToLower(value)]
	if ok {
		choices, level = []string{meant}, lint.Safe
		f.Remedy = "Write `" + profiler.UnifiedMemory + " " + meant + "`."
	}
	if option[len(option)-1].Variable != "" {
		level = lint.Review // the variable's assignment may be the place to correct
	}
	for _, choice := range choices {
		offer(f, level, "Write "+profiler.UnifiedMemory+" "+choice, inv.SetValue(option, choice))
	}
}
