// Package launch holds the rules about the shape of a launch, and its hover.
package launch

import (
	"embed"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{
		streamAsSharedSize, gridBlockSwapped, launchOverLimit, dynamicSharedSize,
		kernelArgumentMismatch, unboundedLaunchSize,
	}
}

var axes = [...]string{"x", "y", "z"}

// shapeText returns a grid or a block as "64 × 32", without the dimensions of 1 at its end.
func shapeText(p *check.Pass, s hostflow.Shape) string {
	dims := s.Dims[:]
	for len(dims) > 1 && dims[len(dims)-1].Is(1) {
		dims = dims[:len(dims)-1]
	}
	parts := make([]string, len(dims))
	for i, n := range dims {
		parts[i] = p.Words.Amount(n.Poly, nil)
		if strings.ContainsAny(parts[i], "?…") {
			return p.Words.Code(s.Expr)
		}
	}
	return strings.Join(parts, " × ")
}
