package ncu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// A Kind is a cause of slowness.
type Kind int

// The kinds.
const (
	SmallGrid Kind = iota
	Uncoalesced
	BankConflicts
	Spills
	LowOccupancy
	Other
)

// A Cause is one reason that a kernel is slow.
type Cause struct {
	Kind Kind
	// Line is where the page shows it best.
	Line int
	// Message is plain text that follows the kernel's name, and Detail is Markdown.
	Message, Detail string
	// Speedup is ncu's estimate in percent, or 0.
	Speedup float64
	// Folded holds the other paragraphs that say the same, or that follow from it.
	Folded []Advice
}

const (
	// leastSpeedup is the least estimate that is worth a finding, in percent.
	leastSpeedup = 20
	// busy is the utilisation from which ncu itself stops looking for latency, and saturated that from which only less
	// work helps.
	busy, saturated = 60, 80
)

var (
	fewBlocks   = lazy.New(`execute only (\d+) blocks?, which is less than the (?:GPU's )?(\d+)`)
	fewWaves    = lazy.New(`grid is too small to fill`)
	excessive   = lazy.New(`uncoalesced global accesses.*?\((\d+) ?% of|Uncoalesced global access, expected`)
	sectorUse   = lazy.New(`pattern for global (?:load|store)s.*?only ([\d.,]+) of the 32 bytes`)
	conflict    = lazy.New(`([\d.,]+) ?- ?way bank conflict`)
	wavefronts  = lazy.New(`uncoalesced shared accesses.*?\((\d+) ?% of|Uncoalesced shared access, expected`)
	theoretical = lazy.New(`theoretical occupancy \(([\d.,]+) ?%\) is limited by (?:the )?(?:number of |` +
		`required amount of |amount of )?(?:required )?([a-z ]+)`)
	// symptom matches what ncu says of every slow kernel, whatever the cause.
	symptom = lazy.New(`being stalled|Every scheduler is capable|pipelines are under-utilized|` +
		`low compute throughput|more heavily utilized|measured achieved occupancy|number of active cycles`)
)

// others puts the rest of ncu's advice into words, by a part of its text.
var others = []struct{ sign, message, detail string }{
	{
		"threads of a warp execute the same instruction", "runs with most of each warp's threads idle",
		"Branches that differ within a warp, early exits and short loops mask threads off. " +
			"Give neighbouring threads the same path.",
	},
	{
		"threads in a warp are masked off", "has a block size that is not a multiple of 32",
		"The last warp of each block is partly empty. Use 128 or 256 threads.",
	},
	{
		"partial wave", "ends with a partial wave of blocks", "The last blocks run while most of the GPU is idle. " +
			"Use more, smaller blocks, or a grid that is a multiple of what fits at once.",
	},
	{
		"64-bit floating", "is held back by double precision", "If single precision will do, " +
			"look for constants such as `1.0` and functions that make `float` into `double`.",
	},
	{
		"measured achieved occupancy", "has far fewer active warps than it could",
		"Its warps or blocks probably do unequal work, or are too short to keep the multiprocessors filled.",
	},
	{
		"scoreboard dependency on a L1TEX", "mostly waits for global memory",
		"Reuse data through shared memory or registers, or keep more loads in flight with wider or unrolled ones.",
	},
	{
		"at a CTA barrier", "mostly waits at barriers",
		"The warps of a block arrive at different times. Even out their work, or use smaller blocks.",
	},
	{
		"being stalled", "spends most of its time stalled",
		"The paragraph names the reason. ncu's Source page shows the instructions, if the build has `-lineinfo`.",
	},
}

// Diagnose returns the launch's causes, with the greatest estimate first.
func (l *Launch) Diagnose() []Cause {
	var causes []Cause
	for _, find := range []func() (Cause, bool){l.smallGrid, l.uncoalesced, l.bankConflicts, l.spills} {
		if c, ok := find(); ok {
			causes = append(causes, c)
		}
	}
	utilisation := l.utilisation()
	if c, ok := l.lowOccupancy(); ok && utilisation < busy && (len(causes) == 0 || causes[0].Kind != SmallGrid) {
		causes = append(causes, c)
	}
	causes = append(causes, l.otherAdvice(len(causes) > 0 || utilisation >= saturated)...)
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Speedup, a.Speedup) })
	for _, a := range l.Advice {
		if len(causes) > 0 && !a.Informs && symptom.MatchString(a.Text) &&
			!slices.ContainsFunc(causes, func(c Cause) bool { return c.Line == a.First }) {
			causes[0].Folded = append(causes[0].Folded, a)
		}
	}
	return causes
}

