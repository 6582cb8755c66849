package main

import (
	"context"
	_ "embed"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/warplint/warplint/tools/internal/gpu"
)

//go:embed python.txtar
var pythonDrivers []byte

//go:embed triton.txtar
var tritonDrivers []byte

//go:embed variants.txtar
var variantPrograms []byte

// variants returns a trial for each further form of a fault in Python.
func variants() (all []*trial) {
	sections := txtar.Parse(variantPrograms).Files
	for _, section := range sections[1:] {
		without := func(mark string) string {
			lines := slices.Collect(strings.Lines(string(sections[0].Data) + string(section.Data)))
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, mark) })
			return strings.Join(lines, "")
		}
		t := &trial{python: true, faulty: without("# corrected\n"), corrected: without("# faulty\n")}
		t.rule, t.form, _ = strings.Cut(section.Name, ": ")
		all = append(all, t)
	}
	return all
}

// pythonProgram returns an example with its driver, which a spawned process must not run again.
func pythonProgram(example, driver string) string {
	return example + "\nif __name__ == \"__main__\":\n    " + strings.ReplaceAll(driver, "\n", "\n    ")
}

// pythonSymptom runs a program, and returns the last line of its error, or "" if it ends well.
func pythonSymptom(ctx context.Context, path, source string) (string, error) {
	const patience = 5 * time.Minute // an extension may have to be compiled
	err := os.WriteFile(path+".py", []byte(source), 0o600)
	if err != nil {
		return "", err
	}
	r := gpu.Run(ctx, patience, nil, "python3", path+".py")
	if r.Failure == nil {
		return "", nil
	}
	last := r.Failure.Error()
	for line := range strings.Lines(r.Output) {
		kind, _, ok := strings.Cut(line, ": ")
		if ok && strings.HasSuffix(kind, "Error") {
			last = strings.TrimSpace(line)
		}
	}
	return last, nil
}
