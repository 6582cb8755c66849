package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
)

// guardTokens counts the tokens that open an include guard: # ifndef NAME # define NAME.
const guardTokens = 6

// Include adds a header, such as "<stdio.h>", before n, unless the file
// includes it or one of its equivalents there.
func (ed *Editor) Include(n syntax.Node, header string, equivalents ...string) Change {
	if ed.includes(ed.Info.Extent(n).Start, append(equivalents, strings.Trim(header, `<>"`))...) {
		return Change{}
	}
	return ed.preamble("#include " + header)
}

// includes reports whether every build has included one of the headers before offset.
func (ed *Editor) includes(offset int, names ...string) bool {
	return slices.ContainsFunc(ed.Info.Unit.Includes, func(include preproc.Include) bool {
		return include.Span.End <= offset && slices.Contains(names, include.Name) &&
			ed.Tree.compiledWith(include.Span.Start, offset)
	})
}

// preamble adds lines after the includes that open the file.
func (ed *Editor) preamble(code ...string) Change {
	at := ed.opening()
	if !at.afterInclude {
		code = slices.Concat(code, []string{""})
		if code[0] == "" {
			code = code[1:]
		}
	}
	return Change{ed.insert(at.offset, strings.Join(code, ed.eol)+ed.eol)}
}

// An opening is where a file takes new includes and macros.
type opening struct {
	offset       int
	afterInclude bool
}

func (ed *Editor) findOpening() opening {
	at, limit := opening{offset: int(ed.Tree.Source[0].Start)}, len(ed.Doc.Text)
	switch {
	case isGuarded(ed.Tree.Source):
		at.offset = ed.nextLine(int(ed.Tree.Source[guardTokens-1].End))
	case len(ed.Tree.Source) > 3 && ed.Tree.Source[1].Text == "pragma" && ed.Tree.Source[2].Text == "once":
		at.offset = ed.nextLine(int(ed.Tree.Source[2].End))
	case ed.startsLine(at.offset):
		at.offset = lines.Start(ed.Doc.Text, at.offset)
	}
	i := slices.IndexFunc(ed.Info.File.Decls, func(decl syntax.Stmt) bool {
		return ed.Info.InMainFile(decl)
	})
	if i >= 0 {
		limit = ed.Info.Extent(ed.Info.File.Decls[i]).Start
	}
	top := at.offset
	for _, include := range ed.Info.Unit.Includes {
		if include.Span.End <= limit && ed.Tree.compiledWith(include.Span.Start, top) {
			at = opening{ed.nextLine(include.Span.End), true}
		}
	}
	return at
}

// nextLine returns the start of the line after a directive that ends at offset, past a comment that it opens.
func (ed *Editor) nextLine(offset int) int {
	text := ed.Doc.Text
	for {
		rest := text[offset:lines.End(text, offset)]
		code, _, _ := strings.Cut(rest, "//")
		opener := strings.Index(code, "/*")
		length := strings.Index(text[offset+max(opener, 0):], "*/")
		if opener < 0 || length < 0 {
			return lines.Next(text, offset)
		}
		offset += opener + length + len("*/")
	}
}

// isGuarded reports whether the whole file lies inside an include guard.
func isGuarded(source []token.Token) bool {
	opens := len(source) > guardTokens && source[1].Text == "ifndef" && source[4].Text == "define" &&
		source[2].Text == source[5].Text
	if !opens {
		return false
	}
	depth := 0
	for i, t := range source[:len(source)-2] {
		switch word := source[i+1].Text; {
		case t.Text != "#" || !t.Has(token.LineStart):
		case strings.HasPrefix(word, "if"):
			depth++
		case word == "endif" && depth == 1:
			return false
		case word == "endif":
			depth--
		}
	}
	return true
}
