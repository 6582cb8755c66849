package batch

import (
	"context"
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

// maxJobSize bounds, in bytes, the logs of a series that are held in memory, or that an open log waits for.
const maxJobSize = 512 << 20

// A Job keeps the other logs of one log's job, from one analysis of it to the next.
type Job struct {
	others workspace.FileCache[*analyzers.Analysis]
}

// Join returns a log's analysis as it is when its job's other logs are read with
// it, and the paths on which that depends. With an error, it returns own as it is.
func (j *Job) Join(
	ctx context.Context, r *Runner, own *analyzers.Analysis, opts analyzers.Options,
) (_ *analyzers.Analysis, inputs []string, _ error) {
	if !own.MayNeedJob() {
		return own, nil, nil
	}
	logs, folders := r.Files.SeriesLogs(own.Document().Path)
	var size int64
	for _, path := range logs {
		size += r.Files.Size(path)
	}
	if len(logs) > 1 && size > maxJobSize {
		return own, folders, fmt.Errorf("the %d logs numbered like it hold more than %d MiB", len(logs), maxJobSize>>20)
	}
	job := j.jobOf(ctx, r, own, logs, opts)
	if len(job) > 1 {
		own = own.Within(job)
	}
	return own, append(logs, folders...), nil
}

// jobOf returns those of a series of logs that are one job with own, or else own alone.
func (j *Job) jobOf(
	ctx context.Context, r *Runner, own *analyzers.Analysis, logs []string, opts analyzers.Options,
) []*analyzers.Analysis {
	opts.Previous = nil
	var series []*analyzers.Analysis
	for _, path := range logs {
		if path == own.Document().Path {
			series = append(series, own)
			continue
		}
		if ctx.Err() != nil {
			continue
		}
		a, err := j.others.Get(r.Files, path, func() (*analyzers.Analysis, error) {
			// Cancellation does not interrupt a file, since the next analysis will reuse it.
			return r.digestFile(context.WithoutCancel(ctx), path, opts)
		})
		if err == nil {
			series = append(series, a)
		}
	}
	for _, job := range analyzers.Jobs(series) {
		if slices.Contains(job, own) {
			return job
		}
	}
	return []*analyzers.Analysis{own}
}

// JobLogs returns the logs of the job that the log at path belongs to, with path among them.
func (r *Runner) JobLogs(ctx context.Context, path string) []string {
	logs, _ := r.Files.SeriesLogs(path)
	if len(logs) == 1 {
		return logs
	}
	own, err := r.digestFile(ctx, path, analyzers.Options{})
	if err != nil {
		return []string{path} // it fails again when it is checked, and is reported then
	}
	var paths []string
	for _, a := range new(Job).jobOf(ctx, r, own, logs, analyzers.Options{}) {
		paths = append(paths, a.Document().Path)
	}
	return paths
}
