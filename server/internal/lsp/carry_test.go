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
