package logs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/sanitizer"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

var sanitizerPhrases = []string{
	"read of size", "write of size", "atomic of size", "__ ? of size", "race reported between", "hazard detected",
	"host api memory access error", "host api uninitialized", "unused memory in allocation", "barrier error detected",
	"= leaked", "malloc/free", "= warp ", "= illegal instruction", "= trace/breakpoint", "stack overflow", "= invalid",
	"shared or local address",
}

var sanitizerRules = map[sanitizer.Kind]*lint.Rule{
	sanitizer.Access: invalidAccess, sanitizer.Race: raceReported, sanitizer.Uninitialized: uninitializedUse,
	sanitizer.Unused:  leakReported,
	sanitizer.Barrier: barrierError, sanitizer.Leak: leakReported, sanitizer.Exception: kernelFaulted,
	sanitizer.Heap: invalidAccess,
}

func (s *scanner) readSanitizer(line logtext.Line) bool {
	rec, at, ok := sanitizer.Start(line.S)
	if !ok {
		return false
	}
	last, frames := line, []logtext.Line{line}
	for below := range line.Below() {
		if !rec.Add(below.S) {
			break
		}
		last = below
		if len(frames) < 4 {
			frames = append(frames, below)
		}
	}
	s.take(line, last)
	var site sanitizer.Site
	if len(rec.Sites) > 0 {
		site = rec.Sites[0]
	}
	key := fmt.Sprint(rec.Kind, rec.Space, site.Kernel, site.File, when(rec.Kind == sanitizer.Race, 0, site.Line),
		when(rec.Kind == sanitizer.Leak, rec.Caller, lint.Place{}))
	c := s.fault(sanitizerRules[rec.Kind], key, line.Origin, line.Span(at, len(line.S)))
	// Repeats leave room for other kernels.
	linked := site.Kernel != "" && (c != nil || len(s.kernels) < maxReferences/2)
	for _, frame := range frames {
		if at := strings.Index(frame.S, site.Kernel); linked && at >= 0 {
			s.see(lint.Measurement{Kernel: site.Kernel, Span: frame.Span(at, at+len(site.Kernel))},
				lint.Span{Start: line.Whole().Start, End: last.Whole().End})
			break
		}
	}
	if c == nil {
		return true
	}
	for _, site := range rec.Sites {
		c.locate(site.Place)
	}
	if len(rec.Sites) == 0 {
		c.locate(rec.Caller)
	}
	c.describeRecord(rec, site)
	if site.Kernel != "" && !slices.ContainsFunc(rec.Sites, func(s sanitizer.Site) bool { return s.File != "" }) {
		c.explain("The report names no line of source, because the kernel was built without `-lineinfo`.")
		c.advise = (*report).adviseLineinfo
	}
	return true
}

