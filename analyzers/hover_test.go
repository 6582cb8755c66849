package analyzers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

// checkBriefs holds each finding's hover box to its size, counting the related places that an editor lists in it.
func checkBriefs(t *testing.T, a *analyzers.Analysis) {
	t.Helper()
	for _, f := range a.Findings() {
		brief := f.Brief(f.Room())
		words := len(strings.Fields(brief + " More: warplint explain id"))
		for _, r := range f.Proofs() {
			words += len(strings.Fields("file (line): " + r.Message))
		}
		if words > 80 || strings.Contains(brief, f.Message) {
			t.Errorf("%s: %d words follow %q:\n%s", f.Rule.ID, words, f.Message, brief)
		}
	}
}

// checkNoNewClaim verifies that fixing a command in a log changes no message into one about a run
// of the fixed command: a message may lose what it drew from the old command, but not quote the new one.
func checkNoNewClaim(t *testing.T, fix string, before *analyzers.Finding, after *analyzers.Analysis) {
	t.Helper()
	for _, f := range after.Findings() {
		claims := slices.ContainsFunc([]string{"the command", "is named", "although"}, func(words string) bool {
			return strings.Contains(f.Message, words)
		})
		onSameOutput := f.Rule == before.Rule && f.Span.End-f.Span.Start == before.Span.End-before.Span.Start
		alone := !slices.ContainsFunc(after.Findings(), func(g *analyzers.Finding) bool {
			return g != f && g.Rule == f.Rule
		})
		if claims && onSameOutput && alone && f.Message != before.Message {
			t.Errorf("after %s: %s", fix, f.Message)
		}
	}
}

func hoverOn(t *testing.T, a *analyzers.Analysis, text string) analyzers.Hover {
	t.Helper()
	hover, ok := a.Hover(strings.Index(a.Document().Text, text))
	if !ok {
		t.Fatalf("no hover on %q", text)
	}
	return hover
}

func TestAHoverGivesCauseAndRemedyAndLeavesThePageToItsLink(t *testing.T) {
	a := analyzeLog(t, "a.cu", `__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > n) return;
  x[i] *= 2;
}
int run(int n) {
  float *x;
  if (cudaMalloc(&x, n * sizeof(float))) return 1;
  scale<<<(n + 255) / 256, 256>>>(x, n);
  return cudaGetLastError() | cudaFree(x);
}`)
	f, hover := a.Findings()[0], hoverOn(t, a, "i > n")
	if want := "i > n is off by one, and should use >=; thread 1 of block 1 reads x[257], but x holds 257 elements " +
		"when n is 257"; f.Message != want {
		t.Errorf("message = %q", f.Message)
	}
	paragraphs := strings.Split(hover.Markdown, "\n\n")
	if len(paragraphs) != 2 || !slices.Equal(hover.Rules, []*analyzers.Rule{f.Rule}) {
		t.Errorf("hover = %+v", hover)
	}
	if !strings.Contains(f.Explanation(), "**Exceptions**") {
		t.Errorf("the full text is %s", f.Explanation())
	}
}

func TestABriefDropsWhatTheMessageSaidAndKeepsAGuess(t *testing.T) {
	f := &analyzers.Finding{
		Rule: &analyzers.Rule{Page: "# Title\n\nSummary.\n\n## What to do\n\nCall `a. b` first. " +
			strings.Repeat("More ", 90) + "words.\n\nRest."},
		Message: "the buffer is freed twice",
		Detail:  "The buffer is freed twice. Another path released it.\n\nSecond paragraph.",
		Caveat:  "The size is a guess.",
	}
	got, want := f.Brief(f.Room()),
		"Another path released it. The size is a guess.\n\nCall `a. b` first."
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSanitizersLogDoesNotAdviseTheSanitizer(t *testing.T) {
	const failure = "========= Program hit cudaErrorLaunchFailure (error 719) due to \"unspecified launch failure\" " +
		"on CUDA API call to cudaFree.\n"
	for _, text := range []string{overrun + failure, failure} {
		a := analyzeLog(t, "a.log", "========= COMPUTE-SANITIZER\n"+text)
		last := a.Findings()[len(a.Findings())-1]
		said := last.Message + last.Brief(last.Room())
		if strings.Contains(said, "compute-sanitizer") {
			t.Errorf("it says %q", said)
		}
	}
}

func TestOneFaultInAMacrosExpansionsIsOneFinding(t *testing.T) {
	a := analyzeLog(t, "a.cu", `#define EITHER(flag, ...) if (flag) { __VA_ARGS__; } else { __VA_ARGS__; }
__global__ void fill(float *x) { x[threadIdx.x] = 0; }
int run(float *x, bool a, bool b) {
  EITHER(a, EITHER(b, fill<<<1, 2048>>>(x)))
  return cudaGetLastError();
}`)
	if len(a.Findings()) != 1 {
		t.Errorf("findings = %q", summarise(a))
	}
}

func TestAFaultInAHelperIsToldOnceInTheLaunchsWords(t *testing.T) {
	a := analyzeLog(t, "a.cu", `int blocksFor(int dividend, int divisor) { return dividend / divisor; }
__global__ void fill(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 0;
}
int first(float *x, int n) { fill<<<blocksFor(n, 256), 256>>>(x, n); return cudaGetLastError(); }
int second(float *x, int m) { fill<<<blocksFor(m, 128), 128>>>(x, m); return cudaGetLastError(); }`)
	found := a.Findings()
	if len(found) != 1 || !strings.HasPrefix(found[0].Message, "blocksFor(n, 256) rounds down") {
		t.Errorf("findings = %q", summarise(a))
	}
}
