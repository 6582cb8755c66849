package profile

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// The least shares of a step that are worth a finding, in percent.
const (
	leastShare = 10
	// leastCommonShare is for what nearly every program has some of, and what a profiler itself adds to.
	leastCommonShare = 20
)

const (
	// manyTimes is how often something must happen in a run without steps, to be more than its start-up.
	manyTimes = 20
	// shortWork is the median time of work on the GPU, up to which the gaps between launches are for fewer launches
	// to end. Beyond it, they are the host's own work.
	shortWork = 50 * time.Microsecond
	// largeProduct is the time from which a matrix product is bound by arithmetic.
	largeProduct = 50 * time.Microsecond
	// firstTF32 is the first major compute capability with TF32.
	firstTF32 = 8
)

func diagnoseTimeline(r *Run) (causes []Cause) {
	a := r.Timeline.account()
	if a.gpu.Length() < leastTime {
		return nil
	}
	loop := a.loopKernel()
	add := func(c Cause, found bool) {
		if found {
			c.Share = a.share(c.Gain)
			if c.Places == nil && loop != "" {
				c.Message += ", in the loop that launches " + shorten(loop)
				c.Places = []lint.Place{{Kernel: loop}}
			}
			if a.steps == 1 {
				c.Caveat = strings.TrimSpace(c.Caveat + " The profile has only one step, which may not be typical.")
			}
			causes = append(causes, c)
		}
	}
	add(a.slowLoader())
	add(a.slowHost())
	add(a.frequentWaits())
	add(a.slowCopies())
	add(a.tinyLaunches())
	add(a.frequentAllocations())
	add(a.plainProducts(r.GPU))
	add(a.slowRank(r))
	add(a.exposedCommunication(r))
	add(totalPageFaults(r, r.sum(ofKind(Kernel)).Time))
	return causes
}

// recurs reports whether a charge takes at least some share of the steps, and not through one accident.
func (a *account) recurs(c *charge, least float64) bool {
	switch {
	case a.share(c.time) < least:
		return false
	case a.steps == 0 && c.count < manyTimes:
		return false
	}
	return a.steps == 1 || a.share(c.time-c.longest) >= least/2
}

func (a *account) cause(b Bottleneck, title string, c *charge) Cause {
	return Cause{Bottleneck: b, Title: title, Gain: c.time, Places: c.places(a.t)}
}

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

func timesText(n float64) string {
	if n >= 0.95 && n < 1.05 {
		return "once"
	}
	return countText(n) + " times"
}

// countText writes a mean count, which is whole unless it is small.
func countText(n float64) string {
	if n >= 10 {
		return figure.Grouped(n)
	}
	return figure.Short(math.Round(10*n) / 10)
}

func (a *account) slowCopies() (Cause, bool) {
	var up, down float64
	for w := range a.steady() {
		if isBulk(w) && w.ToHost {
			down += float64(w.Bytes)
		} else if isBulk(w) {
			up += float64(w.Bytes)
		}
	}
	copies, lost := a.chargeWork(isBulk), a.bulk+a.idle[staging].time
	c := Cause{Bottleneck: Transfers, Title: "copies that do not overlap", Gain: lost, Places: copies.places(a.t)}
	pageable, in := 2*a.pageable > a.bulk, a.t.in(copies.worst().owner)
	amount := a.rate(max(up, down), figure.Bytes)
	way, memory := "to the GPU", "from"
	if down > up {
		way, memory = "from the GPU", "to"
	}
	switch {
	case a.steps > 0 && 2*min(up, down) >= max(up, down):
		through := ""
		if pageable {
			through = ", through pageable memory"
		}
		c.Title = "a round trip to the host"
		c.Message = fmt.Sprintf("%s makes a round trip between GPU and host%s%s; the copies take %s", amount, in,
			through, a.shareText(lost))
		c.Caveat = "The profile shows only that about as much goes each way, not that it is the same data."
		c.Remedy = "Keep the data on the GPU between steps, and copy only results. What must move should be in " +
			"pinned memory, and copied on another stream while kernels run."
	case pageable:
		c.Bottleneck, c.Title = PageableCopy, "copies with pageable memory"
		c.Message = fmt.Sprintf("%s is copied %s %s pageable memory%s, which takes %s", amount, way, memory, in,
			a.shareText(lost))
	default:
		c.Message = fmt.Sprintf("%s is copied %s%s while no kernel runs, which takes %s", amount, way, in,
			a.shareText(lost))
		c.Remedy = "Copy the next step's data on another stream while this step's kernels run, or copy less, as in " +
			"a smaller type."
	}
	least := float64(leastCommonShare)
	if pageable {
		least = leastShare
	}
	// A program that copies once and computes once is judged as a table of totals would be.
	outweighs := a.steps > 0 || a.compute > 0 && a.bulk > a.compute && a.bulk >= leastTime
	return c, a.share(lost) >= least && outweighs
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

// loopKernel names the costliest kernel of a loop that has only a few. Without the host's frames, that is the way to
// the loop's source. It returns "" for a framework's many kernels.
func (a *account) loopKernel() string {
	const fewKernels = 8
	times := map[Name]time.Duration{}
	for w := range a.steady() {
		if w.Kind == Kernel {
			times[w.Name] += w.Length()
		}
	}
	if a.repeated == 0 || len(times) == 0 || len(times) > fewKernels || a.t.hasOperators() {
		return ""
	}
	return kernelname.Name(a.t.names[costliest(times)[0]])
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

func (a *account) plainProducts(gpu GPU) (Cause, bool) {
	plain := a.t.namesIn(catalog.PlainFloatProducts)
	products := a.chargeWork(func(w *Work) bool { return plain[w.Name] && w.Length() >= largeProduct })
	c := a.cause(NoTensorCores, "float32 products without tensor cores", products)
	took := min(products.time, a.compute)
	c.Message = fmt.Sprintf("float32 matrix products run without tensor cores%s, and take %s",
		a.t.in(products.worst().owner), a.shareText(took))
	c.Gain = took / 2
	c.Caveat = "That half of this time can be saved is a guess: it depends on the GPU and on the shapes."
	return c, gpu.Major >= firstTF32 && a.share(took) >= leastCommonShare
}

func (a *account) exposedCommunication(r *Run) (Cause, bool) {
	kernels := a.chargeWork(func(w *Work) bool { return a.collective[w.Name] })
	c := a.cause(Communication, "communication that does not overlap", kernels)
	c.Gain = a.communication
	c.Message = fmt.Sprintf("communication%s runs with no kernel beside it for %s", a.t.in(kernels.worst().owner),
		a.shareText(a.communication))
	waits := peerWaits(r.Peers)
	_, explained := waits.culprit()
	if explained {
		c.Gain = max(c.Gain-waits.waited[r.Rank]*time.Duration(max(a.steps, 1)), 0)
	}
	if waits.waited == nil {
		c.Caveat = "A collective's time includes its wait for the other ranks. Their traces would tell the two apart."
	}
	return c, a.share(c.Gain) >= leastCommonShare
}
