// Bench measures warplint beside an earlier build, clangd, ripgrep, ruff and Python, on the same
// files in one run, and prints a Markdown table. Run it at the top of the repository, on Linux:
//
//	go run ./tools/bench -baseline OLD -file BIG.cu -tree FOLDER -cuda-path TOOLKIT [MEASURE...]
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
	// baseline is an earlier build, or empty.
	baseline       string
	file, cudaPath string
	trees          []string
	pythonTree     string
	// includes are for the file, and go to warplint and clangd alike.
	includes       []string
	traceMB, sites int
}

type measure struct {
	name string
	run  func(*bench) error
}

var measures = []measure{
	{"keystroke", (*bench).keystroke},
	{"header", (*bench).editHeader},
	{"tree", (*bench).checkTrees},
	{"python", (*bench).checkPython},
	{"log", (*bench).searchLog},
	{"tools", (*bench).readToolLogs},
	{"stream", (*bench).streamLog},
	{"append", (*bench).appendLog},
	{"trace", (*bench).readTrace},
	{"memory", (*bench).openFiles},
	{"scaling", (*bench).scaling},
	{"launches", (*bench).manyLaunches},
	{"macro", (*bench).doublingMacro},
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
	path("warplint", "the `binary` to measure, if not a build of this tree", func(p string) { b.warplint = p })
	path("baseline", "an earlier build's `binary`", func(p string) { b.baseline = p })
	path("file", "a source `file` of about 5,000 lines", func(p string) { b.file = p })
	path("I", "a `folder` of that file's headers; may be repeated", func(p string) {
		b.includes = append(b.includes, p)
	})
	path("cuda-path", "the `toolkit` whose headers clangd reads", func(p string) { b.cudaPath = p })
	path("tree", "a `folder` of .cu files; may be repeated", func(p string) {
		b.trees = append(b.trees, p)
	})
	path("python-tree", "a `folder` of Python", func(p string) { b.pythonTree = p })
	flag.IntVar(&b.traceMB, "trace-mb", 1000, "the size of the generated trace, in `megabytes`")
	flag.IntVar(&b.sites, "sites", 5, "the `number` of places of each kind at which keys are typed")
	flag.Parse()
	err := b.run(flag.Args())
	if err != nil {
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
	err = errors.Join(b.build(), os.Setenv("XDG_CACHE_HOME", b.cache()))
	if err != nil {
		return err
	}

	load, _ := os.ReadFile("/proc/loadavg")
	average, _, _ := strings.Cut(string(load), " ")
	fmt.Fprintf(os.Stdout, "%d cores, with a load of %s at the start.\n\n", runtime.NumCPU(), average)
	row("Measure", "warplint", "Beside", "Ratio")
	row("---", "---", "---", "---")
	for _, m := range measures {
		if len(names) == 0 || slices.Contains(names, m.name) {
			failure := m.run(b)
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", m.name, failure))
			}
		}
	}
	return err
}

func (b *bench) build() error {
	if b.warplint != "" {
		return nil
	}
	b.warplint = filepath.Join(b.temp, "warplint")
	out, err := exec.Command("go", "build", "-o", b.warplint, "./server/cmd/warplint").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// cache returns the folder that stands in for the user's cache folder.
func (b *bench) cache() string { return filepath.Join(b.temp, "cache") }

// builds returns the binary, and then the baseline if there is one.
func (b *bench) builds() []string {
	if b.baseline == "" {
		return []string{b.warplint}
	}
	return []string{b.warplint, b.baseline}
}

// before returns the cost of a command in the baseline, which is zero if there is none.
func (b *bench) before(args ...string) (cost, error) {
	if b.baseline == "" {
		return cost{}, nil
	}
	return execute(nil, b.baseline, args...)
}

// compare prints a cost beside a peer's, unless that is zero.
func compare(what string, ours cost, peer string, theirs cost) {
	if theirs.cpu == 0 {
		row(what, ours.String(), "", "")
		return
	}
	share := fmt.Sprintf("%.2g of the CPU time", ratio(ours.cpu, theirs.cpu))
	row(what, ours.String(), peer+": "+theirs.String(), share)
}

func row(cells ...string) { fmt.Fprintln(os.Stdout, "|", strings.Join(cells, " | "), "|") }