// find returns the first paragraph that pattern matches, and the number that it captures first.
func (l *Launch) find(pattern *lazy.Regexp) (Advice, float64, []string) {
	for _, a := range l.Advice {
		if m := pattern.FindStringSubmatch(a.Text); m != nil {
			n, _ := figure.Decimal(append(m, "")[1])
			return a, n, m
		}
	}
	return Advice{}, 0, nil
}

// support anchors c at a paragraph of advice, and folds in those that the other patterns match.
func (l *Launch) support(c Cause, main Advice, patterns ...*lazy.Regexp) Cause {
	if main.Text != "" {
		c.Line, c.Speedup = main.First, main.Speedup
	}
	for _, a := range l.Advice {
		if a.First != c.Line && slices.ContainsFunc(patterns,
			func(p *lazy.Regexp) bool { return p.MatchString(a.Text) }) {
			c.Folded = append(c.Folded, a)
		}
	}
	return c
}

func (l *Launch) smallGrid() (Cause, bool) {
	blocks, grid, _ := l.value("Grid Size", "launch__grid_size")
	units, _, _ := l.value("# SMs")
	a, n, m := l.find(fewBlocks)
	if m != nil {
		blocks = n
		units, _ = figure.Count(m[2])
	}
	utilisation := l.utilisation()
	if blocks > 0 && blocks < units*0.75 {
		return l.support(Cause{
			Kind: SmallGrid, Line: grid.Line,
			Message: fmt.Sprintf("launches only %s on %s multiprocessors, so most of the GPU is idle",
				figure.Counted(blocks, "block"), figure.Grouped(units)),
			Detail: "Low occupancy, stalls and idle pipelines only follow from that.",
		}, a, fewWaves), true
	}
	a, _, m = l.find(fewWaves)
	return l.support(Cause{Kind: SmallGrid, Message: "has too few blocks to fill the GPU even once"}, a,
		fewBlocks), m != nil && utilisation < busy
}

func (l *Launch) uncoalesced() (Cause, bool) {
	total, wasted, counted := l.find(excessive)
	pattern, used, seen := l.find(sectorUse)
	c := Cause{Kind: Uncoalesced, Message: "has uncoalesced global accesses"}
	if seen != nil && used <= 16 {
		c.Message += fmt.Sprintf(": a warp uses %s of the 32 bytes in each sector, as with a stride between threads",
			figure.Short(used))
	}
	if counted != nil {
		if counted[1] != "" {
			c.Detail = fmt.Sprintf("%s%% of the sectors that it moves are not needed.", figure.Short(wasted))
		}
		return l.support(c, total, sectorUse, excessive), wasted >= leastSpeedup || counted[1] == ""
	}
	// A load that all threads share looks the same in that paragraph. The source counters, where there are any, would
	// have confirmed it.
	if seen != nil {
		return l.support(c, pattern, sectorUse), used <= 16 && !slices.Contains(l.sections, "Source Counters") &&
			(pattern.Speedup == 0 || pattern.Speedup >= leastSpeedup)
	}
	const efficiency = "smsp__sass_average_data_bytes_per_sector_mem_global_op_"
	for _, name := range []string{efficiency + "ld.pct", efficiency + "st.pct"} {
		if share, m, ok := l.value(name); ok && share > 0 && share <= 50 {
			c.Line, c.Message = m.Line, c.Message+
				fmt.Sprintf(": it uses %s%% of the bytes that it moves", figure.Short(share))
			return c, true
		}
	}
	return c, false
}

