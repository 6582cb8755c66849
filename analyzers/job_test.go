package analyzers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

func timeoutOf(ranks ...int) string {
	var log strings.Builder
	for _, rank := range ranks {
		fmt.Fprintf(&log,
			"[Rank %d] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE)\n", rank)
	}
	return log.String()
}

func TestJobsAreKnownByNumbersAndContent(t *testing.T) {
	const died = "CUDA error: out of memory\n"
	for name, tt := range map[string]struct {
		// files holds names and texts in turn, and jobs the number of logs in each job.
		files []string
		jobs  []int
	}{
		"tasks": {
			[]string{"s-41-0.out", timeoutOf(0), "s-41-1.out", died, "s-41-2.out", timeoutOf(2)}, []int{3},
		},
		"two ranks":    {[]string{"train.log.0", died, "train.log.1", timeoutOf(1)}, []int{2}},
		"bare numbers": {[]string{"0.log", timeoutOf(0), "1.log", timeoutOf(1), "2.log", noise}, []int{3}},
		"nodes":        {[]string{"node0.log", died, "node1.log", timeoutOf(2, 3)}, []int{2}},
		"rank first":   {[]string{"r0-77.log", timeoutOf(0), "r1-77.log", died}, []int{2}},
		"host and pid": {[]string{"gpu3-811.log", timeoutOf(0), "gpu9-52.log", timeoutOf(1)}, []int{2}},
		"two jobs": {
			[]string{"s-41-0.out", timeoutOf(0), "s-41-1.out", died, "s-42-0.out", timeoutOf(0), "s-42-1.out", died},
			[]int{2, 2},
		},
		"separate runs":  {[]string{"run1.log", timeoutOf(0, 1), "run2.log", timeoutOf(0, 1), "run3.log", died}, nil},
		"one ranked run": {[]string{"s-41.out", timeoutOf(0, 1), "s-42.out", died}, nil},
		"no ranks":       {[]string{"try1.log", died, "try2.log", died}, nil},
	} {
		var series []*analyzers.Analysis
		for file := range slices.Chunk(tt.files, 2) {
			series = append(series, analyzeLog(t, file[0], file[1]))
			if analyzers.SeriesOf(file[0]) != analyzers.SeriesOf(tt.files[0]) {
				t.Errorf("%s: %s is of another series", name, file[0])
			}
		}
		var sizes []int
		for _, job := range analyzers.Jobs(series) {
			sizes = append(sizes, len(job))
		}
		if !slices.Equal(sizes, tt.jobs) {
			t.Errorf("%s: jobs of %v logs, want %v", name, sizes, tt.jobs)
		}
	}
}

func TestAnOpenLogShowsItsOwnFailureLinkedToTheCause(t *testing.T) {
	job := []*analyzers.Analysis{
		analyzeLog(t, "0/stderr.log", timeoutOf(0)), analyzeLog(t, "1/stderr.log", timeoutOf(1)),
		analyzeLog(t, "2/stderr.log", sticky),
	}
	found := job[1].Within(job).Findings()
	if len(found) != 1 || !strings.Contains(found[0].Message, "in 2/stderr.log") ||
		found[0].Related[0].Doc != job[2].Document() {
		t.Errorf("findings = %q", summarise(job[1].Within(job)))
	}
}

func TestALogReadAloneDoesNotBlameTheRanksThatItCannotSee(t *testing.T) {
	f := analyzeLog(t, "s-41-1.out", timeoutOf(1)).Findings()[0]
	if strings.Contains(f.Message, "reported nothing") {
		t.Errorf("message = %q", f.Message)
	}
}
