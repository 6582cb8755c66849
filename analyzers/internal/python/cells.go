package python

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/excerpt"
	"github.com/warplint/warplint/analyzers/internal/jsonmap"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A cell is one of a notebook's. It is foreign if it lies outside the document, and only gives context.
type cell struct {
	sourcemap.Text
	foreign bool
}

// analyzeFile checks an .ipynb file.
func (a *Analyzer) analyzeFile(ctx context.Context, pass *lint.Pass) {
	cells, err := readCells(pass.Doc.Text)
	if err != nil {
		pass.Stats.Kind = lint.Source
		pass.Skip(fmt.Sprintf("The notebook was not checked, since %v.", err))
		return
	}
	// A line is a string of its own, so an edit may take in the quotes between two. That leaves one string.
	a.analyzeCells(ctx, pass, cells, jsonmap.Escape)
}

// readCells returns the code cells of an .ipynb file.
func readCells(text string) (cells []cell, err error) {
	root, err := jsonmap.Parse(sourcemap.At(text, 0))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is cut off")
	case err != nil:
		return nil, errors.New("it is not valid JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
	case !root.Get("cells").Exists():
		return nil, errors.New("it has no list of cells; if its format is older than 4, save it again with Jupyter")
	}
	for _, c := range root.Get("cells").Elements() {
		if c.Get("cell_type").Text().S != "code" {
			continue
		}
		var source sourcemap.Builder
		for _, part := range append(c.Get("source").Elements(), c.Get("source")) { // a list of lines, or one string
			line := part.Text()
			source.Copy(line, 0, len(line.S))
		}
		cells = append(cells, cell{Text: source.Text()})
	}
	return cells, nil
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
	a.analyzeCells(ctx, pass, cells, func(text string) string { return text })
	suffix, _ := languageOf(pass.Doc.Text)
	if suffix == "" {
		pass.Comments = commentsOf(syntax.Parse(pass.Doc.Text))
	}
}

// analyzeCells checks the cells of Python as one program, from top to bottom, and each other cell alone.
// Escape returns an edit's text as the document must hold it.
func (a *Analyzer) analyzeCells(ctx context.Context, pass *lint.Pass, cells []cell, escape func(string) string) {
	translate := func(edit lint.Edit, span lint.Span) (lint.Span, string, bool) {
		return span, escape(edit.NewText), true
	}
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
			if strings.HasPrefix(c.S, "%%time") {
				end += "%%\n"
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
	whole := excerpt.Excerpt{Text: program.Text(), Suffix: ".py"}
	whole.Shows = func(span lint.Span) bool {
		return slices.ContainsFunc(own, func(c lint.Span) bool { return c.Start <= span.Start && span.End <= c.End })
	}
	// The map puts an insertion after the byte before it, which at the start of a cell is another cell's.
	whole.Translate = func(edit lint.Edit, span lint.Span) (lint.Span, string, bool) {
		at := edit.Span.End
		if slices.ContainsFunc(own, func(c lint.Span) bool { return c.Start == at && c.End > at }) {
			first := whole.Span(at, at+1).Start
			span = lint.Span{Start: first, End: first}
		}
		return translate(edit, span)
	}
	var memo *Memo
	if pass.Doc.Notebook != nil {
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
