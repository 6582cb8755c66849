package plaintext_test

import (
	"testing"

	"github.com/warplint/warplint/server/internal/plaintext"
)

func TestRender(t *testing.T) {
	for name, tt := range map[string]struct {
		markdown string
		width    int
		want     string
	}{
		"emphasis and code": {"**Bold** and `a*b\\_<c>`", 0, `Bold and a*b\_<c>`},
		"escapes":           {`d\_a \<x\> \&amp; &lt; C:\\dir`, 0, `d_a <x> &amp; < C:\dir`},
		"a template":        {"vector<float> v", 0, "vector<float> v"},
		"links": {
			"[guide](https://example.com/a_b) <https://example.com>", 0,
			"guide <https://example.com/a_b> https://example.com",
		},
		"headings":       {"# One\n\n## Two", 0, "One\n===\n\nTwo\n---"},
		"soft line ends": {"one\ntwo", 0, "one two"},
		"code is not wrapped": {
			"one two three\n\n```sh\nnvprof  ./app\n\n  *x*\n```", 8,
			"one two\nthree\n\n    nvprof  ./app\n\n      *x*",
		},
		"lists":   {"9. one two three\n10. four\n    - five", 12, "9. one two\n   three\n10. four\n    - five"},
		"a quote": {"> said", 0, "| said"},
		"a table": {"| a | b |\n|---|---|\n| `long` | 1 |", 0, "a     b\nlong  1"},
	} {
		got := plaintext.Render(tt.markdown, tt.width)
		if got != tt.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, tt.want)
		}
	}
}
