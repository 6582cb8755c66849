package analyzers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// required counts the parameters that have no default.
func (p prototype) required() int {
	optional := func(param string) bool {
		param = strings.TrimSpace(param)
		return param == "" || param == "void" || strings.Contains(param, "=") || strings.Contains(param, "...")
	}
	i := slices.IndexFunc(p.params, optional)
	if i >= 0 {
		return i
	}
	return len(p.params)
}

// fewestArguments returns what the shortest form of a function requires, in CUDA 13 or before.
func fewestArguments(name string, declared []prototype) int {
	fewest := declared[0].required()
	for _, p := range declared {
		fewest = min(fewest, p.required())
	}
	change := catalog.SignatureChanges()[name]
	if change != nil {
		fewest = min(fewest, change.Least)
	}
	return fewest
}

func TestToolkitAgreesWithArgumentCounts(t *testing.T) {
	// The counts of these are from older toolkits, where they take fewer.
	older := map[string]int{"cudaStreamBeginCapture": 1, "cuStreamBeginCapture": 1}
	_, declared := readHeaders(t)
	for _, f := range catalog.Functions() {
		if f.Library == nil || len(declared[f.Name]) == 0 {
			continue
		}
		want, ok := older[f.Name]
		if !ok {
			want = fewestArguments(f.Name, declared[f.Name])
		}
		if f.Required != want {
			t.Errorf("arguments.txt: %s requires %d arguments, not %d", f.Name, want, f.Required)
		}
	}
}
