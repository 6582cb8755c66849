package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

var (
	githubLevels = map[analyzers.Severity]string{
		analyzers.Error: "error", analyzers.Warning: "warning", analyzers.Info: "notice", analyzers.Hint: "notice",
	}
	githubData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

type githubWriter struct {
	opts Options
	out  *bufio.Writer
}

// NewGitHub returns a writer of the workflow commands that make GitHub Actions
// annotate a pull request.
func NewGitHub(out io.Writer, opts Options) Writer {
	return &githubWriter{opts: opts, out: bufio.NewWriter(out)}
}

func (w *githubWriter) Add(file *File) {
	w.addGaps(file)
	for _, f := range file.Findings {
		if !w.opts.shows(f) {
			continue
		}
		at := w.opts.place(file, file.doc, f.Span)
		path := Printable(filepath.ToSlash(filepath.Clean(at.Path)))
		columns := ""
		if at.Line == at.EndLine { // GitHub takes columns for one line only
			columns = fmt.Sprintf(",col=%d,endColumn=%d", at.Column, at.EndColumn)
		}
		// The job's log shows only the message, so that names the place too.
		message := []string{fmt.Sprintf("%s:%d:%d: %s", path, at.Line, at.Column, Printable(f.Message))}
		for _, r := range f.Related[:min(len(f.Related), maxNotes)] {
			at := w.opts.place(file, r.Doc, r.Span)
			message = append(message, Printable(fmt.Sprintf("%s:%d: %s", at.Path, at.Line, r.Message)))
		}
		fmt.Fprintf(w.out, "::%s title=warplint (%s),file=%s,line=%d,endLine=%d%s::%s\n", githubLevels[f.Severity],
			f.Rule.ID, githubProperty.Replace(path), at.Line, at.EndLine, columns,
			githubData.Replace(strings.Join(message, "\n")))
	}
	_ = w.out.Flush() // the error stays, for Close
}

func (w *githubWriter) addGaps(file *File) {
	for _, g := range file.gaps() {
		level, title := "notice", "not checked"
		if g.Fatal {
			level = "error"
		}
		if g.Extent == extentPart {
			title = "checked in part"
		}
		path := Printable(filepath.ToSlash(filepath.Clean(g.Path)))
		message := githubData.Replace(path + ": " + Printable(g.Reason))
		fmt.Fprintf(w.out, "::%s title=warplint (%s),file=%s::%s\n", level, title, githubProperty.Replace(path),
			message)
	}
}

func (w *githubWriter) Close() error {
	return w.out.Flush()
}
