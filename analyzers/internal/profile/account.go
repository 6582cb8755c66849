package profile

import (
	"iter"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// An account divides the steady part of a timeline among what took its time. No moment counts twice.
type account struct {
	window
	t *Timeline
	// compute is the time in which a kernel ran. Communication and copies are those beside which none did.
	compute, communication, copies time.Duration
	// bulk is the part of copies that large ones took, and pageable the part of that with pageable memory.
	bulk, pageable time.Duration
	// idle holds a charge for each reason why nothing ran.
	idle [reasons]charge
	// afterWait is the part of the host's computing that follows a wait for the GPU, and so overlaps with nothing.
	afterWait charge
	gaps      []gap
	// collective says for each name whether it is a kernel that communicates.
	collective []bool
}

// A reason is why the GPU was idle.
type reason uint8

const (
	// unexplained work was queued in time, and waited for something else, such as another GPU.
	unexplained reason = iota
	loading
	computing
	waiting
	allocating
	launching
	// staging is the host's part of a large copy.
	staging
	reasons
)

var reasonTexts = [reasons]string{
	unexplained: "for no known reason",
	loading:     "while the host loads data",
	computing:   "while the host computes",
	waiting:     "after the host has waited for it",
	allocating:  "while memory is allocated or freed",
	launching:   "between launches",
	staging:     "while the host prepares a copy",
}

// A gap is a stretch in which the GPU was idle, with the reason for most of it.
type gap struct {
	Interval
	reason reason
	owner  Name
}

const (
	// bulkBytes is the size from which a copy's time is its bytes, and not its overhead.
	bulkBytes = 256 << 10
	// launchLatency is the most that the GPU needs between two pieces of work that were queued in time.
	launchLatency = 20 * time.Microsecond
	// A gap up to launchGap is what a program needs to get from one launch to the next. Python under a profiler needs
	// pythonLaunchGap.
	launchGap, pythonLaunchGap = 100 * time.Microsecond, 250 * time.Microsecond
	// refillGap is the most that a program needs to queue new work after a wait, unless it has work of its own.
	refillGap = time.Millisecond
	// samplesPerGap is how many moments of a long gap are looked up on the host.
	samplesPerGap = 16
)

func isBulk(w *Work) bool { return w.Kind == Copy && w.Bytes >= bulkBytes }

// A layer is a class of work. A moment in which several run counts for the first.
type layer uint8

const (
	kernelLayer layer = iota
	collectiveLayer
	pinnedCopyLayer
	pageableCopyLayer
	smallCopyLayer
	layers
)

func (a *account) layerOf(w *Work) layer {
	switch {
	case a.collective[w.Name]:
		return collectiveLayer
	case w.Kind != Copy && w.Kind != Migration:
		return kernelLayer
	case !isBulk(w):
		return smallCopyLayer
	case w.Pageable:
		return pageableCopyLayer
	}
	return pinnedCopyLayer
}

func newAccount(t *Timeline) *account {
	a := &account{window: newWindow(t), t: t, collective: t.namesIn(catalog.CollectiveKernels)}
	var covered [layers]time.Duration // by a layer and those before it
	var busy cover
	for last := range layers {
		busy = busy[:0]
		for i := range a.work {
			if a.layerOf(&a.work[i]) <= last {
				busy = busy.add(a.work[i].Interval)
			}
		}
		covered[last] = busy.within(a.gpu)
	}
	a.compute = covered[kernelLayer]
	a.communication = covered[collectiveLayer] - covered[kernelLayer]
	a.copies = covered[smallCopyLayer] - covered[collectiveLayer]
	a.bulk = covered[pageableCopyLayer] - covered[collectiveLayer]
	a.pageable = covered[pageableCopyLayer] - covered[pinnedCopyLayer]
	newGapReader(a).readAll()
	return a
}

// steady yields the work that starts in the window.
func (a *account) steady() iter.Seq[*Work] {
	return func(yield func(*Work) bool) {
		for i := range a.work {
			if a.gpu.holds(a.work[i].Start) && !yield(&a.work[i]) {
				return
			}
		}
	}
}

func (a *account) idleTime() time.Duration {
	return a.gpu.Length() - a.compute - a.communication - a.copies
}

func (a *account) isMostlyIdle() bool { return 2*a.idleTime() > a.gpu.Length() }

// chargeWork returns the time of the steady work that counts, by where it was queued.
func (a *account) chargeWork(counts func(*Work) bool) *charge {
	c := new(charge)
	for w := range a.steady() {
		if counts(w) {
			c.addAt(a.t.launchSite(w), w.clip(a.gpu).Length())
		}
	}
	return c
}
