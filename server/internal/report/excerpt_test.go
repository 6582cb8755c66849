package report

import (
	"strings"
	"testing"
)

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for name, tt := range map[string]struct{ before, marked, after, line, carets string }{
		"plain":           {"a = ", "foo", "();", "a = foo();", "    ^~~"},
		"an empty span":   {"ab", "", "", "ab", "  ^"},
		"tabs":            {"\t", "a", "", "    a", "    ^"},
		"wide characters": {"日本", "語", "", "日本語", "    ^~"},
		"colour codes":    {"\x1b[31m", "bad", "\x1b[0m", "bad", "^~~"},
		"other escapes":   {"\x1b]0;\a", "a", "\u202e\u009b", "␛]0;␇a\ufffd\ufffd", "     ^"},
		"a long line":     {long, "HERE", long, "…xxxxxHERExxxxxxx…", "      ^~~~"},
		"a long start":    {long, "HERE", "", "…xxxxxxxxxxxxxHERE", "              ^~~~"},
		"a long span":     {"", long, "", "xxxxxxxxxxxxxxxxx…", "^~~~~~~~~~~~~~~~~~"},
	} {
		line, carets := excerpt(tt.before, tt.marked, tt.after, 18)
		if line != tt.line || carets != tt.carets {
			t.Errorf("%s: got\n%s\n%s\nwant\n%s\n%s", name, line, carets, tt.line, tt.carets)
		}
	}
}
