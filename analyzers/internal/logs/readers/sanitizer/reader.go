package sanitizer

import (
	"slices"
	"strconv"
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
	last, frames := readBody(s, rec, line)
	s.Take(line, last)
	if rec.Kind == Leak { // it is known by its caller
		rec.Finish()
	}
	site := rec.firstSite()
	c := s.Fault(sanitizerRules[rec.Kind], recordKey(rec), line.Origin, line.Span(at, len(line.S)))
	// Repeats leave room for other kernels.
	linked := site.Kernel != "" && (c != nil || len(s.Record.Kernels) < record.MaxReferences/2)
	for _, frame := range frames {
		at := strings.Index(frame.S, site.Kernel)
		if linked && at >= 0 {
			s.SeeKernel(lint.Measurement{Kernel: site.Kernel, Span: frame.Span(at, at+len(site.Kernel))},
				lint.Span{Start: line.Whole().Start, End: last.Whole().End})
			break
		}
	}
	if c == nil {
		return true
	}
	rec.Finish()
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

// readBody adds the lines below a record's title. It returns the last, and the first few, which may name the kernel.
func readBody(s *scan.Scanner, rec *Record, title logtext.Line) (last logtext.Line, first []logtext.Line) {
	const mostFirst = 4
	last, first = title, append(make([]logtext.Line, 0, mostFirst), title)
	for below := range title.Below() {
		if !rec.Add(below.S) {
			break
		}
		last = below
		if len(first) < mostFirst {
			first = append(first, below)
		}
		mayHaveSite := len(first) == 2 && rec.Kind != Race || strings.Contains(below.S, "Saved host backtrace")
		if mayHaveSite && title.Origin == "" && isRepeat(s, rec) {
			return skipDetails(rec, below), first
		}
	}
	return last, first
}

// isRepeat reports whether a record, as far as it has been read, is known to repeat an earlier one.
func isRepeat(s *scan.Scanner, rec *Record) bool {
	_, seen := s.Record.ByID[record.CauseID{Rule: sanitizerRules[rec.Kind], Key: recordKey(rec)}]
	return seen && rec.Kind != Leak && len(rec.Sites) > 0
}

// details start the lines that tell nothing new of a repeat. They fill most of a log.
var details = []string{"Host Frame:", "in /", "by thread ", "Address ", "and is ", "Saved host backtrace"}

// skipDetails returns the last line of a repeat, given one of its lines.
func skipDetails(rec *Record, from logtext.Line) logtext.Line {
	last := from.Past(func(raw string) bool {
		text := withoutBar(raw)
		return slices.ContainsFunc(details, func(start string) bool { return strings.HasPrefix(text, start) })
	})
	for below := range last.Below() {
		if !rec.Add(below.S) {
			break
		}
		last = below
	}
	return last
}

// recordKey tells a new fault from a repeat. A race has two lines, in either order, and a leak is known by its caller.
func recordKey(rec *Record) string {
	site := rec.firstSite()
	var caller lint.Place
	switch rec.Kind {
	case Race:
		site.Line = 0
	case Leak:
		caller = rec.Caller
	}
	return strings.Join([]string{
		strconv.Itoa(int(rec.Kind)), rec.Space, site.Kernel, site.File, strconv.Itoa(site.Line), caller.File,
		strconv.Itoa(caller.Line),
	}, " ")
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
