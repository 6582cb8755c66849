package batch

import (
	"cmp"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers"
)

// seriesOf maps the index of each input that is a numbered log to the indexes of all that are numbered like it.
func seriesOf(inputs []Input) map[int][]int {
	byKey, series := map[string][]int{}, map[int][]int{}
	for i, in := range inputs {
		key := analyzers.SeriesOf(in.Path)
		if key != "" {
			byKey[key] = append(byKey[key], i)
		}
	}
	for _, members := range byKey {
		for _, i := range members {
			series[i] = members
		}
	}
	return series
}

// beginSeries begins the inputs at some indexes, as tasks whose jobs are joined when all have ended.
func (r *Runner) beginSeries(inputs []Input, members []int, begin func(Input) *task) (tasks []*task) {
	join := sync.OnceFunc(func() { joinJobs(tasks) })
	var size int64
	for _, i := range members {
		in := inputs[i]
		size += min(r.Files.Size(in.Path), streamAbove)
		in.stream = size > maxJobSize
		t := begin(in)
		t.join, tasks = join, append(tasks, t)
	}
	return tasks
}

// joinJobs waits for the tasks of a series, and reads the logs of each job in it together.
func joinJobs(tasks []*task) {
	var analyses []*analyzers.Analysis
	owners := map[*analyzers.Analysis]*task{}
	for _, t := range tasks {
		<-t.done
		if t.outcome.Err == nil {
			analyses, owners[t.outcome.Analysis] = append(analyses, t.outcome.Analysis), t
		}
	}
	for _, job := range analyzers.Jobs(analyses) {
		var outcomes []Outcome
		for i, joined := range analyzers.Together(job) {
			o := owners[job[i]].outcome
			o.Analysis = joined
			outcomes = append(outcomes, o)
		}
		slices.SortStableFunc(outcomes, func(a, b Outcome) int {
			return cmp.Compare(worst(b.Analysis), worst(a.Analysis))
		})
		for i, o := range outcomes {
			owners[job[i]].outcome = o
		}
	}
}

// worst returns the severity of a log's worst finding. Only a cause is an error, never its consequence.
func worst(a *analyzers.Analysis) analyzers.Severity {
	severity := analyzers.Off
	for _, f := range a.Findings() {
		severity = max(severity, f.Severity)
	}
	return severity
}
