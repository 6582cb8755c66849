package catalog_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

func TestSuccessorsOf(t *testing.T) {
	for _, c := range []struct {
		metric       string
		architecture int
		want         string
	}{
		{"dram_read_bytes", 0, "dram__bytes_read.sum"},
		{"dram_read_bytes", 100, "dram__bytes_read.sum"},
		{"dram_read_bytes", 120, "dram__bytes_op_read.sum"},
		{"dram_read_bytes", 121, ""},
		{"l2_global_load_bytes", 90, ""},
		{"inst_executed_surface_loads", 0, "smsp__inst_executed_op_surface_ld.sum"},
		{"local_hit_rate", 0, ""},
	} {
		got := strings.Join(catalog.SuccessorsOf(c.metric, c.architecture), ",")
		if got != c.want {
			t.Errorf("%s on sm_%d: got %q, want %q", c.metric, c.architecture, got, c.want)
		}
	}
}
