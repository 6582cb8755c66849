package profile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

// A Bottleneck is what holds a run back.
type Bottleneck int

// The bottlenecks.
const (
	Transfers Bottleneck = iota
	Launches
	Allocations
	PageFaults
)

// A Diagnosis is one bottleneck, with the numbers that show it.
type Diagnosis struct {
	Bottleneck Bottleneck
	// Row is the one with the most time among those that show it.
	Row int
	// Message is plain text, and Detail is Markdown.
	Message, Detail string
}

const (
	// leastTime is the duration below which a run is too short to diagnose.
	leastTime = time.Millisecond
	// tinyKernel is about what a launch costs the host.
	tinyKernel    = 10 * time.Microsecond
	manyLaunches  = 1000
	manyRequests  = 100
	manyMigration = 1000
)

// A total adds up some rows.
type total struct {
	sum Row
	// largest is the index of the one with the most time.
	largest int
}

func of(kinds ...Kind) func(Row) bool {
	return func(r Row) bool { return slices.Contains(kinds, r.Kind) }
}

func calls(prefixes ...string) func(Row) bool {
	return func(r Row) bool {
		return r.Kind == Call && !strings.Contains(r.Name, "Async") &&
			slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(r.Name, p) })
	}
}

func (t *Table) sum(counts func(Row) bool) (sum total) {
	for i, r := range t.Rows {
		if !counts(r) {
			continue
		}
		if sum.sum.Calls == 0 || r.Time > t.Rows[sum.largest].Time {
			sum.largest = i
		}
		sum.sum.Time, sum.sum.Calls, sum.sum.Max = sum.sum.Time+r.Time, sum.sum.Calls+r.Calls, max(sum.sum.Max, r.Max)
	}
	return sum
}

// Diagnose returns the run's bottlenecks.
func (t *Table) Diagnose() (all []Diagnosis) {
	kernels, copies, migrations := t.sum(of(Kernel)), t.sum(of(Copy)), t.sum(of(Migration))
	work := max(kernels.sum.Time, t.GPUTime-copies.sum.Time) // a footer counts the rows that a table leaves out
	if kernels.sum.Calls > 0 && copies.sum.Time > work && copies.sum.Time >= leastTime {
		all = append(all, t.transfers(copies, work))
	}
	small := t.sum(of(Activity))
	if small.sum.Calls >= manyLaunches && small.sum.average() < tinyKernel && small.sum.Time > work {
		all = append(all, Diagnosis{Launches, small.largest,
			fmt.Sprintf("launch-bound: %s tiny copies or memsets on the GPU, of %s on average, outweigh the kernels",
				figure.Grouped(small.sum.Calls), figure.Duration(small.sum.average())),
			"Do them in one call, such as `cudaMemcpy2D`, or in a kernel."})
	} else if kernels.sum.Calls >= manyLaunches && work < time.Duration(kernels.sum.Calls*float64(tinyKernel)) {
		d := Diagnosis{Launches, kernels.largest,
			fmt.Sprintf("launch-bound: %s kernels run for %s on average, no longer than it takes to launch one",
				figure.Grouped(kernels.sum.Calls), figure.Duration(kernels.sum.average())), ""}
		if launches := t.sum(calls("cudaLaunch", "cuLaunch")); launches.sum.Calls > 0 {
			d.Detail = fmt.Sprintf("The host spent %s in launch calls, for %s of work on the GPU.",
				figure.Duration(launches.sum.Time), figure.Duration(work))
		}
		if t.sum(calls("cudaGraphLaunch", "cuGraphLaunch")).sum.Calls == 0 {
			all = append(all, d)
		}
	}
	// The slowest request may have created the context.
	requests := t.sum(calls("cudaMalloc", "cudaHostAlloc", "cudaHostRegister", "cuMemAlloc", "cuMemHostAlloc"))
	frees := t.sum(calls("cudaFree", "cudaHostUnregister", "cuMemFree"))
	spent := requests.sum.Time - requests.sum.Max
	if requests.sum.Calls >= manyRequests &&
		frees.sum.Calls >= manyRequests &&
		spent > max(t.gpuTime()/10, leastTime) {
		all = append(all, Diagnosis{Allocations, requests.largest,
			fmt.Sprintf("memory is allocated in the hot path: %s allocations took %s; allocate once and reuse",
				figure.Grouped(requests.sum.Calls), figure.Duration(spent)),
			fmt.Sprintf("That leaves out the slowest call. The %s frees took %s more, which can include waiting for "+
				"the GPU.", figure.Grouped(frees.sum.Calls), figure.Duration(frees.sum.Time))})
	}
	if migrations.sum.Calls >= manyMigration &&
		migrations.sum.Time/time.Duration(migrations.sum.Calls) < 5*tinyKernel &&
		migrations.sum.Time > work/10 {
		all = append(all, Diagnosis{PageFaults, migrations.largest,
			fmt.Sprintf("managed memory moved in %s small pieces, taking %s, which points to page faults; prefetch it",
				figure.Grouped(migrations.sum.Calls), figure.Duration(migrations.sum.Time)), ""})
	}
	return all
}

func (t *Table) transfers(copies total, work time.Duration) Diagnosis {
	d := Diagnosis{Transfers, copies.largest,
		fmt.Sprintf("transfers outweigh the kernels: %s of copying between host and GPU, for %s of compute",
			figure.Duration(copies.sum.Time), figure.Duration(work)), ""}
	switch name := t.Rows[copies.largest].Name; {
	case copies.sum.Calls >= manyRequests && copies.sum.average() < tinyKernel:
		d.Detail = fmt.Sprintf("The %s copies take %s on average, which is mostly overhead. Batch them into fewer, "+
			"larger ones.", figure.Grouped(copies.sum.Calls), figure.Duration(copies.sum.average()))
	case strings.Contains(name, "Pageable"):
		d.Detail = "The host's side is pageable memory, which is staged through another buffer. Pin it (`pin_memory`)."
	}
	return d
}
