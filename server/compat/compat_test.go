// Package compat_test holds warplint to what users of release 9709cf0 rely on.
//
// A probe uses the product and returns facts, one to a line. The folder testdata/release has the facts of the
// release, and the baseline and the report that it wrote. Each of those facts must still hold; new ones are fine.
// After adding a probe or an input, record again from a checkout of the release:
//
//	go test ./server/compat -record DIR
package compat_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	_ "github.com/warplint/warplint/server/internal/cli" // so that a change to the product voids a cached result
)

var record = flag.String("record", "", "record testdata/release from the checkout of the release in this `folder`")

// A product is one version of warplint.
type product struct {
	checkout string
	binary   string
}

func TestRelease(t *testing.T) {
	p := product{checkout: cmp.Or(*record, "../.."), binary: filepath.Join(t.TempDir(), "warplint.exe")}
	p.goTool(t, "build", "-buildvcs=false", "-o", p.binary, "./server/cmd/warplint")

	t.Run("baseline", p.testBaselines)
	probes := map[string]func(*testing.T) []string{
		"api":       p.probeAPI,
		"commands":  p.probeCommands,
		"exits":     p.probeExitCodes,
		"extension": p.probeExtension,
		"fields":    p.probeFields,
		"project":   p.probeProject,
		"protocol":  p.probeProtocol,
		"rules":     p.probeRules,
	}
	for name, probe := range probes {
		t.Run(name, func(t *testing.T) {
			facts := slices.Compact(slices.Sorted(slices.Values(probe(t))))
			for _, fact := range lines(released(t, name+".txt", strings.Join(facts, "\n")+"\n")) {
				if !slices.Contains(facts, fact) {
					t.Errorf("no longer true: %s", fact)
				}
			}
			if t.Failed() {
				t.Logf("true today:\n%s", strings.Join(facts, "\n"))
			}
		})
	}
}

// released returns a file of testdata/release. With -record, it first writes today's text there.
func released(t *testing.T, name, today string) string {
	path := filepath.Join("testdata", "release", name)
	if *record != "" {
		write(t, path, today)
	}
	text := read(t, path)
	if strings.TrimSpace(text) == "" {
		t.Fatalf("%s is empty", path)
	}
	return text
}

func (p product) goTool(t *testing.T, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = p.checkout
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// run runs warplint in dir, and returns its standard output and its exit code.
func (p product) run(t *testing.T, dir string, args ...string) (string, int) {
	var stdout bytes.Buffer
	cmd := exec.CommandContext(t.Context(), p.binary, args...)
	cmd.Env = append(os.Environ(), "WARPLINT_CACHE=off")
	cmd.Dir, cmd.Stdout = dir, &stdout
	cmd.Stdin = strings.NewReader("CUDA error: out of memory\n")
	err := cmd.Run()
	_, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		check(t, err)
	}
	return stdout.String(), cmd.ProcessState.ExitCode()
}

// extract writes the files of an archive in testdata to a new folder.
func extract(t *testing.T, name string) string {
	dir := t.TempDir()
	for _, file := range txtar.Parse([]byte(read(t, filepath.Join("testdata", name)))).Files {
		text := string(file.Data)
		path, escaped := strings.CutSuffix(file.Name, ".escaped")
		if escaped {
			var err error
			text, err = strconv.Unquote(`"` + strings.ReplaceAll(text, "\n", "") + `"`)
			check(t, err)
		}
		write(t, filepath.Join(dir, path), text)
	}
	return dir
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func write(t *testing.T, path, text string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }
