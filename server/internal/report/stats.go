package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

// Stats is what was understood of one file, as the JSON report and the editor's
// status item receive it. Its lists are never nil.
type Stats struct {
	Kind            analyzers.Kind `json:"kind"`
	Findings        int            `json:"findings"`
	Hints           int            `json:"hints"`
	DeviceFunctions int            `json:"deviceFunctions"`
	Functions       int            `json:"functions"`
	Kernels         int            `json:"kernels"`
	Statements      int            `json:"statements"`
	Skipped         int            `json:"skipped"`
	MissingIncludes []string       `json:"missingIncludes"`
	Toolkit         string         `json:"toolkit"`
	ToolkitAssumed  bool           `json:"toolkitAssumed"`
	Build           string         `json:"build"`
	Reports         int            `json:"reports"`
	Commands        int            `json:"commands"`
	Limits          []string       `json:"limits"`
	Coverage        []Coverage     `json:"coverage"`
	Language        string         `json:"language,omitempty"`
	// Unchecked says why nothing of the file was checked, or is empty.
	Unchecked string `json:"unchecked,omitempty"`
}

// Coverage says what was and was not checked in one kernel.
type Coverage struct {
	Kernel  string   `json:"kernel"`
	Checked []string `json:"checked"`
	Gaps    []Gap    `json:"gaps"`
}

// A Gap is something that was not checked, with what the user can do about it.
type Gap struct {
	What   string `json:"what"`
	Remedy string `json:"remedy"`
}

func newCoverage(c analyzers.Coverage) Coverage {
	coverage := Coverage{c.Kernel, append([]string{}, c.Checked...), []Gap{}}
	for _, gap := range c.Gaps {
		coverage.Gaps = append(coverage.Gaps, Gap(gap))
	}
	return coverage
}

// describe returns a line for the kernel, and one for each of its gaps.
func (c Coverage) describe() []string {
	lines := []string{fmt.Sprintf("  %s: %s", c.Kernel, cmp.Or(strings.Join(c.Checked, "; "), "its own code"))}
	for _, gap := range c.Gaps {
		lines = append(lines, fmt.Sprintf("    not checked: %s. %s", gap.What, gap.Remedy))
	}
	return lines
}

// NewStats returns the statistics of an analysis. Build names the build file
// that was consulted for it, if any.
func NewStats(a *analyzers.Analysis, build string) Stats {
	s := a.Stats()
	stats := Stats{
		Kind:            s.Kind,
		DeviceFunctions: s.DeviceFunctions,
		Functions:       s.Functions,
		Kernels:         s.Kernels,
		Statements:      s.Statements,
		Skipped:         s.Skipped,
		MissingIncludes: append([]string{}, s.MissingIncludes...),
		ToolkitAssumed:  s.ToolkitAssumed,
		Build:           build,
		Reports:         s.Reports,
		Commands:        s.Commands,
		Limits:          append([]string{}, s.Limits...),
		Unchecked:       s.Unchecked,
		Coverage:        []Coverage{},
		Language:        s.Language,
	}
	for _, c := range s.Coverage {
		stats.Coverage = append(stats.Coverage, newCoverage(c))
	}
	for _, f := range a.Findings() {
		if f.Severity == analyzers.Hint {
			stats.Hints++
		} else {
			stats.Findings++
		}
	}
	if s.Language != "" {
		stats.ToolkitAssumed = false
	} else if !s.Toolkit.IsZero() {
		stats.Toolkit = s.Toolkit.String()
	}
	return stats
}

func (s Stats) describe() string {
	if s.Unchecked != "" {
		return "not checked; " + s.Unchecked
	}
	switch s.Kind {
	case analyzers.Source:
		defined := Count(s.Kernels, "kernel")
		if s.DeviceFunctions > 0 {
			defined += ", " + Count(s.DeviceFunctions, "device function")
		}
		target := cmp.Or(s.Language, "toolkit "+s.Toolkit)
		text := fmt.Sprintf("source; %s, %s, %s, %d skipped; %s", defined,
			Count(s.Functions, "host function"), Count(s.Statements, "statement"), s.Skipped, target)
		if s.ToolkitAssumed {
			text += " (assumed)"
		}
		if s.Build != "" {
			text += "; build options from " + s.Build
		}
		if len(s.MissingIncludes) > 0 {
			text += "; includes not found: " + strings.Join(s.MissingIncludes, ", ")
		}
		return text
	case analyzers.Output:
		return fmt.Sprintf("log; %s, %s", Count(s.Reports, "report"), Count(s.Commands, "command"))
	case analyzers.Script:
		return "script; " + Count(s.Commands, "command")
	default:
		return "unrelated; nothing about GPUs or profilers"
	}
}
