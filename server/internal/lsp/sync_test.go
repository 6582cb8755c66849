package lsp_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// TestStormOfEdits types into the comments before some calls, so that one edit
// that is lost, misplaced or out of order moves a diagnostic.
func TestStormOfEdits(t *testing.T) {
	for name, capabilities := range map[string]string{"UTF-16": bare, "UTF-8": inBytes} {
		t.Run(name, func(t *testing.T) {
			e := start(t, capabilities)
			if e.inBytes != (name == "UTF-8") {
				t.Fatal("the wrong encoding was chosen")
			}
			const body = "() { /*<>*/ return " + removedName + "(); }\r\n"
			uri := e.open("a.cu", "int a"+body+"int b"+body+"int c"+body)
			random := rand.New(rand.NewPCG(1, 2))
			pieces := []string{"", "x", "é", "😀", "日本", "\n"}
			for range 2000 {
				var changes []object
				for range 1 + random.IntN(3) {
					text := e.texts[uri]
					start := offsetsOf(text, "<")[random.IntN(3)] + 1
					typed := []rune(text[start : start+strings.Index(text[start:], ">")])
					from := random.IntN(len(typed) + 1)
					to := min(from+random.IntN(3), len(typed))
					changes = append(changes,
						e.splice(uri, start+len(string(typed[:from])), start+len(string(typed[:to])),
							pieces[random.IntN(len(pieces))]))
				}
				e.change(uri, changes...)
			}
			for _, end := range slices.Backward(offsetsOf(e.texts[uri], ">")) {
				e.change(uri, e.splice(uri, end, end, "é😀"))
			}

			diagnostics := e.wantCodes(uri, "removed-api", "removed-api", "removed-api")
			for i, offset := range offsetsOf(e.texts[uri], removedName) {
				want := e.position(e.texts[uri], offset)
				if diagnostics[i].Range.Start != want {
					t.Errorf("call %d is flagged at %v, want %v", i, diagnostics[i].Range.Start, want)
				}
			}
		})
	}
}

func offsetsOf(text, word string) (offsets []int) {
	for i := range len(text) {
		if strings.HasPrefix(text[i:], word) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

func TestEditsOutOfRange(t *testing.T) {
	e := start(t, bare)
	uri := e.open("a.cu", "// one\n")
	e.change(uri,
		object{"range": span{position{0, 99}, position{0, 3}}, "text": "two"},
		object{"range": span{position{99, 0}, position{99, 5}}, "text": removedCall})
	d := e.wantCodes(uri, "removed-api")[0]
	if d.Range.Start != (position{2, 9}) {
		t.Errorf("the finding is at %v", d.Range)
	}
}

func TestCloseClearsDiagnostics(t *testing.T) {
	e := start(t, bare)
	uri := e.open("a b/c#1+%41é.cu", removedCall)
	e.wantCodes(uri, "removed-api")
	e.close(uri)
	p := e.published(uri)
	if p.Diagnostics == nil || len(p.Diagnostics) > 0 {
		t.Errorf("published %+v", p)
	}
	for range 50 {
		e.close(e.open("b.cu", removedCall))
	}
	e.wantCodes(e.open("b.cu", removedCall), "removed-api")
}

func TestHeaderChangesRecheckTheirUsers(t *testing.T) {
	const on, off = "#define OLD 1\n", "#define OLD 0\n"
	e := start(t, rich)
	e.expect("client/registerCapability", `"**/*"`)
	uri := e.open("src/a.cu", "#include \"flags.h\"\n#if OLD\n"+removedCall+"#endif\n")
	e.settled(uri)
	s := e.status(uri)
	if !slices.Equal(s.MissingIncludes, []string{"flags.h"}) {
		t.Errorf("status = %+v", s)
	}

	e.save("include/flags.h", on)
	e.announce("include/flags.h", created)
	e.wantCodes(uri, "removed-api")
	e.save("include/flags.h", off)
	e.announce("include/flags.h", changed)
	e.wantCodes(uri)

	header := e.open("include/flags.h", off)
	e.set(header, on)
	e.wantCodes(uri, "removed-api")
	e.close(header)
	e.wantCodes(uri)

	e.announce("unrelated.h", changed)
	e.call("textDocument/hover", e.hoverParams(uri, ""))
	m, ok := e.poll(sent(publishMethod, uri))
	if ok {
		t.Errorf("an unrelated file caused %v", m)
	}

	err := os.RemoveAll(e.path("include"))
	if err != nil {
		t.Fatal(err)
	}
	e.announce("include", deleted)
	e.settled(uri)
}

func TestHeadersOutsideTheWorkspaceAreWatched(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), rich, object{"includePaths": []string{"../sdk"}}, "project")
	e.save("sdk/flags.h", "")
	e.open("project/a.cu", "#include \"flags.h\"\n"+removedCall)
	e.expect("client/registerCapability", `"baseUri":"`+e.uri("sdk")+`"`)
}
