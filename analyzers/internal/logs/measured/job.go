package measured

import (
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// Jobs sorts rendered logs into those of the ranks of one job each, and leaves out the rest.
func Jobs(logs []*record.Log) (jobs [][]*record.Log) {
	for _, members := range profile.Jobs(runsOf(logs)) {
		var job []*record.Log
		for _, i := range members {
			job = append(job, logs[i])
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// Join renders the traces of one job again, now that each knows the others.
func Join(job []*record.Log) (joined []*record.Log) {
	for i, run := range profile.Join(runsOf(job)) {
		joined = append(joined, Render(job[i].Doc.Path, run))
	}
	return joined
}

func runsOf(logs []*record.Log) (runs []*profile.Run) {
	for _, l := range logs {
		runs = append(runs, l.Record.Profiles[0])
	}
	return runs
}
