package analyzers_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

// TestSourceRulesExist checks each id that a log's finding can point to.
func TestSourceRulesExist(t *testing.T) {
	lists := regexp.MustCompile(`(?m)^source: (.*)$|"([a-z -]+)"`)
	paths, _ := filepath.Glob("internal/logs/messages/*.txt")
	checked := 0
	for _, path := range append(paths, "internal/logs/rules/source.go") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range lists.FindAllStringSubmatch(string(text), -1) {
			if filepath.Ext(path) == ".go" {
				m[1] = m[2]
			}
			for id := range strings.FieldsSeq(m[1]) {
				checked++
				if !slices.ContainsFunc(analyzers.Rules(), func(r *analyzers.Rule) bool { return r.ID == id }) {
					t.Errorf("%s names %s, which is no rule", path, id)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no ids were found")
	}
}
