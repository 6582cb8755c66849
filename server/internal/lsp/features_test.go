package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestDiagnosticsFollowCapabilities(t *testing.T) {
	for name, capabilities := range map[string]string{"rich": rich, "bare": bare} {
		t.Run(name, func(t *testing.T) {
			e := start(t, capabilities)
			want := name == "rich"
			uri := e.open("a.cu", removedCall)
			d := e.wantCodes(uri, "removed-api")[0]
			if d.Source != "warplint" || d.Range != e.find(uri, removedName) ||
				!strings.Contains(d.Message, removedName) ||
				slices.Equal(d.Tags, []int{2}) != want ||
				(d.CodeDescription != nil && strings.HasPrefix(d.CodeDescription.Href, "https://")) != want {
				t.Errorf("diagnostic = %+v", d)
			}

			e.set(uri, wrongCopy)
			related := e.wantCodes(uri, "memcpy-direction")[0].RelatedInformation
			if (len(related) > 0 && related[0].Location.URI == uri &&
				related[0].Location.Range.Start.Line == 2) != want {
				t.Errorf("related = %+v", related)
			}
			_, ok := e.poll(sent("warplint/status", ""))
			if ok != want {
				t.Errorf("a status was sent = %t", ok)
			}
		})
	}
}

func TestDiagnosticsAreCappedMostSevereFirst(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), bare, object{"rules": object{"removed-api": "warning", "memcpy-direction": "error"}})
	var text strings.Builder
	for i := range 600 {
		fmt.Fprintf(&text, "int f%d() { return %s(); }\n", i, removedName)
	}
	diagnostics := e.settled(e.open("a.cu", text.String()+wrongCopy))
	first, last := diagnostics[0], diagnostics[len(diagnostics)-1]
	if len(diagnostics) != 251 || first.Code != "memcpy-direction" || last.Code != "too-many-findings" ||
		!strings.HasPrefix(last.Message, "351 more") {
		t.Errorf("%d diagnostics, from %+v to %+v", len(diagnostics), first, last)
	}
}

func TestHover(t *testing.T) {
	for kind, capabilities := range map[string]string{"markdown": rich, "plaintext": bare} {
		t.Run(kind, func(t *testing.T) {
			e := start(t, capabilities)
			uri := e.open("a.cu", strings.Replace(removedCall, "return", "/* 😀 */ return", 1))
			hover := decode[struct {
				Contents struct{ Kind, Value string }
				Range    span
			}](t, e.call("textDocument/hover", e.hoverParams(uri, removedName)))
			text := hover.Contents.Value
			if hover.Contents.Kind != kind || hover.Range != e.find(uri, removedName) ||
				!strings.Contains(text, "warplint explain removed-api") || strings.Contains(text, "What to do") {
				t.Errorf("hover = %+v", hover)
			}
			none := e.call("textDocument/hover", e.hoverParams(uri, "int"))
			if string(none) != "null" {
				t.Errorf("hover on a keyword = %s", none)
			}
		})
	}
}

func TestStatus(t *testing.T) {
	e := start(t, rich)
	e.save(".warplint.toml", `exclude = ["vendor"]`)
	s := e.status(e.open("a.cu", removedCall))
	if s.Kind != "source" || s.Version != 1 || s.Findings != 1 || s.Functions != 1 ||
		s.Toolkit != "13.0" || !s.ToolkitAssumed || s.Config != e.path(".warplint.toml") {
		t.Errorf("status = %+v", s)
	}
	for name, tt := range map[string]struct{ text, kind string }{
		"run.log":     {failedProfile, "log"},
		"run.sh":      {"nvprof ./app\n", "script"},
		"notes.txt":   {"Buy milk.\n", "unrelated"},
		"vendor/a.cu": {removedCall, "excluded"},
	} {
		s := e.status(e.open(name, tt.text))
		if s.Kind != tt.kind || s.Limits == nil || s.MissingIncludes == nil {
			t.Errorf("%s: status = %+v", name, s)
		}
	}
	e.wantCodes(e.uri("vendor/a.cu"))
}
