package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A judge finds the causes in one launch.
type judge struct {
	*Launch
	advice []Advice
}

// diagnose returns the launch's causes, with the greatest estimate first.
func (l *Launch) diagnose() (found []finding) {
	j := judge{l, slices.Clip(l.Advice)}
	for _, a := range l.inferAdvice() {
		// The profiler's own advice stands, but it has an estimate for FP64 only on some GPUs and with some sections.
		estimated := slices.ContainsFunc(l.Advice, func(own Advice) bool {
			return own.Topic == a.Topic && own.Speedup >= LeastSpeedup
		})
		if len(l.Advice) == 0 || a.Topic == DoublePrecision && !estimated {
			j.advice = append(j.advice, a)
		}
	}
	for _, find := range []func() (finding, bool){j.smallGrid, j.uncoalesced, j.bankConflicts, j.spills} {
		f, ok := find()
		if ok {
			found = append(found, f)
		}
	}
	f, ok := j.lowOccupancy()
	if ok && l.Utilisation() < busy && (len(found) == 0 || found[0].Bottleneck != SmallGrid) {
		found = append(found, f)
	}
	found = append(found, j.others(len(found) > 0 || l.Utilisation() >= Saturated)...)
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.main.Speedup, a.main.Speedup) })
	for _, a := range l.Advice {
		if a.Symptom && len(found) > 0 && !slices.ContainsFunc(found, func(f finding) bool { return f.main == a }) {
			found[0].Folded = append(found[0].Folded, a.Mark)
		}
	}
	return found
}

// on returns the first advice on a topic.
func (j judge) on(topic Topic) (Advice, bool) {
	i := slices.IndexFunc(j.advice, func(a Advice) bool { return a.Topic == topic })
	if i < 0 {
		return Advice{}, false
	}
	return j.advice[i], true
}

// support anchors c at a piece of advice, if that is not zero, and folds in the rest on some topics.
func (j judge) support(c Cause, main Advice, topics ...Topic) finding {
	if main.Topic != NoTopic {
		c.Mark = main.Mark
	}
	for _, a := range j.Advice {
		if a != main && slices.Contains(topics, a.Topic) {
			c.Folded = append(c.Folded, a.Mark)
		}
	}
	return finding{c, main}
}

func (j judge) smallGrid() (finding, bool) {
	c := Cause{Bottleneck: SmallGrid, Title: "too few blocks", Mark: j.Metrics[GridSize].Mark}
	blocks, units := j.value(GridSize), j.value(Multiprocessors)
	if blocks > 0 && blocks < units*0.75 {
		idle := "most"
		if 2*blocks >= units {
			idle = "part"
		}
		c.Message = fmt.Sprintf("launches only %s on %s multiprocessors, so %s of the GPU is idle",
			figure.Counted(blocks, "block"), figure.Grouped(units), idle)
		c.Detail = "Low occupancy, stalls and idle pipelines only follow from that."
		a, _ := j.on(FewBlocks)
		return j.support(c, a, FewWaves), true
	}
	c.Message = "has too few blocks to fill the GPU even once"
	a, ok := j.on(FewWaves)
	return j.support(c, a, FewBlocks), ok && j.Utilisation() < busy
}

func (j judge) uncoalesced() (finding, bool) {
	const halfSector = 16
	total, counted := j.on(ExcessSectors)
	pattern, seen := j.on(SectorUse)
	lines := j.worstLines(Counts.excessSectors)
	c := Cause{Bottleneck: Uncoalesced, Title: "uncoalesced accesses", Message: "has uncoalesced global accesses"}
	c.Message += atLine(lines)
	if seen && pattern.Figure <= halfSector {
		c.Message += fmt.Sprintf(": a warp uses %s of the 32 bytes in each sector, as with a stride between threads",
			figure.Short(pattern.Figure))
	}
	if counted {
		if total.Figure > 0 {
			c.Detail = fmt.Sprintf("%s%% of the sectors that it moves are not needed.", figure.Short(total.Figure))
		}
		f := j.support(c, total, SectorUse, ExcessSectors)
		return f.onLines(lines), total.wastesMuch()
	}
	// A load that all threads share looks the same in that paragraph. The source counters, where there are any, would
	// have confirmed it.
	if seen {
		return j.support(c, pattern, SectorUse), pattern.Figure <= halfSector && !j.CountsSource && pattern.matters()
	}
	for _, metric := range []string{LoadEfficiency, StoreEfficiency} {
		used := j.Metrics[metric]
		if used.Value > 0 && used.Value <= 50 && !j.has(IdealSectors) {
			c.Mark = used.Mark
			c.Message += fmt.Sprintf(": it uses %s%% of the bytes that it moves", figure.Short(used.Value))
			return finding{Cause: c}, true
		}
	}
	return finding{}, false
}

