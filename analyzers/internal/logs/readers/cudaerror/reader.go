// Package cudaerror reads CUDA's errors, which programs print by name, by message or by number, and those of
// OpenGL interop.
package cudaerror

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

// Reader returns the reader of CUDA's errors, which a line may give by name, message or number.
func Reader() scan.Reader { return scan.Reader{Phrases: phrases(), Read: read, Screen: mayHaveError} }

// errorWords are those of which a line has one, if it gives an error other than by its message.
var errorWords = sync.OnceValue(func() *prefilter.Set {
	return prefilter.New([]string{"err", "fail", "returned", "curesult", "cuda queue"})
})

// mayHaveError is false for most lines that only name a call, as a trace's or NCCL's do.
func mayHaveError(w *logtext.Window, line lint.Span) bool {
	return errorWords().IsIn(w.Raw(line)) || errorMessageSet().IsIn(w.Raw(line))
}

func read(s *scan.Scanner, line logtext.Line) bool {
	err, ok := reportedError(line)
	if !ok {
		return err.Code == nil && readUnnamedError(s, line)
	}
	call := failedCall(line.Full.S)
	backtrace := backtraceBelow(line)
	if readProbe(s, line, err, call, backtrace) || readInterop(s, line, err, call) {
		return true
	}
	t := treatments[strings.TrimPrefix(err.Code.Name, "cudaError")]
	rule := cmp.Or(t.rule, defaultRule(err))
	id := record.CauseID{Rule: rule, Key: err.Code.Name}
	if rule == rules.CudaCallFailed && !err.Code.Sticky || adviceFor(call, err.Code.Name).gist != "" {
		id.Key += call
	}
	titleOnly := line.IsOnly(err.Start, err.End)
	if titleOnly {
		id.Key += "?"
	}
	c := s.Fault(rule, id.Key, line.Origin, line.Full.Span(err.Start, err.End))
	if c == nil {
		_, interop := interopCauses[err.Code.Name]
		standsAlone := err.Code.Sticky || backtrace == nil && logtext.HasAny(logtext.Lower(line.S), gpuWords...)
		if !interop && !err.numbered && standsAlone {
			s.CountLikeThis(id)
		}
		return true
	}
	c.Severity = cmp.Or(t.severity, c.Severity)
	c.Adviser = t.advise
	c.SourceRules = strings.Fields(t.source)
	c.TitleOnly = titleOnly
	describeError(c, err, call, t.gist)
	if interopCauses[err.Code.Name].otherDriver &&
		logtext.HasAny(logtext.Lower(line.S), "opengl", "gl buffer", "gl texture", "interop") {
		c.Explain("The line speaks of graphics interop. %s A laptop with two GPUs often runs OpenGL on the "+
			"integrated one.", otherDriverDetail)
	}
	named := kernelname.Locations(line.Full.S)
	if len(named) > 0 {
		c.Locate(named[0].Place)
	}
	if backtrace != nil && !err.Code.Sticky {
		c.Locate(backtrace.Caller)
	}
	switch {
	case err.Code.Sticky:
		c.Role, c.Adviser = record.Fault|record.Symptom, advice.Sanitizer
	case logtext.HasAny(line.S, "Program hit ", "API error detected") &&
		logtext.HasAny(err.Code.Name, "AlreadyEnabled", "NotReady", "CudartUnloading"):
		c.Severity, c.Role = lint.Info, record.Harmless
	case err.Code.Name == "cudaErrorUnknown" || err.Code.Name == "cudaErrorStreamCaptureInvalidated":
		c.Role = record.Vague
	case logtext.HasAny(call, "Free", "Destroy", "Unregister", "Unmap") ||
		strings.Contains(line.S, "what():") && rule == rules.CudaCallFailed:
		c.Role = record.Vague // cleaning up after a failure
	}
	return true
}

// unnamedError matches a check macro's line that gives a place or a call, but no error that is known.
var unnamedError = lazy.New(`(?i)^\[?cuda(?: runtime| driver)?\]? (?:error|failure)\b.*(?:\.cuh?\b|\.cpp\b)|` +
	`\.cuh?:\d+: CUDA error$`)

func readUnnamedError(s *scan.Scanner, line logtext.Line) bool {
	if !logtext.HasAny(logtext.Lower(line.Full.S), ".cu", ".cpp") { // far quicker than the pattern
		return false
	}
	if !unnamedError.MatchString(line.Full.S) && !unnamedError.MatchString(line.S) ||
		logtext.HasAny(logtext.Lower(line.S), "no error", "success", "%") || logtext.IsSpeech(line.S) {
		return false
	}
	c := s.Fault(rules.CudaCallFailed, "unnamed", line.Origin, line.Whole())
	if c != nil {
		c.Role = record.Echo
		c.Say("a CUDA call failed, and this line does not say how")
		c.Explain("Look at the call at that place in the source, and have the program print `cudaGetErrorName`.")
	}
	return true
}

// phrases returns what a line must hold to give an error: a name, a message, or the words before a number.
func phrases() []string {
	calls := strings.Fields(`cudamalloc cudamem cudafree cudahost cudaevent cudastream cudalaunch cudadevice
		cudathread cudaget cudaset cudafunc cudagraph cudaipc cudacreate cudabind
		cuinit cumem culaunch cudevice cuctx custream cumodule cuevent culink`)
	return slices.Concat(errorMessages(), interopPhrases, calls, []string{
		"cudaerror", "cuda_error", "curesult", "cuda_check", "cuda err", "cuda: error", "cuda] error", "cuda fail",
		"cuda runtime error", "cuda driver error", "cuda api error", "cuda call", "cudaexception",
		"cuda initialization fail", "cuda status", "cuda returned", "cuda driver api error", "cuda runtime api error",
		"cudasuccess (", "cuda_success (", "pycuda._driver", "returned error", "failed with error", "cuda api failed",
		"cuda kernel failed", "synchronize returned", "synchronize failed", "in cuda queue",
	})
}
