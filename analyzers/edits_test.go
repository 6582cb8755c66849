package analyzers_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
)

var (
	edits  = flag.Int("edits", 16, "how many edits to make to each source file")
	edited = flag.String("edited", "", "a pattern for more source files to edit")
)

// report writes out all that an analysis says.
func report(a *analyzers.Analysis) []string {
	all := []string{fmt.Sprint(a.Stats(), a.Outline(), a.Inputs(), len(a.Failures()))}
	for _, f := range a.Findings() {
		all = append(all, fmt.Sprint(f.Rule.ID, f.Severity, f.Span, f.Message, f.Detail))
		for _, r := range f.Related {
			all = append(all, fmt.Sprint(r.Doc.Path, r.Span, r.Message))
		}
		for _, fix := range f.Fixes {
			for _, edit := range fix.Edits {
				all = append(all, fmt.Sprint(fix.Title, edit.Span, edit.NewText))
			}
		}
	}
	for _, t := range token.Scan(a.Document().Text).Tokens {
		if t.Kind != token.Ident {
			continue
		}
		hover, ok := a.Hover(int(t.Start))
		if ok {
			all = append(all, fmt.Sprint(hover.Span, hover.Markdown))
		}
	}
	return all
}

// edit changes text in one of the ways that typing does.
func edit(random *rand.Rand, text string) string {
	tokens := token.Scan(text).Tokens
	if len(tokens) == 0 {
		return text
	}
	pick := func() token.Token { return tokens[random.IntN(len(tokens))] }
	line := func(t token.Token) (start, end int) {
		return lines.Start(text, int(t.Start)), lines.Next(text, int(t.Start))
	}
	t := pick()
	start, end := line(t)
	switch random.IntN(9) {
	case 0:
		return text[:start] + text[end:]
	case 1:
		from, to := line(pick())
		return text[:start] + text[from:to] + text[start:]
	case 2:
		return text[:start] + "// a note\n" + text[start:]
	case 7, 8: // between two functions
		start += strings.Index(text[start:]+"\n}\n", "\n}\n")
		start = min(start+len("\n}\n"), len(text))
		name := pick().Text
		keys := []string{"int ", "int " + name, "int " + name + " = 1;", "void " + name + "() {}\n", "void added() {\n"}
		return text[:start] + keys[random.IntN(len(keys))] + text[start:]
	case 3:
		return text[:t.Start] + text[t.End:]
	case 4:
		keys := []string{
			";", " ", "x", "1", "(", "{}", "{", "\"", "/*", "\n", "; typedef int n;", "; struct L { void f() {} };",
		}
		return text[:t.End] + keys[random.IntN(len(keys))] + text[t.End:]
	}
	for range 20 {
		other := pick()
		if other.Kind == t.Kind {
			return text[:t.Start] + other.Text + text[t.End:]
		}
	}
	return text
}

// checkEdits makes random edits, undoes most of them, and compares each version with a fresh analysis.
func checkEdits(t *testing.T, path, text string, opts analyzers.Options) {
	var warm analyzers.Engine
	random, previous := rand.New(rand.NewPCG(4, uint64(len(text)))), text
	for step := range *edits {
		doc := &analyzers.Document{Path: path, Text: text}
		got, err := warm.Analyze(t.Context(), doc, opts)
		if err != nil {
			t.Fatal(err)
		}
		edited, fresh := report(got), report(analyze(t, doc, opts))
		if !slices.Equal(edited, fresh) {
			t.Fatalf("%s, step %d:\n%s\nafter:\n%s", path, step, cmp.Diff(fresh, edited), cmp.Diff(previous, text))
		}
		if step%2 == 1 && random.IntN(8) > 0 {
			previous, text = text, previous
		} else {
			previous, text = text, edit(random, text)
		}
	}
}

func TestEditsAgreeWithAFreshAnalysis(t *testing.T) {
	sources(t, func(t *testing.T, fx *fixture, name string) {
		checkEdits(t, name, fx.files[name], analyzers.Options{Files: fx.files, Index: fx.files.index})
	})
	paths, _ := filepath.Glob(*edited)
	for _, path := range paths {
		text, err := disk{}.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		checkEdits(t, path, text, analyzers.Options{Files: disk{}})
	}
}

type disk struct{ memFiles }

func (disk) ReadFile(path string) (string, error) {
	data, err := os.ReadFile(path)
	return string(data), err
}

