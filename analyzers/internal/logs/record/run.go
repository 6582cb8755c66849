package record

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Run is what the log says of one run of a tool.
type Run struct {
	// Span locates the line that announced it.
	Span      lint.Span
	Tool, PID string
	// App holds the application and its arguments. It is empty if they are unknown.
	App     []string
	Windows bool
}

// Announced returns the last run that starts before offset, or the one with that process id.
func (r *Record) Announced(offset int, pid string) (found Run, ok bool) {
	for _, candidate := range slices.Backward(r.Runs) {
		if candidate.Span.Start <= offset && pid != "" && candidate.PID == pid {
			return candidate, true
		}
		if candidate.Span.Start <= offset && found.Tool == "" {
			found = candidate
		}
	}
	return found, false
}

// Command returns a command line that runs r's application under a tool, which is written as given.
func (r Run) Command(tool ...string) string {
	app, dialect := r.App, cmdline.POSIX
	if len(app) == 0 {
		app = []string{"YOUR_APPLICATION"}
	}
	if r.Windows {
		dialect = cmdline.Cmd
	}
	return strings.Join(tool, " ") + " " + dialect.Join(app...)
}
