// Package devflowtest takes source to traces, for tests.
package devflowtest

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

// A Source is a file with the traces of its kernels.
type Source struct {
	Traces []*simt.Trace

	text string
	info *sema.Info
}

// Read analyses a file that includes nothing.
func Read(tb testing.TB, text string) Source {
	tb.Helper()
	unit := preproc.Run(tb.Context(), &lint.Document{Path: "a.cu", Text: text}, token.Scan(text).Tokens,
		preproc.Config{Cache: &preproc.Cache{}})
	s := Source{text: text, info: sema.Check(unit, syntax.Parse(unit.Tokens), nil)}
	s.Traces = devflow.NewRuns(hostflow.Analyze(tb.Context(), s.info, catalog.NewTable(nil)), nil).Traces()
	return s
}

// Line returns the line that n starts on, counting from 1.
func (s Source) Line(n syntax.Node) int {
	return 1 + strings.Count(s.text[:s.info.Written(n).Span.Start], "\n")
}