// TestEditsToAHeaderAreSeen edits a file and its header at random, with the parsed header kept between edits.
func TestEditsToAHeaderAreSeen(t *testing.T) {
	padding := strings.Repeat("inline int unused(int a, int b) { return a * b + 1; }\n", 150)
	headers := []string{"cudaMalloc", "cudaMallocHost", "cudaMallocManaged"}
	lines := []string{
		"free(p);\n", "cudaFree(p);\n", "p[0] = 1;\n", "p = get();\n", "{\n", "}\n", "#define get other\n",
		"#ifdef X\n", "#endif\n", "float *other();\n",
	}
	random := rand.New(rand.NewPCG(2, 2))
	var warm analyzers.Engine
	files, findings := memFiles{}, 0
	for step := range 120 {
		if step%10 == 0 {
			files["a.h"] = padding + "inline float *get() { float *p; " + headers[random.IntN(len(headers))] +
				"(&p, 4); return p; }\n"
		}
		body := make([]string, random.IntN(5))
		for i := range body {
			body[i] = lines[random.IntN(len(lines))]
		}
		text := "#include \"a.h\"\nvoid f() {\nfloat *p = get();\n" + strings.Join(body, "")
		doc, opts := &analyzers.Document{Path: "a.cu", Text: text + "}\n"}, analyzers.Options{Files: files}
		got, err := warm.Analyze(t.Context(), doc, opts)
		want := analyze(t, doc, opts)
		if err != nil || !slices.Equal(verdicts(got), verdicts(want)) || !slices.Equal(got.Inputs(), want.Inputs()) {
			t.Fatalf("step %d: %v, got %q, want %q in:\n%s", step, err, verdicts(got), verdicts(want), doc.Text)
		}
		findings += len(got.Findings())
	}
	if findings == 0 {
		t.Error("no edit gave a finding")
	}
}

