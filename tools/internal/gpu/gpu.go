// Package gpu compiles and runs CUDA programs, for the tools that need a real GPU.
package gpu

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// With calls work with a description of the machine, and a temporary folder to
// build in. It fails if the machine lacks a GPU, nvcc or compute-sanitizer.
func With(ctx context.Context, work func(machine, folder string)) error {
	machine, err := describe(ctx)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "warplint-gpu")
	if err != nil {
		return err
	}
	work(machine, folder)
	return os.RemoveAll(folder)
}

func describe(ctx context.Context) (string, error) {
	_, err := exec.LookPath("compute-sanitizer")
	if err != nil {
		return "", err
	}
	device, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader",
		"--id=0").Output()
	if err != nil {
		return "", fmt.Errorf("no GPU: nvidia-smi: %w", err)
	}
	version, err := exec.CommandContext(ctx, "nvcc", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("nvcc: %w", err)
	}
	name, driver, _ := strings.Cut(strings.TrimSpace(string(device)), ", ")
	_, release, _ := strings.Cut(string(version), "release ")
	release, _, _ = strings.Cut(release, ",")
	return fmt.Sprintf("%s, driver %s, CUDA %s", name, driver, release), nil
}

// Compile builds source into the program at path, and leaves the source beside it.
func Compile(ctx context.Context, path, source string, flags ...string) error {
	err := os.WriteFile(path+".cu", []byte(source), 0o600)
	if err != nil {
		return err
	}
	args := append([]string{"-std=c++17", "-w", "-o", path, path + ".cu"}, flags...)
	output, err := exec.CommandContext(ctx, "nvcc", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("nvcc: %w\n%s", err, output)
	}
	return nil
}

// A Result is what a program did.
type Result struct {
	Output string
	// Failure is nil if the program exited with 0.
	Failure  error
	TimedOut bool
}

// Run runs a command for at most limit, with more variables in its environment.
func Run(ctx context.Context, limit time.Duration, env []string, command ...string) Result {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = append(os.Environ(), env...), os.TempDir(), time.Second
	killChildren(cmd)
	output, err := cmd.CombinedOutput()
	return Result{string(output), err, errors.Is(ctx.Err(), context.DeadlineExceeded)}
}

// Each calls work for each item, on all processors.
func Each[T any](items []T, work func(T)) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, runtime.NumCPU())
	for _, item := range items {
		slots <- struct{}{}
		wg.Go(func() {
			work(item)
			<-slots
		})
	}
	wg.Wait()
}
