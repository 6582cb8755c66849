package lines

import (
	"strings"
	"testing"
)

func TestEveryLineEnding(t *testing.T) {
	for _, eol := range []string{"\n", "\r\n", "\r"} {
		text := "one" + eol + "\t two" + eol + "three"
		at := strings.Index(text, "wo")
		got := text[Start(text, at):End(text, at)]
		if got != "\t two" {
			t.Errorf("%q: line = %q", eol, got)
		}
		got = text[Next(text, at):]
		if got != "three" {
			t.Errorf("%q: next = %q", eol, got)
		}
		start, end, _ := Previous(text, at)
		if text[start:end] != "one" {
			t.Errorf("%q: previous = %q", eol, text[start:end])
		}
		_, _, ok := Previous(text, 1)
		if ok {
			t.Errorf("%q: the first line has a previous one", eol)
		}
		if Indent(text, at) != "\t " || Ending(text) != eol {
			t.Errorf("%q: indent %q, ending %q", eol, Indent(text, at), Ending(text))
		}
	}
}
