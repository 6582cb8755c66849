package preproc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/lint/linttest"
)

type files = linttest.Files

func run(t *testing.T, text string, headers files) *preproc.Unit {
	return preproc.Run(t.Context(), &lint.Document{Path: "src/a.cu", Text: text}, token.Scan(text).Tokens,
		preproc.Config{Defines: []string{"V=3"}, Files: headers})
}

func spelled(u *preproc.Unit) string {
	var words []string
	for _, t := range u.Tokens[:len(u.Tokens)-1] {
		words = append(words, t.Text)
	}
	return strings.Join(words, " ")
}

func TestExpansion(t *testing.T) {
	for text, want := range map[string]string{
		"#define A B\n#define B A\nA B":                               "A B",
		"#define F(x) x*x\nF(F(1)) F":                                 "1 * 1 * 1 * 1 F",
		"#define S(x) #x\n#define J(a,b) a##b\nS(a + b) J(x,1) J(,y)": `"a + b" x1 y`,
		"#define P(f,...) g(f,##__VA_ARGS__)\nP(1) P(1,2,3)":          "g ( 1 ) g ( 1 , 2 , 3 )",
		"#define O(...) __VA_OPT__(yes)\nO() O(1)":                    "yes",
		"#if V*2 > 5 && !defined(W)\na\n#elif 1\nb\n#endif":           "a",
		"#if 0\n#if 1\na\n#endif\n#else\nb\n#endif":                   "b",
		"#ifndef __FILE__\n#define __FILE__\n#endif\n__FILE__":        "__FILE__",
		"#if 1/0\na\n#endif\n#undef V\nV":                             "V",
		"#define F(x) x\n{ F(1 } next":                                "{ F ( 1 } next",
	} {
		got := spelled(run(t, text, nil))
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestIncludes(t *testing.T) {
	u := run(t, "#include \"a.h\"\n#include \"a.h\"\n#include \"gone.h\"\n#include <vector>\nmain", files{
		"src/a.h":     "#pragma once\n#include \"b.h\"\na",
		"include/b.h": "#include \"../src/a.h\"\nb",
	})
	got := spelled(u)
	if got != "b a main" || !slices.Equal(u.Missing, []string{"gone.h"}) {
		t.Errorf("tokens %q, missing %q", got, u.Missing)
	}
}

func TestSkippedBranchesSayWhatTheyNeed(t *testing.T) {
	u := run(t, "#ifdef A\na\n#elif V == 4\nb\n#endif\n#ifndef C\nc\n#else\nd\n#endif", nil)
	var needs []string
	for _, b := range u.Skipped {
		needs = append(needs, b.Tokens[0].Text+":"+strings.Join(b.Needs, ","))
	}
	if want := []string{"a:A", "b:", "d:C"}; !slices.Equal(needs, want) {
		t.Errorf("needs = %q, want %q", needs, want)
	}
}

func TestOnlyAnArgumentCanBeEdited(t *testing.T) {
	u := run(t, "#define CHECK(x) check(x, 1)\nCHECK(f(a))", nil)
	w := u.Written(2, 5)
	if !w.Exact || w.Text() != "f(a)" {
		t.Errorf("the argument is %q, exact %t", w.Text(), w.Exact)
	}
	w = u.Written(7, 7)
	if w.Exact || w.Text() != "CHECK(f(a))" {
		t.Errorf("the body's 1 is %q, exact %t", w.Text(), w.Exact)
	}
}

func TestPreambleFitsOnlyWhileNothingThatItReadChanges(t *testing.T) {
	const head = "#pragma once\n#include \"a.h\"\n#include \"b.h\"\n#define N 1"
	headers := files{"src/a.h": "a"}
	doc := &lint.Document{Path: "src/a.cu", Text: head + "\nx"}
	pre := preproc.ReadPreamble(t.Context(), doc, token.Scan(doc.Text).Tokens, preproc.Config{Files: headers})
	for _, c := range []struct {
		text    string
		headers files
		fits    bool
	}{
		{head + "\ny N", headers, true},
		{head + "0\nx", headers, false},
		{head + " + 1\nx", headers, false},
		{head + "\n#define M\nx", headers, false},
		{head + "\nx", files{"src/a.h": "edited"}, false},
		{head + "\nx", files{"src/a.h": "a", "src/b.h": "new"}, false},
	} {
		doc, tokens := &lint.Document{Path: doc.Path, Text: c.text}, token.Scan(c.text).Tokens
		if pre.Fits(doc, tokens, c.headers) != c.fits {
			t.Errorf("Fits(%q, %q) = %t", c.text, c.headers, !c.fits)
		} else if c.fits && spelled(pre.Run(t.Context(), doc, tokens, c.headers)) != "a y 1" {
			t.Errorf("%q is misread", c.text)
		}
	}
}

func TestAPreambleOfIncludesFitsWhateverSurroundsThem(t *testing.T) {
	const line = `#include "a.h"`
	headers := files{"src/a.h": "a"}
	doc := &lint.Document{Path: "src/a.cu", Text: line + "\n#define N 1\nx"}
	pre := preproc.ReadPreamble(t.Context(), doc, token.Scan(doc.Text).Tokens, preproc.Config{Files: headers})
	for text, want := range map[string]string{
		"// another file\n" + line + "\n#define N 2\nN": "a 2",
		line + "\n#include \"b.h\"\n":                   "",
		line + "\n#define N 1\n#include \"b.h\"\n":      "",
	} {
		doc, tokens := &lint.Document{Path: "src/b.cu", Text: text}, token.Scan(text).Tokens
		if pre.Fits(doc, tokens, headers) != (want != "") {
			t.Fatalf("Fits(%q) = %t", text, want == "")
		}
		if want == "" {
			continue
		}
		u := pre.Run(t.Context(), doc, tokens, headers)
		span := u.Includes[0].Span
		if spelled(u) != want || text[span.Start:span.End] != line {
			t.Errorf("%q gives %q, with its #include at %v", text, spelled(u), span)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "#define M%d M%d M%[2]d\n", i, i+1)
	}
	nested := "#define D(x) x x\n" + strings.Repeat("D(", 60) + "1" + strings.Repeat(")", 60)
	for _, doubling := range []string{text.String() + "M0", nested} {
		u := run(t, doubling+"\n#define LATER 7\nLATER", nil)
		if len(u.Limits) != 1 || len(u.Tokens) > 1_000_000 || u.Tokens[len(u.Tokens)-2].Text != "7" {
			t.Errorf("%d tokens, with limits %q", len(u.Tokens), u.Limits)
		}
	}
}
