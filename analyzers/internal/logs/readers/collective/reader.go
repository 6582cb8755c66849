// Package collective reads the timeouts of PyTorch's NCCL watchdog, and compares what each rank waited for.
package collective

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/job"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var (
	phrases   = []string{"collective operation timeout"}
	timedOut  = lazy.New(`(?:Rank (\d+)\] )?(?:Watchdog c|C)aught collective operation timeout`)
	work      = lazy.New(`WorkNCCL\((?:SeqNum=(\d+), )?OpType=(\w+)(?:, NumelIn=(\d+))?`)
	timeLimit = lazy.New(`Timeout\(ms\)=(\d+)`)
)

// Reader reads the timeouts of PyTorch's NCCL watchdog.
var Reader = scan.Reader{Phrases: phrases, Read: read}

func read(s *scan.Scanner, line logtext.Line) bool {
	text := line.Full.S
	m := timedOut.FindStringSubmatchIndex(text)
	if m == nil || !logtext.IsOutput(text, m[0], len(text)) {
		return false
	}
	state := record.RankState{Operation: "a collective"}
	w := work.FindStringSubmatch(text)
	if w != nil {
		state.Sequence, _ = strconv.Atoi(w[1])
		state.Operation, state.Elements = w[2], w[3]
	}
	origin := line.Origin
	rank, err := strconv.Atoi(text[max(m[2], 0):max(m[3], 0)])
	if err == nil && rank < record.MaxRanks {
		if _, seen := s.Record.Ranks[rank]; !seen {
			s.Record.Ranks[rank] = state
		}
		origin = "[rank" + strconv.Itoa(rank) + "]"
	}
	c := s.Fault(rules.CollectiveStuck, "watchdog", origin, line.Full.Span(m[0], m[1]))
	if c == nil {
		return true
	}
	c.Role, c.Adviser = record.Peer, adviseCollective
	c.Say("%s timed out: another rank is stuck, has died, or called a different collective", state.Operation)
	limit := timeLimit.FindStringSubmatch(text)
	if limit != nil {
		milliseconds, _ := figure.Count(limit[1])
		c.Explain("The limit was %s. A rank that reports a timeout is one that waited, and is seldom the guilty one.",
			figure.Counted(milliseconds/1000, "second"))
	}
	if state.Sequence == 1 {
		c.Explain("This is the group's first collective, so the ranks may never have reached each other. " +
			"Check the network interface (`NCCL_SOCKET_IFNAME`), and try `NCCL_P2P_DISABLE=1`.")
	}
	return true
}

// adviseCollective compares what the ranks of the job waited for, and names those that said nothing.
func adviseCollective(cx *record.Context, f *lint.Finding) {
	waiting, files, world := map[int]record.RankState{}, job.FilesByRank(cx.Job), 0
	for rank := range files {
		world = max(world, rank+1)
	}
	for _, other := range cx.Job {
		maps.Copy(waiting, other.Log.Record.Ranks)
		for _, fact := range other.Log.Record.Facts {
			n, _ := strconv.Atoi(fact.Value)
			if fact.Kind == record.WorldFact && n <= record.MaxRanks {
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
		return w.Sequence == first.Sequence &&
			(w.Operation != first.Operation ||
				w.Elements != first.Elements && logtext.HasAny(w.Operation, "REDUCE", "BROADCAST"))
	})
	behind := slices.MinFunc(ranks, func(a, b int) int { return waiting[a].Sequence - waiting[b].Sequence })
	switch {
	case odd >= 0:
		other := waiting[ranks[odd]]
		f.Message = fmt.Sprintf("the ranks called different collectives: rank %d is in %s, and rank %d in %s", ranks[0],
			first, ranks[odd], other)
		advice.Lead(f,
			"If they are in one process group, this is a mismatch: look for a branch, a loop count or a shape "+
				"that depends on the rank or its data.")
	case len(silent) > 0 && len(cx.Job) == 1 && job.IsOneOfSeveral(cx.Log):
		f.Caveat = "This log was read alone, and the other ranks probably have their own."
	case len(silent) > 0 && len(silent) <= len(ranks):
		f.Message = fmt.Sprintf("%s timed out on %s; %s reported nothing, and so probably never joined it",
			first.Operation, listRanks(ranks), listRanks(silent))
		f.Remedy = fmt.Sprintf("Look at what %s did last.", listRanks(silent))
		f.Caveat = "That is a guess if its output is just not in this log."
		advice.Lead(f, "A rank that is stuck elsewhere, or was killed, prints no timeout.")
		for _, rank := range silent[:min(len(silent), record.MaxRelated)] {
			if quiet := files[rank]; quiet != nil {
				end := len(strings.TrimRight(quiet.Pass.Doc.Text, "\r\n"))
				quiet.Pass.Relate(f, lint.Span{Start: end, End: end},
					fmt.Sprintf("the log of rank %d has no timeout", rank))
			}
		}
	case slices.ContainsFunc(ranks, func(rank int) bool { return waiting[rank].Sequence > waiting[behind].Sequence }):
		advice.Lead(f,
			"The ranks are out of step: rank %d is still at collective %d, behind the others, so start with it.",
			behind, waiting[behind].Sequence)
	case len(silent) == 0 && world > 0:
		advice.Lead(f,
			"All %d ranks waited in the same collective, so suspect the network or a GPU more than the program.",
			world)
	}
}

func listRanks(ranks []int) string {
	if len(ranks) > 8 {
		return figure.Counted(float64(len(ranks)), "rank")
	}
	if len(ranks) == 1 {
		return "rank " + strconv.Itoa(ranks[0])
	}
	return "ranks " +
		strings.ReplaceAll(strings.Trim(fmt.Sprint(ranks), "[]"), " ", ", ")
}
