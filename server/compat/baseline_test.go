package compat_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"
)

// A report is a JSON report or a baseline.
type report struct {
	Findings []finding
	Stats    []struct {
		Path, Kind, Toolkit, Build string
		MissingIncludes            []string
	}
}

type finding struct {
	Path, Rule, Severity, Fingerprint string
	Line                              int
}

func decode[T any](t *testing.T, text string) T {
	var value T
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

func (r report) has(f finding) bool {
	return slices.ContainsFunc(r.Findings, func(g finding) bool { return g.Fingerprint == f.Fingerprint })
}

// testBaselines checks that each fault keeps its fingerprint, and so its rule and its underline,
// and that the release's files hide it.
func (p product) testBaselines(t *testing.T) {
	dir := extract(t, "faults.txtar")
	written := filepath.Join(t.TempDir(), "baseline.json")
	p.run(t, dir, "check", "--hints", "--write-baseline", written, ".")
	today := decode[report](t, read(t, written))
	sample, _ := p.run(t, dir, "check", "--format=json", "copy-overrun.cu", "latin1.sh")

	for name, text := range map[string]string{"baseline.json": read(t, written), "report.json": sample} {
		text = released(t, name, text)
		write(t, written, text)
		out, code := p.run(t, dir, "check", "--format=json", "--fail-on=never", "--baseline", written, ".")
		if code != 0 {
			t.Fatalf("with %s, the exit code is %d", name, code)
		}
		left := decode[report](t, out)
		for _, f := range decode[report](t, text).Findings {
			if !today.has(f) {
				t.Errorf("%s: %s in %s is gone, or has another fingerprint", name, f.Rule, f.Path)
			}
			if left.has(f) {
				t.Errorf("%s does not hide %s in %s", name, f.Rule, f.Path)
			}
		}
	}
}
