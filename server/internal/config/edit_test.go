package config_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers"
)

func TestTurnOff(t *testing.T) {
	for before, want := range map[string]string{
		"":                                    "[rules]\nlog = \"off\"\n",
		"# ours\ntoolkit = 12":                "# ours\ntoolkit = 12\n\n[rules]\nlog = \"off\"\n",
		"toolkit = 12\r\n":                    "toolkit = 12\r\n\r\n[rules]\r\nlog = \"off\"\r\n",
		"[rules] # why\r\n":                   "[rules] # why\r\nlog = \"off\"\r\n",
		"[rules]\nlog  =  'error' # why\n":    "[rules]\nlog  =  \"off\" # why\n",
		"rules.command = 'off'\ntoolkit = 12": "rules.command = 'off'\nrules.log = \"off\"\ntoolkit = 12",
		"rules = {}":                          "rules = { log = \"off\" }",
		"rules = { command = 'off' }":         "rules = { command = 'off', log = \"off\" }",
		"typo = 1\n":                          "typo = 1\n\n[rules]\nlog = \"off\"\n",

		"[rules]\n  command = 'off' # why\n\n# logs\n[per-path-ignores]\n": "[rules]\n  command = 'off' # why\n  " +
			"log = \"off\"\n\n# logs\n[per-path-ignores]\n",
	} {
		edit, ok := parse(before).TurnOff("log")
		if !ok || analyzers.Apply(edit) != want {
			t.Errorf("%q becomes %q (%t), want %q", before, analyzers.Apply(edit), ok, want)
		}
	}
	for _, broken := range []string{"[rules", "rules = 3"} {
		edit, ok := parse(broken).TurnOff("log")
		if ok {
			t.Errorf("%q becomes %q, want no edit", broken, analyzers.Apply(edit))
		}
	}
}

func TestIgnorePath(t *testing.T) {
	const table = "[per-path-ignores]\n"
	for _, tt := range []struct{ before, name, want string }{
		{"", "run.log", table + `"/run.log" = ["log"]` + "\n"},
		{table, "a b/[1]&{2}.log", table + `"a b/\\[1\\]&\\{2\\}.log" = ["log"]` + "\n"},
		{table + `"a/b" = []`, "a/b", table + `"a/b" = ["log"]`},
		{table + "'a/b' = [\n  'command', # why\n]", "a/b", table + "'a/b' = [\n  'command', \"log\", # why\n]"},
	} {
		edit, ok := parse(tt.before).IgnorePath(at(tt.name), "log")
		if !ok || analyzers.Apply(edit) != tt.want {
			t.Fatalf("%q becomes %q (%t), want %q", tt.before, analyzers.Apply(edit), ok, tt.want)
		}
		after := parse(tt.want)
		severity, ok := after.Settings(at(tt.name)).Severities["log"]
		if !ok || severity != analyzers.Off {
			t.Errorf("%q does not ignore %s", tt.want, tt.name)
		}
		got := after.Settings(at("other/" + tt.name)).Severities
		if len(got) > 0 {
			t.Errorf("%q also ignores %v in another folder", tt.want, got)
		}
	}
}

func FuzzTurnOff(f *testing.F) {
	for _, seed := range []string{
		"", "[rules]\nlog = [[1], {a = 2}]", "[[rules]]\n[rules.log]", "rules = {log = 1979-05-27}", "a = \"\n", "[",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := parse(text)
		for _, p := range file.Problems {
			if p.Span.Start < 0 || p.Span.Start > p.Span.End || p.Span.End > len(text) {
				t.Errorf("problem %v lies outside the text", p)
			}
		}
		edit, ok := file.TurnOff("log")
		if ok {
			severity, ok := parse(analyzers.Apply(edit)).Settings(at("a")).Severities["log"]
			if !ok || severity != analyzers.Off {
				t.Errorf("%q does not turn the rule off", analyzers.Apply(edit))
			}
		}
	})
}
