package lsp_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"
)

const (
	unguarded = `__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] *= 2;
}
int run(float *x, int n) {
  scale<<<(n + 255) / 256, 256>>>(x, n);
  return cudaGetLastError();
}
`
	badWrite = `========= Invalid __global__ write of size 4 bytes
=========     at scale(float *, int)+0x70 in /home/ci/app/src/scale.cu:3
=========     by thread (232,0,0) in block (3,0,0)
=========     Access to 0x7f0000000fa0 is out of bounds
=========     and is 1 bytes after the nearest allocation at 0x7f0000000000 of size 4,000 bytes
=========
`
	compiled = `ptxas info    : Compiling entry function '_Z5scalePfi' for 'sm_90'
ptxas info    : Function properties for _Z5scalePfi
    16 bytes stack frame, 12 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 40 registers
`
	logRule, sourceRule = "sanitizer-invalid-access", "missing-bounds-guard"
)

// shows waits until the diagnostics of uri have these codes, in any order.
func (e *editor) shows(uri string, codes ...string) []diagnostic {
	e.t.Helper()
	for {
		var got []string
		p := e.published(uri)
		for _, d := range p.Diagnostics {
			got = append(got, d.Code)
		}
		slices.Sort(got)
		if slices.Equal(got, slices.Sorted(slices.Values(codes))) &&
			(p.Version == nil || *p.Version == e.versions[uri]) {
			return p.Diagnostics
		}
	}
}

func (e *editor) ask(method, uri string) string {
	e.t.Helper()
	return string(e.call("textDocument/"+method, object{"textDocument": object{"uri": uri}}))
}

func TestALogMarksItsSource(t *testing.T) {
	e := start(t, rich)
	e.save("src/scale.cu", unguarded)
	log, source := e.open("untitled:1", badWrite), e.uri("src/scale.cu")

	// The file need not be open, and each side leads to the other.
	mark := e.shows(source, sourceRule)[0]
	if !strings.HasSuffix(mark.Message, "(confirmed by pasted log)") || mark.RelatedInformation[0].Location.URI != log {
		t.Errorf("mark = %+v", mark)
	}
	lead := e.wantCodes(log, logRule)[0].RelatedInformation[0].Location
	if lead.URI != source || lead.Range.Start != mark.Range.Start {
		t.Errorf("the log leads to %+v", lead)
	}

	// It is one entry with the file's own finding, and follows its line.
	e.open("src/scale.cu", unguarded)
	e.shows(source, sourceRule)
	e.set(source, "\n\n"+unguarded)
	d := e.shows(source, sourceRule)[0]
	if d.Severity != 1 || d.Range != e.find(source, "x[i]") {
		t.Errorf("after an edit, the mark is %+v", d)
	}
	hover := string(e.call("textDocument/hover", e.hoverParams(source, "x[i]")))
	if strings.Count(hover, "warplint explain") != 1 || strings.Contains(hover, "Coalesced") {
		t.Errorf("hover = %s", hover)
	}

	// The source rule's fix is offered once on the line, and in the log.
	e.settled(log)
	actions := e.actions(source, "x[i]")
	if slices.ContainsFunc(actions[1:],
		func(a action) bool { return a.Title == actions[0].Title || strings.Contains(a.Title, logRule) }) {
		t.Errorf("actions = %+v", actions)
	}
	e.apply(e.choose(log, "Invalid", actions[0].Title+", in scale.cu"))
	if !strings.Contains(e.texts[source], "i >= n") && !strings.Contains(e.texts[source], "i < n") {
		t.Errorf("the fix gave:\n%s", e.texts[source])
	}
	for e.shows(source, logRule)[0].Severity != 3 {
		t.Log("the log has not yet seen the fix")
	}

	e.set(source, strings.Replace(unguarded, "*= 2", "*= 3", 1))
	e.shows(source, sourceRule)
	e.set(source, unguarded)
	for e.shows(source, sourceRule)[0].Severity != 1 {
		t.Log("the log has not yet seen the line come back")
	}
	e.close(log)
	for e.shows(source, sourceRule)[0].Severity != 2 {
		t.Log("the log is still open")
	}
}

