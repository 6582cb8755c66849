package profile

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// A gapReader finds the reason for each gap in the GPU's work, in order.
type gapReader struct {
	*account
	// waits holds the calls in which the host waited for the GPU, in the order of their ends.
	waits []*Call
	// allocations holds the calls that allocate or free, in the order of their starts, and allocated their time.
	allocations     []*Call
	allocated       cover
	loaders, graphs []bool
	shortGap        time.Duration

	// lead is how far ahead of the GPU the host would be, had it not waited at lastWait. Gaps of up to that much in
	// all are the price of that wait.
	lead     time.Duration
	lastWait site
}

func newGapReader(a *account) *gapReader {
	t := a.t
	g := &gapReader{
		account: a, loaders: t.namesIn(catalog.DataLoaders), graphs: t.namesIn(catalog.GraphLaunches),
		shortGap: launchGap,
	}
	if t.hasOperators() {
		g.shortGap = pythonLaunchGap
	}
	waits, allocates, frees := t.namesIn(catalog.WaitingCalls), t.namesIn(catalog.AllocatingCalls),
		t.namesIn(catalog.FreeingCalls)
	blocks := make([]bool, len(t.calls))
	for i, c := range t.calls {
		blocks[i] = waits[c.Name]
	}
	for _, w := range t.work {
		// A copy within the GPU never blocks, and one to pageable memory always does.
		if w.call >= 0 {
			blocks[w.call] = w.Kind == Copy && (blocks[w.call] || w.Pageable && w.ToHost)
		}
	}
	for i := range t.calls {
		c := &t.calls[i]
		if blocks[i] {
			g.waits = append(g.waits, c)
		} else if allocates[c.Name] || frees[c.Name] {
			g.allocations = append(g.allocations, c)
		}
	}
	slices.SortStableFunc(g.waits, func(a, b *Call) int { return cmp.Compare(a.End, b.End) })
	slices.SortStableFunc(g.allocations, func(a, b *Call) int { return cmp.Compare(a.Start, b.Start) })
	for _, c := range g.allocations {
		g.allocated = g.allocated.add(c.Interval)
	}
	return g
}

func (g *gapReader) readAll() {
	busyUntil := g.gpu.Start
	var last *Work
	for i := range g.work {
		next := &g.work[i]
		idle := Interval{busyUntil, next.Start}.clip(g.gpu)
		if idle.Length() > 0 {
			g.read(idle, last, next)
		}
		if next.End > busyUntil {
			busyUntil, last = next.End, next
		}
	}
	g.readLate(Interval{busyUntil, g.gpu.End}, last, g.t.main, g.t.siteAt(g.t.main, busyUntil))
}

// read explains the gap between two pieces of work. Last may be nil.
func (g *gapReader) read(idle Interval, last, next *Work) {
	if next.call < 0 {
		g.record(idle, unexplained, site{})
		return
	}
	call := &g.t.calls[next.call]
	inTime := call.End <= idle.Start
	switch {
	case inTime && (idle.Length() > launchLatency || g.graphs[call.Name]):
		g.record(idle, unexplained, site{})
	case inTime:
		g.record(idle, launching, g.t.launchSite(next))
	case isBulk(next) && call.Start < idle.End:
		// The call may stage the data before the copy starts.
		g.readLate(Interval{idle.Start, call.Start}, last, call.Thread, g.t.launchSite(next))
		g.record(idle.clip(Interval{call.Start, idle.End}), staging, g.t.launchSite(next))
	case idle.End-call.End > g.shortGap:
		g.readLate(Interval{idle.Start, call.End}, last, call.Thread, g.t.launchSite(next))
		g.record(Interval{call.End, idle.End}, unexplained, site{})
	default:
		g.readLate(idle, last, call.Thread, g.t.launchSite(next))
	}
}

