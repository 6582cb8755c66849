package profile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Comparison says how one run differs from an earlier one. Its text is plain.
type Comparison struct {
	Headline string
	// Overall is the change in the time of a step, or else in that of the whole run.
	Overall Change
	// Shares and Kernels hold the parts that changed, with the largest change first.
	Shares, Kernels []Change
	// Ended holds the earlier run's causes that are gone. Begun and Remaining hold the later run's.
	Ended, Begun, Remaining []Cause
	// Notes says, in a sentence each, what may make the comparison unfair.
	Notes []string
}

// A Change is the time of one thing in two runs. It is 0 in a run that lacks the thing.
type Change struct {
	Name          string
	Before, After time.Duration
	// Why lists the metrics that changed with it, the most telling first.
	Why    []string
	Places []lint.Place
}

// Percent returns how much longer the thing takes now. It is negative if it got faster.
func (c Change) Percent() float64 { return percent(c.After-c.Before, c.Before) }

// Verdict says in a few words how the time changed.
func (c Change) Verdict() string {
	switch p := c.Percent(); {
	case c.Before == 0:
		return "new"
	case c.After == 0:
		return "gone"
	case math.Abs(p) < noise:
		return "about the same"
	case p < 0:
		return figure.Percent(-p) + " less"
	default:
		return figure.Percent(p) + " more"
	}
}

func (c Change) size() time.Duration { return (c.After - c.Before).Abs() }

const (
	// noise is the percentage by which two runs of one program often differ.
	noise = 2
	// leastChange is the percentage of the whole below which a change is not listed.
	leastChange = 0.5
	// leastMetricChange is the percentage by which a metric must change to explain anything.
	leastMetricChange = 15
)

// A side is one of the two runs.
type side struct {
	*Summary
	// whole is the time that is compared, and each what the summary's sums are divided by to match it.
	whole, each time.Duration
}

// Compare says what changed from one run to another, or why they cannot be compared.
func Compare(before, after *Run) (*Comparison, error) {
	if before.BusyTime() == 0 || after.BusyTime() == 0 {
		return nil, errors.New("one of the profiles has no times; for Nsight Compute, use the report, " +
			"or its details or raw page")
	}
	if (before.Timeline == nil) != (after.Timeline == nil) || (before.Tool == Compute) != (after.Tool == Compute) {
		return nil, fmt.Errorf("the profiles measure different things (%s, and %s); make both in the same way",
			before.Tool, after.Tool)
	}
	c := new(Comparison)
	old, now := c.chooseBasis(before, after)
	c.Overall.Before, c.Overall.After = old.whole, now.whole
	c.Headline = fmt.Sprintf("%s went from %s to %s: %s.", c.Overall.Name, figure.Brief(old.whole),
		figure.Brief(now.whole), c.Overall.Verdict())
	if before.GPU.Name != after.GPU.Name && before.GPU.Name != "" && after.GPU.Name != "" {
		c.Notes = append(c.Notes, fmt.Sprintf("The GPUs differ: %s, and then %s.", shorten(before.GPU.Name),
			shorten(after.GPU.Name)))
	}
	if before.Tool != after.Tool {
		c.Notes = append(c.Notes, "The profilers differ, and so does the time that they add.")
	}
	onlyOneHasSteps := (old.Steps > 0) != (now.Steps > 0)
	if before.Tool != Compute && !onlyOneHasSteps {
		c.compareShares(old, now)
	}
	renamed := c.compareKernels(old, now)
	c.compareCauses(old.Causes, now.Causes, renamed)
	return c, nil
}

// chooseBasis compares steps if they are sure to be the same work in both runs, and otherwise all of each run.
func (c *Comparison) chooseBasis(before, after *Run) (old, now side) {
	old, now = side{Summarize(before), before.BusyTime(), 1}, side{Summarize(after), after.BusyTime(), 1}
	c.Overall.Name = "The GPU's time"
	if before.Timeline == nil {
		if len(before.Launches) != len(after.Launches) {
			c.Notes = append(c.Notes, fmt.Sprintf("The number of profiled launches went from %d to %d.",
				len(before.Launches), len(after.Launches)))
		}
		return old, now
	}
	a, b := before.Timeline.account(), after.Timeline.account()
	marked := a.repeated == 0 && b.repeated == 0
	if a.steps > 0 && b.steps > 0 && (marked || a.steps+a.warmUp == b.steps+b.warmUp) {
		c.Overall.Name = "A step"
		old.whole, old.each = a.perStep(a.gpu.Length()), time.Duration(a.steps)
		now.whole, now.each = b.perStep(b.gpu.Length()), time.Duration(b.steps)
		return old, now
	}
	c.Overall.Name, old.whole, now.whole = "The whole run", a.extent().Length(), b.extent().Length()
	c.Notes = append(c.Notes, "The steps of the two runs do not match, so this takes all from the first work on the "+
		"GPU to the last, with any warm-up.")
	return old, now
}

func (c *Comparison) compareShares(old, now side) {
	var changes []Change
	change := func(label string) *Change {
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Name == label })
		if i < 0 {
			i, changes = len(changes), append(changes, Change{Name: label})
		}
		return &changes[i]
	}
	// A share's time is that of one step.
	for _, share := range old.Shares {
		change(share.Label).Before = share.Time * time.Duration(max(old.Steps, 1)) / old.each
	}
	for _, share := range now.Shares {
		change(share.Label).After = share.Time * time.Duration(max(now.Steps, 1)) / now.each
	}
	c.Shares = c.significant(changes)
}

// significant keeps the changes that are beyond noise and matter to the whole, the largest first.
func (c *Comparison) significant(changes []Change) []Change {
	changes = slices.DeleteFunc(changes, func(change Change) bool {
		return percent(change.size(), max(change.Before, change.After)) < noise ||
			percent(change.size(), max(c.Overall.Before, c.Overall.After)) < leastChange
	})
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.size(), a.size()) })
	return changes
}

func (c *Comparison) compareCauses(before, after []Cause, renamed map[string]string) {
	same := func(old, now Cause) bool {
		return old.Title == now.Title && cmp.Or(renamed[old.Kernel], old.Kernel) == now.Kernel
	}
	for _, old := range before {
		if !slices.ContainsFunc(after, func(now Cause) bool { return same(old, now) }) {
			c.Ended = append(c.Ended, old)
		}
	}
	for _, now := range after {
		if slices.ContainsFunc(before, func(old Cause) bool { return same(old, now) }) {
			c.Remaining = append(c.Remaining, now)
		} else {
			c.Begun = append(c.Begun, now)
		}
	}
}
