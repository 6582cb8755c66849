package cli

import (
	"os"
	"runtime/debug"
)

// The memory, in bytes, near which garbage is collected more often.
const checkHeap, serverHeap = 900e6, 420e6

// allowHeap trades memory for time up to a limit, since the analysis of source makes much garbage.
// Go's own variables win.
func allowHeap(limit int64) {
	const growthPercent = 300
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(growthPercent)
		debug.SetMemoryLimit(limit)
	}
}
