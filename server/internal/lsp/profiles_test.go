package lsp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warplint/warplint/internal/sketch"
)

// saveCapture copies a file of testdata/demo into the workspace, and returns its text.
func (e *editor) saveCapture(name string) string {
	data, err := os.ReadFile(filepath.Join("../../../testdata/demo", name))
	if err != nil {
		e.t.Fatal(err)
	}
	e.save(name, string(data))
	return string(data)
}

func (e *editor) onProfiles(command string, names ...string) json.RawMessage {
	e.t.Helper()
	var uris []string
	for _, name := range names {
		uris = append(uris, e.uri(name))
	}
	return e.call("workspace/executeCommand", object{"command": "warplint." + command, "arguments": uris})
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in %.2000s", part, text)
		}
	}
}

func TestAShownReportMarksItsSource(t *testing.T) {
	e := start(t, rich)
	source := e.open("flip.cu", e.saveCapture("flip.cu"))
	e.saveCapture("flip.ncu-rep")
	e.saveCapture("flip-padded.ncu-rep")
	wantAll(t, string(e.onProfiles("openProfile", "flip.ncu-rep")), `"label":"flip.cu:14"`, `"chart":null`)

	// The measurement and the source rule are one finding, with the rule's fix.
	confirmed := func(m message) bool {
		return publishes(source)(m) && strings.Contains(string(m.Params), "(confirmed by flip.ncu-rep)")
	}
	p := decode[publication](t, e.take("a confirmed finding", confirmed).Params)
	if len(p.Diagnostics) != 1 {
		t.Errorf("diagnostics = %+v", p.Diagnostics)
	}
	wantAll(t, e.ask("codeLens", source), "100% of bank conflicts (32-way)", "warplint.showProfile",
		"690 µs in 2 launches")
	wantAll(t, string(e.call("textDocument/hover", e.hoverParams(source, "tile[threadIdx.x]"))), "█···")
	e.choose(source, "tile[threadIdx.x]", "Pad each row of tile by one element")

	wantAll(t, string(e.onProfiles("diffProfiles", "flip.ncu-rep", "flip-padded.ncu-rep")),
		`"ended":[{"rule":"profile-bank-conflicts"`, "excess shared wavefronts")
	e.onProfiles("closeProfile", "flip.ncu-rep")
	lenses := e.ask("codeLens", source)
	if strings.Contains(lenses, "flip.ncu-rep") {
		t.Errorf("after closing, lenses = %s", lenses)
	}
}

func TestATraceMeasuresPythonFunctions(t *testing.T) {
	const script = "import torch\n\ndef load_batch():\n    return torch.randn(9)\n"
	trace := sketch.Traces("python 0 80 ms train.py(3): load_batch\nkernel 80 100 ms forward")[0]
	e := start(t, rich)
	e.save("src/train.py", script)
	e.save("run.pt.trace.json", trace)
	wantAll(t, string(e.onProfiles("openProfile", "run.pt.trace.json")), `"name":"GPU idle"`, `"label":"train.py:3"`)
	d := e.shows(e.uri("src/train.py"), "profile-host-bound")[0]
	if d.Range.Start.Line != 2 {
		t.Errorf("mark = %+v", d)
	}
	source := e.open("src/train.py", script)
	wantAll(t, e.ask("codeLens", source), "80 ms a step on the host")
	e.onProfiles("closeProfile", "run.pt.trace.json")
	e.shows(source)

	// An editor with no screen opens the file itself, and gets the findings on its first line.
	first := e.shows(e.open("run.pt.trace.json", "garbled"), "profile-host-bound")[0]
	if first.Range.Start.Line != 0 {
		t.Errorf("finding = %+v", first)
	}
	e.shows(source, "profile-host-bound")
}

func TestAProfileThatCannotBeShownSaysWhy(t *testing.T) {
	e := start(t, rich)
	e.save("run.nsys-rep", "NVIDIA\x00\x00\x00\x00\x01\x02\x00\x00")
	e.save("cut.pt.trace.json", `{"traceEvents": [{`)
	wantAll(t, string(e.onProfiles("openProfile", "run.nsys-rep")), `"export":"nsys"`)
	wantAll(t, string(e.onProfiles("openProfile", "cut.pt.trace.json")), "cut.pt.trace.json is cut off")
	wantAll(t, string(e.onProfiles("diffProfiles", "absent.ncu-rep", "run.nsys-rep")), "absent.ncu-rep")
}
