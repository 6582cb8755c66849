// Package cost holds the rules and the hovers for what makes a correct kernel slow.
package cost

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule { return []*check.Rule{stridedAccess, bankConflict, accidentalDouble} }
