package lsp_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// TestEditsEqualAFreshAnalysis types into each file of the demo, and compares
// the result with that of a server that has seen nothing but the final text.
func TestEditsEqualAFreshAnalysis(t *testing.T) {
	demo := os.DirFS("../../../testdata/demo")
	names, _ := fs.Glob(demo, "*.[clps]*")
	if len(names) < 3 {
		t.Fatalf("the demo has only %q", names)
	}
	for seed, name := range names {
		t.Run(name, func(t *testing.T) {
			data, _ := fs.ReadFile(demo, name)
			e, original, random := start(t, rich), string(data), rand.New(rand.NewPCG(uint64(seed), 0))
			uri, found := e.open(name, original), 0
			for round := range 12 {
				for range 1 + random.IntN(4) {
					e.change(uri, randomEdit(e, uri, original, random))
				}
				// Saving shows the findings that are held back while the user types.
				e.notify("textDocument/didSave", object{"textDocument": object{"uri": uri}})
				got := e.settled(uri)
				fresh := &editor{client: launch(t), root: e.root}
				fresh.initialize(rich, nil)
				want := fresh.settled(fresh.open(name, e.texts[uri]))
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("round %d gave\n%+v\nand a fresh server\n%+v\nfor:\n%s", round, got, want, e.texts[uri])
				}
				_ = fresh.stdin.Close() // its end is awaited with the test's
				found += len(got)
				if round%4 == 3 {
					e.set(uri, original)
				}
			}
			if found == 0 {
				t.Error("there was never a finding to compare")
			}
		})
	}
}

// randomEdit deletes, types, pastes or appends. An append may end within a line, as a log's does.
func randomEdit(e *editor, uri, original string, random *rand.Rand) object {
	place := func(text string, offset int) int {
		for offset = min(offset, len(text)); offset < len(text) && !utf8.RuneStart(text[offset]); {
			offset++
		}
		return offset
	}
	text := e.texts[uri]
	at, from := place(text, random.IntN(len(text)+1)), place(original, random.IntN(len(original)))
	copied := original[from:place(original, from+random.IntN(400))]
	switch random.IntN(5) {
	case 0:
		return e.splice(uri, at, place(text, at+random.IntN(12)), "")
	case 1:
		typed := []string{"\n", " ", "é😀", "{", "(", "\"", "/*", ";"}
		return e.splice(uri, at, at, typed[random.IntN(len(typed))])
	case 2:
		return e.splice(uri, at, at, copied)
	}
	return e.splice(uri, len(text), len(text), copied)
}

func TestTextThatIsNotText(t *testing.T) {
	e := start(t, bare)
	for name, odd := range map[string]string{
		"invalid.cu":   "\xff",
		"surrogate.cu": `\ud83d`,
		"nul.cu":       `\u0000`,
	} {
		// Each of these is one UTF-16 unit, so the edit must land right behind it.
		uri := e.open(name, "int a() { /**/ return 0; }")
		e.write(frame(`{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": {
			"textDocument": {"uri": "` + uri + `", "version": 2},
			"contentChanges": [{"range": {"start": {"line": 0, "character": 12}, "end": {"line": 0, "character": 12}},
				"text": "` + odd + `"}]}}`))
		e.versions[uri]++
		e.change(uri, object{"range": span{position{0, 23}, position{0, 24}}, "text": removedName + "()"})
		d := e.wantCodes(uri, "removed-api")[0]
		if d.Range.Start != (position{0, 23}) {
			t.Errorf("%s: the finding is at %v", name, d.Range)
		}

		uri = e.uri("whole-" + name)
		e.write(frame(`{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": {
			"uri": "` + uri + `", "version": 1,
			"text": "/*` + odd + `*/ int a() { return ` + removedName + `(); }"}}}`))
		e.versions[uri] = 1
		e.wantCodes(uri, "removed-api")
	}
	e.wantCodes(e.open("program.cu", "\x7fELF"+strings.Repeat("\x00\x01{(\"#", 5000)))
}

func TestURIsKeepTheirSpelling(t *testing.T) {
	e := start(t, rich)
	for _, uri := range []string{
		"file:///c%3A/Users/J%C3%BCrgen/My%20Code/a%23b%25c.cu",
		"file:///D:/src/a.cu",
		"file://localhost/no/such/folder/a%2Bb.cu",
		"vscode-notebook-cell:/n.ipynb#W0sZmlsZQ%3D%3D",
	} {
		e.texts[uri], e.versions[uri] = removedCall, 1
		e.notify("textDocument/didOpen",
			object{"textDocument": object{"uri": uri, "languageId": "cuda-cpp", "version": 1, "text": removedCall}})
		e.set(uri, "\n"+removedCall)
		e.wantCodes(uri, "removed-api")
		actions := e.call("textDocument/codeAction",
			object{
				"textDocument": object{"uri": uri}, "range": e.find(uri, removedName),
				"context": object{"diagnostics": []int{}},
			})
		if !strings.Contains(string(actions), `"uri":"`+uri+`"`) {
			t.Errorf("no fix edits %s: %s", uri, actions)
		}
		e.close(uri)
		p := e.published(uri)
		if len(p.Diagnostics) > 0 {
			t.Errorf("%s was not cleared", uri)
		}
	}
}