// readLate explains a gap in which a thread had not yet queued the next work, which it then did at launch.
func (g *gapReader) readLate(idle Interval, last *Work, thread Thread, launch site) {
	if idle.Length() == 0 {
		return
	}
	if 2*g.allocated.within(idle) > idle.Length() {
		g.readAllocation(idle)
		return
	}
	wait := g.waitBefore(idle, thread)
	if wait != nil {
		g.lead, g.lastWait = max(idle.Start-wait.Start, 0), g.t.siteAt(wait.Thread, wait.Start)
		g.lastWait.action = cmp.Or(g.lastWait.action, wait.Name)
	}
	if wait != nil && last != nil && isBulk(last) {
		// The rest of a blocking copy's call is part of the copy.
		copying := Interval{idle.Start, min(max(wait.End, idle.Start), idle.End)}
		g.record(copying, staging, g.lastWait)
		idle.Start, wait = copying.End, nil
	}
	short, covered := idle.Length() <= g.shortGap, idle.Length() <= min(g.lead, refillGap)
	switch {
	case wait != nil && (short || covered):
		g.record(idle, waiting, g.lastWait)
	case covered && idle.Length() > 0:
		g.record(idle, waiting, g.lastWait)
		g.idle[waiting].count-- // it is the same wait
	case short:
		g.record(idle, launching, launch)
	default:
		g.readHostWork(idle, thread)
	}
	g.lead = max(g.lead-idle.Length(), 0)
}

func (g *gapReader) readAllocation(idle Interval) {
	i := sort.Search(len(g.allocations), func(i int) bool { return g.allocations[i].Start >= idle.End })
	var longest *Call
	for _, c := range slices.Backward(g.allocations[:i]) {
		if longest != nil && c.End <= idle.Start {
			break
		}
		if longest == nil || c.clip(idle).Length() > longest.clip(idle).Length() {
			longest = c
		}
	}
	at := g.t.siteAt(longest.Thread, longest.Start)
	g.record(idle, allocating, site{at.owner, cmp.Or(at.action, longest.Name)})
}

// waitBefore returns the longest wait of a thread, or of the main one, that ended in a gap. It returns nil if none did.
func (g *gapReader) waitBefore(idle Interval, thread Thread) (wait *Call) {
	const clockError = 2 * time.Microsecond // between the host's and the GPU's
	first := sort.Search(len(g.waits), func(i int) bool { return g.waits[i].End >= idle.Start-clockError })
	for _, c := range g.waits[first:] {
		if c.End > idle.End {
			break
		}
		if (c.Thread == thread || c.Thread == g.t.main) && (wait == nil || c.Length() > wait.Length()) {
			wait = c
		}
	}
	return wait
}

// readHostWork divides a long gap among the functions that the host was in.
func (g *gapReader) readHostWork(idle Interval, thread Thread) {
	var parts [reasons]charge
	slice := idle.Length() / samplesPerGap
	for i := range samplesPerGap {
		at, why := idle.Start+time.Duration(i)*slice+slice/2, computing
		if g.t.isInside(thread, at, g.loaders) || g.t.isInside(g.t.main, at, g.loaders) {
			why = loading
		}
		s := g.t.siteAt(thread, at)
		parts[why].addAt(s, slice)
		g.idle[why].blame(s, slice)
	}
	g.idle[loading].add(parts[loading].time)
	g.idle[computing].add(idle.Length() - parts[loading].time)
	most := computing
	if parts[loading].time > parts[computing].time {
		most = loading
	}
	g.afterWait.addAt(g.lastWait, min(g.lead, idle.Length()))
	g.gaps = append(g.gaps, gap{idle, most, parts[most].worst().owner})
}

func (g *gapReader) record(idle Interval, why reason, at site) {
	if idle.Length() == 0 {
		return
	}
	g.idle[why].addAt(at, idle.Length())
	if idle.Length() > launchLatency || why == waiting {
		g.gaps = append(g.gaps, gap{idle, why, at.owner})
	}
}
