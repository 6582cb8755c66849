package analyzers_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

// TestAFailureIsFoundHoweverItsLineIsStored compares each form with the plain log, read whole and as a stream.
func TestAFailureIsFoundHoweverItsLineIsStored(t *testing.T) {
	const failure = "RuntimeError: CUDA error: an illegal memory access was encountered\n" +
		"CUDA kernel errors might be asynchronously reported at some other API call, so my stacktrace may be wrong.\n"
	quote := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}
	var docker strings.Builder
	for line := range strings.Lines(overrun) {
		fmt.Fprintf(&docker, `{"log":%s,"stream":"stderr","time":"2024-05-01T10:00:00Z"}`+"\n", quote(line))
	}
	frames := strings.Repeat("  File \"/app/train.py\", line 7, in step\n    loss = model(x)\n", 600)
	bar := "12/500 [==>....] - loss: 0.31" + strings.Repeat("\b", 29)
	for name, tt := range map[string]struct{ text, plain string }{
		"record":         {`{"level": "error", "msg": ` + quote(failure) + "}\n", failure},
		"nested":         {`{"ts": 1.5, "fields": {"detail": ` + quote("\x1b[31m"+failure) + "}}\n", failure},
		"prefixed":       {`2024-05-01T10:00:00Z {"message": ` + quote(failure) + "}\n", failure},
		"cut off":        {`{"msg": ` + strings.TrimSuffix(quote(failure), `"`), failure},
		"long traceback": {`{"exc_info": ` + quote(frames+failure) + "}\n", failure},
		"many records":   {docker.String(), overrun},
		"backspaces":     {strings.Repeat(bar, 900) + failure, failure},
		"megabytes of it": {
			strings.Repeat(bar, 40_000) + "CUDA error: out of memory" + strings.Repeat("\b"+bar, 40_000),
			"CUDA error: out of memory",
		},
		"dots": {strings.Repeat(".", 24_570) + " " + failure, failure},
	} {
		messages := func(a *analyzers.Analysis) (all []string) {
			for _, f := range a.Findings() {
				all = append(all, f.Message)
			}
			return append(all, a.Stats().Limits...)
		}
		streamed, err := new(analyzers.Engine).
			Digest(t.Context(), "a.log", strings.NewReader(tt.text), analyzers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		want := messages(analyzeLog(t, "a.log", tt.plain))
		for _, a := range []*analyzers.Analysis{analyzeLog(t, "a.jsonl", tt.text), streamed} {
			got := messages(a)
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestNotesNeverPushAnErrorOutOfALog(t *testing.T) {
	var log strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&log, "ptxas info    : Function properties for kernel%c%c%c\n", 'a'+i%26, 'a'+i/26%26, 'a'+i/676)
		log.WriteString("    16 bytes stack frame, 12 bytes spill stores, 12 bytes spill loads\n")
	}
	a := analyzeLog(t, "a.log", log.String()+"nvcc fatal   : Unsupported gpu architecture 'compute_35'\n")
	found, stats := a.Findings(), a.Stats()
	if len(found) != 1001 || found[1000].Severity != analyzers.Error || stats.Dropped != analyzers.Info ||
		len(stats.Limits) != 1 {
		t.Errorf("%d findings, stats = %+v", len(found), stats)
	}
}
