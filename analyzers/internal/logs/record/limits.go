package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxCauses bounds the findings of each severity in one log, so that notes never push out an error.
const maxCauses = 1000

// CapCauses enforces maxCauses on what one line has added: the causes from index fresh on,
// and the repeats from index freshRepeats on.
func (r *Record) CapCauses(fresh, freshRepeats int) {
	for _, c := range r.Causes[fresh:] {
		r.counts[c.Severity]++
	}
	for len(r.Causes) > fresh {
		last := len(r.Causes) - 1
		c := r.Causes[last]
		if r.counts[c.Severity] <= maxCauses {
			return
		}
		r.counts[c.Severity]--
		r.Causes = r.Causes[:last]
		delete(r.ByID, c.ID)
		kept := slices.DeleteFunc(r.Repeats[freshRepeats:], func(again Repeat) bool { return again.Cause == last })
		r.Repeats = r.Repeats[:freshRepeats+len(kept)]
		r.drop(c)
	}
}

func (r *Record) drop(c Cause) {
	if r.Dropped[c.ID.Rule] >= c.Severity {
		return
	}
	r.Dropped[c.ID.Rule] = c.Severity
	r.AddLimit(fmt.Sprintf("Only the first %s findings of severity %s are reported.", figure.Grouped(maxCauses),
		c.Severity))
}

// severityCounts holds a count for each severity.
type severityCounts [lint.Error + 1]int

// MaxRanks bounds the ranks of one job.
const MaxRanks = 1 << 16

const (
	// MaxEntries bounds each of a log's lists, except its causes and hovers.
	MaxEntries = 1000
	// MaxNotes bounds its hovers.
	MaxNotes = 100_000
	// MaxRelated bounds the repeats, and the other places of one kind, that a finding points to.
	MaxRelated = 5
	// MaxOrigins bounds the processes that are counted for one cause.
	MaxOrigins = 4096
)

// HasRoom reports whether a list of length n may grow, and tells the user if it may not.
func (r *Record) HasRoom(n, most int, what string) bool {
	if n < most {
		return true
	}
	stated := func(limit string) bool { return strings.HasSuffix(limit, what+".") }
	if !slices.ContainsFunc(r.Limits, stated) {
		r.AddLimit(fmt.Sprintf("Only the first %s %s.", figure.Grouped(float64(most)), what))
	}
	return false
}

// AddLimit tells the user, once, of something that the record leaves out.
func (r *Record) AddLimit(sentence string) {
	if !slices.Contains(r.Limits, sentence) {
		r.Limits = append(r.Limits, sentence)
	}
}

// MaxReferences bounds the links of one log, and the places where it is seen to name a kernel.
const MaxReferences = 10_000
