package analyzers_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/analyzers/internal/lines"
)

// shown writes out what an editor shows of an analysis before it is asked for more.
func shown(a *analyzers.Analysis) []string {
	all := []string{fmt.Sprint(a.Stats(), a.Outline())}
	for _, f := range a.Findings() {
		all = append(all, fmt.Sprint(f.Rule.ID, f.Severity, f.Span, f.Message, f.Repeats))
		for _, r := range f.Related {
			all = append(all, fmt.Sprint(r.Doc.Path, len(r.Doc.Text), r.Span, r.Message))
		}
	}
	return all
}

func TestCarriedCommentsAgreeWithAFreshAnalysis(t *testing.T) {
	sources(t, func(t *testing.T, fx *fixture, name string) {
		text, opts := fx.files[name], analyzers.Options{Files: fx.files}
		a := analyze(t, &analyzers.Document{Path: name, Text: text}, opts)
		random := rand.New(rand.NewPCG(5, uint64(len(text))))
		for _, keys := range []string{"\n\n  // a note", " /* a; } */ ", "\\", "/*"} {
			at := lines.End(text, random.IntN(len(text)))
			edited := text[:at] + keys + text[at:]
			carried := a.Carry(edited)
			if carried == nil || carried.Stats().Skipped > a.Stats().Skipped {
				continue
			}
			fresh := shown(analyze(t, &analyzers.Document{Path: name, Text: edited}, opts))
			if !slices.Equal(shown(carried), fresh) {
				t.Errorf("%s:\n%s\nafter:\n%s", name, cmp.Diff(fresh, shown(carried)), cmp.Diff(text, edited))
			}
		}
	})
}

func TestOnlyUnfinishedCodeIsCarriedOver(t *testing.T) {
	const program = `#define TWICE(x) x; <macro>
__global__ void k(int *x) {
  <kernel>
  x[0] = 1;
}
<top>
void run() {
  <above>
  float *d;
  cudaMalloc(&d, 4);
  <below>
  <prefix>free(d);
  <last>
}
<end>`
	fill := func(place, keys string) string {
		text := strings.Replace(program, "<"+place+">", keys, 1)
		for _, other := range []string{"macro", "kernel", "top", "above", "below", "prefix", "last", "end"} {
			text = strings.Replace(text, "<"+other+">", "", 1)
		}
		return text
	}
	for _, test := range []struct {
		place, before, after string
		carried              bool
		// skipped counts the statements that the result adds to the skipped ones.
		skipped int
	}{
		{"kernel", "", "// a note", true, 0},
		{"kernel", "// a", "// a; b", true, 0},
		{"kernel", "", "\n\n", true, 0},
		{"kernel", "", "// größe\r\n", true, 0},
		{"kernel", "", "x[", true, 1},
		{"kernel", "", "x[0] =", true, 1},
		{"kernel", "", "f(1,\n    2)", true, 1},
		{"kernel", "", "for (int i = 0; i < 1; i++) {", true, 1},
		{"kernel", "x[1] + (", "x[1] + (2", true, 0},
		{"top", "", "void added(int", true, 1},
		{"above", "", "cudaFree(", true, 1},
		{"last", "", "if (d)", true, 1},

		{"kernel", "", "x[1] = 2;", false, 0},
		{"kernel", "", "{}", false, 0},
		{"kernel", "", "#if 0", false, 0},
		{"kernel", "", "/*", false, 0},
		{"kernel", "", "\n  // \\", false, 0},
		{"kernel", "x[1] = 2;", "x[1] = 2", false, 0},
		{"kernel", "x[1] = 2;", "x[1] = 23;", false, 0},
		{"kernel", "x[1] = 2\n    + 3;", "x[1] = 23\n    + 3;", false, 0},
		{"kernel", "if (x)", "if (x + 1)", false, 0},
		{"kernel", "x[1] + (", "", false, 0},
		{"kernel", "", `R"(`, false, 0},
		{"kernel", "f(R\"(\n  a;\n  // b\n  )\");", "f(R\"(\n  a;\n  // bc\n  )\");", false, 0},
		{"kernel", "// a \\\n  x[1] = 2;", "// a\n  x[1] = 2;", false, 0},
		{"kernel", "/* a\n  x[1] = 2; // */", "/* a */\n  x[1] = 2; // */", false, 0},
		{"macro", "", "\\", false, 0},
		{"macro", "", "x", false, 0},
		{"below", "", "if (d)", false, 0},
		{"below", "", "// warplint: ignore", false, 0},
		{"below", "// warplint: ignore", "// warplint ignore", false, 0},
		{"prefix", "", "(void)", false, 0},
		{"prefix", "", "// ", false, 0},
		{"end", "", "int", false, 0},
	} {
		a := analyzeSource(t, fill(test.place, test.before), analyzers.Options{})
		text := fill(test.place, test.after)
		carried := a.Carry(text)
		if (carried != nil) != test.carried {
			t.Errorf("%+v: got the opposite", test)
		}
		if carried == nil {
			continue
		}
		if !carried.IsPartial() || carried.Stats().Skipped != a.Stats().Skipped+test.skipped ||
			len(faults(a)) == 0 || !slices.Equal(verdicts(carried), verdicts(a)) {
			t.Fatalf("%+v: got %q", test, shown(carried))
		}
		for i, f := range carried.Findings() {
			was := a.Findings()[i].Span
			if text[f.Span.Start:f.Span.End] != a.Document().Text[was.Start:was.End] {
				t.Errorf("%+v: %s has moved to %q", test, f.Rule.ID, text[f.Span.Start:f.Span.End])
			}
		}
	}
}

func TestWhatACacheMayHoldIsNotCarried(t *testing.T) {
	const before = "void f() {\n  cudaThreadSynchronize();\n}\n"
	after := strings.Replace(before, "{", "{ // a note", 1)
	for _, findingsOnly := range []bool{false, true} {
		carried := analyzeSource(t, before, analyzers.Options{FindingsOnly: findingsOnly}).Carry(after)
		if (carried == nil) != findingsOnly {
			t.Errorf("with FindingsOnly %t, Carry gives %v", findingsOnly, carried)
		}
	}
}
