// Package bounds holds the rules for accesses outside their arrays, or at the wrong address within them.
package bounds

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule {
	return []*check.Rule{
		aliasedSharedArrays, misalignedAccess, sharedOverrun, localOverrun, missingBoundsGuard, wrongBoundsGuard,
		bufferOverrun,
	}
}
