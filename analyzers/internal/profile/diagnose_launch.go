package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A finding is a cause in one launch. Its message follows the kernel's name.
type finding struct {
	Cause
	// main is the advice that estimates its gain, if any does.
	main Advice
}

// leastKernelShare is the percentage of all kernel time below which a cause is not worth a finding.
const leastKernelShare = 1

// diagnoseLaunches returns one cause for each bottleneck of each kernel, with the gains of all its launches.
func diagnoseLaunches(launches []*Launch) (causes []Cause) {
	type key struct{ kernel, title string }
	type sum struct {
		worst finding
		// The gains are in the launches' weights. Affected is the weight of the launches that have the cause.
		worstGain, gain, affected float64
	}
	var order []key
	sums := map[key]*sum{}
	timed := slices.ContainsFunc(launches, func(l *Launch) bool { return l.has(Time) })
	weight, whole := weigh(launches, timed)
	for _, l := range launches {
		kernel := kernelname.Name(l.Kernel)
		for _, f := range l.diagnose() {
			k, gain := key{kernel, f.Title}, weight(l)*f.main.Speedup/100
			if sums[k] == nil {
				sums[k], order = &sum{worst: f, worstGain: gain}, append(order, k)
			}
			s := sums[k]
			if gain > s.worstGain {
				s.worst, s.worstGain = f, gain
			}
			s.gain, s.affected = s.gain+gain, s.affected+weight(l)
		}
	}
	for _, k := range order {
		s := sums[k]
		if whole > 0 && percent(s.affected, whole) < leastKernelShare {
			continue
		}
		c := s.worst.describe(k.kernel)
		c.Share = cmp.Or(percent(s.gain, whole), s.worst.main.Speedup)
		if timed {
			c.Gain = time.Duration(s.gain)
		}
		switch {
		case !timed || s.affected == whole:
		case c.Gain > 0:
			c.Message += fmt.Sprintf(", or %s of all kernel time", figure.Percent(c.Share))
		default:
			c.Message += fmt.Sprintf("; it has %s of all kernel time", figure.Percent(percent(s.affected, whole)))
		}
		causes = append(causes, c)
	}
	return causes
}

// weigh returns the weight of a launch, and that of all. It is their time, or else their stall samples.
func weigh(launches []*Launch, timed bool) (weight func(*Launch) float64, whole float64) {
	weight = func(l *Launch) float64 { return float64(l.Duration()) }
	if !timed {
		weight = func(l *Launch) float64 { return l.value(Samples) }
	}
	for _, l := range launches {
		whole += weight(l)
	}
	return weight, whole
}

func (f finding) describe(kernel string) Cause {
	c := f.Cause
	c.Kernel, c.Message = kernel, cmp.Or(shorten(kernel), "this kernel")+" "+c.Message
	for i := range c.Places {
		c.Places[i].Kernel = kernel
	}
	if c.Places == nil && kernel != "" {
		c.Places = []lint.Place{{Kernel: kernel}}
	}
	switch {
	case f.main.inferred:
		c.Message += fmt.Sprintf("; up to %s to gain", figure.Percent(f.main.Speedup))
		c.Caveat = "The gain is an estimate from the counters; another limit may come first."
	case f.main.Speedup > 0:
		c.Message += fmt.Sprintf("; ncu estimates %s%% to gain", figure.Short(f.main.Speedup))
	}
	return c
}
