package nsysdb_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"

	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/nsysdb"
)

// capture returns the bytes of an export in testdata.
func capture(t testing.TB, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile(filepath.Join("../../../../testdata/profiles", name+".sqlite.gz"))
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func save(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.sqlite")
	err := os.WriteFile(path, data, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// read reads a database after it has run some statements on it.
func read(t *testing.T, path string, statements ...string) (*profile.Run, error) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		if err != nil {
			t.Fatal(err)
		}
	}
	return nsysdb.Read(t.Context(), db)
}

func TestCaptures(t *testing.T) {
	const asGraphs = "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME TO CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
	for _, tt := range []struct {
		name, want string
		changes    []string
	}{
		{"convergence", "synchronises through cudaMemcpy, once a step, which leaves the GPU idle for 36% of each " +
			"48.8 µs step, in the loop that launches relax", nil},
		{"host-sort", "idle for 83% of each 1.84 ms step, while the host works in sortParticles", nil},
		{"host-sort", "while the host works", []string{
			"DROP TABLE NVTX_EVENTS", "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN registersPerThread",
		}},
		{"host-sort", "works in sortParticles", []string{asGraphs}},
	} {
		run, err := read(t, save(t, capture(t, tt.name)), tt.changes...)
		if err != nil {
			t.Fatal(err)
		}
		causes := profile.Diagnose(run)
		if len(causes) != 1 || !strings.Contains(causes[0].Message, tt.want) {
			t.Errorf("%s after %q: causes = %+v", tt.name, tt.changes, causes)
		}
	}
}

func TestOtherDatabases(t *testing.T) {
	const endless = "CREATE VIEW StringIds AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) " +
		"SELECT id, '' AS value FROM n"
	for statement, want := range map[string]error{
		"CREATE TABLE users (name)":          profile.ErrForeign,
		endless:                              profile.ErrForeign,
		"CREATE TABLE StringIds (id, value)": profile.ErrNoWork,
	} {
		_, err := read(t, save(t, nil), statement)
		if !errors.Is(err, want) {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

// longVersion is a suffix that nsys stats leaves on a name, though it removes those of four digits.
var longVersion = regexp.MustCompile(`_v\d{5}$`)

// TestToolsAgree compares each row of three reports of nsys stats with the run's totals. It takes the exports in
// testdata, and those in the folder WARPLINT_CAPTURES.
func TestToolsAgree(t *testing.T) {
	prefix := os.Getenv("WARPLINT_PROFILERS")
	if prefix == "" {
		t.Skip("set WARPLINT_PROFILERS to a conda prefix with nsight-compute")
	}
	nsys, _ := filepath.Glob(filepath.Join(prefix, "nsight-compute-*/host/target-linux-*/nsys"))
	if len(nsys) == 0 {
		t.Fatalf("%s has no nsys", prefix)
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("WARPLINT_CAPTURES"), "*.sqlite"))
	for _, path := range append(paths, save(t, capture(t, "convergence")), save(t, capture(t, "host-sort"))) {
		out, err := exec.CommandContext(t.Context(), nsys[0], "stats", "--quiet", "--format", "csv", "--report",
			"cuda_api_sum,cuda_gpu_kern_sum,cuda_gpu_mem_time_sum", path).Output()
		run, readErr := read(t, path)
		if err != nil || readErr != nil {
			t.Fatal(path, err, readErr)
		}
		var ours, theirs []string
		for _, total := range run.Totals {
			ours = append(ours, fmt.Sprintf("%s %d %.0f %d %d", total.Name, total.Time, total.Calls, total.Min,
				total.Max))
		}
		table := csv.NewReader(bytes.NewReader(out))
		table.FieldsPerRecord = -1
		rows, _ := table.ReadAll()
		for _, row := range rows {
			if len(row) == 9 && row[0] != "Time (%)" {
				name := longVersion.ReplaceAllString(row[8], "")
				theirs = append(theirs, strings.Join([]string{name, row[1], row[2], row[5], row[6]}, " "))
			}
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		diff := cmp.Diff(theirs, ours)
		if diff != "" {
			t.Errorf("%s (-nsys +warplint):\n%s", path, diff)
		}
		t.Logf("%s: %d rows", filepath.Base(path), len(theirs))
	}
}

// FuzzRead overwrites some bytes of an export, since a database of random bytes never gets past its header.
func FuzzRead(f *testing.F) {
	original := capture(f, "host-sort")
	f.Add(uint16(20), uint16(len(original)/2), []byte{0xff, 0x7f})
	f.Fuzz(func(t *testing.T, first, second uint16, patch []byte) {
		data := slices.Clone(original)
		copy(data[int(first)%len(data):], patch)
		copy(data[int(second)%len(data):], patch)
		run, err := read(t, save(t, data))
		if err == nil && (profile.Summarize(run).Headline == "" || profile.Draw(run) == nil) {
			t.Error("an export that was read has no summary or no chart")
		}
	})
}
