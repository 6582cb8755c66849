package sanitizer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// releaserOf returns the function that releases what an allocator returned.
func releaserOf(allocator string) string {
	switch {
	case strings.Contains(allocator, "Host"):
		return "cudaFreeHost"
	case strings.Contains(allocator, "Graphics"):
		return "cudaGraphicsUnregisterResource"
	}
	return "cudaFree"
}

// verbs gives the verb for each operation in a record.
var verbs = map[string]string{"read": "reads", "write": "writes", "atomic": "updates", "": "accesses"}

// where names a site in plain text.
func where(site Site) string {
	name := cmp.Or(logtext.Clip(site.Kernel), "a kernel")
	if site.File == "" {
		return name
	}
	return fmt.Sprintf("%s (%s:%d)", name, site.File[strings.LastIndexAny(site.File, `/\`)+1:], site.Line)
}

func describeRecord(c *record.Cause, rec *Record, site Site) {
	switch rec.Kind {
	case Access:
		c.Role = record.Fault
		describeAccess(c, rec, where(site))
	case Race:
		describeRace(c, rec)
	case Uninitialized:
		c.Role, c.SourceRules = record.Harmless, strings.Fields(rules.UninitializedRules)
		c.Say("%s reads device memory that nothing has written; initialise it first", where(site))
		if rec.Operation == "" {
			c.Say("a copy reads device memory that nothing has written")
			c.Explain("No kernel, copy or memset has filled this part of the source. If it is padding, " +
				"or the unused end of a buffer, that is harmless.")
			c.Severity = lint.Warning
		}
	case Unused:
		c.Severity, c.Role = lint.Info, record.Harmless
		c.Say("part of an allocation is never written; it may be larger than it need be")
		c.Advise("This is no leak and no error. Memory pools, such as PyTorch's, always have such parts.")
	case Barrier:
		c.Role, c.SourceRules = record.Fault, strings.Fields(rules.BarrierRules)
		c.Say("in %s, only some of the threads reach a barrier that all must reach", where(site))
		if !strings.Contains(rec.Title, "Divergent") {
			c.Say("in %s, a barrier is misused: %s", where(site),
				logtext.Clip(strings.Trim(strings.TrimPrefix(rec.Title, "Barrier error detected"), ". ")))
			c.Explain("With `__syncwarp` and the `_sync` functions, each calling thread must be in the mask. " +
				"A `cuda::barrier` must be initialised before it is used.")
		}
	case Leak:
		c.Role, c.SourceRules = record.Vague|record.Harmless, strings.Fields(rules.LeakRules)
		release := releaserOf(rec.Allocator)
		c.Say("an allocation of %s is never released with %s", figure.Counted(rec.Size, "byte"), release)
	case HostFault:
		c.Role, c.SourceRules = record.Fault, strings.Fields(rules.ManagedRules)
		c.Say("the host %s managed memory, probably while a kernel is running", verbs[rec.Operation])
		c.Advise("Without concurrent managed access, as on Windows, on Jetson and before Pascal, the host may not " +
			"touch it until the GPU is idle. Call `cudaDeviceSynchronize` first, or attach the memory to a stream.")
	case Heap:
		c.Role = record.Fault
		c.Say("%s misuses the device heap: %s", where(site), logtext.Clip(rec.Title))
		c.Explain("In a kernel, `free` takes only a pointer from a kernel's `malloc`, and only once. " +
			"The heap is 8 MiB unless `cudaLimitMallocHeapSize` is raised.")
	case Exception:
		c.Role = record.Fault | record.Symptom
		c.Say("%s stopped on an exception: %s", where(site), logtext.Clip(rec.Title))
		c.Explain("A trap or an assert is the kernel's own check failing. A stack overflow comes from recursion or " +
			"large local arrays; `cudaLimitStackSize` sets the limit. " +
			"An illegal instruction or address usually comes from a bad pointer, or from code built for another " +
			"architecture.")
	}
}

// describeAccess tells the kinds of bad address apart by where they lie.
func describeAccess(c *record.Cause, rec *Record, who string) {
	const (
		// A missing guard, or an index that is off by a row, stays within nearby bytes. No 32-bit index reaches wild.
		nearby, wild = 64 << 10, 1 << 36
	)
	verb := verbs[rec.Operation]
	allocation := figure.Counted(rec.Allocation, "byte")
	c.SourceRules = strings.Fields(rules.BadAccessRules)
	kind, classified := classifyAddress(rec)
	switch {
	case rec.Misaligned || strings.Contains(rec.Title, "Misaligned"):
		c.Say("%s %s a misaligned address", who, verb)
		c.Explain("The address of an access must be a multiple of its size. Look for a pointer cast to a wider " +
			"type, such as `float4`, at an offset that is not aligned.")
	case rec.Space == "shared" || strings.Contains(rec.Title, "Shared"):
		c.SourceRules = strings.Fields(rules.SharedOverrunRules)
		c.Say("%s %s out of bounds in shared memory", who, verb)
		c.Explain("The block may have more threads than the shared array has elements, or an index may lack a " +
			"bounds check. For `extern __shared__`, the launch's third argument must give the size in bytes.")
	case rec.Space == "local":
		c.Say("%s %s out of bounds in a local array, or overflows its stack", who, verb)
	case classified:
		c.SourceRules = strings.Fields(kind.sourceRules)
		c.Say("%s %s through %s", who, verb, kind.gist)
		c.Explain("%s", kind.advice)
	case rec.Side == "after" && rec.Distance <= nearby, rec.Side == "inside" && rec.Allocation > 0:
		c.Say("%s %s just past the end of an allocation of %s; a bounds check is probably missing", who, verb,
			allocation)
		c.Explain("When the grid is rounded up, the last threads need a guard such as `if (i < n)`. " +
			"Otherwise a loop is off by one, or the allocation was sized in elements, not bytes.")
	case rec.Side == "before" && rec.Distance <= nearby:
		c.Say("%s %s %s before an allocation of %s", who, verb, figure.Counted(rec.Distance, "byte"), allocation)
		c.Explain("The index is probably negative, as at the edge of a stencil. It may also have run past the end " +
			"of another buffer, or that buffer was freed.")
	case rec.Distance >= wild:
		c.SourceRules = strings.Fields(rules.HostPointerRules)
		c.Say("%s %s %s away from any allocation, probably through a host pointer or a wild one", who, verb,
			figure.Bytes(rec.Distance))
		c.Explain("No ordinary index reaches so far. Pass memory from `cudaMalloc`, and check the pointers inside " +
			"structures. An uninitialised or overwritten pointer looks the same.")
	default:
		c.Say("%s %s out of bounds", who, verb)
		if rec.Side != "" {
			c.Message += fmt.Sprintf(", %s %s an allocation of %s", figure.Bytes(rec.Distance), rec.Side, allocation)
		}
		c.Explain("The address is in no live allocation. Check the index, its bounds check and whether it overflows " +
			"`int`, and that the pointer is a device pointer that has not been freed.")
	}
	if rec.Thread != "" {
		c.Explain("It was first reported for thread %s of block %s.", markdown.Text(rec.Thread),
			markdown.Text(rec.Block))
	}
}

func describeRace(c *record.Cause, rec *Record) {
	c.Role, c.SourceRules = record.Harmless, strings.Fields(rules.RaceRules)
	c.Say("threads race on shared memory; a barrier is probably missing")
	if len(rec.Sites) > 1 {
		a, b := rec.Sites[0], rec.Sites[1]
		other := "by another thread"
		if b.Line > 0 && b.File == a.File {
			other = fmt.Sprintf("on line %d", b.Line)
		}
		c.Say("a %s of shared memory in %s races with a %s %s; a barrier is probably missing",
			strings.ToLower(a.Operation), where(a), strings.ToLower(b.Operation), other)
	}
	level := strings.ToLower(rec.Title)
	if strings.HasPrefix(level, "warn") || strings.HasPrefix(level, "info") {
		c.Severity = lint.Warning
		c.Remedy = "Put `__syncwarp()` between the accesses."
		c.Explain("racecheck gives only a warning when the threads are in one warp, " +
			"but since Volta a warp need not run in lockstep.")
	} else {
		c.Remedy = "Put `__syncthreads()` between the two accesses. A loop needs a second one at its end, " +
			"before the next iteration overwrites what is still being read."
		c.Explain("Which access comes first is up to the scheduler, so the result can change from run to run.")
	}
}
