package logs

import (
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

// maxCauses bounds the findings of each severity in one log, so that notes never push out an error.
const maxCauses = 1000

// capCauses drops the last of the causes from index fresh on, while their severities have no room
// for them. The repeats from index freshRepeats on were found with them.
func (r *record) capCauses(fresh, freshRepeats int) {
	for _, c := range r.causes[fresh:] {
		r.counts[c.severity]++
	}
	for len(r.causes) > fresh {
		last := len(r.causes) - 1
		c := r.causes[last]
		if r.counts[c.severity] <= maxCauses {
			return
		}
		r.counts[c.severity]--
		r.causes = r.causes[:last]
		delete(r.byKey, c.causeKey)
		kept := slices.DeleteFunc(r.repeats[freshRepeats:], func(again repeat) bool { return again.cause == last })
		r.repeats = r.repeats[:freshRepeats+len(kept)]
		r.drop(c)
	}
}

func (r *record) drop(c cause) {
	if r.dropped[c.rule] >= c.severity {
		return
	}
	r.dropped[c.rule] = c.severity
	r.limit(fmt.Sprintf("Only the first %s findings of severity %s are reported.", logtext.Grouped(maxCauses),
		c.severity))
}

// severityCounts holds a count for each severity.
type severityCounts [lint.Error + 1]int
