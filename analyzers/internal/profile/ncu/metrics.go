package ncu

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

const deviceName = "device__attribute_display_name"

// A counter is a metric that has a value for each instruction.
type counter struct {
	// metric is its name in a report, and column that on the source page.
	metric, column string
	in             func(*profile.Counts) *float64
}

var counters = []counter{
	{profile.Samples, "# Samples", func(c *profile.Counts) *float64 { return &c.Samples }},
	{"inst_executed", "Instructions Executed", func(c *profile.Counts) *float64 { return &c.Instructions }},
	{profile.Wavefronts, "L1 Wavefronts Shared", func(c *profile.Counts) *float64 { return &c.Wavefronts }},
	{
		profile.IdealWavefronts, "L1 Wavefronts Shared Ideal",
		func(c *profile.Counts) *float64 { return &c.IdealWavefronts },
	},
	{profile.Sectors, "L2 Theoretical Sectors Global", func(c *profile.Counts) *float64 { return &c.Sectors }},
	{
		profile.IdealSectors, "L2 Theoretical Sectors Global Ideal",
		func(c *profile.Counts) *float64 { return &c.IdealSectors },
	},
}

// labels gives the metric behind each label of the details page, in old versions too.
var labels = map[string]string{
	"Duration":          profile.Time,
	"Memory Throughput": profile.MemoryThroughput, "Memory [%]": profile.MemoryThroughput,
	"SOL Memory":              profile.MemoryThroughput,
	"DRAM Throughput":         profile.DRAMThroughput,
	"Compute (SM) Throughput": profile.ComputeThroughput, "Compute (SM) [%]": profile.ComputeThroughput,
	"SM [%]":                         profile.ComputeThroughput,
	"Grid Size":                      profile.GridSize,
	"Block Size":                     profile.BlockSize,
	"# SMs":                          profile.Multiprocessors,
	"Registers Per Thread":           profile.Registers,
	"Block Limit Registers":          profile.RegisterLimit,
	"Block Limit Shared Mem":         profile.SharedLimit,
	"Block Limit SM":                 profile.BlockLimit,
	"Block Limit Warps":              profile.WarpLimit,
	"Theoretical Occupancy":          profile.TheoreticalOccupancy,
	"Achieved Occupancy":             profile.AchievedOccupancy,
	"Local Memory Spilling Requests": profile.SpillRequests,
	"Avg. Active Threads Per Warp":   profile.ActiveThreads,
	"Executed Instructions":          profile.Instructions,
}

var sizePrefixes = map[string]float64{"Kbyte": 1e3, "Mbyte": 1e6, "Gbyte": 1e9, "Tbyte": 1e12}

// SetMetric gives a launch a value from a page, which names the metric or its label, and picks a unit to suit it.
func SetMetric(l *profile.Launch, name, unit string, value float64, at profile.Mark) {
	metric := cmp.Or(labels[name], name)
	if !profile.Uses(metric) || name == "Memory Throughput" && unit != "%" { // the label also has a rate in bytes
		return
	}
	scale := cmp.Or(sizePrefixes[unit], 1)
	if metric == profile.Time {
		scale = float64(figure.TimeUnit(unit))
	}
	if scale > 0 {
		l.Set(metric, value*scale, at)
	}
}
