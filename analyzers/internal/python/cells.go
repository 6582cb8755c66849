package python

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/excerpt"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/notebook"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A cell is one of a notebook's. It is foreign if it lies outside the document, and only gives context.
type cell struct {
	sourcemap.Text
	foreign bool
}

// analyzeFile checks an .ipynb file.
func (a *Analyzer) analyzeFile(ctx context.Context, pass *lint.Pass) {
	sources, err := notebook.Cells(pass.Doc.Text)
	if err != nil {
		pass.Stats.Kind = lint.Source
		pass.Skip(fmt.Sprintf("The notebook was not checked, since %v.", err))
		return
	}
	var cells []cell
	for _, source := range sources {
		cells = append(cells, cell{Text: source})
	}
	a.analyzeCells(ctx, pass, cells, func(edit lint.Edit, span lint.Span) (lint.Span, string, bool) {
		// A line is a string of its own, so an edit may take in the quotes between two. That leaves one string.
		return span, notebook.Quote(edit.NewText), true
	})
}

// analyzeCell checks one cell that an editor has open.
func (a *Analyzer) analyzeCell(ctx context.Context, pass *lint.Pass) {
	var cells []cell
	for i, text := range pass.Doc.Notebook.Cells {
		if i == pass.Doc.Notebook.Own {
			cells = append(cells, cell{Text: sourcemap.At(pass.Doc.Text, 0)})
		} else {
			cells = append(cells, cell{sourcemap.At(text, 0), true})
		}
	}
	a.analyzeCells(ctx, pass, cells, nil)
	suffix, _ := languageOf(pass.Doc.Text)
	if suffix == "" {
		pass.Comments = commentsOf(syntax.Parse(pass.Doc.Text))
	}
}

type translator = func(lint.Edit, lint.Span) (lint.Span, string, bool)

// analyzeCells checks the cells of Python as one program, from top to bottom, and each other cell alone.
// Translate is nil if the document is the one cell that is not foreign.
func (a *Analyzer) analyzeCells(ctx context.Context, pass *lint.Pass, cells []cell, translate translator) {
	var program sourcemap.Builder
	var own []lint.Span
	unclosed := false
	for _, c := range cells {
		suffix, body := languageOf(c.S)
		switch {
		case suffix == "":
			end := cellEnd(c.S)
			if !c.foreign {
				own = append(own, lint.Span{Start: program.Len(), End: program.Len() + len(c.S)})
				unclosed = unclosed || end != "\n"
			}
			program.Copy(c.Text, 0, len(c.S))
			program.Put(end, c.Span(len(c.S), len(c.S)))
		case !c.foreign:
			part := excerpt.Excerpt{Text: c.From(body), Suffix: suffix, Translate: translate}
			part.Check(pass, func(child *lint.Pass) { a.analyzeOther(ctx, child) })
		}
	}
	if len(own) == 0 {
		return
	}
	whole := excerpt.Excerpt{Text: program.Text(), Suffix: ".py", Translate: translate}
	whole.Shows = func(span lint.Span) bool {
		return slices.ContainsFunc(own, func(c lint.Span) bool { return c.Start <= span.Start && span.End <= c.End })
	}
	// The map puts an insertion after the byte before it, which at the start of a cell is another cell's.
	if translate == nil {
		whole.Translate = shiftBy(-own[0].Start)
	} else {
		whole.Translate = func(edit lint.Edit, span lint.Span) (lint.Span, string, bool) {
			at := edit.Span.End
			opensCell := slices.ContainsFunc(own, func(c lint.Span) bool { return c.Start == at && c.End > at })
			if opensCell {
				first := whole.Span(at, at+1).Start
				span = lint.Span{Start: first, End: first}
			}
			return translate(edit, span)
		}
	}
	var memo *Memo
	if translate == nil {
		memo = a.Memo
	}
	whole.Check(pass, func(child *lint.Pass) {
		file := memo.analyze(ctx, child, func(fresh *lint.Pass) *syntax.File { return a.analyzePython(ctx, fresh) })
		checkShellLines(ctx, child, file)
	})
	if unclosed && pass.Stats.Kind == lint.Source {
		pass.Limit(unclosedLimit)
	}
}

// shiftBy returns a translator for a document that is one stretch of the program.
func shiftBy(bytes int) translator {
	return func(edit lint.Edit, _ lint.Span) (lint.Span, string, bool) {
		return lint.Span{Start: edit.Span.Start + bytes, End: edit.Span.End + bytes}, edit.NewText, true
	}
}

// cellEnd returns what follows a cell in the notebook's program. If the cell stops inside a bracket or a string, that
// ends the statement with a syntax error, so that it does not take in the later cells.
func cellEnd(cell string) string {
	closers := syntax.Closers(cell)
	if closers == "" {
		return "\n"
	}
	return "\n" + closers + "?\n"
}

// analyzeOther checks a cell that is not part of the notebook's program.
func (a *Analyzer) analyzeOther(ctx context.Context, pass *lint.Pass) {
	switch {
	case cuda.Claims(pass.Doc):
		a.CUDA.Analyze(ctx, pass)
	case commands.Claims(pass.Doc):
		commands.Analyze(ctx, pass)
	case Claims(pass.Doc):
		a.analyzeProgram(ctx, pass)
	}
}

// languageOf returns a file name's suffix for the language that a cell's magic gives it, and where that code starts.
// The suffix is empty for Python.
func languageOf(cell string) (suffix string, body int) {
	start := len(cell) - len(strings.TrimLeft(cell, " \t\r\n"))
	words := strings.Fields(cell[start:lines.End(cell, start)])
	if len(words) == 0 || !strings.HasPrefix(words[0], "%%") {
		return "", 0
	}
	body = lines.Next(cell, start)
	switch words[0] {
	case "%%time", "%%timeit", "%%capture", "%%prun":
		return "", 0
	case "%%cuda", "%%cu", "%%cuda_group_save":
		return ".cu", body
	case "%%bash", "%%sh", "%%shell":
		return ".sh", body
	case "%%writefile", "%%file":
		return ".cell" + filepath.Ext(strings.Trim(words[len(words)-1], `"'`)), body
	}
	return ".other", body
}