func TestALogThatIsOlderThanItsSourceOnlyLeavesANote(t *testing.T) {
	e := start(t, rich)
	e.save("run.log", badWrite)
	e.save("src/scale.cu", strings.Replace(unguarded, "x[i] *= 2;", "if (i < n) x[i] *= 2;", 1))
	earlier := time.Now().Add(-time.Hour)
	err := os.Chtimes(uri.URI(e.uri("run.log")).FsPath(), earlier, earlier)
	if err != nil {
		t.Fatal(err)
	}
	e.open("run.log", badWrite)
	note := e.shows(e.uri("src/scale.cu"), logRule)[0]
	if note.Severity != 3 || !strings.Contains(note.Message, "run.log is older") ||
		strings.Contains(note.Message, "bounds") {
		t.Errorf("note = %+v", note)
	}
}

func TestEveryOpenLogShowsItsOwnFailure(t *testing.T) {
	e := start(t, rich)
	const failure = "CUDA error: out of memory\n"
	e.save("rank0.log", failure)
	e.save("rank1.log", failure)
	own := e.wantCodes(e.open("rank1.log", failure), "gpu-out-of-memory")[0]
	if own.Severity != 1 || own.RelatedInformation[0].Location.URI != e.uri("rank0.log") {
		t.Errorf("the finding is %+v", own)
	}
}

func TestAPastedLogIsDigested(t *testing.T) {
	e := start(t, rich)
	pasted := e.open("untitled:1", badWrite)
	answer := e.call("workspace/executeCommand", object{"command": "warplint.digest", "arguments": []string{pasted}})
	text := decode[struct{ Text string }](t, answer).Text
	if !strings.HasPrefix(text, "<pasted>:1:11: error:") {
		t.Errorf("digest = %s", text)
	}
}

func TestARulesPageIsServed(t *testing.T) {
	e := start(t, rich)
	answer := e.call("workspace/executeCommand", object{"command": "warplint.explain", "arguments": []string{logRule}})
	page := decode[string](t, answer)
	if !strings.Contains(page, "## Example") {
		t.Errorf("page = %s", page)
	}
}

func TestAnAmbiguousPlaceIsOfferedAndNotMarked(t *testing.T) {
	e := start(t, rich)
	e.save("v1/scale.cu", unguarded)
	log := e.open("run.log", badWrite)
	e.shows(e.uri("v1/scale.cu"), sourceRule)
	links := e.ask("documentLink", log)
	if !strings.Contains(links, e.uri("v1/scale.cu")+`#L3,3"`) ||
		!strings.Contains(links, e.uri("v1/scale.cu")+`#L1,17"`) {
		t.Errorf("links = %s", links)
	}

	e.save("v2 [x](y)/scale.cu", unguarded)
	e.announce("v2 [x](y)/scale.cu", created)
	e.shows(e.uri("v1/scale.cu"))
	links = e.ask("documentLink", log)
	if strings.Contains(links, "target") {
		t.Errorf("links = %s", links)
	}
	places := decode[[]object](t,
		e.call("textDocument/definition", e.hoverParams(log, "scale.cu")))
	if len(places) != 2 {
		t.Errorf("definitions = %v", places)
	}
	hover := decode[struct{ Contents struct{ Value string } }](t,
		e.call("textDocument/hover", e.hoverParams(log, "scale.cu")))
	if !strings.Contains(hover.Contents.Value, `- [v2 \[x\](y)/scale.cu:3](<file:`) {
		t.Errorf("hover = %s", hover)
	}
}

func TestLensesAndOutline(t *testing.T) {
	e := start(t,
		`{"workspace": {"codeLens": {"refreshSupport": true}}, "window": {"showDocument": {"support": true}}}`)
	source, log := e.open("scale.cu", "\n"+unguarded), e.open("build.log", compiled)
	e.expect("workspace/codeLens/refresh", "")
	lenses := decode[[]struct {
		Range   span
		Command object
	}](t, []byte(e.ask("codeLens", source)))
	if len(lenses) != 1 || lenses[0].Range != e.find(source, "scale") ||
		lenses[0].Command["title"] != "build.log: 40 registers, 12 bytes spilled" {
		t.Fatalf("lenses = %+v", lenses)
	}
	e.call("workspace/executeCommand", lenses[0].Command)
	e.expect("window/showDocument", log)

	outline := e.ask("documentSymbol", log)
	if !strings.Contains(outline, `"name":"scale"`) || strings.Contains(e.ask("documentSymbol", source), "scale") {
		t.Errorf("the log's outline = %s, and source must have none", outline)
	}
	e.close(log)
	e.expect("workspace/codeLens/refresh", "")
	after := e.ask("codeLens", source)
	if strings.Contains(after, "registers") {
		t.Errorf("after closing the log, lenses = %s", after)
	}
}

