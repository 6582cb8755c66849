package lsp_test

import (
	"strings"
	"testing"
)

// An offer is a code action, as far as these tests read it.
type offer struct {
	Title string
	Edit  struct {
		Changes map[string][]struct {
			Range   span
			NewText string
		}
	}
	Command struct {
		Command   string
		Arguments []string
	}
}

func (e *editor) offers(uri, word, title string) (offers []offer) {
	params := object{"textDocument": object{"uri": uri}, "range": e.find(uri, word), "context": object{}}
	for _, o := range decode[[]offer](e.t, e.call("textDocument/codeAction", params)) {
		if strings.Contains(o.Title, title) {
			offers = append(offers, o)
		}
	}
	return offers
}

const withLiterals = `"textDocument": {
	"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
}`

func TestAMisspeltNameHasAFix(t *testing.T) {
	e := start(t, "{"+withLiterals+"}")
	for _, tt := range []struct{ name, text, word, meant string }{
		{"a/.warplint.toml", "exclud = []\n", "exclud", "exclude"},
		{"b/.warplint.toml", "[rules]\nuncheked-call = 'off'\n", "uncheked-call", "unchecked-call"},
		{"c/.warplint.toml", "[rules]\nlog = 'wraning'\n", "wraning", "warning"},
		{"d/.warplint.toml", "[per-path-ignores]\nsrc = ['log', \"portabilty\"]\n", "portabilty", "portability"},
		{"e/.warplint.toml", "[rule]\nlog = 'off'\ncommand = 'off'\n", "rule", "rules"},
		{"a.cu", "// warplint: ignore-file removed_api\n" + removedCall, "removed_api", "removed-api"},
		{"b.cu", "// warplint: ignore_file removed-api\n" + removedCall, "ignore_file", "ignore-file"},
	} {
		uri := e.open(tt.name, tt.text)
		offers := e.offers(uri, tt.word, "Change to "+tt.meant)
		if len(offers) != 1 {
			t.Fatalf("%q: the fixes are %+v", tt.text, offers)
		}
		edit := offers[0].Edit.Changes[uri][0]
		start, end := e.offset(tt.text, edit.Range.Start), e.offset(tt.text, edit.Range.End)
		e.change(uri, e.splice(uri, start, end, edit.NewText))
		want := strings.Replace(tt.text, tt.word, tt.meant, 1)
		if e.texts[uri] != want {
			t.Errorf("the fix gives %q, want %q", e.texts[uri], want)
		}
		e.wantCodes(uri)
	}
}

func TestAKeyThatIsThereAlreadyIsNotOffered(t *testing.T) {
	e := start(t, "{"+withLiterals+"}")
	uri := e.open(".warplint.toml", "exclude = []\nexcludes = []\n")
	offers := e.offers(uri, "excludes", "Change to")
	if len(offers) > 0 {
		t.Errorf("the fixes are %+v", offers)
	}
}

func TestTheClientSavesAnEditToTheConfig(t *testing.T) {
	e := start(t, `{"experimental": {"warplint": {"saveCommand": true}}, `+withLiterals+"}")
	e.save(".warplint.toml", "")
	offers := e.offers(e.open("a.cu", removedCall), removedName, "in this project")
	if len(offers) != 1 || offers[0].Command.Command != "warplint.saveFile" ||
		offers[0].Command.Arguments[0] != e.uri(".warplint.toml") {
		t.Errorf("the actions are %+v", offers)
	}
}

func TestAClientThatCannotShowADocumentIsToldWhereToLook(t *testing.T) {
	e := start(t, bare)
	log := e.open("run.log", failedProfile)
	e.call("workspace/executeCommand", object{"command": "warplint.reveal", "arguments": []string{log, "1"}})
	e.expect("window/showMessage", "See line 2 of")
}

func TestHintsAreNotCountedAsFindings(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), rich, rate("hint"))
	e.open("a.cu", removedCall+wrongCopy)
	e.expect("warplint/status", `"findings":1,"hints":1,`)
}
