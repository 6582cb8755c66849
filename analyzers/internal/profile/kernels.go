package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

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
		return shorten(k.Short)
	}
	return shorten(k.Short) + ", for " + k.Operator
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
