package analyzers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

const tritonImports = "import torch\nimport triton\nimport triton.language as tl\n"

// tritonAttention is a tuned kernel with its launch. Each "@@" takes a number.
const tritonAttention = `
@triton.autotune([triton.Config({"BM": size, "BN": 64}) for size in (32, 64)], key=["rows"])
@triton.jit
def attend@@(q, k, v, out, stride_b, stride_r, rows, dim, scale, CAUSAL: tl.constexpr,
             BM: tl.constexpr, BN: tl.constexpr, BD: tl.constexpr):
    batch = tl.program_id(1).to(tl.int64) * stride_b
    r = tl.program_id(0) * BM + tl.arange(0, BM)
    d = tl.arange(0, BD)
    own = (r[:, None] < rows) & (d[None, :] < dim)
    query = tl.load(q + batch + r[:, None] * stride_r + d[None, :], mask=own, other=0.0)
    top = tl.full([BM], float("-inf"), tl.float32)
    total = tl.zeros([BM], tl.float32)
    acc = tl.zeros([BM, BD], tl.float32)
    for start in range(0, rows, BN):
        c = start + tl.arange(0, BN)
        at = batch + c[:, None] * stride_r + d[None, :]
        inside = (c[:, None] < rows) & (d[None, :] < dim)
        scores = tl.dot(query, tl.trans(tl.load(k + at, mask=inside, other=0.0))) * scale
        scores = tl.where(c[None, :] < rows, scores, float("-inf"))
        if CAUSAL:
            scores = tl.where(r[:, None] >= c[None, :], scores, float("-inf"))
        new = tl.maximum(top, tl.max(scores, axis=1))
        weights = tl.exp(scores - new[:, None])
        total = total * tl.exp(top - new) + tl.sum(weights, axis=1)
        acc = acc * tl.exp(top - new)[:, None] + tl.dot(weights, tl.load(v + at, mask=inside, other=0.0))
        top = new
    tl.store(out + batch + r[:, None] * stride_r + d[None, :], acc / total[:, None], mask=own)

def attention@@(q, k, v, causal):
    batches, rows, dim = q.shape
    assert q.stride() == k.stride() == v.stride()
    out = torch.empty_like(q)
    grid = lambda meta: (triton.cdiv(rows, meta["BM"]), batches)
    attend@@[grid](q, k, v, out, q.stride(0), q.stride(1), rows, dim, dim**-0.5, causal,
                   BD=triton.next_power_of_2(dim))
    return out
`

func analyzeTriton(t testing.TB, code string) *analyzers.Analysis {
	t.Helper()
	return analyze(t, &analyzers.Document{Path: "a.py", Text: tritonImports + code}, analyzers.Options{})
}

func TestTritonCoverage(t *testing.T) {
	stats := analyzeTriton(t, strings.ReplaceAll(tritonAttention, "@@", "")+`
from elsewhere import place

@triton.jit
def helper(x):
    return x

@triton.jit
def unlaunched(x):
    tl.store(x + place(tl.program_id(0)), helper(0))
`).Stats()
	if stats.Kernels != 2 || stats.DeviceFunctions != 1 || stats.Functions != 1 || len(stats.Coverage) != 2 {
		t.Fatalf("stats = %+v", stats)
	}
	checked := []string{"1 launch", "the masks and offsets of 4 accesses"}
	if !slices.Equal(stats.Coverage[0].Checked, checked) {
		t.Errorf("checked %q, want %q", stats.Coverage[0].Checked, checked)
	}
	hover := stats.Coverage[1].Markdown()
	for _, gap := range []string{"launch not found", "some accesses", "the code of place"} {
		if !strings.Contains(hover, gap) {
			t.Errorf("%q is missing from %q", gap, hover)
		}
	}
}

// TestTritonWhileTyping leaves out the rest of a line at each place in turn. No rule may panic.
func TestTritonWhileTyping(t *testing.T) {
	code := strings.ReplaceAll(tritonAttention, "@@", "")
	for i := range code {
		head, rest := code[:i], code[i+strings.IndexByte(code[i:], '\n'):]
		line := head[strings.LastIndexByte(head, '\n')+1:]
		analyzeTriton(t, head+strings.Repeat(")", max(strings.Count(line, "(")-strings.Count(line, ")"), 0))+rest)
	}
}

// BenchmarkTritonKeystroke analyses a file of 3,000 lines, as each edit of it does.
func BenchmarkTritonKeystroke(b *testing.B) {
	var code strings.Builder
	for i := range 3000/strings.Count(tritonAttention, "\n") + 1 {
		code.WriteString(strings.ReplaceAll(tritonAttention, "@@", fmt.Sprint(i)))
	}
	for b.Loop() {
		findings := analyzeTriton(b, code.String()).Findings()
		if len(findings) > 0 {
			b.Fatal(findings[0].Message)
		}
	}
}
