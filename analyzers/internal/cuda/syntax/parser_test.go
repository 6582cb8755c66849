package syntax_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func parse(text string) (*syntax.File, []token.Token) {
	tokens := slices.Concat(token.Scan(text).Tokens, []token.Token{{Flags: token.LineStart}})
	file := syntax.Parse(tokens)
	for _, decl := range file.Decls {
		if f, ok := decl.(*syntax.Func); ok {
			f.Body()
		}
	}
	return file, tokens
}

// sketch writes each node as its kind and its children, and a leaf as its text.
func sketch(n syntax.Node, tokens []token.Token) string {
	var parts []string
	syntax.Children(n, func(child syntax.Node) { parts = append(parts, sketch(child, tokens)) })
	kind := reflect.TypeOf(n).Elem().Name()
	if kind == "Type" || kind == "Bad" {
		return kind
	}
	if parts == nil {
		return tokens[n.Tokens().First].Text
	}
	return kind + "(" + strings.Join(parts, " ") + ")"
}

func TestGuesses(t *testing.T) {
	for statement, want := range map[string]string{
		"a + b * c;":               "ExprStmt(Binary(a Binary(b c)))",
		"T *p = q;":                "Decl(Var(Type q))",
		"x = a < b && c > d;":      "ExprStmt(Assign(x Binary(Binary(a b) Binary(c d))))",
		"f<T, 2>(x);":              "ExprStmt(Call(Name(T 2) x))",
		"k<A<B>><<<g, b>>>(x);":    "ExprStmt(Call(Name(Name(B)) g b x))",
		"y = (float)x >> 1;":       "ExprStmt(Assign(y Binary(Cast(Type x) 1)))",
		"y = (a) - b;":             "ExprStmt(Assign(y Binary(Paren(a) b)))",
		"x = mask<T>[j];":          "ExprStmt(Assign(x Index(Name(T) j)))",
		"dim3 grid(n, 2);":         "Decl(Var(Type List(n 2)))",
		"LOOP(i, n) { f(i); }":     "Loop(Call(LOOP i n) Block(ExprStmt(Call(f i))))",
		"f(decltype(n)(2), n);":    "ExprStmt(Call(f Call(Type 2) n))",
		"f(typename T::u(2) + 1);": "ExprStmt(Call(f Binary(Call(Type 2) 1)))",
		"f(float(*p) / 2);":        "ExprStmt(Call(f Binary(Call(Type Unary(p)) 2)))",
		"f(decltype(x)::n + 1);":   "ExprStmt(Call(f Binary(decltype 1)))",
		"T t(typename T::P{n});":   "Decl(Var(Type List(Call(Type n))))",
		"dim3 b(unsigned(n));":     "Decl(Var(Type List(Call(Type n))))",
		"f<void(int)>(x);":         "ExprStmt(Call(Name(Type) x))",
		"y = (int(*)[4])x;":        "ExprStmt(Assign(y Cast(Type x)))",
		"f<a ? 1 : 2>();":          "ExprStmt(Call(Name(Choice(a 1 2))))",
		"y = a < b ? c : d > (e);": "ExprStmt(Assign(y Choice(Binary(a b) c Binary(d Paren(e)))))",
		"y = bits<T> / 8;":         "ExprStmt(Assign(y Binary(Name(T) 8)))",
		"f(a +;":                   "Bad",
		"if (int n = f()) g(n);":   "If(Decl(Var(Type Call(f))) n ExprStmt(Call(g n)))",
	} {
		file, tokens := parse("void test() { " + statement + " }")
		got := sketch(file.Decls[0].(*syntax.Func).Body().List[0], tokens)
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", statement, got, want)
		}
	}
}

func TestExtensionsAndUnseenMacrosAreRead(t *testing.T) {
	for _, text := range []string{
		`void f() { std::thread t([&] { g(); }); }`,
		`void f() { __typeof(a) b = a; __shared__ float __attribute((aligned(128))) s[4]; }`,
		`void f() { fail("at " STR(__LINE__) ": " "no"); }`,
		`typedef struct ALIGN(8) { float a[2]; } pair;`,
		`struct __builtin_align__(32) float8 { float a[8]; };`,
		`INLINE DEVICE bool less(half a, half b) { return a < b; }`,
		`template <class T> GLOBAL __launch_bounds__(64) void k(T t) {}`,
		`__global__ void NAME(scale, _f32)(float *a) {}`,
		`TEST_CASE_METHOD(Fixture, "adds", "[unit]") { f(); }`,
		`template <class T> requires Small<T> && (sizeof(T) > 1) void f(T t) {}`,
	} {
		file, _ := parse(text)
		if file.Skipped > 0 || len(file.Decls) != 1 {
			t.Errorf("%s\nhas %d declarations, with %d parts skipped", text, len(file.Decls), file.Skipped)
		}
	}
}

func TestAnErrorCostsOneStatement(t *testing.T) {
	file, _ := parse("void f() { a(); b(1, ; c(); }\nvoid g() {}")
	if len(file.Decls) != 2 || file.Skipped != 1 || file.Statements != 5 {
		t.Errorf("%d declarations, %d statements, skipped %v", len(file.Decls), file.Statements, file.Skipped)
	}
}

func TestDepthIsBounded(t *testing.T) {
	const n = 100_000
	for _, nest := range []string{"(", "{", "-", "a+", "if (a) ", "[]{", "A<"} {
		file, _ := parse("void f() { x = 1; " + strings.Repeat(nest, n) + "x; }")
		if file.Skipped == 0 {
			t.Errorf("%d times %q was read", n, nest)
		}
	}
}

func FuzzExpressionsCoverTheirOperands(f *testing.F) {
	f.Add("template <class T> struct S : B { T v[2]; S() : v{} {} }; int f(int a) { for (auto x : y) k<<<a * 2 + 1, " +
		"b ? c : d>>>(x = 1, [&] { return -a; }); }")
	f.Fuzz(func(t *testing.T, text string) {
		file, _ := parse(text)
		for _, decl := range file.Decls {
			syntax.Walk(decl, func(n syntax.Node) bool {
				switch n.(type) {
				case *syntax.Binary, *syntax.Assign, *syntax.Choice, *syntax.Call, *syntax.Index:
					syntax.Children(n, func(child syntax.Node) {
						if !n.Tokens().Covers(child.Tokens()) {
							t.Errorf("%T %v does not cover %T %v", n, n.Tokens(), child, child.Tokens())
						}
					})
				}
				return true
			})
		}
	})
}

func TestADeclarationBeingTypedHidesNoFunction(t *testing.T) {
	const below = "\nstatic void f() {}\n"
	for above, want := range map[string]int{
		"int": 2, "int q": 2, "int q = 1": 2, "size_t n": 2, "int q = 1;": 2,
		"inline": 1, "template <class T>": 1, "template <int N = 1>": 1, "__device__": 1,
	} {
		decls := syntax.Parse(append(token.Scan(above+below).Tokens, token.Token{})).Decls
		_, ok := decls[len(decls)-1].(*syntax.Func)
		if !ok || len(decls) != want {
			t.Errorf("below %q, got %d declarations, of which the last is a %T", above, len(decls), decls[len(decls)-1])
		}
	}
}
