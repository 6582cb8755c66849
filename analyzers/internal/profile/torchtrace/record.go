package torchtrace

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

const (
	// An operator shorter than shortOperator calls nothing of CUDA's, and a library's frame shorter than shortFrame
	// explains no gap. They are most of a trace, and are not kept.
	shortOperator, shortFrame = 5 * time.Microsecond, 100 * time.Microsecond
	// maxFrames bounds the names whose owners are remembered.
	maxFrames = 1 << 16
)

func (r *reader) record(e *event) {
	when := profile.Interval{Start: e.start, End: e.start + e.duration}
	switch {
	case !e.complete || e.category == unnamed || e.category == ignored:
	case e.category.isOnDevice():
		r.recorder.AddWork(r.work(e, when))
	case e.category == apiCall:
		r.recorder.AddCall(profile.Call{
			Interval: when, Correlation: e.correlation, Name: r.recorder.Name(e.name), Thread: r.threadOf(e),
		})
	default:
		r.recordRange(e, when)
	}
}

// threadOf ignores the sign of a thread's id, which some versions give in one event and drop in another.
func (r *reader) threadOf(e *event) profile.Thread {
	return r.recorder.Thread(e.process<<32 ^ max(e.thread, -e.thread))
}

// recordRange records an operator, an annotation or a frame of Python.
func (r *reader) recordRange(e *event, when profile.Interval) {
	thread := r.threadOf(e)
	kind, name := profile.OperatorRange, e.name
	switch {
	case string(name) == "ProfilerStep#0": // recorded only if the schedule has no warm-up
		return
	case bytes.HasPrefix(name, []byte("ProfilerStep#")):
		kind, name = profile.StepRange, nil
	case e.category == annotation:
		kind = profile.AnnotationRange
	case e.category == frame && (r.isOwn(name) || e.duration >= shortFrame):
		kind, name = profile.FrameRange, plainFrame(name)
	case e.category == frame || e.duration < shortOperator:
		return
	}
	r.recorder.AddRange(profile.Range{Interval: when, Name: r.recorder.Name(name), Thread: thread, Kind: kind})
}

func (r *reader) work(e *event, when profile.Interval) profile.Work {
	w := profile.Work{
		Interval: when, Correlation: e.correlation, Bytes: e.bytes, Name: r.recorder.Name(e.name),
		Device: int16(e.device), Registers: uint8(min(max(e.registers, 0), math.MaxUint8)), Kind: profile.Activity,
	}
	has := func(text string) bool { return bytes.Contains(e.name, []byte(text)) }
	switch {
	case e.category == kernel:
		w.Kind = profile.Kernel
	case e.category == memcpy && (has("HtoD") || has("DtoH")):
		w.Kind, w.ToHost, w.Pageable = profile.Copy, has("DtoH"), has("Pageable")
	}
	return w
}

// plainFrame turns "<built-in method item of Tensor object at 0x7f…>" into "item()".
func plainFrame(name []byte) []byte {
	for _, prefix := range []string{"<built-in method ", "<built-in function "} {
		rest, ok := bytes.CutPrefix(name, []byte(prefix))
		if ok {
			end := max(bytes.IndexAny(rest, " >"), 0)
			return append(rest[:end], "()"...)
		}
	}
	return name
}

// isOwn reports whether a frame is of one of the user's functions, and tells the recorder of a new one.
func (r *reader) isOwn(name []byte) bool {
	if bytes.HasPrefix(name, []byte("<built-in")) {
		return false
	}
	own, seen := r.own[string(name)]
	if seen {
		return own
	}
	f, ok := parseFrame(string(name))
	own = ok && !isLibrary(f.File) && (f.Name == "<module>" || !strings.HasPrefix(f.Name, "<"))
	if own {
		r.recorder.Define(r.recorder.Name(name), f)
	}
	if len(r.own) < maxFrames {
		r.own[string(name)] = own
	}
	return own
}

var framePattern = lazy.New(`^(.+)\((\d{1,7})\): (.+)$`)

// parseFrame reads a name such as "train.py(17): load_batch".
func parseFrame(name string) (profile.Function, bool) {
	m := framePattern.FindStringSubmatch(name)
	if m == nil {
		return profile.Function{}, false
	}
	line, _ := strconv.Atoi(m[2])
	return profile.Function{Name: m[3], File: m[1], Line: line}, true
}

// isLibrary goes by the top-level module, since PyTorch leaves out the folder that a file was imported from.
func isLibrary(file string) bool {
	file = strings.ReplaceAll(file, `\`, "/")
	top, _, _ := strings.Cut(file, "/")
	generated := strings.HasPrefix(file, "<") || strings.Contains(file, "torchinductor_")
	installed := strings.Contains(file, "-packages/") || strings.Contains(file, "/lib/python3")
	return generated || installed || catalog.PythonLibraries.Has(strings.TrimSuffix(top, ".py"))
}
