package torchtrace_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/torchtrace"
)

func BenchmarkRead(b *testing.B) {
	packed, err := os.ReadFile("../../../../testdata/profiles/metric.pt.trace.json.gz")
	if err != nil {
		b.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		b.Fatal(err)
	}
	text, err := io.ReadAll(unpacked)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		run, err := torchtrace.Read(b.Context(), bytes.NewReader(text))
		if err != nil {
			b.Fatal(err)
		}
		profile.Summarize(run)
	}
}
