package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// String leaves out what was not measured.
func (c cost) String() string {
	text := ms(c.cpu) + " of CPU"
	if c.wall > 0 {
		text += " in " + ms(c.wall)
	}
	if c.peakMB > 0 {
		text += fmt.Sprintf(", %.0f MB", c.peakMB)
	}
	return text
}

// execute runs a program to its end, and takes exit code 1 for "found something".
// GNU time reads its peak memory: a direct child's would count this process's too.
func execute(stdin io.Reader, program string, args ...string) (c cost, _ error) {
	var stderr bytes.Buffer
	cmd := exec.Command("time", slices.Concat([]string{"--format=\npeak %M", program}, args)...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	start := time.Now()
	err := cmd.Run()
	c.wall = time.Since(start)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if err != nil && (!ok || exit.ExitCode() != 1) {
		return c, fmt.Errorf("%s: %w: %.500s", program, err, &stderr)
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	said := stderr.String()
	_, err = fmt.Sscanf(said[max(strings.LastIndex(said, "peak "), 0):], "peak %f", &c.peakMB)
	c.peakMB *= 1024 / 1e6
	return c, err
}

// typical returns the cost of the run with the median CPU time.
func typical(runs int, program string, args ...string) (cost, error) {
	costs := make([]cost, runs)
	for i := range costs {
		var err error
		costs[i], err = execute(nil, program, args...)
		if err != nil {
			return cost{}, err
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
	return costs[runs/2], nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func ms(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }
