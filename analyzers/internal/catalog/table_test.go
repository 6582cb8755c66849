package catalog_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

func TestProjectRows(t *testing.T) {
	table := catalog.NewTable([]string{"grab take(new:pinned, bytes) status", "broken(", "cudaFree(_)"})
	f := table.Function("take")
	if f == nil || f.Library != catalog.Runtime() || f.Param(0).Resource.Space != catalog.Pinned ||
		f.Index(catalog.Bytes) != 1 {
		t.Errorf("take = %+v", f)
	}
	if table.Function("broken") != nil || table.Function("cudaFree").Takes(catalog.Free) ||
		!table.Function("cudaFreeHost").Takes(catalog.Free) {
		t.Error("a project's rows should be added where valid, and win over the built-in ones")
	}
}

func TestABadRowNamesItsFault(t *testing.T) {
	for row, want := range map[string]string{
		"alloc":             "parentheses",
		"f(size)":           `"size" is no parameter role`,
		"f(new:gpu)":        `"gpu" is no resource`,
		"f(dst:shared)":     `"shared" is no memory space`,
		"f() returns:thing": `"returns:thing" is no trait`,
	} {
		_, err := catalog.ParseRow(row)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseRow(%q) = %v, want %s", row, err, want)
		}
	}
}
