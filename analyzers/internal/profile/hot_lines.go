package profile

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A HotLine is a line of a kernel with a large share of its stalls, bank conflicts or wasted sectors.
type HotLine struct {
	Place lint.Place
	// Figures gives those shares in plain text.
	Figures string
	Mark    Mark
}

func (l HotLine) String() string {
	return fmt.Sprintf("%s:%d in %s: %s", baseName(l.Place.File), l.Place.Line, shorten(l.Place.Kernel), l.Figures)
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
