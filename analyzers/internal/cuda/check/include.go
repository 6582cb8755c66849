package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
)

// Include adds a header, such as "<stdio.h>", before n, unless the file
// includes it or one of its equivalents there.
func (p *Pass) Include(n syntax.Node, header string, equivalents ...string) Change {
	if p.includes(p.Extent(n).Start, append(equivalents, strings.Trim(header, `<>"`))...) {
		return Change{}
	}
	return p.preamble("#include " + header)
}

// includes reports whether every build has included one of the headers before offset.
func (p *Pass) includes(offset int, names ...string) bool {
	return slices.ContainsFunc(p.Unit.Includes, func(include preproc.Include) bool {
		return include.Span.End <= offset && slices.Contains(names, include.Name) &&
			p.compiledWith(include.Span.Start, offset)
	})
}

// preamble adds lines after the includes that open the file.
func (p *Pass) preamble(code ...string) Change {
	at := Shared(p, findOpening)
	if !at.afterInclude {
		code = slices.Concat(code, []string{""})
		if code[0] == "" {
			code = code[1:]
		}
	}
	return Change{p.out.Insert(at.offset, strings.Join(code, p.eol)+p.eol)}
}

// An opening is where a file takes new includes and macros.
type opening struct {
	offset       int
	afterInclude bool
}

func findOpening(p *Pass) opening {
	at, limit := opening{offset: int(p.Source[0].Start)}, len(p.Doc.Text)
	switch {
	case isGuarded(p.Source):
		at.offset = p.nextLine(int(p.Source[5].End))
	case len(p.Source) > 3 && p.Source[1].Text == "pragma" && p.Source[2].Text == "once":
		at.offset = p.nextLine(int(p.Source[2].End))
	case p.startsLine(at.offset):
		at.offset = lines.Start(p.Doc.Text, at.offset)
	}
	if i := slices.IndexFunc(p.File.Decls, func(decl syntax.Stmt) bool { return p.InMainFile(decl) }); i >= 0 {
		limit = p.Extent(p.File.Decls[i]).Start
	}
	top := at.offset
	for _, include := range p.Unit.Includes {
		if include.Span.End <= limit && p.compiledWith(include.Span.Start, top) {
			at = opening{p.nextLine(include.Span.End), true}
		}
	}
	return at
}

// nextLine returns the start of the line after a directive that ends at offset, past a comment that it opens.
func (p *Pass) nextLine(offset int) int {
	text := p.Doc.Text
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
	opens := len(source) > 6 && source[1].Text == "ifndef" && source[4].Text == "define" &&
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