// where names a site in plain text.
func where(site sanitizer.Site) string {
	name := when(site.Kernel != "", holeText("", site.Kernel), "a kernel")
	if site.File == "" {
		return name
	}
	return fmt.Sprintf("%s (%s:%d)", name, site.File[strings.LastIndexAny(site.File, `/\`)+1:], site.Line)
}

func (c *cause) describeRecord(rec *sanitizer.Record, site sanitizer.Site) {
	switch rec.Kind {
	case sanitizer.Access:
		c.role = known.Fault
		c.describeAccess(rec, where(site))
	case sanitizer.Race:
		c.describeRace(rec)
	case sanitizer.Uninitialized:
		c.role, c.sourceRules = known.Harmless, strings.Fields(uninitializedRules)
		c.say("%s reads device memory that nothing has written; initialise it first", where(site))
		if rec.Operation == "" {
			c.say("a copy reads device memory that nothing has written")
			c.explain("No kernel, copy or memset has filled this part of the source. If it is padding, " +
				"or the unused end of a buffer, that is harmless.")
			c.severity = lint.Warning
		}
	case sanitizer.Unused:
		c.severity, c.role = lint.Info, known.Harmless
		c.say("part of an allocation is never written; it may be larger than it need be")
		c.advice("This is no leak and no error. Memory pools, such as PyTorch's, always have such parts.")
	case sanitizer.Barrier:
		c.role, c.sourceRules = known.Fault, strings.Fields(barrierRules)
		c.say("in %s, only some of the threads reach a barrier that all must reach", where(site))
		if !strings.Contains(rec.Title, "Divergent") {
			c.say("in %s, a barrier is misused: %s", where(site),
				holeText("", strings.Trim(strings.TrimPrefix(rec.Title, "Barrier error detected"), ". ")))
			c.explain("With `__syncwarp` and the `_sync` functions, each calling thread must be in the mask. " +
				"A `cuda::barrier` must be initialised before it is used.")
		}
	case sanitizer.Leak:
		c.role, c.sourceRules = known.Vague|known.Harmless, strings.Fields(leakRules)
		release := when(holds(rec.Allocator, "Host"), "cudaFreeHost",
			when(holds(rec.Allocator, "Graphics"), "cudaGraphicsUnregisterResource", "cudaFree"))
		c.say("an allocation of %s is never released with %s", logtext.Counted(rec.Size, "byte"), release)
	case sanitizer.Heap:
		c.role = known.Fault
		c.say("%s misuses the device heap: %s", where(site), holeText("", rec.Title))
		c.explain("In a kernel, `free` takes only a pointer from a kernel's `malloc`, and only once. " +
			"The heap is 8 MiB unless `cudaLimitMallocHeapSize` is raised.")
	case sanitizer.Exception:
		c.role = known.Fault | known.Symptom
		c.say("%s stopped on an exception: %s", where(site), holeText("", rec.Title))
		c.explain("A trap or an assert is the kernel's own check failing. A stack overflow comes from recursion or " +
			"large local arrays; `cudaLimitStackSize` sets the limit. " +
			"An illegal instruction or address usually comes from a bad pointer, or from code built for another " +
			"architecture.")
	}
}

// describeAccess tells the kinds of bad address apart by where they lie.
func (c *cause) describeAccess(rec *sanitizer.Record, who string) {
	const (
		nullPage = 64 << 10
		// nearby is farther than a missing guard or an index that is off by a row would reach, and wild than any 32-bit
		// index.
		nearby, wild = 64 << 10, 1 << 36
	)
	verb := map[string]string{"read": "reads", "write": "writes", "atomic": "updates", "": "accesses"}[rec.Operation]
	allocation := logtext.Counted(rec.Allocation, "byte")
	c.sourceRules = strings.Fields(badAccessRules)
	switch {
	case rec.Misaligned || strings.Contains(rec.Title, "Misaligned"):
		c.say("%s %s a misaligned address", who, verb)
		c.explain("The address of an access must be a multiple of its size. Look for a pointer cast to a wider " +
			"type, such as `float4`, at an offset that is not aligned.")
	case rec.Space == "shared" || strings.Contains(rec.Title, "Shared"):
		c.sourceRules = strings.Fields(sharedOverrunRules)
		c.say("%s %s out of bounds in shared memory", who, verb)
		c.explain("The block may have more threads than the shared array has elements, or an index may lack a " +
			"bounds check. For `extern __shared__`, the launch's third argument must give the size in bytes.")
	case rec.Space == "local":
		c.say("%s %s out of bounds in a local array, or overflows its stack", who, verb)
	case rec.HasAddress && rec.Address < nullPage:
		c.say("%s %s through a null pointer (address %#x)", who, verb, rec.Address)
		c.explain("The pointer was never allocated, its allocation failed unchecked, or a structure was copied to " +
			"the device without it.")
	case rec.Side == "after" && rec.Distance <= nearby, rec.Side == "inside" && rec.Allocation > 0:
		c.say("%s %s just past the end of an allocation of %s; a bounds check is probably missing", who, verb,
			allocation)
		c.explain("When the grid is rounded up, the last threads need a guard such as `if (i < n)`. " +
			"Otherwise a loop is off by one, or the allocation was sized in elements, not bytes.")
	case rec.Side == "before" && rec.Distance <= nearby:
		c.say("%s %s %s before an allocation of %s", who, verb, logtext.Counted(rec.Distance, "byte"), allocation)
		c.explain("The index is probably negative, as at the edge of a stencil. It may also have run past the end " +
			"of another buffer, or that buffer was freed.")
	case rec.Distance >= wild:
		c.sourceRules = strings.Fields(hostPointerRules)
		c.say("%s %s %s away from any allocation, probably through a host pointer or a wild one", who, verb,
			logtext.Bytes(rec.Distance))
		c.explain("No ordinary index reaches so far. Pass memory from `cudaMalloc`, and check the pointers inside " +
			"structures. An uninitialised or overwritten pointer looks the same.")
	default:
		c.say("%s %s out of bounds%s", who, verb,
			when(rec.Side != "", fmt.Sprintf(", %s %s an allocation of %s", logtext.Bytes(rec.Distance), rec.Side,
				allocation), ""))
		c.explain("The address is in no live allocation. Check the index, its bounds check and whether it overflows " +
			"`int`, and that the pointer is a device pointer that has not been freed.")
	}
	if rec.Thread != "" {
		c.explain("It was first reported for thread %s of block %s.", markdown.Text(rec.Thread),
			markdown.Text(rec.Block))
	}
}

func (c *cause) describeRace(rec *sanitizer.Record) {
	c.role, c.sourceRules = known.Harmless, strings.Fields(raceRules)
	c.say("threads race on shared memory; a barrier is probably missing")
	if len(rec.Sites) > 1 {
		a, b := rec.Sites[0], rec.Sites[1]
		other := when(b.Line > 0 && b.File == a.File, fmt.Sprintf("on line %d", b.Line), "by another thread")
		c.say("a %s of shared memory in %s races with a %s %s; a barrier is probably missing",
			strings.ToLower(a.Operation), where(a), strings.ToLower(b.Operation), other)
	}
	if level := strings.ToLower(rec.Title); strings.HasPrefix(level, "warn") || strings.HasPrefix(level, "info") {
		c.severity = lint.Warning
		c.remedy = "Put `__syncwarp()` between the accesses."
		c.explain("racecheck gives only a warning when the threads are in one warp, " +
			"but since Volta a warp need not run in lockstep.")
	} else {
		c.remedy = "Put `__syncthreads()` between the two accesses. A loop needs a second one at its end, " +
			"before the next iteration overwrites what is still being read."
		c.explain("Which access comes first is up to the scheduler, so the result can change from run to run.")
	}
}

// adviseLineinfo offers to add -lineinfo to the build of the program that was checked.
func (r *report) adviseLineinfo(f *lint.Finding) {
	app := r.runOf(f, profiler.Sanitizer, "").app
	for _, s := range r.everyScript() {
		for _, b := range nvcc.Builds(s) {
			if b.LacksLines() && (len(app) == 0 || b.Makes(app[0])) {
				r.offer(f, "Build with -lineinfo", b.Span(), []lint.Edit{b.AddLines()})
			}
		}
	}
}
