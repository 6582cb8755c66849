package preproc_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Whatever is typed between two braces, Rerun gives what Run does, or nothing.
func TestRerunAgreesWithRun(t *testing.T) {
	const before = "#define F(x) (x + A)\nint i = F(1);\n#define A 1\n#include \"h.h\"\nvoid f() {"
	const after = "}\n#undef A\n#define A 2\n#ifdef X\nskipped\n#endif\n#include \"h.h\"\nint j = F(A);\n#define " +
		"LATE rare\n"
	pieces := []string{
		"a;", " F(b) ", " F(", ")", "{", "}", " A ", "\n#undef F\n", "/*", "*/", " H ", " LATE ", "\n",
		"\n#pragma unroll\n", "\n#if A\nyes\n#else\nno\n#endif\n", "\n#if 0\n", "\n#endif\n",
	}
	headers := files{"src/h.h": "#define H header\nint h = A;"}
	describe := func(u *preproc.Unit) string {
		return fmt.Sprint(u.Tokens, u.Includes, u.Skipped, u.Directives, u.Macros["LATE"], u.UsedMacrosName("header"),
			u.UsedMacrosName("2"))
	}
	random, reruns := rand.New(rand.NewPCG(1, 1)), 0
	version := func() (*lint.Document, []token.Token) {
		var body strings.Builder
		for range random.IntN(4) {
			body.WriteString(pieces[random.IntN(len(pieces))])
		}
		doc := &lint.Document{Path: "src/a.cu", Text: before + body.String() + after}
		return doc, token.Scan(doc.Text).Tokens
	}
	for range 4000 {
		cfg := preproc.Config{Files: headers, Cache: &preproc.Cache{}}
		old, tokens := version()
		pre := preproc.ReadPreamble(t.Context(), old, tokens, cfg)
		last := pre.Run(t.Context(), old, tokens, headers)
		written := func(offset int) int {
			return slices.IndexFunc(last.Tokens, func(t token.Token) bool {
				return t.File == 0 && int(t.Start) == offset && !t.Has(token.FromMacro|token.InArgument)
			})
		}
		opener, closer := written(len(before)-1), written(len(old.Text)-len(after))
		if closer < 0 {
			continue
		}
		doc, tokens := version()
		got := pre.Rerun(t.Context(), doc, tokens, headers, last, opener, closer)
		if got != nil {
			reruns++
			got, want := describe(got), describe(preproc.Run(t.Context(), doc, tokens, cfg))
			if got != want {
				t.Fatalf("from\n%s\nto\n%s\ngot  %s\nwant %s", old.Text, doc.Text, got, want)
			}
		}
	}
	if reruns < 500 {
		t.Errorf("only %d edits were rerun", reruns)
	}
}
