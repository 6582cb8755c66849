// Package coverage says, for each kernel of a file, what its rules did and did not check. It finds no fault.
package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// Of returns the coverage of each kernel that the main file defines. The rules must have run.
func Of(p *check.Pass) (all []lint.Coverage) {
	runs := map[*sema.Func][]*witness.Kernel{}
	for _, k := range kernelpass.Kernels(p) {
		kernel := devflow.KernelOf(k.Trace)
		runs[kernel] = append(runs[kernel], k)
	}
	unchecked := kernelrun.Runs(p).UncheckedLaunches()
	for _, f := range p.Info.Funcs {
		if f.IsKernel() && len(runs[f]) > 0 {
			c := lint.Coverage{Kernel: f.QualifiedName(), Span: p.Info.Written(f.Decl.Name).Span}
			launches(&c, runs[f])
			cuts(&c, runs[f], unchecked[f])
			races(&c, p, runs[f])
			bounds(&c, p, runs[f])
			all = append(all, c)
		}
	}
	return all
}

func launches(c *lint.Coverage, runs []*witness.Kernel) {
	const fixBlock = "The block's size is a guess, unless __launch_bounds__ or an assertion on blockDim gives it."
	switch {
	case !runs[0].Trace.Launched:
		c.Miss("launch not found", "Open the folder that holds it. "+fixBlock)
		return
	case len(runs) == 1:
		c.Checked = append(c.Checked, "1 launch")
	default:
		c.Checked = append(c.Checked, fmt.Sprint(len(runs), " launches"))
	}
	if slices.ContainsFunc(runs, func(k *witness.Kernel) bool { return !k.Settled }) {
		c.Miss("block size not known at the launch", fixBlock)
	}
}

func cuts(c *lint.Coverage, runs []*witness.Kernel, uncheckedLaunches int) {
	for _, k := range runs {
		switch t := k.Trace; {
		case t.Truncated, t.Abridged, k.Exhausted:
			c.Miss("too large to follow in full", "compute-sanitizer checks the rest when it runs.")
		case t.Incomplete:
			c.Miss("code after a goto, or that does not parse", "Define the macros that it needs, under defines.")
		}
	}
	if uncheckedLaunches > 0 {
		c.Miss(fmt.Sprint(uncheckedLaunches, " more launches"), "compute-sanitizer checks them when they run.")
	}
}

func races(c *lint.Coverage, p *check.Pass, runs []*witness.Kernel) {
	var arrays, calls []string
	barriers, dark := map[syntax.Node]bool{}, 0
	for _, k := range runs {
		blind := kernelpass.Search(p, k, findBlindSpots)
		arrays, calls = append(arrays, blind.arrays...), append(calls, blind.calls...)
		for barrier, isDark := range blind.barriers {
			if isDark && !barriers[barrier] {
				dark++
			}
			barriers[barrier] = barriers[barrier] || isDark
		}
	}
	switch understood := fmt.Sprintf("%d of %d barriers understood", len(barriers)-dark, len(barriers)); {
	case dark > 0:
		c.Miss(understood, "compute-sanitizer --tool racecheck checks the others when they run.")
	case len(barriers) > 0:
		c.Checked = append(c.Checked, understood)
	}
	if len(arrays) > 0 {
		c.Miss("some accesses to "+list(arrays), "Their index or guard comes from code that was not followed.")
	}
	if len(calls) > 0 {
		c.Miss("races across "+list(calls), "Add the header that defines a function to the include paths.")
	}
}

// unbounded lists the global arrays whose bounds could not be checked.
type unbounded []*simt.Array

func findUnbounded(k *witness.Kernel) unbounded { return witness.Unchecked(k) }

// accessed names the global arrays that a kernel accesses.
type accessed []string

func findAccessed(k *witness.Kernel) (names accessed) {
	for _, e := range k.Trace.Events {
		if e.IsAccess() && !e.Array.Shared && !slices.Contains(names, e.Array.Name) {
			names = append(names, e.Array.Name)
		}
	}
	return names
}

// blindSpots names what hides some of a kernel's races, each once.
type blindSpots struct {
	arrays, calls []string
	// barriers says of each barrier whether some run of it was not understood.
	barriers map[syntax.Node]bool
}

func findBlindSpots(k *witness.Kernel) blindSpots {
	blind, named := witness.BlindSpots(k), blindSpots{barriers: map[syntax.Node]bool{}}
	for _, e := range blind.Accesses {
		named.arrays = append(named.arrays, e.Array.Name)
	}
	for _, e := range blind.Gaps {
		named.calls = append(named.calls, unseen(e))
	}
	for e, isDark := range blind.Barriers {
		named.barriers[e.Node] = named.barriers[e.Node] || isDark
	}
	named.arrays, named.calls = distinct(named.arrays), distinct(named.calls)
	return named
}

func bounds(c *lint.Coverage, p *check.Pass, runs []*witness.Kernel) {
	var all, unknown []string
	for _, k := range runs {
		for _, array := range kernelpass.Search(p, k, findUnbounded) {
			unknown = append(unknown, array.Name)
		}
		for _, array := range k.Trace.Escaped {
			if !array.Shared && array.LoadedBy == nil {
				unknown = append(unknown, array.Name)
			}
		}
		all = append(all, kernelpass.Search(p, k, findAccessed)...)
	}
	known := slices.DeleteFunc(all, func(name string) bool { return slices.Contains(unknown, name) })
	if len(known) > 0 {
		c.Checked = append(c.Checked, "bounds of "+list(known))
	}
	if len(unknown) > 0 {
		c.Miss("bounds of "+list(unknown),
			"They need a size that the launching code shows, as by an allocation or a check of a tensor's shape.")
	}
}

// unseen names the code that a gap stands for.
func unseen(gap *simt.Event) string {
	switch n := gap.Node.(type) {
	case *syntax.Call:
		if n.Ident() != "" {
			return n.Ident()
		}
	case *syntax.Name:
		return n.Ident
	case *syntax.Asm:
		return "inline PTX"
	}
	return "code that was not followed"
}

// list names the first few of some things, each once, and counts the rest.
func list(names []string) string {
	const most = 3
	names = distinct(names)
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
