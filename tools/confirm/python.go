package main

import (
	"context"
	_ "embed"
	"os"
	"strings"
	"time"

	"github.com/warplint/warplint/tools/internal/gpu"
)

//go:embed python.txtar
var pythonDrivers []byte

//go:embed triton.txtar
var tritonDrivers []byte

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
