package lsp_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

type (
	textEdit struct {
		Range   span
		NewText string
	}
	action struct {
		Title, Kind string
		IsPreferred bool
		Edit        struct {
			Changes         map[string][]textEdit
			DocumentChanges []struct {
				Kind, URI    string
				TextDocument struct {
					URI     string
					Version *int
				}
				Edits []textEdit
			}
		}
		Command *struct {
			Command   string   `json:"command"`
			Arguments []string `json:"arguments"`
		}
	}
)

func (e *editor) actions(uri, word string, only ...string) []action {
	e.t.Helper()
	cursor := e.find(uri, word).Start
	return decode[[]action](e.t, e.call("textDocument/codeAction", object{
		"textDocument": object{"uri": uri}, "range": span{cursor, cursor},
		"context": object{"diagnostics": []object{}, "only": only},
	}))
}

// choose returns the action at word whose title holds title.
func (e *editor) choose(uri, word, title string) action {
	e.t.Helper()
	actions := e.actions(uri, word)
	i := slices.IndexFunc(actions, func(a action) bool { return strings.Contains(a.Title, title) })
	if i < 0 {
		e.t.Fatalf("no action %q among %+v", title, actions)
	}
	return actions[i]
}

// apply does as an editor does. A file that is not open gets a buffer that is
// neither saved nor synchronised, whose text the test must have put in e.texts.
func (e *editor) apply(a action) {
	e.t.Helper()
	for uri, edits := range a.Edit.Changes {
		e.applyEdits(uri, edits)
	}
	for _, change := range a.Edit.DocumentChanges {
		if change.Kind == "create" {
			e.texts[change.URI] = ""
			continue
		}
		doc := change.TextDocument
		if version, open := e.versions[doc.URI]; open != (doc.Version != nil) || open && version != *doc.Version {
			e.t.Fatalf("the edit is for %+v, but the version is %d", doc, version)
		}
		e.applyEdits(doc.URI, change.Edits)
	}
	if a.Command != nil {
		e.call("workspace/executeCommand", a.Command)
	}
}

func (e *editor) applyEdits(uri string, edits []textEdit) {
	e.t.Helper()
	text, known := e.texts[uri]
	if !known {
		e.t.Fatalf("an edit to %s", uri)
	}
	var changes []object
	for _, edit := range slices.Backward(edits) {
		changes = append(changes,
			e.splice(uri, e.offset(text, edit.Range.Start), e.offset(text, edit.Range.End), edit.NewText))
	}
	if e.versions[uri] > 0 {
		e.change(uri, changes...)
	}
}

func (e *editor) wantText(uri, want string) {
	e.t.Helper()
	if got := e.texts[uri]; got != want {
		e.t.Errorf("%s holds %q, want %q", uri, got, want)
	}
}

func TestActionsComeInOrder(t *testing.T) {
	e := start(t, rich)
	uri := e.open("a.cu", removedCall)
	actions := e.actions(uri, removedName)
	want := []string{"cudaDeviceSynchronize", "all safe", "on this line", "in this file", "in this project"}
	if !slices.EqualFunc(actions, want,
		func(a action, title string) bool { return strings.Contains(a.Title, title) }) || !actions[0].IsPreferred {
		t.Errorf("actions = %+v", actions)
	}
	for only, want := range map[string]int{
		"quickfix": 4, "source": 1, "source.fixAll": 1, "source.fixAll.warplint": 1, "source.fix": 0, "refactor": 0,
	} {
		got := e.actions(uri, removedName, only)
		if len(got) != want {
			t.Errorf("only %s: %d actions, want %d", only, len(got), want)
		}
	}
	got := e.actions(uri, "int", "quickfix")
	if len(got) > 0 {
		t.Errorf("away from the finding: %+v", got)
	}
}

func TestSourceActions(t *testing.T) {
	const before = "int wait() {\r\n\t/* é😀 */ return " + removedName + "();\r\n}\r\n"
	fixed := strings.Replace(before, removedName, "cudaDeviceSynchronize", 1)
	for name, capabilities := range map[string]string{"rich": rich, "bare": bare, "UTF-8": inBytes} {
		t.Run(name, func(t *testing.T) {
			e := start(t, capabilities)
			uri := e.open("a.cu", "")
			for title, want := range map[string]string{
				"cudaDeviceSynchronize": fixed,
				"all safe":              fixed,
				"on this line":          strings.Replace(before, "\t", "\t// warplint: ignore removed-api\r\n\t", 1),
				"in this file":          "// warplint: ignore-file removed-api\r\n" + before,
			} {
				e.set(uri, before)
				e.apply(e.choose(uri, removedName, title))
				e.wantText(uri, want)
				e.wantCodes(uri)
			}
		})
	}
}

func TestFixAllLeavesFixesThatNeedReview(t *testing.T) {
	const unchecked = "void reset(float *d) { cudaMemset(d, 0, 4); }\n"
	e := start(t, rich)
	uri := e.open("a.cu", removedCall+strings.Replace(removedCall, "wait", "again", 1)+unchecked)
	e.apply(e.actions(uri, "", "source.fixAll.warplint")[0])
	e.wantCodes(uri, "unchecked-call")
	review := e.actions(uri, "cudaMemset")[0]
	if review.IsPreferred || !strings.HasSuffix(e.texts[uri], unchecked) {
		t.Errorf("the action is %+v, in:\n%s", review, e.texts[uri])
	}
	e.apply(review)
	e.wantCodes(uri)
}

