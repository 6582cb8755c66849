// Package calls holds the rules for the functions that device code calls.
package calls

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule { return []*check.Rule{hostCallOnDevice} }
