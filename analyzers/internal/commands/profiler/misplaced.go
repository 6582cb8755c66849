package profiler

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Misplaced returns the options among the application's arguments that the tool takes too,
// and whose Ownership is at least the given one.
func (inv *Invocation) Misplaced(least Ownership) []Option {
	var misplaced []Option
	for i := 1; i < len(inv.App); i++ {
		name := inv.App[i].Program()
		if options[name] != nil {
			return nil // the application starts a profiler, whose options these are
		}
		option, _ := inv.nextOption(inv.App[i:])
		_, taken := options[inv.Tool][option.Name()]
		if !taken {
			continue
		}
		owned := inv.Ownership(option)
		// If the tool already has the option, the second one is meant for the application.
		if owned == Certain || owned >= least && !inv.holds(inv.Options, option) {
			misplaced = append(misplaced, option)
			i += len(option) - 1
		}
	}
	return misplaced
}

// holds reports whether list has o, under either of its names.
func (inv *Invocation) holds(list []Option, o Option) bool {
	short := func(o Option) string { return cmp.Or(shortNames[inv.Tool+" "+o.Name()], o.Name()) }
	return slices.ContainsFunc(list, func(other Option) bool { return short(other) == short(o) })
}

// Adopt returns the edits that move options from the application's arguments to the
// tool's. It returns false if the tool would then refuse its command line.
func (inv *Invocation) Adopt(misplaced []Option) ([]lint.Edit, bool) {
	for i, o := range misplaced {
		repeated := inv.holds(slices.Concat(inv.Options, misplaced[:i]), o) && o.Name() != "--section"
		// Without its value, an option would consume the application's name.
		if repeated || inv.LacksValue(o) {
			return nil, false
		}
	}
	return inv.Call.Move(slices.Concat(misplaced...), inv.optionsEnd())
}
