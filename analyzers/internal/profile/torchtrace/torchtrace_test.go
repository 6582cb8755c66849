package torchtrace_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/torchtrace"
	"github.com/warplint/warplint/internal/sketch"
)

// old has the categories, the threads and the times of PyTorch 1.9, with its keys sorted.
const old = `{"traceEvents": [
{"args": {"correlation": 7}, "cat": "Runtime", "dur": 5, "name": "cudaLaunchKernel", "ph": "X", "pid": 1, "tid": "9",
 "ts": 1623142623636318},
{"args": {"correlation": 7, "registers per thread": 40}, "cat": "Kernel", "dur": 1.25e1, "name": "f\u00e9", "ph": "X",
 "pid": 0, "tid": "stream 7", "ts": 1623142623636330.001},
{"args": null, "cat": "Kernel", "name": "no duration", "ph": "i", "ts": 1}
], "deviceProperties": [{"name": "V100", "computeMajor": 7}], "distributedInfo": {"rank": 2, "world_size": 4}}`

func TestFieldsInAnyOrder(t *testing.T) {
	run, err := torchtrace.Read(t.Context(), strings.NewReader(old))
	if err != nil {
		t.Fatal(err)
	}
	want := profile.Total{
		Kind: profile.Kernel, Name: "fé", Time: 12500, Min: 12500, Max: 12500, Calls: 1, Registers: 40,
	}
	if len(run.Totals) != 2 || run.Totals[0] != want || run.GPU.Major != 7 || run.Rank != 2 || run.Ranks != 4 {
		t.Errorf("run = %+v", run)
	}
}

func TestEveryCutIsCalledOne(t *testing.T) {
	for length := range len(old) {
		_, err := torchtrace.Read(t.Context(), strings.NewReader(old[:length]))
		if !errors.Is(err, profile.ErrCutOff) {
			t.Fatalf("after %q: %v", old[:length], err)
		}
	}
}

func TestDamageIsPlaced(t *testing.T) {
	_, err := torchtrace.Read(t.Context(), strings.NewReader(strings.Replace(old, "1.25e1,", "1.25e1 #", 1)))
	if err == nil || !strings.Contains(err.Error(), "is damaged: after 1 event") {
		t.Errorf("error = %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(old)
	f.Add(sketch.Traces("python 0 8 ms a.py(1): f\ncall 1 2 ms cudaFree\ncopy 8 9 ms Memcpy DtoH (Pageable)")[0])
	f.Fuzz(func(t *testing.T, text string) {
		run, err := torchtrace.Read(t.Context(), strings.NewReader(text))
		if err != nil {
			return
		}
		if profile.Summarize(run).Headline == "" || profile.Draw(run) == nil {
			t.Error("a trace that was read has no summary or no chart")
		}
	})
}
