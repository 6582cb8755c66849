package profile

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

// compareKernels pairs kernels by their full names, then by their short names where those are unique, and last the
// only two that are left. It returns the new short name of each old one.
func (c *Comparison) compareKernels(old, now side) (renamed map[string]string) {
	renamed = map[string]string{}
	gone, added := slices.Clone(old.Kernels), slices.Clone(now.Kernels)
	var changes []Change
	for _, key := range []func(KernelTime) string{
		func(k KernelTime) string { return k.Name },
		func(k KernelTime) string { return k.Short },
		func(KernelTime) string { return "" },
	} {
		olds, nows := groupBy(gone, key), groupBy(added, key)
		paired := func(k KernelTime) bool { return len(olds[key(k)]) == 1 && len(nows[key(k)]) == 1 }
		for _, k := range added {
			if paired(k) {
				was := olds[key(k)][0]
				renamed[was.Short], changes = k.Short, append(changes, kernelChange(was, k, old.each, now.each))
			}
		}
		gone, added = slices.DeleteFunc(gone, paired), slices.DeleteFunc(added, paired)
	}
	for _, k := range gone {
		changes = append(changes, Change{Name: k.Label(), Before: k.Time / old.each})
	}
	for _, k := range added {
		changes = append(changes, Change{Name: k.Label(), After: k.Time / now.each, Places: k.Places})
	}
	c.Kernels = c.significant(changes)
	return renamed
}

func groupBy(kernels []KernelTime, key func(KernelTime) string) map[string][]KernelTime {
	groups := map[string][]KernelTime{}
	for _, k := range kernels {
		groups[key(k)] = append(groups[key(k)], k)
	}
	return groups
}

func kernelChange(old, now KernelTime, oldEach, nowEach time.Duration) Change {
	c := Change{Name: now.Label(), Before: old.Time / oldEach, After: now.Time / nowEach, Places: now.Places}
	if old.Short != now.Short {
		c.Name += " (was " + shorten(old.Short) + ")"
	}
	note := func(label string, before, after float64, write func(float64) string) {
		if percent(math.Abs(after-before), max(before, after)) >= leastMetricChange && write(before) != write(after) {
			c.Why = append(c.Why, fmt.Sprintf("%s %s → %s", label, write(before), write(after)))
		}
	}
	note("launches", float64(old.Calls)/float64(oldEach), float64(now.Calls)/float64(nowEach), countText)
	for _, m := range explainers {
		before, hadIt := m.of(&old)
		after, hasIt := m.of(&now)
		if hadIt && hasIt && max(before, after) >= m.least {
			note(m.label, before, after, m.write)
		}
	}
	return c
}

// explainers lists the metrics that can explain a change: those of causes first, and those of effects last.
var explainers = []struct {
	label string
	of    func(*KernelTime) (float64, bool)
	write func(float64) string
	// least is the value below which the metric matters to nothing.
	least float64
}{
	{"excess shared wavefronts", excessOf(Wavefronts, IdealWavefronts), figure.Percent, LeastSpeedup},
	{"excess global sectors", excessOf(Sectors, IdealSectors), figure.Percent, LeastSpeedup},
	{"spill requests", meanOf(SpillRequests), figure.Grouped, 1},
	{"FP64 pipe", meanOf(DoublePipe), figure.Percent, LeastSpeedup},
	{"active threads in a warp", meanOf(ActiveThreads), countText, 0},
	{"blocks", meanOf(GridSize), figure.Grouped, 0},
	{"threads in a block", meanOf(BlockSize), figure.Grouped, 0},
	{"registers", func(k *KernelTime) (float64, bool) { return float64(k.Registers), k.Registers > 0 }, countText, 0},
	{"instructions", meanOf(Instructions), figure.Grouped, 0},
	{"DRAM reads", meanOf(BytesRead), figure.Bytes, 1 << 20},
	{"DRAM writes", meanOf(BytesWritten), figure.Bytes, 1 << 20},
	{"occupancy", meanOf(AchievedOccupancy), figure.Percent, 0},
	{"DRAM throughput", meanOf(DRAMThroughput), figure.Percent, leastShare},
	{"compute throughput", meanOf(ComputeThroughput), figure.Percent, leastShare},
}

func meanOf(metric string) func(*KernelTime) (float64, bool) {
	return func(k *KernelTime) (float64, bool) { return k.mean(metric) }
}

func excessOf(metric, ideal string) func(*KernelTime) (float64, bool) {
	return func(k *KernelTime) (float64, bool) {
		all, hasAll := k.mean(metric)
		needed, hasIdeal := k.mean(ideal)
		return percent(max(all-needed, 0), all), hasAll && hasIdeal
	}
}
