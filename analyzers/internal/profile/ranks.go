package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Peer is what the ranks of a job need to know of one of them.
type Peer struct {
	Rank int
	// collectives holds its collective kernels, in order.
	collectives []collective
	steps       int
	// compute and idle are its times in each step.
	compute, idle time.Duration
	// lateIn names the function in which its host left the GPU idle for longest, after " in ". It may be empty.
	lateIn string
	places []lint.Place
}

type collective struct {
	kernel string
	took   time.Duration
	// steady is false for one outside the steps that count.
	steady bool
}

// jobSpread bounds how far apart the ranks of a job start to profile, by their own clocks.
const jobSpread = 30 * time.Second

// Jobs sorts runs into those of one job each, and returns their indexes. It leaves out a run that is alone.
func Jobs(runs []*Run) (jobs [][]int) {
	var order []int
	for i, r := range runs {
		if r.Ranks > 1 && r.Timeline != nil {
			order = append(order, i)
		}
	}
	began := func(i int) time.Time { return runs[i].Began.Add(runs[i].Timeline.work[0].Start) }
	slices.SortStableFunc(order, func(a, b int) int { return began(a).Compare(began(b)) })
	for _, i := range order {
		k := slices.IndexFunc(jobs, func(job []int) bool {
			taken := slices.ContainsFunc(job, func(other int) bool { return runs[other].Rank == runs[i].Rank })
			return !taken && runs[job[0]].Ranks == runs[i].Ranks && began(i).Sub(began(job[0])) <= jobSpread
		})
		if k < 0 {
			k, jobs = len(jobs), append(jobs, nil)
		}
		jobs[k] = append(jobs[k], i)
	}
	for _, job := range jobs {
		slices.Sort(job)
	}
	return slices.DeleteFunc(jobs, func(job []int) bool { return len(job) < 2 })
}

// Join returns copies of the runs of one job, each of which knows the others.
func Join(job []*Run) (joined []*Run) {
	var peers []Peer
	for _, r := range job {
		peers = append(peers, r.Timeline.account().peer(r.Rank))
	}
	slices.SortFunc(peers, func(a, b Peer) int { return cmp.Compare(a.Rank, b.Rank) })
	for _, r := range job {
		run := *r
		run.Peers = peers
		joined = append(joined, &run)
	}
	return joined
}

// Slowest returns the index of the joined run that the others wait for, or else of the one with the lowest rank.
func Slowest(job []*Run) int {
	rank := slices.MinFunc(job, func(a, b *Run) int { return cmp.Compare(a.Rank, b.Rank) }).Rank
	slow, found := peerWaits(job[0].Peers).culprit()
	if found {
		rank = slow
	}
	return max(slices.IndexFunc(job, func(r *Run) bool { return r.Rank == rank }), 0)
}

func (a *account) peer(rank int) Peer {
	p := Peer{Rank: rank, steps: max(a.steps, 1), compute: a.perStep(a.compute), idle: a.perStep(a.idleTime())}
	pairwise := a.t.namesIn(catalog.PointToPointKernels)
	for _, w := range a.work {
		// One whose call is missing was queued before the trace began, and may not be in the others'.
		if a.collective[w.Name] && !pairwise[w.Name] && w.call >= 0 {
			p.collectives = append(p.collectives, collective{a.t.names[w.Name], w.Length(), a.gpu.holds(w.Start)})
		}
	}
	late := &a.idle[computing]
	if a.idle[loading].time > late.time {
		late = &a.idle[loading]
	}
	if a.recurs(late, leastShare) {
		p.lateIn, p.places = a.t.in(late.worst().owner), late.places(a.t)
	}
	return p
}
