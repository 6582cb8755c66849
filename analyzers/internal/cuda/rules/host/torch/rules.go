// Package torch holds the rules for PyTorch extensions.
package torch

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule { return []*check.Rule{defaultStream, missingDeviceGuard} }

// mostShown bounds the findings of one rule and file that reach the Problems panel.
const mostShown = 3
