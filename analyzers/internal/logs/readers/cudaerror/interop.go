package cudaerror

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var interopPhrases = []string{"cudagraphics", "cugraphics", "cudagl", "cuglgetdevices", "cuglctxcreate"}

var (
	// glCall matches the calls that only OpenGL interop makes, and Warp's name for one.
	glCall = lazy.New(`\b(cu(da)?(GraphicsGLRegister(Buffer|Image)|GL(GetDevices|SetGLDevice|CtxCreate|(Register|` +
		`Map)BufferObject))(_v2)?|` +
		`\w*cuda_graphics_register_gl_\w+)\b`)
	// resourceCall matches those that it shares with other graphics APIs.
	resourceCall = lazy.New(`\bcu(da)?Graphics((Map|Unmap)Resources|UnregisterResource|(Sub)?ResourceGetMapped\w+)\b`)

	success   = lazy.New(`(?i)\b(ok|done|success\w*|succeeded|took)\b|Success|\d(ns|us|ms)\b`)
	traceback = lazy.New(`^File ".*", line \d+`)
)

// An interopFailure is an error that an interop call returned.
type interopFailure struct {
	call string
	// shared is true if the call may have been on a resource that is not OpenGL's.
	shared bool
	err    Mention
	// apart is true if the call and the error are on different lines.
	apart, windows, fallback bool
}

// readInterop records err, and reports true, if it says something about interop
// and an interop call returned it. Call is the one that its line names, if any.
func readInterop(s *scan.Scanner, line logtext.Line, err Mention, call string) bool {
	// A library may put an error of its own before the call and what that returned.
	at := strings.Index(line.Full.S, call) + len(call)
	if call != "" && err.End < at && !strings.HasPrefix(line.Full.S[err.Start:], "cudaError") {
		own, ok := Find(line.Full.S[at-len(call):])
		if ok {
			err = Mention{own.Code, at - len(call) + own.Start, at - len(call) + own.End, own.numbered}
		}
	}
	if _, telling := interopCauses[err.Code.Name]; !telling {
		return false
	}
	callLine, ok := line, namesInterop(line.Full.S)
	if !ok && call == "" {
		callLine, ok = interopCallNear(line)
	}
	if !ok {
		return false
	}
	found := interopFailure{err: err, apart: callLine.Raw != line.Raw}
	m := glCall.FindStringIndex(callLine.Full.S)
	found.shared = m == nil
	if found.shared {
		m = resourceCall.FindStringIndex(callLine.Full.S)
	}
	span, callSpan := line.Full.Span(err.Start, err.End), callLine.Full.Span(m[0], m[1])
	found.call = callLine.Full.S[m[0]:m[1]]
	if !found.apart {
		span = lint.Span{Start: min(span.Start, callSpan.Start), End: max(span.End, callSpan.End)}
	}
	around := logtext.Nearby{Line: line.S}
	around.Load(line)
	if found.shared && around.Mentions("graphicsd3d", "graphicsegl", "graphicsvdpau") {
		return false
	}
	c := s.Fault(rules.InteropFailed, err.Code.Name, line.Origin, span)
	if c == nil {
		return true
	}
	if found.apart {
		c.Relate(callSpan, "the interop call")
	}
	found.windows = cmdline.LooksWindows(line.S) || cmdline.LooksWindows(callLine.S)
	found.fallback = slices.ContainsFunc(around.Below[:min(len(around.Below), 2)], func(l string) bool {
		return logtext.HasAny(logtext.Lower(l), "falling back")
	})
	describeInterop(c, found)
	return true
}

func namesInterop(line string) bool {
	return logtext.HasAny(line, "Graphics", "GL", "graphics_") &&
		(glCall.MatchString(line) || resourceCall.MatchString(line))
}

// interopCallNear returns the line of the interop call whose error stands alone on
// line: just above it, in a traceback that ends with it, or printed after it by a check macro.
func interopCallNear(line logtext.Line) (logtext.Line, bool) {
	above := logtext.Take(line.Above(), 8)
	for i, l := range above {
		framed := i+1 < len(above) && traceback.MatchString(above[i+1].S)
		if namesInterop(l.S) && (i < 2 || framed) {
			_, answered := Find(l.S)
			if !answered && !success.MatchString(l.S) && !logtext.IsSpeech(l.S) {
				return l, true
			}
		}
		if failedCall(l.S) != "" {
			break
		}
	}
	below := logtext.Take(line.Below(), 1)
	if len(below) == 1 && namesInterop(below[0].S) && strings.Contains(below[0].S, "(") {
		_, answered := Find(below[0].S)
		return below[0], !answered
	}
	return line, false
}
