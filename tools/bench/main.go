// Bench measures warplint beside clangd, cppcheck, ripgrep and Python, on the same
// files in one run, and prints a Markdown table. Run it at the top of the repository,
// on Linux:
//
//	go run ./tools/bench -file BIG.cu -tree FOLDER -cuda-path TOOLKIT [MEASURE...]
//
// docs/performance.md says what each measure does.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A bench is one run's inputs.
type bench struct {
	// warplint is the binary, and temp a folder for generated files.
	warplint, temp string
	file, cudaPath string
	trees          []string
	// includes are for the file, and go to warplint and clangd alike.
	includes []string
	traceMB  int
}

type measure struct {
	name string
	run  func(*bench) error
}

var measures = []measure{
	{"keystroke", (*bench).keystroke},
	{"tree", (*bench).checkTrees},
	{"log", (*bench).searchLog},
	{"stream", (*bench).streamLog},
	{"append", (*bench).appendLog},
	{"trace", (*bench).readTrace},
	{"memory", (*bench).openFiles},
	{"scaling", (*bench).scaling},
}

func main() {
	b := new(bench)
	path := func(name, usage string, set func(string)) {
		flag.Func(name, usage, func(value string) error {
			abs, err := filepath.Abs(value)
			set(abs)
			return err
		})
	}
	path("file", "a `.cu file` of about 5,000 lines", func(p string) { b.file = p })
	path("I", "a `folder` of that file's headers; may be repeated", func(p string) {
		b.includes = append(b.includes, p)
	})
	path("cuda-path", "the `toolkit` whose headers clangd reads", func(p string) { b.cudaPath = p })
	path("tree", "a `folder` of .cu files, at least 100 in the first; may be repeated", func(p string) {
		b.trees = append(b.trees, p)
	})
	flag.IntVar(&b.traceMB, "trace-mb", 1000, "the size of the generated trace, in `megabytes`")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run takes the measures that are named, or else all.
func (b *bench) run(names []string) (err error) {
	for _, name := range names {
		if !slices.ContainsFunc(measures, func(m measure) bool { return m.name == name }) {
			return fmt.Errorf("there is no measure %q; docs/performance.md lists them", name)
		}
	}
	b.temp, err = os.MkdirTemp("", "warplint-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.temp)) }()
	b.warplint = filepath.Join(b.temp, "warplint")
	if out, err := exec.Command("go", "build", "-o", b.warplint, "./server/cmd/warplint").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}

	load, _ := os.ReadFile("/proc/loadavg")
	average, _, _ := strings.Cut(string(load), " ")
	fmt.Fprintf(os.Stdout, "%d cores, with a load of %s at the start.\n\n", runtime.NumCPU(), average)
	row("Measure", "warplint", "Beside", "Ratio")
	row("---", "---", "---", "---")
	for _, m := range measures {
		if len(names) == 0 || slices.Contains(names, m.name) {
			if failure := m.run(b); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", m.name, failure))
			}
		}
	}
	return err
}

func row(cells ...string) { fmt.Fprintln(os.Stdout, "|", strings.Join(cells, " | "), "|") }
