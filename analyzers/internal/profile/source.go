package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A FunctionTime is what one of the user's Python functions took, with all that it calls.
type FunctionTime struct {
	Function
	// Host is its time on the host, and Percent that as a share of the host's time in all the steps.
	Host    time.Duration
	Percent float64
	Calls   int
	// GPU is the time of the work that it queued, and Idle how long the GPU had none while it was innermost.
	GPU, Idle time.Duration
}

// functions returns the functions that ran in the steps, with the most time on the host first.
func (a *account) functions() []FunctionTime {
	t := a.t
	times := map[Name]*FunctionTime{}
	type call struct {
		name   Name
		thread Thread
	}
	inUntil := map[call]time.Duration{} // so that a recursive call's time counts once
	for _, r := range t.ranges {
		f, own := t.frames[r.Name]
		steady := r.clip(a.host)
		if !own || steady.Length() == 0 {
			continue
		}
		if times[r.Name] == nil {
			times[r.Name] = &FunctionTime{Function: f}
		}
		times[r.Name].Calls++
		until, entered := inUntil[call{r.Name, r.Thread}]
		if !entered || steady.Start >= until {
			times[r.Name].Host += steady.Length()
			inUntil[call{r.Name, r.Thread}] = steady.End
		}
	}
	a.addQueuedWork(times)
	for _, idle := range a.idle {
		for s, took := range idle.sites {
			if times[s.owner] != nil {
				f := times[s.owner]
				f.Idle = min(f.Idle+took, f.Host) // gaps are sampled, so they may reach past its edges
			}
		}
	}
	var all []FunctionTime
	for _, name := range slices.Sorted(maps.Keys(times)) {
		times[name].Percent = percent(times[name].Host, a.host.Length())
		all = append(all, *times[name])
	}
	slices.SortStableFunc(all, func(a, b FunctionTime) int { return cmp.Compare(b.Host, a.Host) })
	return all
}

// addQueuedWork charges each piece of work to all the functions that it was queued under.
func (a *account) addQueuedWork(times map[Name]*FunctionTime) {
	var charged []Name
	for w := range a.steady() {
		if w.call < 0 || len(times) == 0 {
			continue
		}
		call := a.t.calls[w.call]
		charged = charged[:0]
		for _, thread := range slices.Compact([]Thread{call.Thread, a.t.main}) {
			for r := range a.t.stack(thread, call.Start) {
				if times[r.Name] != nil && !slices.Contains(charged, r.Name) {
					times[r.Name].GPU += w.Length()
					charged = append(charged, r.Name)
				}
			}
		}
	}
}

// Figures says in a line what the function took in each of some steps, or in all if there are none.
func (f FunctionTime) Figures(steps int) string {
	each, per := time.Duration(max(steps, 1)), ""
	if steps > 0 {
		per = " a step"
	}
	parts := []string{fmt.Sprintf("%s%s on the host", figure.Brief(f.Host/each), per)}
	if f.GPU > 0 {
		parts = append(parts, figure.Brief(f.GPU/each)+" on the GPU")
	}
	if 20*f.Idle > f.Host {
		parts = append(parts, "GPU idle for "+figure.Brief(f.Idle/each))
	}
	return strings.Join(parts, ", ")
}

// A HotLine is a line of a kernel with a large share of its stalls, bank conflicts or wasted sectors.
type HotLine struct {
	Place lint.Place
	// Figures gives those shares in plain text.
	Figures string
	Mark    Mark
}

func (l HotLine) String() string {
	return fmt.Sprintf("%s:%d in %s: %s", baseName(l.Place.File), l.Place.Line, clip(l.Place.Kernel), l.Figures)
}

// HotLines returns the hot lines of each kernel, over all its launches.
func HotLines(r *Run) (hot []HotLine) {
	var order []lint.Place
	lines, kernels := map[lint.Place]*Line{}, map[string]*Counts{}
	for _, l := range r.Launches {
		kernel := kernelname.Name(l.Kernel)
		if kernels[kernel] == nil {
			kernels[kernel] = new(Counts)
		}
		kernels[kernel].Add(l.counts())
		for _, line := range l.Lines {
			place := lint.Place{File: line.File, Line: line.Number, Kernel: kernel}
			if lines[place] == nil {
				lines[place], order = &Line{Mark: line.Mark}, append(order, place)
			}
			lines[place].Add(line.Counts)
		}
	}
	for _, place := range order {
		figures := lines[place].figures(*kernels[place.Kernel])
		if figures != "" {
			hot = append(hot, HotLine{place, figures, lines[place].Mark})
		}
	}
	return hot
}

// figures returns c's large shares of a kernel's counts, or "".
func (c Counts) figures(kernel Counts) string {
	const leastLineShare = 10
	var parts []string
	stalls := percent(c.Samples, kernel.Samples)
	if stalls >= leastLineShare {
		parts = append(parts, figure.Percent(stalls)+" of stall samples")
	}
	conflicts := percent(c.excessWavefronts(), kernel.excessWavefronts())
	if conflicts >= leastLineShare && c.ways() >= 2 {
		parts = append(parts, fmt.Sprintf("%s of bank conflicts (%.0f-way)", figure.Percent(conflicts), c.ways()))
	}
	wasted := percent(c.excessSectors(), kernel.excessSectors())
	if wasted >= leastLineShare && percent(c.excessSectors(), c.Sectors) >= LeastSpeedup {
		parts = append(parts, fmt.Sprintf("%s of wasted sectors (%s times the ideal)", figure.Percent(wasted),
			countText(c.Sectors/max(c.IdealSectors, 1))))
	}
	return strings.Join(parts, ", ")
}
