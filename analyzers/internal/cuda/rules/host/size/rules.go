// Package size holds the rules about byte counts.
package size

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{
		memsetValue, pitchMismatch, elementCountAsBytes, wrongSizeof, partlyScaledSize, copyOverrun, sizeOverflow,
	}
}