// matters reports whether the estimate is large, or missing as in old versions of ncu.
func (a Advice) matters() bool { return a.Speedup == 0 || a.Speedup >= LeastSpeedup }

// wastesMuch is like matters, for advice whose figure is a percentage of excess. That must be large or missing too.
func (a Advice) wastesMuch() bool { return (a.Figure == 0 || a.Figure >= LeastSpeedup) && a.matters() }

func (j judge) bankConflicts() (finding, bool) {
	lines := j.worstLines(Counts.excessWavefronts)
	c := Cause{Bottleneck: BankConflicts, Title: "bank conflicts"}
	a, ok := j.on(ConflictWays)
	if !ok {
		a, ok = j.on(ExcessWavefronts)
		c.Message = "has bank conflicts in shared memory" + atLine(lines)
		return j.support(c, a, ExcessWavefronts).onLines(lines), ok && a.wastesMuch()
	}
	ways := a.Figure
	if len(lines) > 0 {
		ways = max(lines[0].ways(), 2)
	}
	c.Message = fmt.Sprintf("has %s-way bank conflicts in shared memory%s", figure.Short(ways), atLine(lines))
	return j.support(c, a, ConflictWays, ExcessWavefronts).onLines(lines), ways >= 2 && a.matters()
}

// worstLines returns the lines that have a fifth or more of some excess, the worst first.
func (j judge) worstLines(excess func(Counts) float64) []Line {
	all := excess(j.counts())
	lines := slices.DeleteFunc(slices.Clone(j.Lines), func(l Line) bool { return all == 0 || 5*excess(l.Counts) < all })
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(excess(b.Counts), excess(a.Counts)) })
	return lines
}

// atLine names the first of some lines, after a space, or returns "".
func atLine(lines []Line) string {
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", baseName(lines[0].File), lines[0].Number)
}

func (f finding) onLines(lines []Line) finding {
	for _, l := range lines {
		f.Places = append(f.Places, lint.Place{File: l.File, Line: l.Number})
	}
	if len(lines) > 0 {
		f.Mark = lines[0].Mark
	}
	return f
}

func (j judge) spills() (finding, bool) {
	requests := j.Metrics[SpillRequests]
	c := Cause{
		Bottleneck: Spills, Title: "spilled registers", Mark: requests.Mark,
		Message: "spills registers to local memory, in " + figure.Counted(requests.Value, "request"),
	}
	n := j.RegisterCount()
	if n > 0 && n < maxRegisters {
		c.Detail = fmt.Sprintf("It has %d registers a thread, below the hardware's 255, so `__launch_bounds__` or "+
			"`-maxrregcount` probably caps it.", n)
	}
	return j.support(c, Advice{}, LocalMemory), requests.Value > 0
}

// limiters gives the metric of each resource that can limit occupancy, and the remedy.
var limiters = []struct{ metric, resource, remedy string }{
	{
		RegisterLimit, "registers", "Use fewer registers a thread, through `__launch_bounds__` or less " +
			"unrolling, so long as that causes no spills.",
	},
	{SharedLimit, "shared memory", "Use less shared memory for each block, or more threads for the same amount."},
	{
		BlockLimit, "blocks",
		"The blocks are so small that a multiprocessor reaches its limit on blocks first. Use 128 or 256 threads.",
	},
	{WarpLimit, "warps", "Use a block size that divides the multiprocessor's threads evenly, such as 256."},
}

