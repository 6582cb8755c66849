package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

func TestErrorLookups(t *testing.T) {
	for _, tt := range []struct {
		name string
		got  *catalog.ErrorCode
		want string
	}{
		{"runtime name", catalog.ErrorByName("cudaErrorAssert"), "cudaErrorAssert"},
		{"driver name", catalog.ErrorByName("cuda_error_out_of_memory"), "cudaErrorMemoryAllocation"},
		{"no name", catalog.ErrorByName(""), ""},
		{"number", catalog.ErrorByNumber(4), "cudaErrorCudartUnloading"},
		{"retired number", catalog.ErrorByNumber(77), ""},
		{"old number", catalog.ErrorByOldNumber(4), "cudaErrorLaunchFailure"},
		{"no old number", catalog.ErrorByOldNumber(-1), ""},
		{"message", catalog.ErrorByMessage("Out of memory."), "cudaErrorMemoryAllocation"},
		{
			"message without its stop",
			catalog.ErrorByMessage("the provided PTX was compiled with an unsupported toolchain"),
			"cudaErrorUnsupportedPtxVersion",
		},
		{
			"older message", catalog.ErrorByMessage("all CUDA-capable devices are busy or unavailable"),
			"cudaErrorDevicesUnavailable",
		},
		{"shared message", catalog.ErrorByMessage("device kernel image is invalid"), "cudaErrorInvalidKernelImage"},
		{"part of a message", catalog.ErrorByMessage("invalid"), ""},
	} {
		got := ""
		if tt.got != nil {
			got = tt.got.Name
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestErrorTableIsConsistent(t *testing.T) {
	previous := -1
	for _, e := range catalog.Errors() {
		if e.Number <= previous {
			t.Errorf("%s is out of order", e.Name)
		}
		previous = e.Number
		if catalog.ErrorByName(e.Name) != e || e.DriverName != "" && catalog.ErrorByName(e.DriverName) != e {
			t.Errorf("%s shares a name", e.Name)
		}
		if e.OldNumber >= 0 && catalog.ErrorByOldNumber(e.OldNumber) != e {
			t.Errorf("%s shares its old number", e.Name)
		}
		if !strings.HasSuffix(e.Meaning, ".") || (e.Causes == "") != (e.Remedy == "") {
			t.Errorf("%s is incomplete: %+v", e.Name, e)
		}
	}
}

func TestExplainError(t *testing.T) {
	for _, tt := range []struct {
		topic      string
		has, lacks []string
	}{
		{
			topic: "700",
			has: []string{
				"# cudaErrorIllegalAddress (700)", "sticky", "`CUDA_ERROR_ILLEGAL_ADDRESS`", "10.0: 77",
				"## Usual causes", "compute-sanitizer",
			},
		},
		{topic: "CUDAERRORMEMORYALLOCATION", has: []string{"`out of memory`"}, lacks: []string{"sticky", "10.0"}},
		{topic: "202", has: []string{"# CUDA_ERROR_CONTEXT_ALREADY_CURRENT (202)"}, lacks: []string{"Message"}},
		{topic: "916", has: []string{"# CUDA_ERROR_KEY_ROTATION (916)", "Only the driver API"}},
		{topic: "77", has: []string{"# cudaErrorIllegalAddress (700)", "No error has the number 77 today"}},
		{topic: "4", has: []string{"# cudaErrorCudartUnloading (4)", "4 is `cudaErrorLaunchFailure`"}},
		{topic: "cudaErrorInvalidTexture", lacks: []string{"## Usual causes", "driver API"}},
	} {
		page, ok := catalog.ExplainError(tt.topic)
		if !ok {
			t.Errorf("%s: no page", tt.topic)
		}
		for _, text := range slices.Concat(tt.has, tt.lacks) {
			want := slices.Contains(tt.has, text)
			if strings.Contains(page, text) != want {
				t.Errorf("%s: has %q = %t, in:\n%s", tt.topic, text, !want, page)
			}
		}
	}
	for _, topic := range []string{"", "-1", "12345", "cudaMalloc"} {
		page, ok := catalog.ExplainError(topic)
		if ok {
			t.Errorf("%q has a page:\n%s", topic, page)
		}
	}
}

func TestEveryErrorNameIsExplained(t *testing.T) {
	names := catalog.ErrorNames()
	if !slices.Contains(names, "cudaErrorUnknown") || !slices.Contains(names, "CUDA_ERROR_UNKNOWN") {
		t.Errorf("names lack one of the two APIs: %q", names)
	}
	for _, name := range names {
		page, _ := catalog.ExplainError(name)
		if !strings.Contains(page, name) {
			t.Errorf("the page for %s does not name it:\n%s", name, page)
		}
	}
}
