package lsp_test

import (
	"fmt"
	"strings"
	"testing"
)

// press types one key after a text, and returns the status of the new version.
func (ty *typist) press(uri, after, key string) string {
	ty.typeAt(uri, after, key)
	return ty.expect("warplint/status", fmt.Sprintf(`"version":%d,`, ty.versions[uri])).String()
}

// An analysis would take "int cudaThreadSynchronize()" for a declaration, and lose the finding.
func TestHalfAStatementHidesNoFinding(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", "void wait() {\n  int n;\n  "+removedName+"();\n}\n")
	before := ty.settled(uri)
	typed := "int n;"
	for key := range strings.SplitSeq("\nint", "") {
		status := ty.press(uri, typed, key)
		typed += key
		shown := ty.published(uri).Diagnostics
		if len(shown) != len(before) || shown[0].Code != "removed-api" || shown[0].Range != ty.find(uri, removedName) {
			t.Fatalf("after %q, the diagnostics are %+v", typed, shown)
		}
		if strings.Contains(status, `"skipped":1`) != (key != "\n") {
			t.Errorf("after %q, the status is %s", typed, status)
		}
	}
}

func TestACarriedFindingHasItsFixesAndHovers(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", finished+removedCall)
	ty.settled(uri)
	ty.press(uri, "int *d;", "\n")
	offers := ty.offers(uri, removedName, "cudaDeviceSynchronize")
	ty.press(uri, "int *d;", "\n")
	hover := string(ty.call("textDocument/hover", ty.hoverParams(uri, "flip")))
	if len(offers) != 1 || !strings.Contains(hover, "Checked") {
		t.Errorf("the fixes are %+v, and the hover is %s", offers, hover)
	}
}

func TestNothingIsCarriedPastAChangeOfAHeader(t *testing.T) {
	ty := newTypist(t)
	ty.save("a.h", "#define WAIT "+removedName+"\n")
	uri := ty.open("a.cu", "#include \"a.h\"\nint wait() {\n  int n;\n  return WAIT();\n}\n")
	ty.wantCodes(uri, "removed-api")
	ty.save("a.h", "#define WAIT cudaDeviceSynchronize\n")
	ty.announce("a.h", changed)
	status := ty.press(uri, "int n;", " ")
	if !strings.Contains(status, `"findings":0,`) {
		t.Errorf("the status is %s", status)
	}
}

func TestAnOmissionStaysHeldInAFunctionThatIsNotClosedYet(t *testing.T) {
	const start = "__global__ void turn(int *x) {\n  __shared__ int s[64];\n  s[threadIdx.x] = 1;"
	const race = "\n  x[threadIdx.x] = s[63 - threadIdx.x];"
	ty := newTypist(t)
	uri := ty.open("a.cu", start+"\n\n"+finished)
	ty.wantCodes(uri)
	typed := start
	for key := range strings.SplitSeq(race+"\n  x[0]", "") {
		ty.press(uri, typed, key)
		typed += key
		shown := ty.shown(uri)
		if len(shown) > 0 {
			t.Fatalf("after %q, the diagnostics are %+v", typed, shown)
		}
	}
	ty.typeAt(uri, typed, " = 1;")
	ty.wantCodes(uri) // and the server has had the last key, whose timer the pause must fire
	ty.pause()
	ty.wantCodes(uri, "shared-race")
}

// This comment tells unsynchronized-timer that the code means what it does, so even a comment needs its analysis.
func TestACarriedResultIsProvisionalUntilTypingEnds(t *testing.T) {
	const timer = `#include <chrono>
__global__ void k() {}
double run() {
  // launch overhead
  auto start = std::chrono::steady_clock::now();
  k<<<1, 1>>>();
  auto stop = std::chrono::steady_clock::now();
  if (cudaGetLastError()) return 0;
  return std::chrono::duration<double>(stop - start).count();
}
`
	for name, end := range map[string]func(ty *typist, uri string){
		"pause": func(ty *typist, _ string) { ty.pause() },
		"save": func(ty *typist, uri string) {
			ty.notify("textDocument/didSave", object{"textDocument": object{"uri": uri}})
		},
		"another file": func(ty *typist, _ string) { ty.typeAt(ty.open("b.cu", "int n;"), "int n;", " ") },
	} {
		t.Run(name, func(t *testing.T) {
			ty := newTypist(t)
			uri := ty.open("a.cu", timer)
			ty.wantCodes(uri)
			status := ty.press(uri, "over", " ")
			if !strings.Contains(status, `"provisional":true`) || len(ty.shown(uri)) > 0 {
				t.Errorf("after the key, the status is %s", status)
			}
			end(ty, uri)
			status = ty.expect("warplint/status", `"findings":1,`).String()
			if !strings.Contains(status, `"provisional":false`) {
				t.Errorf("in the end, the status is %s", status)
			}
		})
	}
}

func TestACarriedFindingKeepsItsPlaceAndItsFix(t *testing.T) {
	const text = "int wait() {\r\n  int n;\r\n  /**/ return " + removedName + "();\r\n}\r\n"
	ty := newTypist(t)
	uri := ty.open("a.cu", text)
	ty.settled(uri)
	insert := func(after, keys string) object {
		at := strings.Index(ty.texts[uri], after) + len(after)
		return ty.splice(uri, at, at, keys)
	}
	for i, edit := range []func(){
		func() { ty.change(uri, insert("/*", "größe 😀")) },
		func() { ty.change(uri, insert("😀", "𝑥"), insert("int n;", " // two cursors")) },
		func() { ty.change(uri, insert("cursors", "\r\n  // pasted\r\n  // lines")) },
		func() { ty.set(uri, strings.Replace(ty.texts[uri], "größe 😀", "", 1)) },
	} {
		edit()
		status := ty.expect("warplint/status", fmt.Sprintf(`"version":%d,`, ty.versions[uri])).String()
		shown := ty.shown(uri)
		if !strings.Contains(status, `"provisional":true`) || len(shown) != 1 ||
			shown[0].Range != ty.find(uri, removedName) {
			t.Fatalf("after edit %d, the status is %s and the diagnostics are %+v", i, status, shown)
		}
	}
	want := strings.Replace(ty.texts[uri], removedName, "cudaDeviceSynchronize", 1)
	ty.apply(ty.choose(uri, removedName, "cudaDeviceSynchronize"))
	ty.wantText(uri, want)
}

func TestAnIgnoreCommentTakesEffectAsItIsTyped(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", removedCall)
	ty.settled(uri)
	typed := removedName + "();"
	for key := range strings.SplitSeq(" // warplint: ignore", "") {
		ty.press(uri, typed, key)
		typed += key
		shown := ty.shown(uri)
		if (len(shown) == 0) != strings.HasSuffix(typed, "ignore") {
			t.Fatalf("after %q, the diagnostics are %+v", typed, shown)
		}
	}
}
