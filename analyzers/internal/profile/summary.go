package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
)

// A Summary is all that a screen or a terminal shows of a run. Its text is plain, except in its causes.
type Summary struct {
	// Title names the profiler, the GPU and the rank. Headline says how long the run took.
	Title, Headline string
	Causes          []Cause
	// Shares divides the time among what took it.
	Shares []Share
	// Kernels and Functions have the costliest first.
	Kernels   []KernelTime
	Functions []FunctionTime
	// Lines has the hot lines of kernels.
	Lines []HotLine
	// Steps is the number of steps that the times add up, or 0 if they are those of the whole run.
	Steps int
	// Next says what to measure next, and Command how. Command may be empty.
	Next, Command string
	// Notes says, in a sentence each, what was left out or assumed.
	Notes []string
}

// A Share is a part of a run's time.
type Share struct {
	Label   string
	Time    time.Duration
	Percent float64
	// Idle is true if the GPU did nothing in it.
	Idle bool
}

// Summarize returns what there is to say of a run.
func Summarize(r *Run) *Summary {
	s := &Summary{Title: title(r), Causes: Diagnose(r), Kernels: kernelTimes(r), Lines: HotLines(r)}
	switch {
	case r.Timeline != nil:
		s.addTimeline(r)
	case len(r.Totals) > 0:
		s.addTotals(r)
	default:
		s.addLaunches(r)
	}
	if r.LeftOut != "" {
		s.Notes = append(s.Notes, r.LeftOut)
	}
	s.Shares = slices.DeleteFunc(s.Shares, func(share Share) bool { return share.Percent < 0.5 })
	s.Next, s.Command = s.next(r)
	return s
}

func title(r *Run) string {
	parts := []string{string(r.Tool)}
	if r.GPU.Name != "" {
		parts = append(parts, shorten(r.GPU.Name))
	}
	if r.Ranks > 1 {
		parts = append(parts, fmt.Sprintf("rank %d of %d", r.Rank, r.Ranks))
	}
	return strings.Join(parts, ", ")
}

func (s *Summary) addTimeline(r *Run) {
	a := r.Timeline.account()
	s.Steps, s.Functions = a.steps, a.functions()
	busy := figure.Percent(100 - a.share(a.idleTime()))
	s.Headline = fmt.Sprintf("A step takes %s, and the GPU is busy for %s of it.",
		figure.Brief(a.perStep(a.gpu.Length())), busy)
	add := func(label string, took time.Duration, idle bool) {
		s.Shares = append(s.Shares, Share{label, a.perStep(took), a.share(took), idle})
	}
	add("Kernels", a.compute, false)
	add("Communication, with no kernel beside it", a.communication, false)
	add("Copies, with no kernel beside them", a.copies, false)
	for why, idle := range a.idle {
		add("Idle "+reasonTexts[why], idle.time, true)
	}
	slices.SortStableFunc(s.Shares, func(a, b Share) int { return cmp.Compare(b.Time, a.Time) })

	steps := figure.Counted(float64(a.steps), "step")
	switch {
	case a.steps == 0:
		s.Headline = fmt.Sprintf("The GPU's work spans %s, and it is busy for %s of that.",
			figure.Brief(a.gpu.Length()), busy)
		s.note("No step repeats, so start-up cannot be told from the rest, and single idle gaps are not judged.")
	case a.repeated != 0:
		s.note("The figures are from %s, each from one launch of %s to the next.", steps,
			shorten(kernelname.Name(a.t.names[a.repeated])))
	default:
		s.note("The figures are from %s.", steps)
	}
	if a.warmUp > 0 {
		s.note("Start-up and %s of warm-up are left out.", figure.Counted(float64(a.warmUp), "step"))
	}
	if a.share(a.idle[unexplained].time) >= leastShare {
		s.note("Some idle time has no known reason: work was queued, and waited for something that the profile " +
			"lacks, such as another process on the GPU.")
	}
	if a.devices > 1 {
		s.note("Of %d GPUs, only the busiest is judged: device %d.", a.devices, a.device)
	}
	switch {
	case r.Ranks > max(len(r.Peers), 1):
		s.note("The traces of %d of the %d ranks were read, so a slow rank may go unnoticed.", max(len(r.Peers), 1),
			r.Ranks)
	case r.Ranks > 1 && peerWaits(r.Peers).waited == nil:
		s.note("The ranks ran different collectives, so their waits for each other were not compared.")
	}
}

func (s *Summary) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func (s *Summary) addTotals(r *Run) {
	busy := r.BusyTime()
	s.Headline = fmt.Sprintf("The GPU worked for %s.", figure.Brief(busy))
	if busy == 0 {
		s.Headline = "The table has no work on the GPU."
	}
	for _, part := range []struct {
		label string
		kind  Kind
	}{{"Kernels", Kernel}, {"Copies", Copy}, {"Migrations of managed memory", Migration}, {"Other work", Activity}} {
		took := r.sum(ofKind(part.kind)).Time
		s.Shares = append(s.Shares, Share{Label: part.label, Time: took, Percent: percent(took, busy)})
	}
	s.note("Totals show neither idle time nor overlap, and they include warm-up.")
}

func (s *Summary) addLaunches(r *Run) {
	const mostShares = 6
	launches := figure.Grouped(float64(len(r.Launches))) + " launches"
	if len(r.Launches) == 1 {
		launches = "One launch"
	}
	s.Headline = fmt.Sprintf("%s took %s.", launches, figure.Brief(r.BusyTime()))
	if r.BusyTime() == 0 {
		s.Headline = launches + ", with no times."
	}
	for _, k := range s.Kernels[:min(len(s.Kernels), mostShares)] {
		s.Shares = append(s.Shares, Share{Label: shorten(k.Short), Time: k.Time, Percent: k.Percent})
	}
	if !slices.ContainsFunc(r.Launches, func(l *Launch) bool { return l.CountsSource || l.has(IdealSectors) }) {
		s.note("Without the counters of --set full, uncoalesced accesses and bank conflicts may go unnoticed.")
	}
	s.note("Nsight Compute runs each kernel alone, so idle time and copies are not in this profile.")
}
