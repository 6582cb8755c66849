package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuOf returns the CPU time that a running process has used, or 0 if it has ended.
func cpuOf(pid int) time.Duration {
	const scheduled = 2 // the kind of clock, which clock_getcpuclockid puts below the process's id
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|scheduled), &used)
	return time.Duration(used.Nano())
}
