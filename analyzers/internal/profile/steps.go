package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"time"
)

// A window is the steady part of a timeline, on the GPU that did the most.
type window struct {
	// gpu holds the work of the steps, and host the calls that queued it, which may run far ahead.
	gpu, host Interval
	// steps is 0 if nothing repeats. The window then holds all of the work.
	steps int
	// warmUp counts the steps before them that are left out.
	warmUp int
	// repeated is the kernel whose launches mark the steps, or 0 if the program marked them itself.
	repeated Name
	// work is all that ran on the device, and devices counts those that had any.
	work    []Work
	device  int16
	devices int
}

const (
	// leastRepeats is how often a kernel must run to mark steps: a warm-up, two steps, and the end of the last.
	leastRepeats = 4
	// leastCoverage is the percentage of all kernel time that those steps must hold.
	leastCoverage = 70
)

func newWindow(t *Timeline) window {
	w := busiestDevice(t)
	host, gpu := w.markedSteps(t)
	if len(gpu) < 2 {
		host, gpu = w.inferredSteps(t)
	}
	if len(gpu) < 2 {
		w.gpu = w.extent()
		w.host = Interval{min(launchTimes(t, w.work[:1])[0], w.gpu.Start), w.gpu.End}
		return w
	}
	cold := coldSteps(gpu)
	w.warmUp += cold
	w.steps = len(gpu) - 1 - cold
	w.gpu, w.host = Interval{gpu[cold], gpu[len(gpu)-1]}, Interval{host[cold], host[len(host)-1]}
	return w
}

func busiestDevice(t *Timeline) (w window) {
	times := map[int16]time.Duration{}
	for _, work := range t.work {
		times[work.Device] += work.Length()
	}
	w.work, w.devices = t.work, len(times)
	w.device = slices.MaxFunc(slices.Sorted(maps.Keys(times)), func(a, b int16) int {
		return cmp.Compare(times[a], times[b])
	})
	if w.devices > 1 {
		w.work = slices.DeleteFunc(slices.Clone(t.work), func(work Work) bool { return work.Device != w.device })
	}
	return w
}

// extent reaches from the start of the first work to the end of the last.
func (w window) extent() Interval {
	all := w.work[0].Interval
	for _, work := range w.work {
		all.End = max(all.End, work.End)
	}
	return all
}

// launchTimes returns when each piece of work was queued. For one whose call is not in the timeline, that is taken to
// be when the one before it was.
func launchTimes(t *Timeline, work []Work) []time.Duration {
	times := make([]time.Duration, len(work))
	var last time.Duration = math.MinInt64 / 2
	for i, w := range work {
		if w.call >= 0 {
			last = t.calls[w.call].Start
		}
		times[i] = last
	}
	return times
}

// markedSteps returns the bounds of the steps that the program marked. On the GPU, a step starts once the host has
// begun it and the work of the earlier steps is done.
func (w window) markedSteps(t *Timeline) (host, gpu []time.Duration) {
	var end time.Duration
	for _, r := range t.ranges {
		if r.Kind == StepRange && r.Thread == t.main {
			host, end = append(host, r.Start), r.End
		}
	}
	if host == nil {
		return nil, nil
	}
	host = append(host, end)
	gpu = slices.Clone(host)
	busy := make([]bool, len(host)) // whether the step that ends at a bound queued any work
	for i, launched := range launchTimes(t, w.work) {
		next := sort.Search(len(host), func(k int) bool { return host[k] > launched })
		if next < len(host) {
			gpu[next], busy[next] = max(gpu[next], w.work[i].End), true
		}
	}
	for k := 1; k < len(gpu); k++ {
		gpu[k] = max(gpu[k], gpu[k-1])
	}
	// The profiler may stop in a step that has only begun.
	for len(gpu) > 1 && !busy[len(gpu)-1] {
		host, gpu = host[:len(host)-1], gpu[:len(gpu)-1]
	}
	return host, gpu
}

// inferredSteps returns the bounds of the steps that the rarest regular kernel marks, less the first.
func (w *window) inferredSteps(t *Timeline) (host, gpu []time.Duration) {
	launches := map[Name][]int{}
	before := make([]time.Duration, len(w.work)+1) // the time of the kernels before each index
	for i, work := range w.work {
		before[i+1] = before[i]
		if work.Kind == Kernel {
			launches[work.Name], before[i+1] = append(launches[work.Name], i), before[i]+work.Length()
		}
	}
	var best []int
	for _, at := range launches {
		covered := percent(before[at[len(at)-1]]-before[at[0]], before[len(w.work)])
		rarer := best == nil || cmp.Or(cmp.Compare(len(at), len(best)), cmp.Compare(at[0], best[0])) < 0
		if len(at) >= leastRepeats && covered >= leastCoverage && rarer && w.isRegular(at) {
			best = at
		}
	}
	if best == nil {
		return nil, nil
	}
	w.repeated, w.warmUp = w.work[best[0]].Name, 1
	launched := launchTimes(t, w.work)
	for _, i := range best[1:] {
		host, gpu = append(host, launched[i]), append(gpu, w.work[i].Start)
	}
	return host, gpu
}

// isRegular reports whether the work at some indexes comes at about equal distances. A few launches must also come at
// about equal times, or they may be those of one pass through a model's layers.
func (w *window) isRegular(at []int) bool {
	const many = 10
	var indexes, times []float64
	for _, i := range at {
		indexes, times = append(indexes, float64(i)), append(times, float64(w.work[i].Start-w.work[0].Start))
	}
	return isEven(indexes) && (len(at) >= many || isEven(times[1:]))
}

// isEven reports whether two thirds of the distances between neighbours are within half of their mean.
func isEven(points []float64) bool {
	distances := len(points) - 1
	mean, near := (points[distances]-points[0])/float64(distances), 0
	for i := range distances {
		if math.Abs(points[i+1]-points[i]-mean) <= mean/2 {
			near++
		}
	}
	return 3*near >= 2*distances
}

// coldSteps counts the first steps that take a quarter longer than is usual, as they do while caches fill, kernels
// load and the profiler starts. It leaves at least half of the steps.
func coldSteps(bounds []time.Duration) (cold int) {
	var lengths []time.Duration
	for k := 1; k < len(bounds); k++ {
		lengths = append(lengths, bounds[k]-bounds[k-1])
	}
	usual := median(lengths[len(lengths)/2:])
	for cold < len(lengths)/2 && lengths[cold] > usual+usual/4 {
		cold++
	}
	return cold
}

// perStep divides a time among the steps.
func (w window) perStep(d time.Duration) time.Duration { return d / time.Duration(max(w.steps, 1)) }

func (w window) share(d time.Duration) float64 { return percent(d, w.gpu.Length()) }
