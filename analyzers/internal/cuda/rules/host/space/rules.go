// Package space holds the rules about where memory lives, and who may touch it.
package space

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{
		missingAddressOf, addressOfPointer, memcpyDirection, symbolAsPointer, devicePointerOnHost, hostPointerOnDevice,
		managedBeforeSync,
	}
}

// offloads reports whether OpenACC or OpenMP directives make some of the file's plain code or pointers the device's.
func offloads(p *check.Pass) bool {
	return p.Tree.Mentions("pragma") && p.Tree.Mentions("acc", "omp") &&
		p.Tree.Mentions("deviceptr", "use_device", "is_device_ptr", "has_device_addr", "use_device_ptr",
			"use_device_addr")
}
