package analyzers_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/warplint/warplint/analyzers"
)

const (
	noise   = "epoch 12 step 4096 loss=0.1934\n"
	sticky  = "GPUassert: an illegal memory access was encountered heat.cu 88\n"
	overrun = "========= Invalid __global__ read of size 4 bytes\n" +
		"=========     at void phy::relax<4>(float *)+0xb0 in /build/src/heat.cu:17\n" +
		"=========     and is 1 bytes after the nearest allocation at 0x1000 of size 400 bytes\n"
	profiled = "$ nvcc -Xptxas -v -o heat heat.cu\n" +
		"ptxas info    : Function properties for _ZN3phy5relaxILi4EEEvPf\n" +
		"    8 bytes stack frame, 16 bytes spill stores, 16 bytes spill loads\n" +
		"ptxas info    : Used 32 registers\n" +
		"$ nvprof ./heat\n==7== NVPROF is profiling process 7, command: ./heat\n" +
		"GPU activities: 75.00% 3.0000ms 3 1.0000ms 1.0000ms 1.0000ms void phy::relax<int=4>(float*)\n" +
		"25.00% 1.0000ms 1 1.0000ms 1.0000ms 1.0000ms fill(int*)\n"
)

func analyzeLog(t *testing.T, path, text string) *analyzers.Analysis {
	t.Helper()
	return analyze(t, &analyzers.Document{Path: path, Text: text}, analyzers.Options{})
}

// summarise lists each finding with the lines, in the whole file, that it points to.
func summarise(a *analyzers.Analysis) (all []string) {
	place := func(doc *analyzers.Document, span analyzers.Span) string {
		line := strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(doc.Text[:span.Start]), "\n") + 1
		if doc.LineNumbers != nil {
			line = doc.LineNumbers[line-1]
		}
		return fmt.Sprintf("%s:%d «%s»", doc.Path, line, doc.Text[span.Start:span.End])
	}
	for _, f := range a.Findings() {
		parts := []string{fmt.Sprintf("%s %s: %s", place(a.Document(), f.Span), f.Severity, f.Message)}
		for _, r := range f.Related {
			parts = append(parts, place(r.Doc, r.Span)+" "+r.Message)
		}
		all = append(all, strings.Join(parts, "; "))
	}
	return all
}

func TestPlacesInSource(t *testing.T) {
	f := analyzeLog(t, "a.log", overrun).Findings()[0]
	want := []analyzers.Place{{File: "/build/src/heat.cu", Line: 17, Kernel: "phy::relax"}}
	if !slices.Equal(f.Places, want) || !slices.Contains(f.SourceRules, "missing-bounds-guard") {
		t.Errorf("places = %v, source rules = %v", f.Places, f.SourceRules)
	}
}

