package profile

import (
	"fmt"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	// leastTime is the duration below which a run is too short to diagnose.
	leastTime = time.Millisecond
	// tinyKernel is about what a launch costs the host.
	tinyKernel     = 10 * time.Microsecond
	manyLaunches   = 1000
	manyRequests   = 100
	manyMigrations = 1000
)

// diagnoseTotals finds what shows without a timeline. It cannot know what overlaps, so it gives no shares.
func diagnoseTotals(r *Run) (causes []Cause) {
	// A footer counts the rows that a table leaves out.
	work := max(r.sum(ofKind(Kernel)).Time, r.GPUTime-r.sum(ofKind(Copy)).Time)
	for _, find := range []func(*Run, time.Duration) (Cause, bool){
		totalTransfers, totalLaunches, totalAllocations, totalPageFaults,
	} {
		c, ok := find(r, work)
		if ok {
			causes = append(causes, c)
		}
	}
	return causes
}

func totalTransfers(r *Run, work time.Duration) (Cause, bool) {
	copies := r.sum(ofKind(Copy))
	c := Cause{
		Bottleneck: Transfers, Title: "transfers", Gain: copies.Time, Mark: copies.Mark,
		Message: fmt.Sprintf("transfers outweigh the kernels: %s of copying between host and GPU, for %s of compute",
			figure.Duration(copies.Time), figure.Duration(work)),
	}
	switch {
	case copies.Calls >= manyRequests && copies.Average() < tinyKernel:
		c.Detail = fmt.Sprintf("The %s copies take %s on average, which is mostly overhead. Batch them into fewer, "+
			"larger ones.", figure.Grouped(copies.Calls), figure.Duration(copies.Average()))
	case strings.Contains(copies.Name, "Pageable"):
		c.Detail = "The host's side is pageable memory, which is staged through another buffer. Pin it (`pin_memory`)."
	}
	return c, r.sum(ofKind(Kernel)).Calls > 0 && copies.Time > work && copies.Time >= leastTime
}

func totalLaunches(r *Run, work time.Duration) (Cause, bool) {
	c := Cause{Bottleneck: LaunchBound, Title: "tiny launches"}
	small, kernels := r.sum(ofKind(Activity)), r.sum(ofKind(Kernel))
	if small.Calls >= manyLaunches && small.Average() < tinyKernel && small.Time > work {
		c.Message = fmt.Sprintf("launch-bound: %s tiny copies or memsets on the GPU, of %s on average, outweigh the "+
			"kernels", figure.Grouped(small.Calls), figure.Duration(small.Average()))
		c.Detail = "Do them in one call, such as `cudaMemcpy2D`, or in a kernel."
		c.Gain, c.Mark = small.Time, small.Mark
		return c, true
	}
	c.Message = fmt.Sprintf("launch-bound: %s kernels run for %s on average, no longer than it takes to launch one",
		figure.Grouped(kernels.Calls), figure.Duration(kernels.Average()))
	c.Mark, c.Places = kernels.Mark, []lint.Place{{Kernel: kernelname.Name(kernels.Name)}}
	launches := r.sum(callsOf(catalog.LaunchingCalls))
	if launches.Calls > 0 {
		c.Gain = launches.Time
		c.Detail = fmt.Sprintf("The host spent %s in launch calls, for %s of work on the GPU.",
			figure.Duration(launches.Time), figure.Duration(work))
	}
	return c, kernels.Calls >= manyLaunches && work < time.Duration(kernels.Calls*float64(tinyKernel)) &&
		r.sum(callsOf(catalog.GraphLaunches)).Calls == 0
}

func totalAllocations(r *Run, _ time.Duration) (Cause, bool) {
	requests, frees := r.sum(callsOf(catalog.AllocatingCalls)), r.sum(callsOf(catalog.FreeingCalls))
	spent := requests.Time - requests.Max // the slowest may have created the context
	c := Cause{
		Bottleneck: Allocations, Title: "allocation in the loop", Gain: spent, Mark: requests.Mark,
		Message: fmt.Sprintf("memory is allocated in the hot path: %s allocations took %s; allocate once and reuse",
			figure.Grouped(requests.Calls), figure.Duration(spent)),
		Detail: fmt.Sprintf("That leaves out the slowest call. The %s frees took %s more, which can include waiting "+
			"for the GPU.", figure.Grouped(frees.Calls), figure.Duration(frees.Time)),
	}
	return c, min(requests.Calls, frees.Calls) >= manyRequests && spent > max(r.BusyTime()/10, leastTime)
}

func totalPageFaults(r *Run, work time.Duration) (Cause, bool) {
	moved := r.sum(ofKind(Migration))
	c := Cause{
		Bottleneck: PageFaults, Title: "page faults", Gain: moved.Time, Mark: moved.Mark,
		Message: fmt.Sprintf("managed memory moved in %s small pieces, taking %s, which points to page faults; "+
			"prefetch it", figure.Grouped(moved.Calls), figure.Duration(moved.Time)),
	}
	return c, moved.Calls >= manyMigrations && moved.Average() < 5*tinyKernel && moved.Time > work/10
}
