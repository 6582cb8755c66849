package sema_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

func describeLoop(shape *sema.LoopShape) string {
	var words []string
	for _, i := range shape.Inductions {
		words = append(words, i.Variable.Name+i.Operator)
	}
	for _, trait := range []struct {
		word  string
		holds bool
	}{
		{"counted", shape.Counter != nil}, {"inclusive", shape.Inclusive}, {"stepped", shape.Stepped != nil},
		{"geometric", shape.Geometric}, {"leaves", shape.Leaves}, {"nests", shape.Nests},
	} {
		if trait.holds {
			words = append(words, trait.word)
		}
	}
	return strings.Join(words, " ")
}

func TestLoopShapes(t *testing.T) {
	for code, want := range map[string]string{
		"for (i = 0; i < n; i++) a[i] = 0;":                  "i+ counted stepped",
		"for (i = n; i >= 0; i = i - 2) a[i] = 0;":           "i- counted inclusive stepped",
		"for (i = 0; i < min(n, 4); i++, j -= 2) {}":         "i+ j- counted",
		"for (i = 0; i < next(); i++) {}":                    "i+ stepped",
		"for (i = 0; i < n; i--) {}":                         "i- stepped",
		"for (i = 0; i < n; i++) n--;":                       "i+ stepped",
		"for (i = 0; i < n; i += j) j *= 2;":                 "stepped",
		"for (i = 0; i < n; i++) read(&i);":                  "",
		"for (i = 0; i < n; i++) j = n >> i;":                "i+ counted stepped",
		"for (i = n; i > 0; i >>= 1) {}":                     "geometric",
		"while (i < n) { a[i] = 0; i += 32; }":               "i+ counted",
		"while (i < n) { if (a[i]) continue; i++; }":         "",
		"do { i++; } while (i < n);":                         "i+",
		"for (i = 0; i < n; i++) while (a[i]) return;":       "i+ counted stepped leaves nests",
		"for (i = 0; i < n; i++) { int k = 0; k++; j += k;}": "i+ counted stepped",
	} {
		info, _ := probed(t, "void test(int i, int j, int n, int *a) { "+code+" probe(0); }")
		loop := info.Funcs[0].Body().List[0].(*syntax.Loop)
		got := describeLoop(info.Generic().Loop(loop))
		if got != want {
			t.Errorf("%s is %q, want %q", code, got, want)
		}
	}
}