func TestReferences(t *testing.T) {
	a := analyzeLog(t, "a.log", overrun+"  File \"/srv/my job/train.py\", line 4, in main\n"+
		"1>C:\\My Work\\heat.cu(20): error: x\nptxas fatal : Unresolved extern function '_Z5forcef'\nversion "+
		"1.2.cu:none\n")
	var got []string
	for _, r := range a.References() {
		got = append(got, fmt.Sprintf("%s = %s %d %s", a.Document().Text[r.Span.Start:r.Span.End], r.File, r.Line,
			r.Kernel))
	}
	want := []string{
		"phy::relax =  0 phy::relax", "/build/src/heat.cu:17 = /build/src/heat.cu 17 ",
		`/srv/my job/train.py", line 4 = /srv/my job/train.py 4 `, `C:\My Work\heat.cu(20 = C:\My Work\heat.cu 20 `,
		"_Z5forcef =  0 force",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestMeasurementsAndOutline(t *testing.T) {
	a := analyzeLog(t, "a.log", profiled)
	got := a.Measurements()
	for i := range got {
		got[i].Span = analyzers.Span{}
	}
	want := []analyzers.Measurement{
		{
			Kernel: "phy::relax", Time: 3 * time.Millisecond, Calls: 3, Registers: 32, SpillBytes: 16,
			Figures: "3 ms in 3 launches, 32 registers, 16 bytes spilled",
		},
		{Kernel: "fill", Time: time.Millisecond, Calls: 1, Figures: "1 ms"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("measurements = %v", got)
	}
	var outline []string
	for _, run := range a.Outline() {
		outline = append(outline, run.Name)
		for _, k := range run.Children {
			outline = append(outline, k.Name+": "+k.Detail)
			if k.Span.Start < run.Span.Start || k.Span.End > run.Span.End || !k.Span.Contains(k.NameSpan.Start) {
				t.Errorf("%s lies outside its run, or its name outside it", k.Name)
			}
		}
	}
	if want := []string{
		"nvcc -Xptxas -v -o heat heat.cu", "phy::relax: 32 registers, 16 bytes spilled", "nvprof ./heat",
		"phy::relax: 3 ms in 3 calls", "fill: 1 ms in 1 call",
	}; !slices.Equal(outline, want) {
		t.Errorf("outline = %q", outline)
	}
}

func TestTogether(t *testing.T) {
	timeout := func(rank int) string {
		return fmt.Sprintf("[Rank %d] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, "+
			"OpType=ALLREDUCE)\n", rank)
	}
	job := func(texts ...string) (said [][]string) {
		var analyses []*analyzers.Analysis
		for rank, text := range texts {
			analyses = append(analyses, analyzeLog(t, fmt.Sprintf("rank%d.log", rank), text))
		}
		for _, a := range analyzers.Together(analyses) {
			said = append(said, summarise(a))
		}
		return said
	}
	for _, tt := range []struct {
		name string
		said [][]string
		want []string // a part of each log's one finding, or "" for none
	}{
		{"repeats", job(sticky, sticky, sticky), []string{"(3 times, in 3 processes); rank1.log:1", "", ""}},
		{"silent", job(timeout(0), timeout(1), noise), []string{"rank 2 reported nothing", "", ""}},
		{
			"silent place", job(timeout(0), noise, timeout(2)),
			[]string{"rank1.log:1 «» the log of rank 1 has no timeout", "", ""},
		},
		{
			"died", job(timeout(0), noise+sticky),
			[]string{"info: probably a consequence of another failure in rank1.log", "rank0.log:1"},
		},
	} {
		for i, want := range tt.want {
			if got := tt.said[i]; want == "" && got != nil ||
				want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
				t.Errorf("%s: rank %d has %q, want %q", tt.name, i, got, want)
			}
		}
	}
}

func TestJobOf(t *testing.T) {
	for _, same := range [][2]string{
		{"run7/rank0.log", "run7/rank12.log"}, {"a/0/stdout.log", "a/1/stderr.log"},
		{"log/workerlog.0", "log/workerlog.3"}, {"41_0_log.out", "41_1_log.err"},
	} {
		a, b := analyzers.JobOf(same[0]), analyzers.JobOf(same[1])
		if a == "" || a != b {
			t.Errorf("%q are of jobs %q and %q", same, a, b)
		}
	}
	if analyzers.JobOf("run1/rank0.log") == analyzers.JobOf("run2/rank0.log") ||
		analyzers.JobOf("/home/worker1/x/y/slurm-41.out") != "" {
		t.Error("logs of different jobs share a key")
	}
}

// longLog is larger than a stream's window, and has reports all through it.
func longLog() string {
	var b strings.Builder
	for i := range 24 {
		b.WriteString(strings.Repeat(noise, 9000+i) +
			[]string{sticky, overrun, profiled, fmt.Sprintf("a.cu(%d): error: x\n", i)}[i%4])
	}
	return b.String() + "CUDA error: out of memory"
}

func TestDigestAgreesWithAnalyze(t *testing.T) {
	log := longLog()
	for name, text := range map[string]string{
		"LF": log, "CRLF": strings.ReplaceAll(log[len(log)/4:], "\n", "\r\n"),
		"CR":        strings.ReplaceAll(log[:len(log)/8], "\n", "\r"),
		"long line": sticky + strings.Repeat("x", 7<<20) + "\n" + overrun, "empty": "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			digest, err := new(analyzers.Engine).
				Digest(t.Context(), "a.log", strings.NewReader(text), analyzers.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got, want := summarise(digest), summarise(analyzeLog(t, "a.log", text))
			if !slices.Equal(got, want) {
				t.Errorf("got %q\nwant %q", got, want)
			}
			size := len(digest.Document().Text)
			if size > 20<<10 {
				t.Errorf("the excerpt has %d bytes", size)
			}
		})
	}
}

func TestDigestPassesOnErrors(t *testing.T) {
	r := io.MultiReader(strings.NewReader(sticky), iotest.ErrReader(io.ErrClosedPipe))
	_, err := new(analyzers.Engine).
		Digest(t.Context(), "", r, analyzers.Options{})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("err = %v", err)
	}
}

func TestAppendAgreesWithAnalyze(t *testing.T) {
	log := longLog()[:4<<20]
	cut := strings.LastIndex(log, "=========     at") + 20 // inside a record
	first := analyzeLog(t, "a.log", log[:cut])
	before := summarise(first)
	for _, text := range []string{log, log[:cut] + sticky, "changed " + log[:cut]} {
		a := analyze(t, &analyzers.Document{Path: "a.log", Text: text}, analyzers.Options{Previous: first})
		got, want := summarise(a), summarise(analyzeLog(t, "a.log", text))
		if !slices.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
	again := analyzers.Together([]*analyzers.Analysis{first})[0]
	if !slices.Equal(summarise(again), before) {
		t.Error("the earlier analysis has changed")
	}
}

func TestBinaryFiles(t *testing.T) {
	a := analyzeLog(t, "a.out", "\x7fELF\x02\x01\x01\x00\x00\x03\n"+sticky)
	limits := a.Stats().Limits
	if len(a.Findings()) != 0 || len(limits) != 1 || !strings.Contains(limits[0], "binary") {
		t.Errorf("findings = %q, limits = %q", summarise(a), limits)
	}
	torn := analyzeLog(t, "a.log", strings.Repeat("\x00", 4096)+"\n"+sticky)
	if len(torn.Findings()) != 1 {
		t.Error("a run of NULs hid the log")
	}
}

func TestFixReachesWorkspaceScripts(t *testing.T) {
	files := memFiles{"tools/profile.sh": "sudo ncu ./heat\n"}
	opts := analyzers.Options{Files: files, Scripts: func() []string { return []string{"tools/profile.sh"} }}
	fixes := analyze(t, &analyzers.Document{Text: "sudo: ncu: command not found\n"}, opts).Findings()[0].Fixes
	got := applyEdits(t, files, fixes[0].Edits)["tools/profile.sh"]
	if got != "sudo \"$(command -v ncu)\" ./heat\n" {
		t.Errorf("script = %q", got)
	}
}
