package catalog

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed metrics.tsv
var metricTable string

var successors = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for row := range strings.Lines(metricTable) {
		old, now, ok := strings.Cut(strings.TrimSpace(row), "\t")
		if ok {
			table[old] = strings.FieldsFunc(now, func(r rune) bool { return r == ',' || r == '-' })
		}
	}
	return table
})

// A MetricChange says that some GPUs have other names for the metrics of Nsight Compute that start with Prefix.
type MetricChange struct {
	Prefix string
	// Now is what their names start with there. It is empty if those GPUs lack the metrics.
	Now string
	// On lists the architectures.
	On []int
}

// metricChanges covers the discrete GPUs, and GB10. Of two that apply, the first counts.
var metricChanges = []MetricChange{
	{"dram__bytes_", "dram__bytes_op_", []int{120}},
	{"dram__sectors_", "dram__sectors_op_", []int{120}},
	{"dram__", "", []int{121}},
	{"pcie__", "", []int{121}},
	{"nvlrx__", "", []int{89, 120, 121}},
	{"nvltx__", "", []int{89, 120, 121}},
	{"lts__t_bytes_equiv_l1sectormiss_", "", []int{89, 90, 100, 103, 120, 121}},
	{"lts__t_sectors_aperture_sysmem_", "syslts__t_sectors_aperture_sysmem_", []int{100, 103}},
	{"sm__pipe_tensor_op_", "sm__pipe_tensor_subpipe_", []int{100, 103, 120, 121}},
	{"smsp__inst_executed_pipe_fp16", "smsp__inst_executed_pipe_fma_type_fp16", []int{86, 89, 90, 100, 103, 120, 121}},
	{"smsp__warp_issue_stalled_imc_miss_", "", []int{100, 103, 120, 121}},
}

// NvprofMetrics returns the names of nvprof's metrics, in order.
func NvprofMetrics() []string { return slices.Sorted(maps.Keys(successors())) }

// IsNvprofMetric reports whether nvprof has a metric of that name.
func IsNvprofMetric(metric string) bool {
	_, ok := successors()[metric]
	return ok
}

// SuccessorsOf returns the metrics of Nsight Compute that replace one of nvprof's on an
// architecture, which may be none. For architecture 0 they are those of sm_80.
func SuccessorsOf(metric string, architecture int) []string {
	var names []string
	for _, name := range successors()[metric] {
		now, ok := MetricOn(name, architecture)
		if !ok {
			return nil
		}
		names = append(names, now)
	}
	return names
}

// MetricOn returns an architecture's name for a metric that sm_80 has, and false if it lacks the metric.
func MetricOn(metric string, architecture int) (string, bool) {
	for _, change := range ChangesTo(metric) {
		if slices.Contains(change.On, architecture) {
			return change.Apply(metric), change.Now != ""
		}
	}
	return metric, true
}

// ChangesTo returns the changes that later GPUs make to a metric of Nsight Compute.
func ChangesTo(metric string) (changes []MetricChange) {
	for _, change := range metricChanges {
		changed := change.Now != "" && strings.HasPrefix(metric, change.Now)
		if strings.HasPrefix(metric, change.Prefix) && !changed {
			changes = append(changes, change)
		}
	}
	return changes
}

// Apply returns the metric's name after the change, or "" if it has none.
func (c MetricChange) Apply(metric string) string {
	if c.Now == "" {
		return ""
	}
	return c.Now + strings.TrimPrefix(metric, c.Prefix)
}
