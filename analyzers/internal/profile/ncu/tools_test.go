package ncu_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/ncu"
)

// TestToolsAgree compares what is read from a report with what ncu prints of it. It takes ncu's own samples, and the
// reports in the folder WARPLINT_CAPTURES.
func TestToolsAgree(t *testing.T) {
	prefix := os.Getenv("WARPLINT_PROFILERS")
	if prefix == "" {
		t.Skip("set WARPLINT_PROFILERS to a conda prefix with nsight-compute")
	}
	samples, _ := filepath.Glob(filepath.Join(prefix, "nsight-compute-*/extras/samples/*/*.ncu-rep"))
	if len(samples) < 6 {
		t.Fatalf("%s has %d sample reports", prefix, len(samples))
	}
	captures, _ := filepath.Glob(filepath.Join(os.Getenv("WARPLINT_CAPTURES"), "*.ncu-rep"))
	for _, path := range append(samples, captures...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page := func(args ...string) string {
				args = append([]string{"--import", path, "--csv", "--page"}, args...)
				out, err := exec.CommandContext(t.Context(), filepath.Join(prefix, "bin", "ncu"), args...).Output()
				if err != nil {
					t.Fatal(err)
				}
				return string(out)
			}
			report, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			run, err := ncu.ReadReport(t.Context(), bytes.NewReader(report), func(string) bool { return true })
			if err != nil {
				t.Fatal(err)
			}
			compareMetrics(t, run, page("raw", "--print-units", "base", "--print-fp"))
			compareLines(t, run, readPage(page("source", "--print-source", "cuda,sass")).Run)
			if len(run.Launches[0].Lines) == 0 {
				t.Error("no lines were read")
			}
		})
	}
}

// compareMetrics checks every number of the raw page that is a metric of the report, to the digits printed.
func compareMetrics(t *testing.T, run *profile.Run, page string) {
	const firstLaunch, leastCompared = 2, 500
	rows, err := csv.NewReader(strings.NewReader(page)).ReadAll()
	if err != nil || len(rows) != firstLaunch+len(run.Launches) {
		t.Fatalf("%d rows for %d launches: %v", len(rows), len(run.Launches), err)
	}
	for i, l := range run.Launches {
		compared := 0
		for column, name := range rows[0] {
			printed := strings.ReplaceAll(rows[firstLaunch+i][column], ",", "")
			want, err := strconv.ParseFloat(printed, 64)
			got, read := l.Metrics[name]
			if err != nil || math.IsNaN(want) || math.IsInf(want, 0) || !read && !profile.Uses(name) {
				continue
			}
			compared++
			_, fraction, _ := strings.Cut(printed, ".")
			if !read || math.Abs(got.Value-want) > 0.501*math.Pow10(-len(fraction))+1e-12*math.Abs(want) {
				t.Errorf("%s is %v, and ncu prints %s", name, got.Value, printed)
			}
		}
		if compared < leastCompared || l.Kernel != rows[firstLaunch+i][slices.Index(rows[0], "Kernel Name")] {
			t.Errorf("%d metrics of %s were compared", compared, l.Kernel)
		}
		t.Logf("%d metrics", compared)
	}
}

func compareLines(t *testing.T, report, page *profile.Run) {
	if len(page.Launches) != len(report.Launches) {
		t.Fatalf("the source page has %d launches", len(page.Launches))
	}
	byPlace := cmpopts.SortSlices(func(a, b profile.Line) bool {
		return a.File < b.File || a.File == b.File && a.Number < b.Number
	})
	for i, l := range report.Launches {
		counted := slices.DeleteFunc(l.Lines, func(line profile.Line) bool { return line.Counts == profile.Counts{} })
		diff := cmp.Diff(page.Launches[i].Lines, counted, byPlace, cmpopts.IgnoreFields(profile.Line{}, "Mark"))
		if diff != "" {
			t.Errorf("lines (-ncu +warplint):\n%s", diff)
		}
	}
}