func (l *Launch) bankConflicts() (Cause, bool) {
	c := Cause{Kind: BankConflicts, Message: "has bank conflicts in shared memory"}
	if a, ways, m := l.find(conflict); m != nil {
		c.Message = fmt.Sprintf("has %s-way bank conflicts in shared memory", figure.Short(ways))
		return l.support(c, a, conflict, wavefronts), ways >= 2 && (a.Speedup == 0 || a.Speedup >= leastSpeedup)
	}
	a, wasted, m := l.find(wavefronts)
	return l.support(c, a, wavefronts), m != nil && (wasted >= leastSpeedup || m[1] == "")
}

var localAccess = lazy.New(`pattern for local|[Ll]ocal memory`)

func (l *Launch) spills() (Cause, bool) {
	requests, m, _ := l.value("Local Memory Spilling Requests")
	c := Cause{
		Kind: Spills, Line: m.Line,
		Message: fmt.Sprintf("spills registers to local memory, in %s", figure.Counted(requests, "request")),
	}
	if n := l.Registers(); n > 0 && n < 255 {
		c.Detail = fmt.Sprintf("It has %d registers a thread, below the hardware's 255, so `__launch_bounds__` or "+
			"`-maxrregcount` probably caps it.", n)
	}
	return l.support(c, Advice{}, localAccess), requests > 0
}

// limiters gives each resource's row in the Occupancy section, and the remedy.
var limiters = []struct{ metric, resource, remedy string }{
	{
		"Block Limit Registers", "registers", "Use fewer registers a thread, through `__launch_bounds__` or less " +
			"unrolling, so long as that causes no spills.",
	},
	{
		"Block Limit Shared Mem", "shared memory",
		"Use less shared memory for each block, or more threads for the same amount.",
	},
	{
		"Block Limit SM", "blocks",
		"The blocks are so small that a multiprocessor reaches its limit on blocks first. Use 128 or 256 threads.",
	},
	{"Block Limit Warps", "warps", "Use a block size that divides the multiprocessor's threads evenly, such as 256."},
}

func (l *Launch) lowOccupancy() (Cause, bool) {
	percent, row, measured := l.value("Theoretical Occupancy")
	a, said, m := l.find(theoretical)
	if m != nil {
		percent = said
	} else if !measured {
		const achieved = "sm__warps_active.avg.pct_of_peak_sustained_active"
		percent, row, _ = l.value(achieved)
		return Cause{Kind: LowOccupancy, Line: row.Line,
			Message: fmt.Sprintf("achieves only %s%% occupancy", figure.Short(percent)),
			Detail:  "`--section Occupancy` shows what limits it."}, percent > 0 && percent <= 25
	}
	c := Cause{
		Kind: LowOccupancy, Line: row.Line,
		Message: fmt.Sprintf("can reach only %s%% occupancy", figure.Short(percent)),
	}
	fewest, resource := 0.0, ""
	for _, limiter := range limiters {
		blocks, _, ok := l.value(limiter.metric)
		if ok && (resource == "" || blocks < fewest) ||
			resource == "" && m != nil && strings.HasPrefix(m[2], limiter.resource) {
			fewest, resource, c.Detail = blocks, limiter.resource, limiter.remedy
		}
	}
	if resource != "" {
		c.Message += ", limited by " + strings.Replace(resource, "blocks", "its small blocks", 1)
	}
	return l.support(c, a), percent > 0 && percent <= 50
}

// otherAdvice returns the remaining paragraphs with a large estimated speedup. A symptom counts only if it has no known
// cause.
func (l *Launch) otherAdvice(explained bool) (causes []Cause) {
	ranked := slices.SortedStableFunc(slices.Values(l.Advice), func(a, b Advice) int {
		return cmp.Compare(b.Speedup, a.Speedup)
	})
	for _, symptoms := range []bool{false, true} {
		for _, a := range ranked {
			i := slices.IndexFunc(others, func(o struct{ sign, message, detail string }) bool {
				return strings.Contains(a.Text, o.sign)
			})
			if i >= 0 && a.Speedup >= leastSpeedup && symptom.MatchString(a.Text) == symptoms &&
				(!symptoms || !explained && len(causes) == 0) {
				causes = append(causes, Cause{
					Kind: Other, Line: a.First, Message: others[i].message, Detail: others[i].detail,
					Speedup: a.Speedup,
				})
			}
		}
	}
	return causes
}
