package ncupage

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// meanings explains metrics by a part of their names. The first that fits counts.
var meanings = []struct{ part, meaning string }{
	{
		"Duration", "How long the kernel ran under ncu, which runs it alone and by default with cold caches and " +
			"fixed clocks. Time real runs with nsys.",
	},
	{
		"gpu__time_duration",
		"How long the kernel ran under ncu, which runs it alone and by default with cold caches and fixed clocks.",
	},
	{"Elapsed Cycles", "The clock cycles from the kernel's start to its end."},
	{
		"Active Cycles",
		"The cycles in which this unit had work. Far fewer than the elapsed cycles means that it was idle.",
	},
	{"Frequency", "The average clock during the kernel. Unless ncu fixes the clocks, runs can differ."},
	{
		"Compute (SM)", "The load on the busiest part of the multiprocessors, against its peak. Above about 80%, " +
			"the kernel is bound by compute.",
	},
	{
		"DRAM Throughput",
		"The traffic to device memory, against its peak. Above about 80%, only moving fewer bytes helps.",
	},
	{"Cache Throughput", "The load on the busiest part of this cache, against its peak."},
	{
		"Memory Throughput", "As a percentage, the load on the busiest part of the memory system. " +
			"If this and compute are both below about 60%, the kernel is bound by latency.",
	},
	{
		"Hit Rate",
		"The share of sectors that this cache already held. Data that is read once misses, and that is no fault.",
	},
	{"Spilling", "Accesses to local memory for values that did not fit in registers."},
	{"Block Size", "Threads in a block. A multiple of 32, from 128 to 512, suits most kernels."},
	{"Grid Size", "Blocks in the grid. It takes at least one for each multiprocessor, and better several."},
	{"Registers Per Thread", "With the block's size, this limits how many blocks share a multiprocessor."},
	{
		"Shared Memory",
		"Shared memory is divided among the blocks on a multiprocessor, and so can limit how many there are.",
	},
	{"# SMs", "The GPU's multiprocessors. A block runs on just one."},
	{
		"Waves Per SM", "How many times over the grid fills the GPU. Below 1 it never does, " +
			"and a small fraction above a whole number leaves an idle tail.",
	},
	{
		"Block Limit", "How many blocks fit on a multiprocessor as far as this resource goes. " +
			"The least of these rows is the limiter.",
	},
	{
		"Theoretical", "The most warps that this launch can keep on a multiprocessor, given its registers, " +
			"shared memory and block size.",
	},
	{
		"Achieved", "The warps that a multiprocessor really held, on average. Far below the theoretical figure, " +
			"the grid is too small or the work uneven.",
	},
	{"warps_active", "The warps that a multiprocessor really held, on average: the achieved occupancy."},
	{"Ipc", "Warp instructions in each cycle on a multiprocessor. The most is 4 on recent GPUs."},
	{
		"Eligible",
		"A warp is eligible when it can issue its next instruction. With none, the scheduler's cycle is lost.",
	},
	{"Warp Cycles Per", "The cycles between two instructions of one warp. Other warps must fill them."},
	{"Threads Per Warp", "The threads that were active in an instruction, of 32. Fewer means divergence."},
	{
		"Branch Efficiency",
		"The share of branches at which a whole warp went one way. It reads 0 where no branch was taken.",
	},
	{"Divergent Branches", "Branches at which the threads of a warp went different ways."},
	{"bytes_per_sector", "How much of each 32-byte sector the threads asked for. Little means uncoalesced access."},
	{"bank_conflicts", "Extra passes that the L1 and shared memory needed because accesses met in a bank."},
}

// explain returns Markdown about m, or "" if there is nothing to add to its name.
func (m metric) explain() string {
	for _, known := range meanings {
		if strings.Contains(m.name, known.part) {
			return fmt.Sprintf("**%s: %s**\n\n%s", markdown.Text(m.name),
				markdown.Text(strings.TrimSpace(m.value+" "+m.unit)), known.meaning)
		}
	}
	return ""
}

// dismiss says in Markdown why a paragraph that belongs to no cause has no finding.
func dismiss(l *profile.Launch, a profile.Advice) string {
	const title = "**Advice of little weight**\n\n"
	switch utilisation := l.Utilisation(); {
	case a.Topic == profile.Compression:
		return title + "Compression applies only to memory that was allocated as compressible, which is rare. " +
			"This is printed for most kernels."
	case utilisation >= profile.Saturated:
		return title +
			fmt.Sprintf("The kernel already uses %s%% of the GPU's peak, so only doing less work can speed it up much.",
				figure.Short(utilisation))
	case a.Speedup == 0:
		return title + "ncu gives no estimate for the whole kernel here. A \"local\" speed-up is that of one unit, " +
			"which may not be the bottleneck."
	case a.Speedup >= profile.LeastSpeedup:
		return title + "The page's other counters do not bear this out, or it restates another paragraph."
	}
	return title + fmt.Sprintf("ncu estimates that it would save %s%% of the kernel's time.", figure.Short(a.Speedup))
}
