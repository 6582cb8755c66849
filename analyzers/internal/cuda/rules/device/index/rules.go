// Package index holds the rules for the formulas that give each thread its elements.
package index

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule {
	return []*check.Rule{
		wrongGridSize, threadIndexSlip, rowStrideSlip, gridStrideSlip, gridStrideReturn, indexOverflow,
	}
}
