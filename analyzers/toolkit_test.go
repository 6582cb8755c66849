package analyzers_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

// toolkit returns the path of nvcc, without which these tests are skipped.
func toolkit(t *testing.T) string {
	t.Helper()
	nvcc := os.Getenv("WARPLINT_NVCC")
	if nvcc == "" {
		t.Skip("set WARPLINT_NVCC to the nvcc of CUDA 13.0")
	}
	return nvcc
}

// runNVCC writes files to a folder, and runs nvcc on one of them as CUDA source.
func runNVCC(t *testing.T, files memFiles, name string, flags ...string) (output string, err error) {
	t.Helper()
	nvcc, dir := toolkit(t), t.TempDir()
	for path, text := range files {
		path = filepath.Join(dir, path)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
			os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	include, err := filepath.Abs("../testdata/include")
	if err != nil {
		t.Fatal(err)
	}
	flags = append(flags, "-x", "cu", "-arch=sm_90", "-w", "-include", "prelude.h", "-I", include, "-I",
		filepath.Join(nvcc, "../../include"), name)
	cmd := exec.CommandContext(t.Context(), nvcc, flags...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// compiles runs the front end, which checks the host's code as well as the device's, and makes PTX.
func compiles(t *testing.T, title string, files memFiles, name string) {
	t.Run(title, func(t *testing.T) {
		t.Parallel()
		out, err := runNVCC(t, files, name, "--ptx", "-rdc=true", "--extended-lambda")
		if err != nil {
			t.Errorf("%v\n%s\nin:\n%s", err, out, files[name])
		}
	})
}

// compileFixes compiles the result of each fix in a document.
func compileFixes(t *testing.T, files memFiles, a *analyzers.Analysis) {
	doc := a.Document()
	for _, f := range verified(t, a) {
		for _, fix := range f.Fixes {
			compiles(t, fmt.Sprintf("%s:%d %s", doc.Path, lineOf(doc.Text, f.Span.Start), fix.Title),
				applyEdits(t, files, fix.Edits), doc.Path)
		}
	}
}

func TestToolkitCompilesPages(t *testing.T) {
	toolkit(t)
	for _, rule := range analyzers.Rules() {
		for i, example := range pageExample.FindAllStringSubmatch(rule.Page, -1) {
			if example[1] != "cuda" && example[1] != "cpp" {
				continue
			}
			files := memFiles{"a.cu": example[2]}
			if corrected := i%2 == 1; corrected || rule.Category != "portability" && rule.ID != "host-call-on-device" {
				compiles(t, fmt.Sprint(rule.ID, "/", i), files, "a.cu")
			}
			t.Run(rule.ID, func(t *testing.T) {
				t.Parallel()
				compileFixes(t, files, analyze(t, &analyzers.Document{Path: "a.cu", Text: example[2]},
					analyzers.Options{}))
			})
		}
	}
}

func TestToolkitCompilesFixes(t *testing.T) {
	toolkit(t)
	paths := sourceFixtures()
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			fx := loadFixture(t, path)
			for _, name := range fx.names {
				if !strings.HasPrefix(filepath.Base(name), "uncompiled.") {
					compileFixes(t, fx.files, fx.analyze(t, fx.files, name))
				}
			}
		})
	}
}
