package profile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warplint/warplint/analyzers/internal/profile"
)

// table returns a run of totals, in which each kernel runs for some milliseconds.
func table(kernels map[string]int) *profile.Run {
	run := &profile.Run{Tool: profile.Table}
	for name, ms := range kernels {
		run.Totals = append(run.Totals,
			profile.Total{Kind: profile.Kernel, Name: name, Time: time.Duration(ms) * time.Millisecond, Calls: 1})
	}
	return run
}

// counted returns a run of one launch of a millisecond, without the profiler's advice.
func counted(kernel string, metrics map[string]float64) *profile.Run {
	l := &profile.Launch{Kernel: kernel}
	l.Set(profile.Time, float64(time.Millisecond), 0)
	for metric, value := range metrics {
		l.Set(metric, value, 0)
	}
	return &profile.Run{Tool: profile.Compute, Launches: []*profile.Launch{l}}
}

// timeline returns a run in which a kernel of 10 ms runs some times on each device, without a gap.
func timeline(t *testing.T, launches ...int) *profile.Run {
	t.Helper()
	run, r := &profile.Run{Tool: profile.Systems}, profile.NewRecorder()
	for device, n := range launches {
		for i := range n {
			start := time.Duration(10*i) * time.Millisecond
			r.AddWork(profile.Work{
				Interval: profile.Interval{Start: start, End: start + 10*time.Millisecond},
				Name:     r.Name([]byte("relax")), Kind: profile.Kernel, Device: int16(device),
			})
		}
	}
	err := r.Finish(run)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func compare(t *testing.T, before, after *profile.Run) *profile.Comparison {
	t.Helper()
	c, err := profile.Compare(before, after)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestKernelsArePaired(t *testing.T) {
	type kernels = map[string]int
	for _, tt := range []struct {
		before, after kernels
		want          []string
	}{
		{kernels{"f(int)": 10, "g()": 5}, kernels{"f(long)": 4, "g()": 5}, []string{"f: 60% less"}},
		{kernels{"f()": 10, "g()": 5}, kernels{"fast()": 4, "g()": 5}, []string{"fast (was f): 60% less"}},
		{kernels{"f()": 10, "g()": 5}, kernels{"fused()": 12}, []string{"fused: new", "f: gone", "g: gone"}},
		{kernels{"f()": 1000}, kernels{"f()": 1010}, nil},
	} {
		var got []string
		for _, k := range compare(t, table(tt.before), table(tt.after)).Kernels {
			got = append(got, k.Name+": "+k.Verdict())
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("from %v to %v: %q, want %q", tt.before, tt.after, got, tt.want)
		}
	}
}

func TestACauseFollowsItsRenamedKernel(t *testing.T) {
	small := map[string]float64{profile.GridSize: 4, profile.Multiprocessors: 100}
	c := compare(t, counted("f()", small), counted("g()", small))
	if len(c.Remaining) != 1 || len(c.Ended)+len(c.Begun) != 0 {
		t.Errorf("remaining %v, ended %v, begun %v", c.Remaining, c.Ended, c.Begun)
	}
}

func TestAnUnfairComparisonSaysSo(t *testing.T) {
	elsewhere, here := timeline(t, 8), timeline(t, 8)
	elsewhere.GPU.Name, here.GPU.Name, here.Tool = "A100", "H100", profile.PyTorch
	twice := profile.Merge([]*profile.Run{counted("f()", nil), counted("f()", nil)})
	for want, c := range map[string]*profile.Comparison{
		"The GPUs differ: A100, and then H100. The profilers differ": compare(t, elsewhere, here),
		"launches went from 1 to 2":                                  compare(t, counted("f()", nil), twice),
		"steps of the two runs do not match":                         compare(t, timeline(t, 8), timeline(t, 12)),
	} {
		if !strings.Contains(strings.Join(c.Notes, " "), want) {
			t.Errorf("no %q in %q", want, c.Notes)
		}
	}
	_, err := profile.Compare(table(nil), table(nil))
	if err == nil {
		t.Error("runs with no times were compared")
	}
}

func TestCountersAloneShowACause(t *testing.T) {
	for want, metrics := range map[string]map[string]float64{
		"[divergent warps]":    {profile.ActiveThreads: 8, profile.ComputeThroughput: 70, profile.BlockSize: 256},
		"[partly empty warps]": {profile.ActiveThreads: 8, profile.ComputeThroughput: 70, profile.BlockSize: 8},
		"[]":                   {profile.ActiveThreads: 30, profile.ComputeThroughput: 70, profile.BlockSize: 256},
		"[memory latency]":     {profile.MemoryThroughput: 20, profile.WarpLatency: 10, profile.MemoryStalls: 8},
	} {
		var titles []string
		for _, c := range profile.Diagnose(counted("f()", metrics)) {
			titles = append(titles, c.Title)
		}
		if fmt.Sprint(titles) != want {
			t.Errorf("%v: %q, want %s", metrics, titles, want)
		}
	}
}

func TestASmallGridSaysHowMuchIsIdle(t *testing.T) {
	for blocks, want := range map[float64]string{49: "most of the GPU", 70: "part of the GPU"} {
		run := counted("f()", map[string]float64{profile.GridSize: blocks, profile.Multiprocessors: 100})
		causes := profile.Diagnose(run)
		if len(causes) != 1 || !strings.Contains(causes[0].Message, want) {
			t.Errorf("%v blocks: %v", blocks, causes)
		}
	}
}

func TestASummarySaysWhatItLeftOut(t *testing.T) {
	for want, run := range map[string]*profile.Run{
		"Of 2 GPUs, only the busiest is judged: device 1": timeline(t, 5, 8),
		"No step repeats":                 timeline(t, 2),
		"neither idle time nor overlap":   table(map[string]int{"f()": 1}),
		"bank conflicts may go unnoticed": counted("f()", nil),
	} {
		notes := profile.Summarize(run).Notes
		if !strings.Contains(strings.Join(notes, " "), want) {
			t.Errorf("no %q in %q", want, notes)
		}
	}
}

func TestAChartJoinsEventsThatAreTooShortToDraw(t *testing.T) {
	const launches = 100_000
	bars := profile.Draw(timeline(t, launches)).Lanes[0].Bars
	events := 0
	for _, bar := range bars {
		events += bar.Count
	}
	// The first launch is warm-up, and the last ends the last step.
	if len(bars) > launches/3 || events != launches-2 {
		t.Errorf("%d bars stand for %d events", len(bars), events)
	}
}
