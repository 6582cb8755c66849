package cudaerror

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/sanitizer"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

//go:embed calls.txt
var callEntries string

// A callAdvice is what an error means when a certain call returns it.
type callAdvice struct{ gist, advice string }

// adviceFor returns the advice for a call that returned an error, which is zero if the call adds nothing.
func adviceFor(call, errorName string) callAdvice {
	call = strings.TrimPrefix(strings.TrimPrefix(call, "cuda"), "cu")
	starts := func(start string) bool { return strings.HasPrefix(call, start) }
	for entry := range strings.SplitSeq(strings.ReplaceAll(callEntries, "\r", ""), "\n\n") {
		lines := strings.Split(entry, "\n")
		if slices.Contains(strings.Fields(lines[0]), strings.TrimPrefix(errorName, "cudaError")) &&
			slices.ContainsFunc(strings.Fields(lines[1]), starts) {
			return callAdvice{lines[2], lines[3]}
		}
	}
	return callAdvice{}
}

// backtraceBelow reads the host's frames under a sanitizer's report of a failed call. It returns nil for another line.
func backtraceBelow(line logtext.Line) *sanitizer.Record {
	if !strings.Contains(line.S, "Program hit ") {
		return nil
	}
	backtrace := new(sanitizer.Record)
	for below := range line.Below() {
		if !backtrace.Add(below.S) {
			break
		}
	}
	backtrace.Finish()
	return backtrace
}

// probingLibraries try calls that may fail in order to learn about the machine. Each is known by a part of its frames.
var probingLibraries = []struct{ sign, name string }{
	{"nccl", "NCCL"}, {"libmpi", "MPI"}, {"libopen-pal", "MPI"}, {"libuc", "UCX"}, {"libfabric", "libfabric"},
	{"nvshmem", "NVSHMEM"}, {"libcublas", "cuBLAS"}, {"libcudnn", "cuDNN"},
}

// readProbe records an error that a library got for a mere question, and reports whether err is one.
func readProbe(s *scan.Scanner, line logtext.Line, err Mention, call string, backtrace *sanitizer.Record) bool {
	if backtrace == nil || err.Code.Sticky || !logtext.HasAny(call, "Get", "Query", "Can") {
		return false
	}
	for _, library := range probingLibraries {
		if !strings.Contains(backtrace.FirstCaller, library.sign) {
			continue
		}
		c := s.Fault(rules.CudaCallFailed, library.name+call, line.Origin, line.Full.Span(err.Start, err.End))
		if c != nil {
			c.Severity, c.Role = lint.Info, record.Harmless
			c.Say("%s probes with %s, and most likely expects and ignores this %s", library.name, call, err.Code.Name)
			c.Advise("The sanitizer reports every call that fails, even one whose caller handles that. It matters " +
				"only if the library then fails itself. `--report-api-errors no` turns these reports off.")
		}
		return true
	}
	return false
}

var apiCall = lazy.New(`\bcu(?:da)?(?:[A-Z][a-z]|GL)\w+`)

// failedCall returns the first function of CUDA's that line names, less those that only handle errors.
func failedCall(line string) string {
	for at := strings.Index(line, "cu"); at >= 0; at = indexFrom(line, "cu", at+1) {
		rest := strings.TrimPrefix(line[at+2:], "da")
		if rest == "" || rest[0] < 'A' || rest[0] > 'Z' || at > 0 && isLetter(line[at-1]) {
			continue
		}
		name := apiCall.FindString(line[at:min(at+80, len(line))])
		if name != "" && strings.HasPrefix(line[at:], name) && !isFileName(line[at+len(name):]) &&
			!logtext.HasAny(name, "Error", "Check", "Safe", "Success", "Status", "Assert", "Result", "Exception") {
			return name
		}
	}
	return ""
}

// isFileName reports whether what follows a name makes it a source file's.
func isFileName(after string) bool {
	return strings.HasPrefix(after, ".c") || strings.HasPrefix(after, ".h")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
