package config_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

type severities = map[string]analyzers.Severity

// at returns an absolute path in an imaginary project.
func at(name string) string {
	path, _ := filepath.Abs(filepath.Join("/project", name))
	return path
}

func parse(text string) *config.File { return config.Parse(at(config.FileName), text) }

func TestSettings(t *testing.T) {
	f := parse(`
toolkit = 12.10
architectures = ["sm_86", "sm_90a", 120, "7.5"]
platform = "wsl"
defines = ["A", "B=1", "F(x)=x"]
include-paths = ["inc"]
rules.performance = "hint"
rules.removed-api = "error"

[per-path-ignores]
"old" = ["portability"]
`)
	want := config.Settings{
		Target: analyzers.Target{
			Toolkit: analyzers.Version{Major: 12, Minor: 10}, Architectures: []int{86, 90, 120, 75},
			Platform: analyzers.WSL,
			Defines:  []string{"A", "B=1", "F(x)=x"}, IncludePaths: []string{at("inc")},
		},
		Severities: severities{"performance": analyzers.Hint, "removed-api": analyzers.Error},
	}
	diff := cmp.Diff(want, f.Settings(at("a.cu")))
	if diff != "" || len(f.Problems) > 0 {
		t.Errorf("problems %v; settings (-want +got):\n%s", f.Problems, diff)
	}
	ignored := severities{"performance": analyzers.Hint, "portability": analyzers.Off}
	diff = cmp.Diff(ignored, f.Settings(at("old/a.cu")).Severities)
	if diff != "" {
		t.Errorf("an ignored category must win over its rule's entry (-want +got):\n%s", diff)
	}
}

func TestProblems(t *testing.T) {
	for _, tt := range []struct{ text, place, message string }{
		{`toolkti = "12"`, "toolkti", `did you mean "toolkit"?`},
		{"[rule]\na = 1\nb = 2", "rule", `did you mean "rules"?`},
		{"[rules]\nremoved_api = \"off\"", "removed_api", `did you mean "removed-api"?`},
		{`rules = { log = "warn" }`, `"warn"`, `did you mean "warning"?`},
		{"[rules]\nlog = false", "false", "use one of off, hint"},
		{"[rules]\nlog = [\"off\"]", `log = ["off"]`, "one value"},
		{"[rules]\ntoolkit = \"12\"", "toolkit", "above the first table"},
		{"[per-path-ignores]\nexclude = [\"build\"]", "exclude", "above the first table"},
		{"[per-path-ignores]\na.log = [\"log\"]", "a", "needs quotes"},
		{`per-path-ignores.a = ["lgo"]`, `"lgo"`, `did you mean "log"?`},
		{`rules = ["a"]`, "rules", "is a table"},
		{"[toolkit]\nversion = 12", "toolkit", "not a table"},
		{`platform = "linxu"`, `"linxu"`, `did you mean "linux"?`},
		{`toolkit = "latest"`, `"latest"`, "like 12 or 12.4"},
		{`architectures = "sm_86"`, `"sm_86"`, `write ["sm_86"]`},
		{`architectures = ["ampere"]`, `"ampere"`, "like sm_86"},
		{`defines = ["-DX"]`, `"-DX"`, "without -D"},
		{`exclude = ["a["]`, `"a["`, "not a valid pattern"},
		{`exclude = ["!a"]`, `"!a"`, "negated"},
		{"\nplatform = linux\n", "linux", "invalid TOML"},
		{"toolkit = 12\ntoolkit = 13", "toolkit = 13", "already defined"},
	} {
		problems := parse(tt.text).Problems
		if len(problems) != 1 {
			t.Errorf("%q: problems = %v, want one", tt.text, problems)
			continue
		}
		if p := problems[0]; tt.text[p.Span.Start:p.Span.End] != tt.place || !strings.Contains(p.Message, tt.message) {
			t.Errorf("%q: at %q: %s\nwant at %q: %s", tt.text, tt.text[p.Span.Start:p.Span.End], p.Message, tt.place,
				tt.message)
		}
	}
}

func TestGoodEntriesSurviveBadOnes(t *testing.T) {
	s := parse("platform = \"beos\"\ntoolkit = \"12\"\n[rules]\nlog = \"off\"\nbroken").Settings(at("a"))
	if s.Target.Toolkit.Major != 12 || !cmp.Equal(s.Severities, severities{"log": analyzers.Off}) {
		t.Errorf("settings = %+v", s)
	}
}

func TestExcludes(t *testing.T) {
	f := parse(`exclude = ["vendor/", "/build", "*.gen.cu", "docs/**/*.log", "./tmp"]`)
	for name, want := range map[string]bool{
		"vendor": true, "a/vendor/b/c.cu": true, "vendors/a.cu": false,
		"build/a.cu": true, "src/build/a.cu": false,
		"src/a.gen.cu": true, "src/a.cu": false,
		"docs/a.log": true, "docs/x/y/a.log": true, "x/docs/a.log": false,
		"tmp/a": true, "a/tmp/a": false, "../vendor/a.cu": false, ".": false,
	} {
		got := f.Excludes(at(name))
		if got != want {
			t.Errorf("Excludes(%s) = %t", name, got)
		}
	}
}

func TestEditorSettings(t *testing.T) {
	var first, second config.Section
	if json.Unmarshal([]byte(`{"toolkit": "11.8", "platform": "linux", "rules": {"command": "off"}, `+
		`"server": {"path": 1}}`), &first) != nil ||
		json.Unmarshal([]byte(`{"enable": false, "platform": "", "includePaths": ["${workspaceFolder}/inc"],
			"defines": 3, "architectures": ["sm_86", "fast"],
			"rules": {"log": "hint", "lgo": "off"}}`), &second) != nil {
		t.Fatal("bad JSON")
	}
	got := config.ParseEditor(at("."), first, second)
	want := config.Editor{
		Settings: config.Settings{
			Target: analyzers.Target{
				Toolkit: analyzers.Version{Major: 11, Minor: 8}, Architectures: []int{86},
				IncludePaths: []string{at("inc")},
			},
			Severities: severities{"log": analyzers.Hint},
		},
		LogLevel: "info",
		Problems: []string{
			`The setting warplint.architectures: "fast" is not an architecture; write it like sm_86`,
			"The setting warplint.defines: must be a list of strings",
			`The setting warplint.rules: unknown rule or category "lgo"; did you mean "log"?`,
		},
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
