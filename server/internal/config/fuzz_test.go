package config_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers"
)

// FuzzFile wants each problem to lie in the text, and an edit to add none.
func FuzzFile(f *testing.F) {
	f.Add("toolkit = 12.4\nexclude = ['a', [1]]\n[rules]\nlog = 'off'\n[per-path-ignores]\n'*.cu' = ['log']\n")
	f.Add("rules = { log = 'hint' }\r\nper-path-ignores.a = []\r\n[[functions]]\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := parse(text)
		for _, p := range file.Problems {
			if p.Span.Start < 0 || p.Span.Start > p.Span.End || p.Span.End > len(text) || p.Message == "" {
				t.Errorf("problem %+v", p)
			}
		}
		edit, ok := file.TurnOff("removed-api")
		if ok && len(parse(analyzers.Apply(edit)).Problems) > len(file.Problems) {
			t.Errorf("turning a rule off gives:\n%s", analyzers.Apply(edit))
		}
		edit, ok = file.IgnorePath(at("a.log"), "log")
		if ok && len(parse(analyzers.Apply(edit)).Problems) > len(file.Problems) {
			t.Errorf("ignoring a file gives:\n%s", analyzers.Apply(edit))
		}
	})
}
