package logs

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

var (
	runPhrases = []string{
		"nvprof is profiling process", "connected to process", "= compute-sanitizer", "= cuda-memcheck",
	}
	runStart = lazy.New(`==\d+== (NVPROF) is profiling process (\d+), command: (.+)|` +
		`==(PROF)== Connected to process (\d+)(?: \((.+)\))?|^=+ (COMPUTE-SANITIZER|CUDA-MEMCHECK)()()$`)
	toolNames = map[string]string{
		"NVPROF": "nvprof", "PROF": "ncu", "COMPUTE-SANITIZER": "compute-sanitizer", "CUDA-MEMCHECK": "cuda-memcheck",
	}
)

// A run is what the log says of one run of a tool.
type run struct {
	// span locates the line that announced it.
	span      lint.Span
	tool, pid string
	// app holds the application and its arguments. It is empty if they are unknown.
	app     []string
	windows bool
}

func (s *scanner) readRun(line logtext.Line) bool {
	m := runStart.FindStringSubmatch(line.S)
	if m == nil {
		return false
	}
	for m = m[1:]; m[0] == ""; {
		m = m[3:]
	}
	s.reports++
	clear(s.familiar) // the same message about another application is another fault
	if s.hasRoom(len(s.runs), maxEntries, "runs are told apart") {
		s.runs = append(s.runs, run{
			line.Whole(), toolNames[m[0]], m[1], cmdline.SplitEcho(m[2]), cmdline.LooksWindows(m[2]),
		})
	}
	return true
}

// announced returns the last run that starts before offset, or the one with that process id.
func (r *record) announced(offset int, pid string) (found run, ok bool) {
	for _, candidate := range slices.Backward(r.runs) {
		if candidate.span.Start <= offset && pid != "" && candidate.pid == pid {
			return candidate, true
		}
		if candidate.span.Start <= offset && found.tool == "" {
			found = candidate
		}
	}
	return found, false
}

// sameRun reports whether neither a quoted command nor a tool's start lies between two spans.
func (r *report) sameRun(a, b lint.Span) bool {
	return r.sameJob(a, b) && !slices.ContainsFunc(r.runs, func(x run) bool { return between(x.span, a, b) })
}

// sameJob is like sameRun, but lets the other processes of a job start in between.
func (r *report) sameJob(a, b lint.Span) bool {
	return !slices.ContainsFunc(r.typed, func(t typedLines) bool { return between(t.span, a, b) })
}

func between(x, a, b lint.Span) bool {
	return min(a.Start, b.Start) < x.Start && x.End <= max(a.Start, b.Start)
}

// linesApart counts the line ends from a to a later b. It does not count far.
func (r *report) linesApart(a, b lint.Span) int {
	const farthest = 1 << 20
	if b.Start-a.Start > farthest {
		return farthest
	}
	return lineNumber(r.Doc, a.Start, b.Start) - lineNumber(r.Doc, a.Start, a.Start)
}

// lineNumber returns the number of the line at offset, counted from that at origin unless doc is an excerpt.
func lineNumber(doc *lint.Document, origin, offset int) int {
	if doc.LineNumbers != nil {
		return doc.LineNumbers[min(strings.Count(doc.Text[:offset], "\n"), len(doc.LineNumbers)-1)]
	}
	return countLines(doc.Text[origin:max(origin, lines.Start(doc.Text, offset))]) + 1
}

// command returns a command line that runs r's application under a tool, which is written as given.
func (r run) command(tool ...string) string {
	app, dialect := r.app, cmdline.POSIX
	if len(app) == 0 {
		app = []string{"YOUR_APPLICATION"}
	}
	if r.windows {
		dialect = cmdline.Cmd
	}
	return strings.Join(tool, " ") + " " + dialect.Join(app...)
}
