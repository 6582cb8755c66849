// Package diverge holds the rules for barriers and warp operations that only some threads reach.
package diverge

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule {
	return []*check.Rule{divergentBarrier, warpMaskMismatch, shuffleAbsentLane, gridSyncNotCooperative}
}
