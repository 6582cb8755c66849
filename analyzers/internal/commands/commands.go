// Package commands checks the command lines in scripts, build files and logs.
//
// Rules see commands as package cmdline models them, never the syntax that they
// were written in. An opaque word never makes a finding. A script that names no
// known tool or variable is not parsed, and no command is ever run.
package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/perf"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checks pairs each rule with the function that applies it to a script.
var checks = []struct {
	rule *lint.Rule
	run  func(*lint.Pass, *script.Script)
}{
	{profilerOptionMisplaced, checkMisplacedOptions},
	{nvprofOptionInvalid, checkOptionValues},
	{toolRetired, checkRetiredTools},
	{sudoResetsPath, checkSudo},
	{sudoDropsVariable, checkSudoEnvironment},
	{visibleDevicesCount, checkDeviceCounts},
	{visibleDevicesMalformed, checkDeviceLists},
	{visibleDevicesUnexported, checkDeviceExports},
	{architectureDropped, checkDroppedArchitectures},
	{ptxMissing, checkPTX},
	{profiledDebugBuild, checkDebugBuilds},
	{profiledLaunchBlocking, checkLaunchBlocking},
	{sanitizerWithoutLineinfo, checkLineinfo},
	{sanitizerCachingAllocator, checkCachingAllocator},
	{perfOriginMissing, checkPerfOrigins},
}

var phrases = []string{
	"nvprof", "nsys", "ncu ", "ncu.", "nvcc", "compute-sanitizer", "cuda-memcheck", "cuda-gdb", "perf stat",
	"uncore_imc", "cuda_visible_devices", "cuda_launch_blocking", "no_cuda_memory_caching", "cuda_architectures",
	"cuda_arch_list", "gencode", "=sm_",
}

// Phrases returns texts in lower case. Each command that a rule could flag holds one, in some case.
func Phrases() []string { return slices.Clone(phrases) }

// Rules returns the rules for commands.
func Rules() []*lint.Rule {
	var rules []*lint.Rule
	for _, c := range checks {
		rules = append(rules, c.rule)
	}
	return rules
}

// Claims reports whether doc is a script or a build file, judging by its name,
// its language and its first line.
func Claims(doc *lint.Document) bool { return script.Claims(doc) }

// Analyze examines a document that the package claims.
func Analyze(ctx context.Context, pass *lint.Pass) {
	if !mentionsSubject(pass.Doc.Text) {
		return
	}
	pass.Stats.Kind = lint.Script
	if len(pass.Doc.Text) > script.MaxSize {
		pass.Skip(fmt.Sprintf("The script is larger than %d MiB, so it was not read.", script.MaxSize>>20))
		return
	}
	s := script.Read(pass.Doc)
	if s.Skipped > 0 {
		pass.Limit("Part of the script could not be parsed, so some commands were not examined.")
	}
	pass.Comments, pass.Stats.Skipped = s.Comments, s.Skipped
	if ctx.Err() == nil {
		Check(pass, s)
	}
}

// Check applies every rule to commands from the pass's document.
func Check(pass *lint.Pass, s *script.Script) {
	for _, cmd := range s.Commands {
		if IsSubject(cmd) {
			pass.Stats.Commands++
		}
	}
	for _, c := range checks {
		pass.Guard(c.rule, func() { c.run(pass, s) })
	}
	explainDeviceLists(pass, s)
}

// MayBeSubject reports whether a line of text could hold a command that IsSubject
// accepts. It costs far less than parsing the line.
func MayBeSubject(line string) bool {
	lower := strings.ToLower(line) + " "
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		if !slices.Contains(toolkitPrograms, phrase) {
			return strings.Contains(lower, phrase)
		}
		return slices.ContainsFunc([]string{" ", ".exe", `"`, "'"}, func(end string) bool {
			return strings.Contains(lower, phrase+end)
		})
	})
}

// IsSubject reports whether cmd runs a tool, or names a variable, that the rules know.
func IsSubject(cmd *cmdline.Command) bool {
	_, profiles := profiler.Parse(cmd)
	_, counts := perf.Parse(cmd)
	isVariable := func(text string) bool {
		text = strings.TrimPrefix(text, "-D")
		return strings.HasPrefix(text, visibleDevices) || text == launchBlocking || text == noCaching ||
			nvcc.ListsArchitectures(text)
	}
	return profiles || counts || slices.Contains(toolkitPrograms, cmd.Innermost().Program.Program()) ||
		slices.ContainsFunc(cmd.Env, func(a cmdline.Assignment) bool { return isVariable(a.Name) }) ||
		slices.ContainsFunc(cmd.Words, func(w cmdline.Word) bool { return isVariable(w.Text) })
}

// mentionsSubject looks for the phrases in lower and upper case, as Windows takes either.
func mentionsSubject(text string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(text, phrase) || strings.Contains(text, strings.ToUpper(phrase))
	})
}

// offer adds a fix of one or more edits to f.
func offer(f *lint.Finding, level lint.FixLevel, title string, edits ...lint.Edit) {
	f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: level, Edits: edits})
}
