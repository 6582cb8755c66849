package analyzers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/internal/sketch"
)

// readSketch returns the analysis of each rank of a sketched run.
func readSketch(t *testing.T, text string) (ranks []*analyzers.Analysis) {
	t.Helper()
	for i, trace := range sketch.Traces(text) {
		path := fmt.Sprintf("host%d.pt.trace.json", i)
		a, err := analyzers.ReadTrace(t.Context(), path, strings.NewReader(trace), analyzers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		ranks = append(ranks, a)
	}
	return ranks
}

// analyzeSketch returns the analysis of a sketched run's first rank, read with the others.
func analyzeSketch(t *testing.T, text string) *analyzers.Analysis {
	t.Helper()
	ranks := readSketch(t, text)
	for _, job := range analyzers.Jobs(ranks) {
		return analyzers.Together(job)[0]
	}
	return ranks[0]
}

const (
	allReduce = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
	slowBatch = "python 0 80 ms train.py(17): load_batch\nkernel 80 100 ms forward\n"
)

// TestTimelines gives, for each sketch, a part of the message of each cause in order.
func TestTimelines(t *testing.T) {
	for _, tt := range []struct {
		name, sketch string
		want         []string
	}{
		{"the host's function and its operator", slowBatch + "operator 5 70 ms aten::randn", []string{
			"idle for 80% of each 100 ms step, while the host works in load_batch (train.py:17), mostly in randn()",
		}},
		{"a library's frame is not blamed", slowBatch + "python 1 79 ms numpy/lib/npyio.py(9): loadtxt", []string{
			"in load_batch (train.py:17), mostly in loadtxt()",
		}},
		{"an annotation stands in for frames", "range 0 8 ms decode\nkernel 8 10 ms k", []string{"works in decode"}},
		{"a DataLoader", slowBatch + "range 0 80 ms enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__",
			[]string{"waiting for the DataLoader in load_batch"}},
		{"a slow first step is warm-up", "kernel 0 5 ms k\nfirst\n" + slowBatch, nil},
		{"a short gap is not worth a finding", "python 0 1 ms a.py(1): f\nkernel 1 20 ms k", nil},
		{"one wait in a long step is free", "kernel 0.1 20 ms k\ncall 1 20 ms cudaStreamSynchronize", nil},
		{"long work after a wait is the host's", slowBatch + "call 81 100 ms cudaStreamSynchronize", []string{
			"while the host works in load_batch",
		}},
		{"gaps after a wait are its price", `kernel 0 0.2 ms a
			kernel 0.4 0.6 ms b
			kernel 0.8 3 ms c
			python 0.9 3.2 ms a.py(4): log
			operator 0.9 3.01 ms aten::item
			call 0.9 3.01 ms cudaStreamSynchronize`, []string{
			"synchronises through item() in log (a.py:4), once a step, which leaves the GPU idle for 1",
		}},
		{"tiny kernels", "python 0 20 us rnn.py(3): cell\nkernel 0 2 us a\nkernel 10 12 us b", []string{
			"80% of each 20 µs step between tiny launches (2 a step, typically 2 µs long), most of all in cell",
		}},
		{"a round trip", `copy 0 4 ms Memcpy DtoH (Device -> Pageable)
			copy 4 8 ms Memcpy HtoD (Pageable -> Device)
			kernel 8 10 ms k`, []string{"trip between GPU and host, through pageable memory; the copies take 80%"}},
		{"pinned copies alone", "copy 0 4 ms Memcpy HtoD (Pinned -> Device)\nkernel 4 10 ms k", []string{
			"to the GPU while no kernel runs, which takes 40%",
		}},
		{"a hidden pageable copy", "copy 1 4 ms Memcpy HtoD (Pageable -> Device)\nkernel 0 10 ms k", nil},
		{"empty_cache", `python 0 3 ms train.py(9): tidy
			python 0 3 ms torch/cuda/memory.py(2): empty_cache
			call 0.1 2.9 ms cudaFree
			kernel 3 10 ms k`, []string{"empty_cache() in tidy (train.py:9) has memory freed"}},
		{"a stream's pool is no allocation", "call 0 3 ms cudaMallocAsync\nkernel 3 10 ms k", []string{"host works"}},
		{"the user's own sgemm is not cuBLAS's", "kernel 0 10 ms sgemm_naive", nil},
		{"small products are not bound by arithmetic", "kernel 0 10 us ampere_sgemm_32x32_sliced1x4_nn", nil},
		{"causes are ranked by gain", `python 0 2 ms a.py(1): f
			copy 2 7 ms Memcpy HtoD (Pageable -> Device)
			kernel 7 10 ms ampere_sgemm_128x64_nn`, []string{"pageable", "host works", "tensor cores"}},
		{"a late rank explains the others' communication", `kernel 0 10 ms k
			kernel 10 21 ms ` + allReduce + `
			rank 1
			python 0 10 ms train.py(5): save
			kernel 10 20 ms k
			kernel 20 21 ms ` + allReduce, []string{
			"wait for rank 1 in collectives, for 48% of each 21 ms step; its host is late in save (train.py:5)",
		}},
		{"ranks that take turns have no culprit", `kernel 0 1 ms k
			kernel 1 6 ms ` + allReduce + `
			kernel 6 11 ms k
			kernel 11 12 ms ` + allReduce + `
			rank 1
			kernel 0 5 ms k
			kernel 5 6 ms ` + allReduce + `
			kernel 6 7 ms k
			kernel 7 12 ms ` + allReduce, []string{"communication runs with no kernel beside it for 50%"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			summary, text := analyzeSketch(t, tt.sketch).Profile()
			fits := func(c analyzers.Cause, want string) bool { return strings.Contains(c.Message, want) }
			if !slices.EqualFunc(summary.Causes, tt.want, fits) {
				t.Errorf("want %q in:\n%s", tt.want, text)
			}
		})
	}
}

func TestAHealthyRunNamesTheNextMeasurement(t *testing.T) {
	summary, text := analyzeSketch(t, "kernel 0 2 ms void ns::relax<4>(float *)\nkernel 0 3 ms "+allReduce+
		"\nkernel 2 3 ms sum").Profile()
	if len(summary.Causes) > 0 || !strings.Contains(summary.Command, "--kernel-name relax ") {
		t.Errorf("summary:\n%s", text)
	}
}

func TestFunctionsAreMeasured(t *testing.T) {
	a := analyzeSketch(t, "python 0 100 ms train.py(30): step\n"+slowBatch)
	var got []string
	for _, m := range a.Measurements() {
		if m.File != "" {
			got = append(got, fmt.Sprintf("%s:%d %s", m.File, m.Line, m.Figures))
		}
	}
	want := []string{
		"train.py:30 100 ms a step on the host, 20 ms on the GPU",
		"train.py:17 80 ms a step on the host, GPU idle for 80 ms",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheChartMarksIdleGaps(t *testing.T) {
	chart := analyzeSketch(t, slowBatch).Chart()
	idle := chart.Lanes[len(chart.Lanes)-1]
	label := chart.Labels[idle.Bars[1].Label]
	if !idle.Idle || len(idle.Bars) != 6 || idle.Bars[1].Length() != 80*time.Millisecond ||
		label.Text != "idle while the host computes in load_batch (train.py:17)" || label.Places[0].Line != 17 {
		t.Errorf("lane = %+v, label = %+v", idle, label)
	}
}

func TestComparingRuns(t *testing.T) {
	before := analyzeSketch(t, slowBatch)
	after := analyzeSketch(t, "copy 0 10 ms Memcpy HtoD (Pageable -> Device)\nkernel 10 20 ms forward")
	c, err := analyzers.CompareProfiles(before, after)
	if err != nil {
		t.Fatal(err)
	}
	text := analyzers.ComparisonText(c)
	for _, want := range []string{
		"A step went from 100 ms to 20 ms: 80% less.", "ended\n  Slow work on the host",
		"New causes\n  Copies with pageable",
		"20 ms → 10 ms     forward: 50% less",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	table := analyzeLog(t, "a.log", "Type Time(%) Time Calls Avg Min Max Name\n"+
		"GPU activities: 100.00% 1.0ms 1 1.0ms 1.0ms 1.0ms k(float*)\n")
	_, err = analyzers.CompareProfiles(before, table)
	if err == nil {
		t.Error("a timeline was compared with a table of totals")
	}
}

// TestTablesSavedAgain checks that a table reads the same after a spreadsheet has saved it.
func TestTablesSavedAgain(t *testing.T) {
	const header = "Time (%),Total Time (ns),Instances,Avg (ns),Min (ns),Max (ns),Category,Operation\n"
	with := func(separator string) string { return strings.ReplaceAll(header, ",", separator) }
	for name, text := range map[string]string{
		"as written":  header + `99.5,8000000,4000,2000.0,1900,2400,CUDA_KERNEL,"f(int, int)"`,
		"with points": header + `99.5,8000000.0,4000.0,2000.0,1900.0,2400.0,CUDA_KERNEL,"f(int, int)"`,
		"an exponent": header + `99.5,8.00E+06,"4,000","2,000","1,900","2,400",CUDA_KERNEL,"f(int, int)"`,
		"German":      with(";") + "99,5;8.000.000;4.000;2.000,0;1.900;2.400;CUDA_KERNEL;f(int, int)",
		"French, tabs": with("\t") +
			"99,5\t8\u202f000\u202f000\t4 000\t2 000,0\t1 900\t2 400\tCUDA_KERNEL\tf(int, int)",
		"columns moved": "Note,Name,Instances,Total Time (us),Time (%),\n" +
			`checked,"f(int, int)",4000,8000,99.5,`,
	} {
		found := analyzeLog(t, "a.csv", text+"\n").Findings()
		if len(found) != 1 || !strings.Contains(found[0].Message, "4,000 kernels run for 2 µs") {
			t.Errorf("%s: %d findings", name, len(found))
		}
	}
}

// TestEveryLaunchCounts checks that a kernel that runs often outranks one with more to gain in a single launch.
func TestEveryLaunchCounts(t *testing.T) {
	page := func(kernel string, microseconds int) string {
		return fmt.Sprintf("%s(float *) (4, 1, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n"+
			"Section: Launch Statistics\nDuration us %d\nGrid Size 4\n# SMs SM 100\n", kernel, microseconds)
	}
	a := analyzeLog(t, "a.log", page("once", 300)+strings.Repeat(page("often", 100), 7)+page("negligible", 1))
	summary, text := a.Profile()
	if len(summary.Causes) != 2 || summary.Causes[0].Kernel != "often" ||
		!strings.Contains(summary.Causes[0].Message, "67% of all kernel time") ||
		!strings.Contains(a.Findings()[1].Message, "priority 1 of 3") {
		t.Errorf("findings = %q, summary:\n%s", summarise(a), text)
	}
}
