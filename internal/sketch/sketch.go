// Package sketch makes PyTorch traces from a sketch of one step, for tests and for the examples on rules' pages.
//
// A sketch has a line for each event: its kind, its start and end, their unit, and its name.
//
//	python   0  80 ms  train.py(17): load_batch
//	kernel  80  85 ms  forward
//
// The kinds are python, operator, range, call, kernel and copy. Each kernel and copy is launched just before it starts,
// and a copy moves 10 bytes in each nanosecond. The step lasts until its last event ends. A line "rank N" starts
// another trace, and the events below a line "first" happen only in one step before the others.
package sketch

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

const (
	// There are at least leastSteps, and they last at least leastTime together.
	leastSteps, leastTime = 6, 2 * time.Millisecond
	// lead is how long before the GPU's time the host's is, so that a launch lies inside the ranges around its work.
	lead = 3 * time.Microsecond
)

var categories = map[string]string{
	"python": "python_function", "operator": "cpu_op", "range": "user_annotation", "call": "cuda_runtime",
	"kernel": "kernel", "copy": "gpu_memcpy",
}

type line struct {
	kind, name string
	start, end time.Duration
}

// A rank holds the lines of its usual step, and those of its first.
type rank struct{ usual, first []line }

// Traces returns the trace of each rank. It panics if the sketch is malformed.
func Traces(sketch string) (traces []string) {
	ranks := parse(sketch)
	for i, r := range ranks {
		text, err := json.Marshal(map[string]any{
			"deviceProperties": []any{map[string]any{"name": "Sketched GPU", "computeMajor": 8}},
			"distributedInfo":  map[string]any{"rank": i, "world_size": len(ranks)},
			"traceEvents":      r.events(),
		})
		if err != nil {
			panic(err)
		}
		traces = append(traces, string(text))
	}
	return traces
}

func parse(sketch string) []*rank {
	ranks := []*rank{{}}
	lines := &ranks[0].usual
	for text := range strings.Lines(sketch) {
		switch words := strings.Fields(text); {
		case len(words) == 0, words[0] == "rank" && words[1] == "0":
		case words[0] == "rank":
			ranks = append(ranks, new(rank))
			lines = &ranks[len(ranks)-1].usual
		case words[0] == "first":
			lines = &ranks[len(ranks)-1].first
		default:
			start, startErr := time.ParseDuration(words[1] + words[3])
			end, endErr := time.ParseDuration(words[2] + words[3])
			if startErr != nil || endErr != nil || categories[words[0]] == "" {
				panic("sketch: malformed line " + text)
			}
			*lines = append(*lines, line{words[0], strings.Join(words[4:], " "), start, end})
		}
	}
	return ranks
}

func (r *rank) events() (events []map[string]any) {
	now := time.Second
	add := func(category, name string, start, end time.Duration, args map[string]any) {
		events = append(events, map[string]any{
			"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "args": args,
			"ts": float64(now+start) / 1000, "dur": float64(end-start) / 1000,
		})
	}
	for step := 1; step <= leastSteps || now < time.Second+leastTime; step++ {
		lines := r.usual
		if step == 1 && r.first != nil {
			lines = r.first
		}
		var length time.Duration
		for _, l := range lines {
			length = max(length, l.end)
			switch l.kind {
			case "kernel", "copy":
				args := map[string]any{"correlation": len(events) + 1, "bytes": 10 * int64(l.end-l.start)}
				call := map[string]string{"kernel": "cudaLaunchKernel", "copy": "cudaMemcpyAsync"}[l.kind]
				add("cuda_runtime", call, l.start-2*time.Microsecond, l.start-time.Microsecond, args)
				add(categories[l.kind], l.name, l.start, l.end, args)
			default:
				add(categories[l.kind], l.name, l.start-lead, l.end-lead, nil)
			}
		}
		add("user_annotation", "ProfilerStep#"+strconv.Itoa(step), -lead, length-lead, nil)
		now += length
	}
	return events
}
