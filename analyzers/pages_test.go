package analyzers_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

var (
	pageHeading = regexp.MustCompile(`(?m)^## (.*)$`)
	pageExample = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	pageLabels  = regexp.MustCompile("(?s)\n(Faulty|Flagged):\n\n```\\w.*\n```\n\n(Corrected|Not flagged):\n\n```\\w")
	ruleID      = regexp.MustCompile(`^[a-z]+(-[a-z0-9]+)+$`)

	exampleNames = map[string]string{
		"cuda": "a.cu", "cpp": "a.cpp", "log": "a.log", "sh": "a.sh", "bat": "a.bat", "binary": "a.nsys-rep",
		"python": "a.py",
	}
)

// TestPages holds every rule's page to one shape, and runs its two examples.
func TestPages(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range analyzers.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			if !ruleID.MatchString(rule.ID) || seen[rule.ID] ||
				slices.Contains(analyzers.Categories(), analyzers.Category(rule.ID)) {
				t.Error("the id is malformed or taken")
			}
			seen[rule.ID] = true
			var headings []string
			for _, m := range pageHeading.FindAllStringSubmatch(rule.Page, -1) {
				headings = append(headings, m[1])
			}
			want := []string{"Why", "What to do", "Example", "Exceptions", "See also"}
			if !strings.HasPrefix(rule.Page, "# ") || !slices.Equal(headings, want) {
				t.Fatalf("headings are %q, want a title and %q", headings, want)
			}
			if !strings.HasPrefix(rule.Link(), "https://") {
				t.Errorf("link = %q", rule.Link())
			}

			_, section, _ := strings.Cut(rule.Page, "\n## Example\n")
			section, _, _ = strings.Cut(section, "\n## ")
			examples := pageExample.FindAllStringSubmatch(section, -1)
			if len(examples) != 2 {
				t.Fatalf("%d examples, want a faulty and a corrected one", len(examples))
			}
			analysis := func(example []string) *analyzers.Analysis {
				if example[1] == "timeline" {
					return analyzeSketch(t, example[2])
				}
				return analyze(t, &analyzers.Document{Path: exampleNames[example[1]], Text: example[2]},
					analyzers.Options{})
			}
			findings := func(example []string) []*analyzers.Finding { return analysis(example).Findings() }
			if !slices.ContainsFunc(findings(examples[0]), func(f *analyzers.Finding) bool { return f.Rule == rule }) {
				t.Error("the faulty example is not flagged")
			}
			checkBriefs(t, analysis(examples[0]))
			for _, f := range findings(examples[1]) {
				t.Errorf("the corrected example is flagged: %s: %s", f.Rule.ID, f.Message)
			}
		})
	}
}

func TestExamplesAreLabelled(t *testing.T) {
	for _, rule := range analyzers.Rules() {
		page, _ := analyzers.Explain(rule.ID)
		if !pageLabels.MatchString(page) {
			t.Errorf("the examples of %s are not labelled", rule.ID)
		}
	}
}
