// Package race holds the rules for threads that touch one element in no fixed order, or that fail to pass
// on a value through shared memory.
package race

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule {
	return []*check.Rule{
		sharedRace, warpLockstep, cubStorageReuse, partialResultUsed, sharedUnwritten,
		blockIndexIgnored, globalRace, barrierAcrossBlocks,
		unevenReduction,
	}
}
