package sema_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// probed returns the argument of the call probe(...) in text.
func probed(t *testing.T, text string) (*sema.Info, syntax.Expr) {
	t.Helper()
	return probedAfter(t, "", text)
}

// A header is the text of every file that is included.
type header string

func (h header) ReadFile(string) (string, error) { return string(h), nil }
func (header) ReadDir(string) ([]string, error)  { return nil, nil }

// probedAfter is like probed, for a text that first includes a header.
func probedAfter(t *testing.T, included, text string) (*sema.Info, syntax.Expr) {
	t.Helper()
	doc := &lint.Document{Path: "a.cu", Text: "#include \"a.h\"\n" + text}
	unit := preproc.Run(t.Context(), doc, token.Scan(doc.Text).Tokens, preproc.Config{Files: header(included)})
	var headers syntax.Prefix
	headers.Read(unit.Tokens[:unit.Headers], nil)
	info := sema.Check(unit, headers.Extend(unit.Tokens), nil)
	var arg syntax.Expr
	for _, f := range info.Funcs {
		syntax.Walk(f.Decl, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok && call.Callee() != nil && call.Callee().Ident == "probe" {
				arg = call.Args[0]
			}
			return true
		})
	}
	if arg == nil {
		t.Fatalf("no probe in %s", text)
	}
	return info, arg
}

func TestTypes(t *testing.T) {
	const declarations = "typedef double real; struct P { real *v; int n; }; namespace a { float x; } int x; long " +
		"f(int);"
	for code, want := range map[string]string{
		"P p; probe(p.v[0]);":                        "double",
		"P *p; auto q = &p->n; probe(q);":            "int*",
		"probe(a::x);":                               "float",
		"{ char x; } probe(x);":                      "int",
		"char c; probe(c * c);":                      "int",
		"probe(x * sizeof(P));":                      "size_t",
		"probe(threadIdx.x + 1);":                    "unsigned int",
		"std::vector<float4> v; probe(v.data());":    "float4*",
		"float m[2][3]; for (auto &r : m) probe(r);": "float[]",
		"probe(f(1));":                               "long",
		"probe(unseen + 1);":                         "?",
	} {
		info, x := probed(t, declarations+"void test() { "+code+" }")
		got := info.TypeOf(x).String()
		if got != want {
			t.Errorf("%s has type %s, want %s", code, got, want)
		}
	}
}

func TestAnAmbiguousCallHasNoCallee(t *testing.T) {
	for overloads, resolved := range map[string]bool{
		"void f(int); void f(int) {}":        true,
		"void f(int) {} void f(int, int) {}": true,
		"void f(int) {} void f(float) {}":    true,
		"void f(long) {} void f(float) {}":   false,
	} {
		info, x := probed(t, overloads+" void test() { probe(f(1)); }")
		got := info.Callee(x.(*syntax.Call)) != nil
		if got != resolved {
			t.Errorf("%s: resolved = %t", overloads, got)
		}
	}
}

func TestAMethodSeesMembersDeclaredAfterIt(t *testing.T) {
	info, x := probed(t, "namespace n { struct S { void f() { probe(later); } int later; }; }")
	o := info.ObjectOf(x)
	if o == nil || o.Kind != sema.Field || info.Funcs[0].QualifiedName() != "n::f" {
		t.Errorf("later is %+v, in %s", o, info.Funcs[0].QualifiedName())
	}
}