func TestIgnoreInProject(t *testing.T) {
	const entry = "[rules]\nremoved-api = \"off\"\n"
	ignore := func(e *editor) {
		e.t.Helper()
		uri, other := e.open("src/a.cu", removedCall), e.open("b.cu", removedCall)
		e.wantCodes(other, "removed-api")
		e.apply(e.choose(uri, removedName, "in this project"))
		e.wantCodes(uri)
		e.wantCodes(other)
	}
	t.Run("the client creates the file", func(t *testing.T) {
		e := start(t, rich)
		ignore(e)
		e.wantText(e.uri(".warplint.toml"), entry)
	})
	t.Run("the server creates the file", func(t *testing.T) {
		e := start(t, bare)
		ignore(e)
		text, err := os.ReadFile(e.path(".warplint.toml"))
		if string(text) != entry {
			t.Errorf("the file holds %q, %v", text, err)
		}
	})
	t.Run("an unsaved buffer", func(t *testing.T) {
		e := start(t, rich)
		config := e.open(".warplint.toml", "# ours\n")
		ignore(e)
		e.wantText(config, "# ours\n\n"+entry)
	})
	t.Run("a buffer that is not synchronised", func(t *testing.T) {
		e := start(t, rich)
		config := e.uri(".warplint.toml")
		e.texts[config] = "# ours\n"
		e.save(".warplint.toml", e.texts[config])
		ignore(e)
		e.wantText(config, "# ours\n\n"+entry)

		e.save(".warplint.toml", "# rewritten\n")
		e.announce(".warplint.toml", changed)
		e.wantCodes(e.uri("b.cu"), "removed-api")
	})
}

const profileRule = "unified-memory-profiling-failed"

func TestIgnoreInALog(t *testing.T) {
	e := start(t, rich)
	uri, other := e.open("logs/run.log", failedProfile), e.open("logs/other.log", failedProfile)
	actions := e.actions(uri, "memory")
	if slices.ContainsFunc(actions,
		func(a action) bool { return strings.Contains(a.Title, "this line") }) {
		t.Errorf("a log is offered a comment: %+v", actions)
	}
	e.apply(e.choose(uri, "memory", "in this file"))
	e.wantText(e.uri(".warplint.toml"), "[per-path-ignores]\n\"logs/run.log\" = [\""+profileRule+"\"]\n")
	e.wantCodes(uri)
	e.wantCodes(other, profileRule)
}

func TestShownFix(t *testing.T) {
	const command = "nvprof --unified-memory-profiling off ./app 8"
	for name, capabilities := range map[string]string{"warplint.copyText": rich, "warplint.showText": bare} {
		t.Run(name, func(t *testing.T) {
			e := start(t, capabilities)
			a := e.actions(e.open("untitled:1", failedProfile), "memory")[0]
			if a.Command == nil || a.Command.Command != name || !slices.Equal(a.Command.Arguments, []string{command}) {
				t.Fatalf("action = %+v", a)
			}
			if capabilities == bare {
				e.apply(a)
				e.expect("window/showMessage", command)
			}
		})
	}
}

func TestFixInAnotherFile(t *testing.T) {
	const script, fixed = "# é😀\nnvprof ./app 8\n", "# é😀\nnvprof --unified-memory-profiling off ./app 8\n"
	e := start(t, rich)
	e.save("run.sh", script)
	e.texts[e.uri("run.sh")] = script
	uri := e.open("run.log", failedProfile)
	e.apply(e.actions(uri, "memory")[0])
	e.wantText(e.uri("run.sh"), fixed)

	open := e.open("run.sh", "\n\n"+script)
	e.apply(e.actions(uri, "memory")[0])
	e.wantText(open, "\n\n"+fixed)
}

func TestAClientWithoutLiteralsGetsCommands(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), `{"workspace": {"applyEdit": true}}`, nil)
	uri := e.open("a.cu", removedCall)
	commands := decode[[]object](t, e.call("textDocument/codeAction", object{
		"textDocument": object{"uri": uri}, "range": e.find(uri, removedName),
		"context": object{"diagnostics": []object{}},
	}))
	if len(commands) == 0 || commands[0]["command"] != "warplint.applyAction" {
		t.Fatalf("the actions are %v", commands)
	}

	id := e.request("workspace/executeCommand", commands[0])
	asked := e.expect("workspace/applyEdit", "cudaDeviceSynchronize")
	e.reply(asked, object{"applied": true})
	reply := e.take("a reply", func(m message) bool { return m.Method == "" && m.ID != nil && *m.ID == id })
	if reply.Error != nil {
		t.Errorf("the command failed: %v", reply)
	}
}

func TestAFixThatBringsANewErrorIsNotOffered(t *testing.T) {
	t.Parallel()
	const freeing = "int run() {\n  float *d;\n  if (cudaMalloc(&d, 4)) return 1;\n  int failed = cudaFree(&d);\n%s}\n"
	for rest, want := range map[string]bool{"  return failed;\n": true, "  return failed + cudaFree(d);\n": false} {
		e := newEditor(launch(t), rich, nil)
		uri := e.open("a.cu", fmt.Sprintf(freeing, rest))
		actions := e.actions(uri, "&d);\n  return")
		for _, title := range []string{"Pass d", "Apply all safe warplint fixes"} {
			if slices.ContainsFunc(actions, func(a action) bool { return a.Title == title }) != want {
				t.Errorf("before %q, %q must be offered: %t; the actions are %+v", rest, title, want, actions)
			}
		}
	}
}
