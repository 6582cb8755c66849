// Confirm runs the two examples of each correctness rule on a GPU, and shows
// that the faulty one misbehaves and the corrected one does not.
//
//	go run ./tools/confirm [RULE...]
//
// Run it at the top of the repository, on a machine with a GPU, nvcc and
// compute-sanitizer. It exits with 1 if a rule is not confirmed. The main
// function for each example is in drivers.txtar, which also names the examples
// that are skipped, and why; variants_cuda.txtar and variants_kernels.txtar have
// more forms. Those for Python are in python.txtar and triton.txtar, with more
// forms in variants.txtar, and need PyTorch, Triton, CuPy and Numba.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/tools/internal/gpu"
)

const prelude = "testdata/include/prelude.h"

var (
	//go:embed drivers.txtar
	drivers []byte

	pageExample = regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```$")

	errUnconfirmed = errors.New("some rules were not confirmed")
)

func main() {
	err := confirm(context.Background(), os.Stdout, os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "confirm:", err)
	if errors.Is(err, errUnconfirmed) {
		os.Exit(1)
	}
	os.Exit(2)
}

// A trial is one rule's examples as programs, and what became of them.
type trial struct {
	// form is "" for the examples of the rule's page.
	rule, form        string
	faulty, corrected string
	// skip is the reason not to run them, or "".
	skip string
	// leaks is true if memory that is never freed counts as misbehaviour.
	leaks bool
	// libraries holds the flags that link what the examples call.
	libraries []string
	python    bool

	confirmed bool
	outcome   string
}

// trials returns one trial for each correctness rule, and the variants.
func trials() ([]*trial, error) {
	sections := map[string]string{}
	for _, archive := range [][]byte{drivers, pythonDrivers, tritonDrivers} {
		for _, file := range txtar.Parse(archive).Files {
			sections[file.Name] = string(file.Data)
		}
	}
	var all []*trial
	for _, rule := range analyzers.Rules() {
		if rule.Category != "correctness" {
			continue
		}
		driver, examples := sections[rule.ID],
			pageExample.FindAllStringSubmatch(rule.Page[strings.Index(rule.Page, "\n## Example\n")+1:], 2)
		if driver == "" || len(examples) != 2 {
			return nil, fmt.Errorf("%s needs two examples, and a section in drivers.txtar", rule.ID)
		}
		t := &trial{rule: rule.ID, leaks: strings.HasPrefix(driver, "// leaks\n")}
		reason, ok := strings.CutPrefix(driver, "// skip: ")
		if ok {
			t.skip = strings.TrimSpace(reason)
		}
		rest, ok := strings.CutPrefix(driver, "// link: ")
		if ok {
			flags, _, _ := strings.Cut(rest, "\n")
			t.libraries = strings.Fields(flags)
		}
		all = append(all, t)
		if strings.HasPrefix(examples[0][0], "```python") {
			t.python = true
			t.faulty, t.corrected = pythonProgram(examples[0][1], driver), pythonProgram(examples[1][1], driver)
			continue
		}
		before, after, ok := strings.Cut(driver, "// example\n")
		if !ok {
			before, after = "", driver
		}
		before = sections["harness"] + before
		t.faulty, t.corrected = before+examples[0][1]+after, before+examples[1][1]+after
	}
	return append(all, variants()...), nil
}

func confirm(ctx context.Context, out io.Writer, only []string) error {
	all, err := trials()
	if err != nil {
		return err
	}
	for _, id := range only {
		if !slices.ContainsFunc(all, func(t *trial) bool { return t.rule == id }) {
			return fmt.Errorf("%q is no correctness rule", id)
		}
	}
	all = slices.DeleteFunc(all, func(t *trial) bool { return len(only) > 0 && !slices.Contains(only, t.rule) })
	_, err = os.Stat(prelude)
	if err != nil {
		return fmt.Errorf("run this at the top of the repository: %w", err)
	}
	err = gpu.With(ctx, func(machine, folder string) {
		fmt.Fprintln(out, machine)
		gpu.Each(all, func(t *trial) { t.run(ctx, folder) })
	})
	if err != nil {
		return err
	}
	for _, t := range all {
		verdict := "confirmed"
		if t.skip != "" {
			verdict = "skipped"
		} else if !t.confirmed {
			verdict, err = "UNCONFIRMED", errUnconfirmed
		}
		fmt.Fprintf(out, "%-12s %-30s %s\n", verdict, strings.TrimSuffix(t.rule+": "+t.form, ": "), t.outcome)
	}
	return err
}

func (t *trial) run(ctx context.Context, build string) {
	t.outcome = t.skip
	if t.skip != "" {
		return
	}
	var symptoms [2]string
	for i, source := range [...]string{t.faulty, t.corrected} {
		var err error
		symptoms[i], err = t.try(ctx, filepath.Join(build, fmt.Sprint(t.rule, t.form, i)), source)
		if err != nil {
			t.outcome = err.Error()
			return
		}
	}
	switch {
	case symptoms[1] != "":
		t.outcome = "the corrected example misbehaves: " + symptoms[1]
	case symptoms[0] == "":
		t.outcome = "the faulty example behaves"
	default:
		t.confirmed, t.outcome = true, symptoms[0]
	}
}

// try builds and runs one example, and returns its symptom.
func (t *trial) try(ctx context.Context, path, source string) (string, error) {
	if t.python {
		return pythonSymptom(ctx, path, source)
	}
	flags := append([]string{"-arch=native", "--extended-lambda", "-include", prelude}, t.libraries...)
	err := gpu.Compile(ctx, path, source, flags...)
	if err != nil {
		return "", err
	}
	return t.symptom(ctx, path), nil
}

// symptom runs a program alone and under the sanitizers, and says how it first misbehaves. It returns "" if it does
// not.
func (t *trial) symptom(ctx context.Context, path string) string {
	memcheck := []string{"compute-sanitizer", "--tool=memcheck", "--error-exitcode=9"}
	if t.leaks {
		memcheck = append(memcheck, "--leak-check=full")
	}
	for _, runner := range [][]string{nil, memcheck, {"compute-sanitizer", "--tool=racecheck", "--error-exitcode=9"}} {
		r := gpu.Run(ctx, time.Minute, nil, append(runner, path)...)
		if r.Failure != nil {
			return describe(r)
		}
	}
	return ""
}

// describe returns the first thing that a failed run said, without the places and addresses in it.
func describe(r gpu.Result) string {
	for line := range strings.Lines(r.Output) {
		line = strings.TrimSpace(strings.TrimLeft(line, "= "))
		_, code, ok := strings.Cut(line, ": error ")
		if ok {
			return "CUDA error " + code
		}
		if line != "" && line != "COMPUTE-SANITIZER" {
			line, _, _ = strings.Cut(line, " at ")
			return line
		}
	}
	return r.Failure.Error()
}
