package cudaerror

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

var (
	// Everyday lists the messages that programs with no GPU print too.
	Everyday = []string{
		"invalid argument", "out of memory", "initialization error", "unknown error", "operation not permitted",
		"operation not supported", "file not found", "device not ready", "misaligned address",
		"wait operation timed out", "integrity checks failed", "context is destroyed", "resource already acquired",
		"resource already mapped", "resource not mapped", "array is mapped", "invalid program counter",
		"profiler already started", "profiler already stopped", "invalid resource handle", "invalid device context",
		"api failure base", "feature not yet implemented", "shared object initialization failed",
		"system not yet initialized", "named symbol not found", "invalid host pointer",
		"shared object symbol not found",
	}
	gpuWords = []string{
		"cuda", "gpu", ".cu:", ".cu(", ".cu ", ".cuh", "nccl", "thrust", "kernel launch", "cupy", "nvrtc", "optix",
		"cublas", "cudnn",
	}
)

// findWrappedError returns the error whose message starts on line and ends on the next.
func findWrappedError(line logtext.Line) (Mention, bool) {
	const longestWrapped = 200
	text := line.Full.S
	if len(text) > longestWrapped || !logtext.HasAny(logtext.Lower(text), "error:", "error '", "failed:", "failure:") {
		return Mention{}, false
	}
	for _, next := range logtext.Take(line.Mixed().Below(), 1) {
		err, ok := Find(text + " " + next.S)
		if ok && err.Start < len(text) && !err.numbered {
			err.End = min(err.End, len(text))
			return err, true
		}
	}
	return Mention{}, false
}

// hasGPUHeading reports whether line is the text under a check macro's heading, or that of a C++ exception of a GPU
// library's type.
func hasGPUHeading(line logtext.Line) bool {
	own := logtext.Lower(line.S)
	reach := 1
	if strings.HasPrefix(own, "error") {
		reach = 5 // a macro may print the file, the line and the code in between
	}
	return slices.ContainsFunc(logtext.Take(line.Above(), reach), func(above logtext.Line) bool {
		heading := logtext.Lower(above.S)
		thrown := strings.HasPrefix(own, "what():") && strings.Contains(heading, "an instance of")
		return strings.HasSuffix(strings.TrimRight(heading, ":! "), "cuda error") ||
			thrown && logtext.HasAny(heading, gpuWords...)
	})
}

// reportedError returns the error that a program printed on line.
func reportedError(line logtext.Line) (Mention, bool) {
	text := line.Full.S
	err, ok := Find(text)
	if !ok {
		err, ok = findWrappedError(line)
	}
	if !ok || err.numbered && strings.HasSuffix(text, ";") { // an assignment in quoted source
		return err, false
	}
	lower := logtext.Lower(text)
	if slices.Contains(Everyday, lower[err.Start:err.End]) && !logtext.HasAny(lower, gpuWords...) &&
		failedCall(text) == "" &&
		!hasGPUHeading(line) {
		return err, false
	}
	if slices.Contains(Everyday, lower[err.Start:err.End]) &&
		logtext.HasAny(lower, "errno", "oserror", "ioerror", "permissionerror", "nccl warn call to", "killed process") {
		return err, false // the operating system's own words
	}
	lead := min(line.Lead(), err.Start)
	return err, logtext.HasAny(text, "code=", "Program hit ") && !logtext.HasAny(text, "printf") ||
		logtext.IsOutput(text[lead:], err.Start-lead, err.End-lead)
}
