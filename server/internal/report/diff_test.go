package report

import (
	"strings"
	"testing"
)

func TestOnlyAnExactDiffKeepsControlCodes(t *testing.T) {
	for exact, want := range map[bool]string{
		true:  "--- a b.cu\t\n+++ a b.cu\t\n@@ -1,2 +1,2 @@\n \x1b[2J\r\n-old\r\n+new\r\n",
		false: "--- a b.cu\n+++ a b.cu\n@@ -1,2 +1,2 @@\n ␛[2J\n-old\n+new\n",
	} {
		var got strings.Builder
		err := Diff(&got, Options{}, "a b.cu", "\x1b[2J\r\nold\r\n", "\x1b[2J\r\nnew\r\n", exact)
		if err != nil || got.String() != want {
			t.Errorf("exact %t: %q, %v", exact, got.String(), err)
		}
	}
}
