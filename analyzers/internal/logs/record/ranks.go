package record

import (
	"maps"
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// A RankState is the collective that a rank gave up waiting for.
type RankState struct {
	// Sequence counts the group's collectives, and is 0 if the log leaves it out.
	Sequence            int
	Operation, Elements string
}

func (s RankState) String() string {
	if s.Elements == "" {
		return s.Operation
	}
	return s.Operation + " of " + s.Elements + " elements"
}

var (
	rankInOrigin = lazy.New(`^(?:\[rank ?(\d+)\]|\[\d+,(\d+)\]|(\d+)$)`)
)

// Ranks returns, in order, the ranks whose failures the log holds.
func (l *Log) Ranks() []int {
	ranks := slices.Collect(maps.Keys(l.Record.Ranks))
	for _, c := range l.Record.Causes {
		for _, origin := range c.Origins {
			m := rankInOrigin.FindStringSubmatch(origin)
			if m == nil {
				continue
			}
			rank, err := strconv.Atoi(m[1] + m[2] + m[3])
			if err == nil && rank < MaxRanks {
				ranks = append(ranks, rank)
			}
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}
