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
	// The first collection comes at 4 MB for each 100 percent. Most checks of a log or a small file end before it.
	const growthPercent, firstPercent = 300, 400
	runtime.MemProfileRate = 0 // nothing reads the heap's profile, and each sample walks a deep stack
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(firstPercent)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, growthPercent)
		debug.SetMemoryLimit(limit)
	}
}
