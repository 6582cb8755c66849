package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// The memory, in bytes, near which garbage is collected more often.
const checkHeap, serverHeap = 900e6, 420e6

// allowHeap trades memory for time up to a limit, since an analysis makes much garbage.
// Go's own variables win.
func allowHeap(limit int64) {
	const growthPercent = 300
	runtime.MemProfileRate = 0 // nothing reads the heap's profile, and each sample walks a deep stack
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(growthPercent)
		debug.SetMemoryLimit(limit)
	}
}
