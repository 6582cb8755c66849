package nsysdb

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// An event holds the columns that all events have.
type event struct {
	start, end, correlation int64
	// owner is a global id, which has a process id above the 24 bits of a thread's.
	owner  int64
	device int64
}

func (e *event) columns(owner string, more ...column) []column {
	return append(more, column{"start", &e.start}, column{"end", &e.end}, column{"correlationId", &e.correlation},
		column{owner, &e.owner}, column{"deviceId", &e.device})
}

func (e *event) interval() profile.Interval {
	const latest = math.MaxInt64 / 4
	bound := func(ns int64) time.Duration { return time.Duration(min(max(ns, -latest), latest)) }
	return profile.Interval{Start: bound(e.start), End: bound(max(e.end, e.start))}
}

// link returns a correlation that is unique among processes.
func (e *event) link() int64 {
	const threadBits, processMask = 24, 1<<24 - 1
	if e.correlation == 0 {
		return 0
	}
	process := (e.owner >> threadBits) & processMask
	return process<<32 | e.correlation
}

func (e *event) work(kind profile.Kind, name profile.Name) profile.Work {
	return profile.Work{Interval: e.interval(), Correlation: e.link(), Name: name, Device: int16(e.device), Kind: kind}
}

func (r *reader) readKernels() {
	var e event
	var name, registers int64
	columns := e.columns("globalPid", column{"demangledName", &name}, column{"registersPerThread", &registers})
	r.scan("CUPTI_ACTIVITY_KIND_KERNEL", columns, func() {
		w := e.work(profile.Kernel, r.name(r.names[name]))
		w.Registers = uint8(min(max(registers, 0), math.MaxUint8))
		r.recorder.AddWork(w)
	})
}

// A direction is what one value of copyKind means.
type direction struct {
	label  string
	kind   profile.Kind
	toHost bool
}

// directions has the values of ENUM_CUDA_MEMCPY_OPER, which older exports lack.
var directions = map[int64]direction{
	1: {"Host-to-Device", profile.Copy, false}, 2: {"Device-to-Host", profile.Copy, true},
	3: {"Host-to-Array", profile.Copy, false}, 4: {"Array-to-Host", profile.Copy, true},
	5: {"Array-to-Array", profile.Activity, false}, 6: {"Array-to-Device", profile.Activity, false},
	7: {"Device-to-Array", profile.Activity, false}, 8: {"Device-to-Device", profile.Activity, false},
	9: {"Host-to-Host", profile.Activity, false}, 10: {"Peer-to-Peer", profile.Activity, false},
	11: {"Unified Host-to-Device", profile.Migration, false}, 12: {"Unified Device-to-Host", profile.Migration, true},
	13: {"Unified Device-to-Device", profile.Migration, false},
}

func (r *reader) readCopies() {
	const table, pageable = "CUPTI_ACTIVITY_KIND_MEMCPY", 0
	var e event
	var size, copyKind, from, to int64
	columns := e.columns("globalPid", column{"bytes", &size}, column{"copyKind", &copyKind}, column{"srcKind", &from},
		column{"dstKind", &to})
	knowsMemory := slices.Contains(r.columns[table], "srcKind")
	r.scan(table, columns, func() {
		d := cmp.Or(directions[copyKind], direction{"Unknown", profile.Activity, false})
		w := e.work(d.kind, r.name("[CUDA memcpy "+d.label+"]"))
		w.Bytes, w.ToHost = size, d.toHost
		hostMemory := from
		if d.toHost {
			hostMemory = to
		}
		w.Pageable = knowsMemory && d.kind == profile.Copy && hostMemory == pageable
		r.recorder.AddWork(w)
	})
}

func (r *reader) readActivities(table, name string) {
	var e event
	r.scan(table, e.columns("globalPid"), func() { r.recorder.AddWork(e.work(profile.Activity, r.name(name))) })
}

// version ends the name of a runtime function, as in "cudaMalloc_v3020".
var version = lazy.New(`_v\d{4,}$`)

func (r *reader) readCalls() {
	var e event
	var id int64
	names := map[int64]profile.Name{}
	r.scan("CUPTI_ACTIVITY_KIND_RUNTIME", e.columns("globalTid", column{"nameId", &id}), func() {
		if names[id] == 0 {
			names[id] = r.name(version.ReplaceAllString(r.names[id], ""))
		}
		r.recorder.AddCall(profile.Call{
			Interval: e.interval(), Correlation: e.link(), Name: names[id], Thread: r.recorder.Thread(e.owner),
		})
	})
}

func (r *reader) readAnnotations() {
	var e event
	var text string
	var id int64
	r.scan("NVTX_EVENTS", e.columns("globalTid", column{"text", &text}, column{"textId", &id}), func() {
		if text == "" && id != 0 {
			text = r.names[id]
		}
		if e.end > e.start && text != "" {
			r.recorder.AddRange(profile.Range{
				Interval: e.interval(), Name: r.name(text), Thread: r.recorder.Thread(e.owner),
				Kind: profile.AnnotationRange,
			})
		}
	})
}
