package logs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

var (
	collectivePhrases = []string{"collective operation timeout"}
	timedOut          = lazy.New(`(?:Rank (\d+)\] )?(?:Watchdog c|C)aught collective operation timeout`)
	work              = lazy.New(`WorkNCCL\((?:SeqNum=(\d+), )?OpType=(\w+)(?:, NumelIn=(\d+))?`)
	timeLimit         = lazy.New(`Timeout\(ms\)=(\d+)`)
)

// A rankState is the collective that a rank gave up waiting for.
type rankState struct {
	// sequence counts the group's collectives, and is 0 if the log leaves it out.
	sequence            int
	operation, elements string
}

func (s *scanner) readCollective(line logtext.Line) bool {
	text := line.Full.S
	m := timedOut.FindStringSubmatchIndex(text)
	if m == nil || !logtext.IsOutput(text, m[0], len(text)) {
		return false
	}
	state := rankState{operation: "a collective"}
	if w := work.FindStringSubmatch(text); w != nil {
		state.sequence, _ = strconv.Atoi(w[1])
		state.operation, state.elements = w[2], w[3]
	}
	origin := line.Origin
	if rank, err := strconv.Atoi(text[max(m[2], 0):max(m[3], 0)]); err == nil && rank < maxRanks {
		if _, seen := s.ranks[rank]; !seen {
			s.ranks[rank] = state
		}
		origin = "[rank" + strconv.Itoa(rank) + "]"
	}
	c := s.fault(collectiveStuck, "watchdog", origin, line.Full.Span(m[0], m[1]))
	if c == nil {
		return true
	}
	c.role, c.advise = known.Peer, (*report).adviseCollective
	c.say("%s timed out: another rank is stuck, has died, or called a different collective", state.operation)
	if limit := timeLimit.FindStringSubmatch(text); limit != nil {
		milliseconds, _ := logtext.Count(limit[1])
		c.explain("The limit was %s. A rank that reports a timeout is one that waited, and is seldom the guilty one.",
			logtext.Counted(milliseconds/1000, "second"))
	}
	if state.sequence == 1 {
		c.explain("This is the group's first collective, so the ranks may never have reached each other. " +
			"Check the network interface (`NCCL_SOCKET_IFNAME`), and try `NCCL_P2P_DISABLE=1`.")
	}
	return true
}

// adviseCollective compares what the ranks of the job waited for, and names those that said nothing.
func (r *report) adviseCollective(f *lint.Finding) {
	waiting, files, world := map[int]rankState{}, filesByRank(r.job), 0
	for rank := range files {
		world = max(world, rank+1)
	}
	for _, other := range r.job {
		maps.Copy(waiting, other.ranks)
		for _, fact := range other.facts {
			if n, _ := strconv.Atoi(fact.value); fact.kind == worldFact && n <= maxRanks {
				world = max(world, n)
			}
		}
	}
	ranks := slices.Sorted(maps.Keys(waiting))
	if len(ranks) == 0 {
		return
	}
	var silent []int
	for rank := range max(world, ranks[len(ranks)-1]) {
		if _, waited := waiting[rank]; !waited {
			silent = append(silent, rank)
		}
	}
	first := waiting[ranks[0]]
	odd := slices.IndexFunc(ranks, func(rank int) bool {
		w := waiting[rank]
		return w.sequence == first.sequence &&
			(w.operation != first.operation ||
				w.elements != first.elements && holds(w.operation, "REDUCE", "BROADCAST"))
	})
	behind := slices.MinFunc(ranks, func(a, b int) int { return waiting[a].sequence - waiting[b].sequence })
	switch {
	case odd >= 0:
		other := waiting[ranks[odd]]
		f.Message = fmt.Sprintf("the ranks called different collectives: rank %d is in %s, and rank %d in %s", ranks[0],
			first, ranks[odd], other)
		lead(f, "If they are in one process group, this is a mismatch: look for a branch, a loop count or a shape "+
			"that depends on the rank or its data.")
	case len(silent) > 0 && len(r.job) == 1 && r.isOneOfSeveral():
		f.Caveat = "This log was read alone, and the other ranks probably have their own."
	case len(silent) > 0 && len(silent) <= len(ranks):
		f.Message = fmt.Sprintf("%s timed out on %s; %s reported nothing, and so probably never joined it",
			first.operation, listRanks(ranks), listRanks(silent))
		f.Remedy = fmt.Sprintf("Look at what %s did last.", listRanks(silent))
		f.Caveat = "That is a guess if its output is just not in this log."
		lead(f, "A rank that is stuck elsewhere, or was killed, prints no timeout.")
		for _, rank := range silent[:min(len(silent), maxRelated)] {
			if quiet := files[rank]; quiet != nil {
				end := len(strings.TrimRight(quiet.Doc.Text, "\r\n"))
				quiet.Relate(f, lint.Span{Start: end, End: end}, fmt.Sprintf("the log of rank %d has no timeout", rank))
			}
		}
	case slices.ContainsFunc(ranks, func(rank int) bool { return waiting[rank].sequence > waiting[behind].sequence }):
		lead(f, "The ranks are out of step: rank %d is still at collective %d, behind the others, so start with it.",
			behind, waiting[behind].sequence)
	case len(silent) == 0 && world > 0:
		lead(f, "All %d ranks waited in the same collective, so suspect the network or a GPU more than the program.",
			world)
	}
}

// isOneOfSeveral reports whether the log holds one rank, whose number is in its name.
func (l *Log) isOneOfSeveral() bool {
	ranks := l.Ranks()
	for place := range l.numbers() {
		if len(ranks) == 1 && l.numberAt(place) == ranks[0] {
			return true
		}
	}
	return false
}

func (s rankState) String() string {
	return s.operation + when(s.elements != "", " of "+s.elements+" elements", "")
}

func listRanks(ranks []int) string {
	if len(ranks) > 8 {
		return logtext.Counted(float64(len(ranks)), "rank")
	}
	return when(len(ranks) == 1, "rank ", "ranks ") +
		strings.ReplaceAll(strings.Trim(fmt.Sprint(ranks), "[]"), " ", ", ")
}
