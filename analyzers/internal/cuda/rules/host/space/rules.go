// Package space holds the rules about where memory lives, and who may touch it.
package space

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{
		missingAddressOf, addressOfPointer, memcpyDirection, symbolAsPointer, devicePointerOnHost, hostPointerOnDevice,
		arrayAsPointer, managedBeforeSync, deviceMemoryUnwritten,
	}
}

// offloads reports whether OpenACC or OpenMP directives make some of the file's plain code or pointers the device's.
func offloads(p *check.Pass) bool {
	return p.Tree.Mentions("pragma") && p.Tree.Mentions("acc", "omp") &&
		p.Tree.Mentions("deviceptr", "use_device", "is_device_ptr", "has_device_addr", "use_device_ptr",
			"use_device_addr")
}

// mayRunOnDevice reports whether a frame's function is __host__ __device__, so that its code may be for the device.
func mayRunOnDevice(frame *hostflow.Frame) bool { return frame.Func.Specs.Has(syntax.Device) }
