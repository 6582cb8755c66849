package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A report is what "warplint check" prints as JSON.
type report struct {
	Findings []finding
	Stats    []struct {
		Path, Kind          string
		Statements, Skipped int
	}
}

type finding struct {
	Path, Rule, Severity, Message, Fingerprint string
	Line                                       int
}

func (f finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s [%s]", f.Path, f.Line, f.Severity, f.Message, f.Rule)
}

// analyse runs a build on a path inside dir.
func analyse(build, dir, path string) (r report, err error) {
	build, err = filepath.Abs(build)
	if err != nil {
		return r, err
	}
	cmd := exec.Command(build, "check", "--format", "json", "--stats", path)
	cmd.Env = uncached()
	cmd.Dir = dir
	out, err := output(cmd)
	if err != nil && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != 1) { // 1 means that there are findings
		return r, err
	}
	return r, json.Unmarshal(out, &r)
}

// without returns the findings of a that have no match in b, where each of b's matches once.
func without(a, b []finding, key func(finding) string) []finding {
	count := map[string]int{}
	for _, f := range b {
		count[key(f)]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(f finding) bool {
		count[key(f)]--
		return count[key(f)] >= 0
	})
}

// uncached returns an environment in which a build keeps no results. An older one would refuse --no-cache.
func uncached() []string { return append(os.Environ(), "WARPLINT_CACHE=off") }
