package commands

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed architecture_dropped.md
var architectureDroppedPage string

var architectureDropped = &lint.Rule{
	ID: "architecture-dropped", Category: lint.Command, Severity: lint.Error, Page: architectureDroppedPage,
}

func checkDroppedArchitectures(pass *lint.Pass, s *script.Script) {
	lists := nvcc.Lists(s)
	if len(lists) == 0 || s.Quoted || versionTest.MatchString(s.Doc.Text) {
		return
	}
	toolkit, source := toolkitOf(pass, s)
	assumed := toolkit.IsZero()
	if assumed {
		toolkit = lint.AssumedToolkit()
	}
	supported := func(t nvcc.Target) bool { return !isDropped(t, toolkit) }
	oldest := catalog.OldestTarget(toolkit)
	for _, list := range lists {
		dropped := slices.DeleteFunc(slices.Clone(list.Targets), supported)
		if len(dropped) == 0 {
			continue
		}
		a, _ := catalog.ArchitectureOf(dropped[0].Number)
		f := pass.Report(architectureDropped, dropped[0].Span, "%s, so nvcc rejects it", DescribeRemoval(a))
		f.Detail = fmt.Sprintf("The oldest architecture that CUDA %s targets is %s.", toolkit, oldest)
		number, renamed := a.Renamed()
		if renamed {
			f.Detail = "The GPU is still supported."
			f.Remedy = fmt.Sprintf("Write `%d` in place of `%d`.", number, a.Number)
		}
		source.relate(pass, f, "the toolkit")
		if assumed {
			f.Severity = lint.Info
			f.Detail += fmt.Sprintf(" No toolkit is configured; those before CUDA %d still have it.", a.Removed.Major)
		} else if !list.Whole && list.Syntax == nvcc.Flags {
			f.Severity = lint.Warning // a variable may go unused
		}
		for _, other := range dropped[1:] {
			pass.Relate(f, other.Span, "nvcc rejects this one too")
		}
		title, edits := UpdateArchitectures(list, toolkit)
		offer(f, lint.Review, title, edits...)
	}
}

func isDropped(t nvcc.Target, toolkit lint.Version) bool {
	a, ok := catalog.ArchitectureOf(t.Number)
	return ok && a.DroppedBy(toolkit)
}

// DescribeRemoval says what became of an architecture that a toolkit removed.
func DescribeRemoval(a catalog.Architecture) string {
	number, renamed := a.Renamed()
	if renamed {
		return fmt.Sprintf("CUDA %d renamed sm_%d to sm_%d", a.Removed.Major, a.Number, number)
	}
	return fmt.Sprintf("CUDA %d dropped %s", a.Removed.Major, a)
}

// UpdateArchitectures returns the edits that leave list with only what toolkit takes, and their title.
// A renamed architecture gets its new number, unless the list has that too.
func UpdateArchitectures(list nvcc.List, toolkit lint.Version) (title string, edits []lint.Edit) {
	newNumber := func(t nvcc.Target) (int, bool) {
		a, _ := catalog.ArchitectureOf(t.Number)
		number, renamed := a.Renamed()
		listed := slices.ContainsFunc(list.Targets, func(other nvcc.Target) bool { return other.Number == number })
		return number, renamed && a.DroppedBy(toolkit) && !listed
	}
	for _, t := range list.Targets {
		number, ok := newNumber(t)
		if ok {
			title = fmt.Sprintf("Build for sm_%d in place of sm_%d", number, t.Number)
			edits = append(edits, list.Retarget(t, number)...)
		}
	}
	unwanted := func(t nvcc.Target) bool {
		_, renumbered := newNumber(t)
		return isDropped(t, toolkit) && !renumbered
	}
	oldest := catalog.OldestTarget(toolkit).Number
	removals := list.Without(unwanted, oldest)
	switch {
	case len(removals) == 0:
	case title != "":
		title += ", and remove the dropped architectures"
	case slices.ContainsFunc(list.Targets, func(t nvcc.Target) bool { return !unwanted(t) }):
		title = "Remove the dropped architectures"
	default:
		title = fmt.Sprintf("Build for sm_%d", oldest)
	}
	return title, append(edits, removals...)
}
