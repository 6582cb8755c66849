package ownership_test

import (
	"slices"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/ownership"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func TestUseAt(t *testing.T) {
	for code, want := range map[string]ownership.Use{
		"work(x);":                            ownership.Named,
		"cudaFree(y); work(x);":               ownership.Named,
		"void destroy() const { work(x); }":   ownership.Named,
		"cudaMalloc(&y, x);":                  ownership.Named,
		"err = cudaMalloc((void **)&s.x, n);": ownership.Allocated,
		"return x;":                           ownership.Read,
		"n = x[0];":                           ownership.Read,
		"pair = {y, x};":                      ownership.Read,
		"p = s->x;":                           ownership.Kept,
		"for (auto p : x) work(p);":           ownership.Kept,
		"all.push_back(x);":                   ownership.Kept,
		"CHECK(cudaFree(s.x));":               ownership.Released,
		"pool.release<float>(stream, x);":     ownership.Released,
		"delete[] x;":                         ownership.Released,
	} {
		tokens := token.Scan(code).Tokens
		got := ownership.UseAt(tokens, slices.IndexFunc(tokens, func(t token.Token) bool { return t.Text == "x" }))
		if got != want {
			t.Errorf("%s: got %d, want %d", code, got, want)
		}
	}
}
