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
