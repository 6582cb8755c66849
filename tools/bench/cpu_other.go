//go:build !linux

package main

import "time"

// cpuOf lets the package build where the measures cannot run.
func cpuOf(int) time.Duration { return 0 }
