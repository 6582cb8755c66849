package batch

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

func (r *Runner) profileOfFolder(ctx context.Context, dir string, opts analyzers.Options) (*analyzers.Analysis, error) {
	traces := r.tracesIn(ctx, dir, "", opts)
	jobs := analyzers.Jobs(traces)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(traces) == 1:
		return traces[0], nil
	case len(jobs) != 1:
		return nil, fmt.Errorf("holds %d readable PyTorch traces, which are not the ranks of one job; name a file",
			len(traces))
	}
	job := analyzers.Together(jobs[0])
	return jobs[0][slices.Index(job, analyzers.SlowestRank(job))].Within(jobs[0]), nil
}

// tracesIn reads the traces in a folder. If beside names one, it reads only the others, and only those of jobs.
// A trace that cannot be read is left out, and the summary then counts its rank as missing.
func (r *Runner) tracesIn(
	ctx context.Context, dir, beside string, opts analyzers.Options,
) (traces []*analyzers.Analysis) {
	names, _ := r.Files.ReadDir(dir)
	for _, name := range names {
		path := filepath.Join(dir, name)
		if path == beside || !strings.Contains(strings.ToLower(name), ".json") || ctx.Err() != nil {
			continue
		}
		head := r.head(path)
		if formatOf(path, head) != analyzers.TorchTrace || beside != "" &&
			!bytes.Contains(head, []byte("distributedInfo")) {
			continue
		}
		a, err := r.readProfileFile(ctx, path, head, opts)
		if err == nil {
			traces = append(traces, a)
		}
	}
	return traces
}
