package sanitizer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var phrases = []string{
	"read of size", "write of size", "atomic of size", "__ ? of size", "race reported between", "hazard detected",
	"host api memory access error", "host api uninitialized", "unused memory in allocation", "barrier error detected",
	"= leaked", "malloc/free", "= warp ", "= illegal instruction", "= trace/breakpoint", "stack overflow", "= invalid",
	"shared or local address", "fatal uvm",
}

var sanitizerRules = map[Kind]*lint.Rule{
	Access: rules.InvalidAccess, Race: rules.RaceReported, Uninitialized: rules.UninitializedUse,
	Unused:  rules.LeakReported,
	Barrier: rules.BarrierError, Leak: rules.LeakReported, Exception: rules.KernelFaulted,
	Heap: rules.InvalidAccess, HostFault: rules.InvalidAccess,
}

// Reader reads the records of compute-sanitizer and cuda-memcheck.
var Reader = scan.Reader{Phrases: phrases, Read: read}

func read(s *scan.Scanner, line logtext.Line) bool {
	rec, at, ok := Start(line.S)
	if !ok {
		return false
	}
	last, frames := line, []logtext.Line{line}
	for below := range line.Below() {
		if !rec.Add(below.S) {
			break
		}
		last = below
		if len(frames) < 4 {
			frames = append(frames, below)
		}
	}
	s.Take(line, last)
	var site Site
	if len(rec.Sites) > 0 {
		site = rec.Sites[0]
	}
	c := s.Fault(sanitizerRules[rec.Kind], recordKey(rec, site), line.Origin, line.Span(at, len(line.S)))
	// Repeats leave room for other kernels.
	linked := site.Kernel != "" && (c != nil || len(s.Record.Kernels) < record.MaxReferences/2)
	for _, frame := range frames {
		if at := strings.Index(frame.S, site.Kernel); linked && at >= 0 {
			s.SeeKernel(lint.Measurement{Kernel: site.Kernel, Span: frame.Span(at, at+len(site.Kernel))},
				lint.Span{Start: line.Whole().Start, End: last.Whole().End})
			break
		}
	}
	if c == nil {
		return true
	}
	for _, site := range rec.Sites {
		c.Locate(site.Place)
	}
	if len(rec.Sites) == 0 {
		c.Locate(rec.Caller)
	}
	describeRecord(c, rec, site)
	if site.Kernel != "" && !slices.ContainsFunc(rec.Sites, func(s Site) bool { return s.File != "" }) {
		c.Explain("The report names no line of source, because the kernel was built without `-lineinfo`.")
		c.Adviser = adviseLineinfo
	}
	return true
}

// recordKey tells a new fault from a repeat. A race has two lines, in either order, and a leak is known by its caller.
func recordKey(rec *Record, site Site) string {
	var caller lint.Place
	switch rec.Kind {
	case Race:
		site.Line = 0
	case Leak:
		caller = rec.Caller
	}
	return fmt.Sprint(rec.Kind, rec.Space, site.Kernel, site.File, site.Line, caller)
}

// adviseLineinfo offers to add -lineinfo to the build of the program that was checked.
func adviseLineinfo(cx *record.Context, f *lint.Finding) {
	app := advice.RunOf(cx, f, profiler.Sanitizer, "").Run.App
	for _, s := range advice.EveryScript(cx) {
		for _, b := range nvcc.Builds(s) {
			if b.LacksLines() && (len(app) == 0 || b.Makes(app[0])) {
				advice.Offer(cx, f, "Build with -lineinfo", b.Call.Span(), []lint.Edit{b.AddLines()})
			}
		}
	}
}