func (j judge) lowOccupancy() (finding, bool) {
	c := Cause{Bottleneck: LowOccupancy, Title: "low occupancy"}
	if !j.has(TheoreticalOccupancy) {
		achieved := j.Metrics[AchievedOccupancy]
		c.Mark, c.Remedy = achieved.Mark, "`--section Occupancy` shows what limits it."
		c.Message = fmt.Sprintf("achieves only %s%% occupancy", figure.Short(achieved.Value))
		return finding{Cause: c}, achieved.Value > 0 && achieved.Value <= 25
	}
	most := j.Metrics[TheoreticalOccupancy]
	c.Mark, c.Message = most.Mark, fmt.Sprintf("can reach only %s%% occupancy", figure.Short(most.Value))
	fewest, resource := 0.0, ""
	for _, limiter := range limiters {
		blocks := j.value(limiter.metric)
		isTightest := j.has(limiter.metric) && (resource == "" || blocks < fewest)
		isNamedByAdvice := resource == "" && strings.HasPrefix(j.Limiter, limiter.resource)
		if isTightest || isNamedByAdvice {
			fewest, resource, c.Remedy = blocks, limiter.resource, limiter.remedy
		}
	}
	if resource != "" {
		c.Message += ", limited by " + strings.Replace(resource, "blocks", "its small blocks", 1)
	}
	a, _ := j.on(LimitedOccupancy)
	return j.support(c, a), most.Value > 0 && most.Value <= 50
}

// otherTopics puts the rest of the advice into words.
var otherTopics = map[Topic]struct{ title, message, remedy string }{
	Divergence: {
		"divergent warps", "runs with most of each warp's threads idle",
		"Branches that differ within a warp, early exits and short loops mask threads off. " +
			"Give neighbouring threads the same path.",
	},
	PartialWarp: {
		"partly empty warps", "has a block size that is not a multiple of 32",
		"The last warp of each block is partly empty. Use 128 or 256 threads.",
	},
	PartialWave: {
		"a partial wave", "ends with a partial wave of blocks", "The last blocks run while most of the GPU is idle. " +
			"Use more, smaller blocks, or a grid that is a multiple of what fits at once.",
	},
	DoublePrecision: {
		"double precision", "is held back by double precision", "If single precision will do, " +
			"look for constants such as `1.0` and functions that make `float` into `double`.",
	},
	Imbalance: {
		"uneven work", "has far fewer active warps than it could",
		"Its warps or blocks probably do unequal work, or are too short to keep the multiprocessors filled.",
	},
	MemoryStall: {
		"memory latency", "mostly waits for global memory",
		"Reuse data through shared memory or registers, or keep more loads in flight with wider or unrolled ones.",
	},
	BarrierStall: {
		"waits at barriers", "mostly waits at barriers",
		"The warps of a block arrive at different times. Even out their work, or use smaller blocks.",
	},
	OtherStall: {
		"stalls", "spends most of its time stalled",
		"ncu's details page names the reason. Its Source page shows the instructions, if the build has `-lineinfo`.",
	},
}

// others returns the remaining advice with a large estimate. A symptom counts only if it has no known cause.
func (j judge) others(explained bool) (found []finding) {
	ranked := slices.SortedStableFunc(slices.Values(j.advice), func(a, b Advice) int {
		return cmp.Compare(b.Speedup, a.Speedup)
	})
	add := func(a Advice) {
		words, known := otherTopics[a.Topic]
		said := slices.ContainsFunc(found, func(f finding) bool { return f.main.Topic == a.Topic })
		if known && !said && a.Speedup >= LeastSpeedup {
			c := Cause{Bottleneck: OtherAdvice, Title: words.title, Message: words.message, Remedy: words.remedy}
			found = append(found, j.support(c, a))
		}
	}
	for _, a := range ranked {
		if !a.Symptom {
			add(a)
		}
	}
	for _, a := range ranked {
		if a.Symptom && !explained && len(found) == 0 {
			add(a)
		}
	}
	return found
}