func TestAJobsLogsAreReadTogether(t *testing.T) {
	const crash = "RuntimeError: CUDA error: an illegal memory access was encountered\n"
	e := start(t, rich)
	log := e.open("job/rank0.log", crash)
	alone := e.settled(log)
	if len(alone) != 1 || len(alone[0].RelatedInformation) > 0 {
		t.Fatalf("alone, diagnostics = %+v", alone)
	}
	e.save("job/rank1.log", strings.Repeat("step done\n", 500)+crash)
	e.announce("job/rank1.log", created)
	d := e.settled(log)
	if len(d) != 1 || len(d[0].RelatedInformation) != 1 {
		t.Fatalf("together, diagnostics = %+v", d)
	}
	if at := d[0].RelatedInformation[0].Location; at.URI != e.uri("job/rank1.log") || at.Range.Start.Line != 500 {
		t.Errorf("the other rank is at %+v", at)
	}
}

func TestDigest(t *testing.T) {
	e := start(t, bare)
	e.save("logs/big.log", strings.Repeat("a step that went well\n", 200_000)+"before\n"+badWrite)
	e.save("logs/run.sh", "nvprof ./app --print-gpu-trace\n")
	for _, name := range []string{"logs", "logs/big.log"} {
		got := decode[struct{ Text, Root string }](t,
			e.call("workspace/executeCommand",
				object{"command": "warplint.digest", "arguments": []string{e.uri(name)}}))
		for _, want := range []string{
			"big.log:200002:", "200001 | before\n", "What to do", "Checked 1 file: 1 error.",
		} {
			if !strings.Contains(got.Text, want) || got.Root != e.root {
				t.Errorf("the digest of %s lacks %q: %+v", name, want, got)
			}
		}
	}
	e.wantError(e.request("workspace/executeCommand",
		object{"command": "warplint.digest", "arguments": []string{e.uri("absent.log")}}), requestFailed)
}

func TestScan(t *testing.T) {
	e := start(t, rich)
	e.save(".gitignore", "build\n")
	for _, name := range []string{"a.cu", "gone.cu", "build/ignored.cu"} {
		e.save(name, removedCall)
	}
	e.save("clean.cu", "")
	scan := object{"command": "warplint.scanWorkspace", "workDoneToken": "t"}
	got := fmt.Sprint(decode[object](t,
		e.call("workspace/executeCommand", scan)))
	if got != "map[files:3 findings:2 unread:0]" {
		t.Errorf("scan = %s", got)
	}
	e.expect("$/progress", `"begin"`)
	e.expect("$/progress", `"end"`)
	uri := e.uri("a.cu")
	e.shows(uri, "removed-api")

	// Findings follow the buffer while there is one, and the disk after that.
	e.shows(e.open("a.cu", wrongCopy), "memcpy-direction")
	e.close(uri)
	e.shows(uri, "removed-api")
	e.save("a.cu", wrongCopy)
	e.announce("a.cu", changed)
	e.shows(uri, "memcpy-direction")
	err := os.Remove(e.path("gone.cu"))
	if err != nil {
		t.Fatal(err)
	}
	e.announce("gone.cu", deleted)
	e.shows(e.uri("gone.cu"))

	config := e.open(".warplint.toml", `exclude = ["a.cu"]`)
	e.shows(uri)
	e.close(config)
	e.shows(uri, "memcpy-direction")

	e.call("workspace/executeCommand", object{"command": "warplint.forgetScan"})
	e.shows(uri)
}

func TestScanCanBeCancelled(t *testing.T) {
	t.Parallel()
	e := newEditor(launchRigged(t), bare, nil)
	e.save("a.cu", removedCall+"// STALL")
	id := e.request("workspace/executeCommand", object{"command": "warplint.scanWorkspace"})
	e.expect("stderr", "stalled")
	e.wantCodes(e.open("b.cu", removedCall), "removed-api")
	e.notify("$/cancelRequest", object{"id": id})
	e.wantError(id, requestCancelled)
}
