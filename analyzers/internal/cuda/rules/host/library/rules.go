// Package library holds the rules about what cuBLAS, cuFFT, cuSPARSE, CUB and Thrust require of their callers.
// They know no function by name: the catalog's contracts say what each argument is.
package library

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{
		wrongMatrixLayout, wrongScalarType, fftPlanMismatch, libraryOverrun, libraryAliasing, cubBlockSize,
		cubStorageMissing,
	}
}
