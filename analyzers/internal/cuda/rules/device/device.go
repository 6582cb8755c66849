// Package device holds the rules for kernels and device functions.
//
// They build on term (symbolic expressions), simt (a trace of accesses and barriers), witness (the search for threads
// that exhibit a fault) and kernelpass (caching and wording). Most rules only describe and fix what package witness
// finds.
package device

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/bounds"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/calls"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/cost"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/diverge"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/index"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/race"
)

// Rules returns the rules in the order in which they run. A cause comes before
// its symptoms, so that the first rule to flag a kernel's fault names it.
func Rules() []*check.Rule {
	return slices.Concat(index.Rules(), diverge.Rules(), bounds.Rules(), race.Rules(), calls.Rules(), cost.Rules())
}
