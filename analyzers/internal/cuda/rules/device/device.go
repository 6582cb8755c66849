// Package device holds the rules for kernels and device functions.
//
// Its layers are term (forms in the thread indexes), kernel (a trace of
// accesses and barriers), witness (threads that show a fault) and scene (their
// wording). The packages of rules above them only word and repair what a witness shows.
package device

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/bounds"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/cost"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/diverge"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/index"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/race"
)

// Rules returns the rules in the order in which they run. A cause comes before
// its symptoms, so that the first rule to flag a kernel's fault names it.
func Rules() []*check.Rule {
	return slices.Concat(index.Rules(), diverge.Rules(), bounds.Rules(), race.Rules(), cost.Rules())
}
