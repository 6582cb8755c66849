package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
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

// A KernelTime adds up the launches of one kernel.
type KernelTime struct {
	// Name is as the profiler printed it. Short has its namespaces, and nothing else.
	Name, Short string
	// Operator is the one of PyTorch's that launches most of it, or "". Collective is true if it communicates.
	Operator   string
	Collective bool
	Time       time.Duration
	Calls      int
	// Percent is its share of all kernels' time, or of their stall samples if there are no times.
	Percent   float64
	Registers int
	// Memory and Compute are its throughputs as percentages of the GPU's peaks. They hold only if HasLimits is true.
	Memory, Compute float64
	HasLimits       bool
	// Places has the kernel, and then the function that launches most of it.
	Places []lint.Place
	Mark   Mark

	launches []*Launch
}

// Label names the kernel in a table. PyTorch's are a few templates, which only their operators tell apart.
func (k KernelTime) Label() string {
	if k.Operator == "" {
		return clip(k.Short)
	}
	return clip(k.Short) + ", for " + k.Operator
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
		parts = append(parts, clip(r.GPU.Name))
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
			clip(kernelname.Name(a.t.names[a.repeated])))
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
		s.Shares = append(s.Shares, Share{Label: clip(k.Short), Time: k.Time, Percent: k.Percent})
	}
	if !slices.ContainsFunc(r.Launches, func(l *Launch) bool { return l.CountsSource || l.has(IdealSectors) }) {
		s.note("Without the counters of --set full, uncoalesced accesses and bank conflicts may go unnoticed.")
	}
	s.note("Nsight Compute runs each kernel alone, so idle time and copies are not in this profile.")
}

// kernelTimes returns the kernels of a timeline's steps, or else those of the totals and the launches.
func kernelTimes(r *Run) []KernelTime {
	var kernels []KernelTime
	index := map[string]int{}
	kernel := func(name string, at Mark) *KernelTime {
		i, seen := index[name]
		if !seen {
			short := kernelname.Name(name)
			i, index[name] = len(kernels), len(kernels)
			kernels = append(kernels, KernelTime{
				Name: kernelname.Signature(name), Short: cmp.Or(short, "unnamed kernel"), Mark: at,
				Places: []lint.Place{{Kernel: short}}, Collective: catalog.CollectiveKernels.Has(name),
			})
		}
		return &kernels[i]
	}
	if r.Timeline != nil {
		r.Timeline.account().addKernels(kernel)
	}
	for _, t := range r.Totals {
		if t.Kind == Kernel && r.Timeline == nil {
			k := kernel(t.Name, t.Mark)
			k.Time, k.Calls, k.Registers = k.Time+t.Time, k.Calls+int(t.Calls), max(k.Registers, t.Registers)
		}
	}
	totalled := len(kernels) > 0
	for _, l := range r.Launches {
		k := kernel(l.Kernel, l.Mark)
		k.launches, k.Registers = append(k.launches, l), max(k.Registers, l.RegisterCount())
		if !totalled {
			k.Time, k.Calls = k.Time+l.Duration(), k.Calls+1
		}
	}
	rankKernels(kernels)
	return kernels
}

func rankKernels(kernels []KernelTime) {
	var allTime time.Duration
	var allSamples float64
	for _, k := range kernels {
		samples, _ := k.mean(Samples)
		allTime, allSamples = allTime+k.Time, allSamples+samples*float64(k.Calls)
	}
	for i := range kernels {
		k := &kernels[i]
		k.Percent = percent(k.Time, allTime)
		if allTime == 0 {
			samples, _ := k.mean(Samples)
			k.Percent = percent(samples*float64(k.Calls), allSamples)
		}
		var hasMemory, hasCompute bool
		k.Memory, hasMemory = k.mean(MemoryThroughput)
		k.Compute, hasCompute = k.mean(ComputeThroughput)
		k.HasLimits = hasMemory && hasCompute
	}
	slices.SortStableFunc(kernels, func(a, b KernelTime) int { return cmp.Compare(b.Percent, a.Percent) })
}

// mean returns a metric's mean over the launches that have it, weighted by their times.
func (k *KernelTime) mean(metric string) (float64, bool) {
	var sum, weights float64
	for _, l := range k.launches {
		if l.has(metric) {
			weight := max(float64(l.Duration()), 1)
			sum, weights = sum+weight*l.value(metric), weights+weight
		}
	}
	return sum / max(weights, 1), weights > 0
}

func (a *account) addKernels(kernel func(name string, at Mark) *KernelTime) {
	launchers := map[Name]*charge{}
	for w := range a.steady() {
		if w.Kind != Kernel {
			continue
		}
		k := kernel(a.t.names[w.Name], 0)
		k.Time, k.Calls, k.Registers = k.Time+w.Length(), k.Calls+1, max(k.Registers, int(w.Registers))
		if launchers[w.Name] == nil {
			launchers[w.Name] = new(charge)
		}
		launchers[w.Name].addAt(a.t.launchSite(w), w.Length())
	}
	for name, launcher := range launchers {
		k := kernel(a.t.names[name], 0)
		k.Places, k.Operator = append(k.Places, launcher.places(a.t)...), a.t.actionText(launcher.worst().action)
	}
}

const (
	traceCommand = "nsys profile --stats=true YOUR_APPLICATION"
	countCommand = "ncu --set full --import-source yes%s -o kernel YOUR_APPLICATION"
)

var identifier = lazy.New(`^\w+$`)

// next returns the measurement that would say the most, and its command.
func (s *Summary) next(r *Run) (text, command string) {
	unplaced := slices.ContainsFunc(s.Causes, func(c Cause) bool {
		return c.Bottleneck == HostBound &&
			c.Places == nil
	})
	// ncu runs each kernel alone, which one that waits for other ranks cannot do.
	first := slices.IndexFunc(s.Kernels, func(k KernelTime) bool { return !k.Collective })
	switch {
	case unplaced && r.Tool == PyTorch:
		return "Record Python's frames, to see which function the host is in.",
			"torch.profiler.profile(with_stack=True)"
	case unplaced:
		return "Put NVTX ranges around the host's work, to see which part it is in.",
			"nsys profile --trace=cuda,nvtx --export=sqlite YOUR_APPLICATION"
	case len(s.Causes) > 0:
		return "Make the first change, profile again, and compare the two runs.", "warplint profile BEFORE AFTER"
	case first < 0, r.Timeline != nil && r.Tool != Systems && r.Timeline.account().isMostlyIdle():
		return "Trace the whole program, with all of its processes.", traceCommand
	case r.Timeline != nil && r.Timeline.account().steps == 0 && r.Tool == PyTorch:
		return "Profile several steps after a warm-up, and call step() on the profiler after each.",
			"torch.profiler.profile(schedule=torch.profiler.schedule(wait=1, warmup=2, active=5), with_stack=True)"
	}
	top := s.Kernels[first]
	_, counted := top.mean(IdealSectors)
	counted = counted || len(top.launches) > 0 && top.launches[0].CountsSource
	if counted && top.HasLimits {
		return "Trace the whole program, to see how much of its time these kernels are.", traceCommand
	}
	filter := ""
	name := top.Short[strings.LastIndexByte(top.Short, ':')+1:]
	if identifier.MatchString(name) {
		filter = " --kernel-name " + name + " --launch-count 3"
	}
	return fmt.Sprintf("Measure the costliest kernel, %s, against the GPU's limits.", clip(top.Short)),
		fmt.Sprintf(countCommand, filter)
}
