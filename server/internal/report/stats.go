package report

import (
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
	// Unchecked says why nothing of the file was checked, or is empty.
	Unchecked string `json:"unchecked,omitempty"`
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
	}
	for _, f := range a.Findings() {
		if f.Severity == analyzers.Hint {
			stats.Hints++
		} else {
			stats.Findings++
		}
	}
	if !s.Toolkit.IsZero() {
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
		text := fmt.Sprintf("source; %s, %s, %s, %d skipped; toolkit %s", defined,
			Count(s.Functions, "host function"), Count(s.Statements, "statement"), s.Skipped, s.Toolkit)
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
