package analyzers

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
	"github.com/warplint/warplint/analyzers/internal/python"
)

// classify picks the front end for doc. Whatever is neither source nor a
// script may quote a tool's output.
func classify(doc *Document) Kind {
	switch {
	case doc.Notebook != nil:
		return Source
	case logs.IsReport(doc.Path):
		return Output
	case doc.Path == "" && logs.Recognises(doc.Text) && !cuda.Resembles(doc.Text):
		return Output // an editor only guesses the language of pasted text
	case cuda.Claims(doc), python.Claims(doc):
		return Source
	case commands.Claims(doc):
		return Script
	case !isLogName(doc.Path) && cuda.Resembles(doc.Text) && !logs.Recognises(doc.Text):
		return Source
	}
	return Output
}

// Recognises reports whether a file's name marks it as source, a script, a log or a
// profile. It picks the files worth opening in a folder; Analyze takes any.
func Recognises(path string) bool {
	return IsCode(path) || isLogName(path) || IsProfile(path) || strings.EqualFold(filepath.Ext(path), ".txt")
}

// IsCode reports whether a file's name marks it as C++, Python, a script or a build file.
func IsCode(path string) bool { return IsSource(path) || IsPython(path) || IsScript(path) }

// IsSource reports whether a file's name marks it as CUDA, HIP, C or C++.
func IsSource(path string) bool { return cuda.Claims(&Document{Path: path}) }

// IsPython reports whether a file's name marks it as Python, or as a notebook.
func IsPython(path string) bool { return python.Claims(&Document{Path: path}) }

// IsScript reports whether a file's name marks it as a script or a build file.
func IsScript(path string) bool { return commands.Claims(&Document{Path: path}) }

// batchOutput matches the names that PBS and Grid Engine give a job's two streams, such as "job.o1234".
var batchOutput = lazy.New(`\.[oe]\d{2,}([-.]\d+)?$`)

func isLogName(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	if batchOutput.MatchString(name) {
		return true
	}
	name = strings.TrimRight(name, ".0123456789") // run.log.1
	switch filepath.Ext(name) {
	case ".log", ".out", ".err", ".stdout", ".stderr", ".csv", ".jsonl", ".ndjson":
		return true
	}
	return name == "stdout" || name == "stderr" || name == "workerlog"
}

// analyzeSource gives a document that is source to the front end for its language. Memo may be nil.
func analyzeSource(ctx context.Context, analyzer *cuda.Analyzer, memo *python.Memo, pass *lint.Pass) {
	if python.Claims(pass.Doc) {
		(&python.Analyzer{CUDA: analyzer, Memo: memo}).Analyze(ctx, pass)
	} else {
		analyzer.Analyze(ctx, pass)
	}
}