// Files that open with the same lines share their headers, unless one of them is among those.
func TestNeighboursAreCheckedAsIfAlone(t *testing.T) {
	const get = "inline float *get() { float *p; cudaMalloc(&p, 4); return p; }\n"
	for _, test := range []struct{ name, opening, header, first, second string }{
		{"same header", "#include \"h.h\"\n", get, "void f() { get(); }", "void g() { free(get()); }"},
		{"included later", "#pragma once\n", "", get, "int i;\n#include \"a.cu\"\nvoid g() { free(get()); }"},
		{"included by the header", "#include \"h.h\"\n", "#include \"a.cu\"\n", get, "void g() { free(get()); }"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := memFiles{"h.h": test.header, "a.cu": test.opening + test.first, "b.cu": test.opening + test.second}
			var engine analyzers.Engine
			var got []string
			for _, path := range []string{"a.cu", "b.cu"} {
				a, err := engine.Analyze(t.Context(), &analyzers.Document{Path: path, Text: files[path]},
					analyzers.Options{Files: files, FindingsOnly: true})
				if err != nil {
					t.Fatal(err)
				}
				got = verdicts(a)
			}
			want := verdicts(analyze(t, &analyzers.Document{Path: "b.cu", Text: files["b.cu"]},
				analyzers.Options{Files: files}))
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// A kernel's run depends on the calls that give its launcher a template argument, wherever those are.
func TestEditsToATemplatesCallersAreSeen(t *testing.T) {
	const text = `
template <int N>
__global__ void k(float *o) { __shared__ float s[N]; s[threadIdx.x] = 1; o[threadIdx.x] = s[threadIdx.x]; }
template <int N> void launch(float *o) { k<N><<<1, 128>>>(o); }
void first(float *o) { launch<128>(o); }
void second(float *o) { %s }
`
	var warm analyzers.Engine
	for _, body := range []string{"", "launch<64>(o);", ";", "launch<64>(o);", "launch<256>(o);"} {
		doc := &analyzers.Document{Path: "a.cu", Text: fmt.Sprintf(text, body)}
		got, err := warm.Analyze(t.Context(), doc, analyzers.Options{})
		want := analyze(t, doc, analyzers.Options{})
		if err != nil || !slices.Equal(report(got), report(want)) {
			t.Fatalf("with %q: %v, got %q, want %q", body, err, verdicts(got), verdicts(want))
		}
	}
}

// The size of s comes from the body of another function, which no trace has followed.
func TestAnEditToAConstexprFunctionChangesItsConstants(t *testing.T) {
	const rest = `
		__global__ void k(float *out) { __shared__ float s[tile()]; s[threadIdx.x] = 1; out[0] = s[threadIdx.x]; }
		void run(float *out) { k<<<1, 64>>>(out); }`
	var warm analyzers.Engine
	for _, size := range []string{"64", "32", "64"} {
		doc := &analyzers.Document{Path: "a.cu", Text: "constexpr int tile() { return " + size + "; }" + rest}
		got, err := warm.Analyze(t.Context(), doc, analyzers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		overruns := strings.Contains(strings.Join(verdicts(got), " "), "shared-overrun")
		if overruns != (size == "32") {
			t.Errorf("with %s elements, got %q", size, verdicts(got))
		}
	}
}

func TestAnOpenBraceHidesNoLaterFunction(t *testing.T) {
	const text = `namespace n {
void sloppy(int n) {
  if (n) {
}
  n++;
}
void typed(int n) {
  if (n) {
}
void later() { float *p; cudaMalloc(&p, 4); free(p); }
}
`
	closed := strings.Replace(text, "{\n}\nvoid later", "{}\n}\nvoid later", 1)
	want := verdicts(analyze(t, &analyzers.Document{Path: "a.cu", Text: closed}, analyzers.Options{}))
	got := verdicts(analyze(t, &analyzers.Document{Path: "a.cu", Text: text}, analyzers.Options{}))
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Only the last launch of a costly kernel can overrun its array.
func TestTypingPostponesLaunchesButDropsNoFinding(t *testing.T) {
	text := "__global__ void k(float *o) {\n  __shared__ float s[%d];\n  s[threadIdx.x] = 1;\n  float x = %d;\n" +
		strings.Repeat("  x = x * x + s[threadIdx.x];\n", 600) + "  o[threadIdx.x] = x;\n}\nvoid run(float *o) {\n"
	text += numbered("  k<<<1, @ * 32>>>(o);\n", 16)
	var engine analyzers.Engine
	var previous *analyzers.Analysis
	for key, step := range []struct {
		size                      int
		typing, partial, overruns bool
	}{
		{512, false, false, false},
		{512, true, true, false},
		{480, true, true, false},
		{480, false, false, true},
		{480, true, false, true},
	} {
		doc := &analyzers.Document{Path: "a.cu", Text: fmt.Sprintf(text+"}\n", step.size, key)}
		a, err := engine.Analyze(t.Context(), doc, analyzers.Options{Typing: step.typing, Previous: previous})
		if err != nil {
			t.Fatal(err)
		}
		overruns := strings.Contains(strings.Join(verdicts(a), " "), "shared-overrun")
		if a.IsPartial() != step.partial || overruns != step.overruns {
			t.Errorf("step %d: partial is %t, with %q", key, a.IsPartial(), verdicts(a))
		}
		previous = a
	}
}

// Each text follows from the one before by an edit that is made in place, near a local class or a prototype.
func TestEditsBesideLocalClassesAndPrototypes(t *testing.T) {
	const text = `
void fill(float *p, int bytes = size);
%s
void first() { struct Buffer { float *p; Buffer() { cudaMalloc(&p, size); } ~Buffer() { %s } } b; }
void second() { float *p; cudaMalloc(&p, 4); cudaMemset(p, 0, size); fill(p); %s }
`
	var warm analyzers.Engine
	results := map[string]bool{}
	for _, parts := range [][]any{
		{"", "cudaFree(p);", ""},
		{"const int size = 8;", "cudaFree(p);", ""},
		{"const int size = 8;", "free(p);", ""},
		{"const int size = 8;", "free(p);", "struct Late { void end(float *p) { cudaFree(p); cudaFree(p); } };"},
		{"const int size = 4;", "free(p);", "struct Late { void end(float *p) { cudaFree(p); cudaFree(p); } };"},
		{"const int size = 4;", "free(p);", "cudaFree(p);"},
		{"", "free(p);", "cudaFree(p);"},
	} {
		doc := &analyzers.Document{Path: "a.cu", Text: fmt.Sprintf(text, parts...)}
		got, err := warm.Analyze(t.Context(), doc, analyzers.Options{})
		want := analyze(t, doc, analyzers.Options{})
		if err != nil || !slices.Equal(report(got), report(want)) {
			t.Fatalf("with %q: %v, got %q, want %q", parts, err, verdicts(got), verdicts(want))
		}
		results[fmt.Sprint(verdicts(got))] = true
	}
	if len(results) < 5 {
		t.Errorf("the edits gave only %d different results", len(results))
	}
}
