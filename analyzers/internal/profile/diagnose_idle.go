package profile

import (
	"fmt"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

func (a *account) slowLoader() (Cause, bool) {
	idle := &a.idle[loading]
	c := a.cause(HostBound, "a slow DataLoader", idle)
	c.Message = fmt.Sprintf("the GPU is idle for %s, waiting for the DataLoader", a.shareText(idle.time))
	owner := idle.worst().owner
	if c.Places != nil {
		c.Message += a.t.in(owner)
	}
	c.Remedy = "Give the `DataLoader` more `num_workers` and `pin_memory=True`. If it is still behind, make each " +
		"sample cheaper: decode or transform ahead of time, or on the GPU."
	return c, a.recurs(idle, leastShare)
}

// hasShortWork reports whether most of the work on the GPU is about as short as a launch.
func (a *account) hasShortWork() (usual time.Duration, count int, short bool) {
	var lengths []time.Duration
	for w := range a.steady() {
		lengths = append(lengths, w.Length())
	}
	usual = median(lengths)
	return usual, len(lengths), usual <= shortWork
}

func (a *account) slowHost() (Cause, bool) {
	idle := a.idle[computing]
	_, _, short := a.hasShortWork()
	if !short && a.recurs(&a.idle[launching], leastCommonShare) {
		idle.time, idle.count = idle.time+a.idle[launching].time, idle.count+a.idle[launching].count
	}
	c, worst := a.cause(HostBound, "slow work on the host", &idle), idle.worst()
	c.Message = fmt.Sprintf("the GPU is idle for %s, while the host works%s", a.shareText(idle.time),
		a.t.in(worst.owner))
	_, times := idle.owners()
	switch {
	case worst.owner != 0 && 2*times[worst.owner] < idle.time:
		c.Message += " and elsewhere"
	case worst.action != 0:
		c.Message += ", mostly in " + a.t.actionText(worst.action)
	}
	if 2*a.afterWait.time > idle.time {
		c.Detail = "The host waits for the GPU just before, so the two never work at once."
		c.Remedy = "Queue the next step's kernels before this work, or drop the wait before it, so that the two " +
			"overlap. Otherwise make it faster, or move it to another thread or to the GPU."
	}
	// A launch-bound run has long gaps too, wherever the framework does more between two launches.
	least := float64(leastShare)
	if short && a.idle[launching].time > idle.time {
		least = 2 * leastCommonShare
	}
	return c, a.recurs(&idle, least)
}

func (a *account) frequentWaits() (Cause, bool) {
	idle := &a.idle[waiting]
	c, worst := a.cause(SyncBound, "synchronisation in the loop", idle), idle.worst()
	how := ""
	if worst.action != 0 {
		how = " through " + a.t.actionText(worst.action)
	}
	c.Message = fmt.Sprintf("the host synchronises%s%s, %s, which leaves the GPU idle for %s", how,
		a.t.in(worst.owner), a.rate(float64(idle.count), timesText), a.shareText(idle.time))
	if !a.t.hasOperators() {
		c.Remedy = "Wait once, after the loop: work on one stream runs in order without it. If the host needs a " +
			"result, read it less often, and gather small copies into one."
	}
	return c, a.recurs(idle, leastShare)
}

func (a *account) tinyLaunches() (Cause, bool) {
	idle := &a.idle[launching]
	usual, count, short := a.hasShortWork()
	c := a.cause(LaunchBound, "tiny launches", idle)
	c.Message = fmt.Sprintf("launch-bound: the GPU is idle for %s between tiny launches (%s, typically %s long)",
		a.shareText(idle.time), a.rate(float64(count), countText), figure.Brief(usual))
	owner := idle.worst().owner
	if owner != 0 {
		c.Message += ", most of all" + a.t.in(owner)
	}
	c.Caveat = "A profiler slows each launch, so the share is smaller without it."
	if a.t.hasOperators() {
		c.Remedy = "Replace loops over small tensors with one operation on a large one, raise the batch size, or " +
			"replay the step as a CUDA graph, as `torch.compile(mode=\"reduce-overhead\")` does."
	}
	return c, short && count >= manyTimes && a.recurs(idle, leastCommonShare)
}

func (a *account) frequentAllocations() (Cause, bool) {
	idle := &a.idle[allocating]
	c := a.cause(Allocations, "allocation in the loop", idle)
	c.Message = fmt.Sprintf("memory is allocated and freed again and again%s, which leaves the GPU idle for %s",
		a.t.in(idle.worst().owner), a.shareText(idle.time))
	emptied := new(charge)
	for s, took := range idle.sites {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(a.t.names[s.action], "_", "")), "emptycache") {
			emptied.addAt(s, took)
		}
	}
	switch {
	case emptied.time > 0:
		c.Places = emptied.places(a.t)
		c.Message = fmt.Sprintf("empty_cache()%s has memory freed and allocated again, which leaves the GPU idle "+
			"for %s", a.t.in(emptied.worst().owner), a.shareText(idle.time))
		c.Remedy = "Take `torch.cuda.empty_cache()` out of the loop. PyTorch reuses its cached blocks without it."
	case a.t.hasOperators():
		c.Remedy = "PyTorch asks the driver only when its cache has no block that fits. Look for a call of " +
			"`empty_cache()`, sizes that change on each step, or a GPU that is nearly full."
	}
	return c, a.recurs(idle, leastShare)
}
