package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Change is a part of a fix. It is nil if the code cannot be edited that way,
// and empty if it need not be.
type Change []lint.Edit

// Join returns the changes as one, which is nil if any of them is.
func Join(changes ...Change) Change {
	joined := Change{}
	for _, change := range changes {
		if change == nil {
			return nil
		}
		joined = append(joined, change...)
	}
	return joined
}

// span returns where n was written, if it can be edited there.
func (p *Pass) span(n syntax.Node) (lint.Span, bool) {
	if n == nil {
		return lint.Span{}, false
	}
	w := p.Written(n)
	return w.Span, w.Exact && w.Doc == p.Doc
}

// Editable reports whether n is written in the main file, outside any macro's body.
func (p *Pass) Editable(n syntax.Node) bool {
	_, ok := p.span(n)
	return ok
}

// Replace puts text in the place of n.
func (p *Pass) Replace(n syntax.Node, text string) Change {
	if span, ok := p.span(n); ok {
		return Change{p.out.Replace(span, text)}
	}
	return nil
}

// Wrap puts text around n. Either side may be empty.
func (p *Pass) Wrap(n syntax.Node, before, after string) Change {
	span, ok := p.span(n)
	if !ok {
		return nil
	}
	change := Change{p.out.Insert(span.Start, before), p.out.Insert(span.End, after)}
	return slices.DeleteFunc(change, func(e lint.Edit) bool { return e.NewText == "" })
}

// Swap exchanges a and b.
func (p *Pass) Swap(a, b syntax.Node) Change {
	return Join(p.Replace(a, p.Text(b)), p.Replace(b, p.Text(a)))
}

// Operand returns x's text, in parentheses unless it can be a factor as it is.
func (p *Pass) Operand(x syntax.Expr) string {
	text := p.Text(x)
	switch x := x.(type) {
	case *syntax.Binary:
		if x.Op == "*" {
			return text
		}
	case *syntax.Assign, *syntax.Choice:
	default:
		return text
	}
	return "(" + text + ")"
}

// InsertBefore puts lines of code before the written statement that holds n.
func (p *Pass) InsertBefore(n syntax.Node, code ...string) Change {
	return p.InsertAround(n, code, nil)
}

// InsertAfter puts lines of code after the written statement that holds n.
func (p *Pass) InsertAfter(n syntax.Node, code ...string) Change { return p.InsertAround(n, nil, code) }

// InsertAround puts lines of code before and after the written statement that holds n.
// An empty line stands for code that could not be made.
func (p *Pass) InsertAround(n syntax.Node, before, after []string) Change {
	stmt, parent := p.Statement(n)
	if stmt == nil || slices.Contains(before, "") || slices.Contains(after, "") {
		return nil
	}
	span, text := p.statementSpan(stmt), p.Doc.Text
	_, inBlock := parent.(*syntax.Block)
	if !inBlock && p.holdsDirective(syntax.Range{First: stmt.Tokens().First - 1, Last: stmt.Tokens().Last}) {
		return nil // the braces could fall in different builds
	}
	separator := " "
	if p.startsLine(span.Start) {
		separator = p.eol + lines.Indent(text, span.Start)
	}
	var head, tail string
	for _, line := range before {
		head += line + separator
	}
	for _, line := range after {
		tail += separator + line
	}
	change := Change{}
	if pragma := p.pragmasBefore(span.Start); pragma < span.Start && head != "" {
		indent := lines.Indent(text, span.Start)
		change = append(change, p.out.Insert(pragma, indent+strings.TrimSuffix(head, indent)))
		head = ""
	}
	if !inBlock {
		if separator == " " {
			head, tail = "{ "+head, tail+" }"
		} else { // the brace opens on the line of the condition
			opener := p.previousEnd(span.Start)
			change = append(change, p.out.Insert(opener, " {"))
			tail += p.eol + lines.Indent(text, p.Extent(parent).Start) + "}"
		}
	}
	if separator != " " && p.endsLine(span.End) {
		span.End = lines.End(text, span.End) // past a comment
	}
	change = append(change, p.out.Insert(span.Start, head), p.out.Insert(span.End, tail))
	return slices.DeleteFunc(change, func(e lint.Edit) bool { return e.NewText == "" })
}

// pragmasBefore returns the start of the #pragma lines that lead the statement at offset, or else offset.
func (p *Pass) pragmasBefore(offset int) int {
	for i := p.sourceIndex(offset); i > 0 && p.Source[i].Has(token.LineStart); {
		i--
		for i > 0 && !p.Source[i].Has(token.LineStart) {
			i--
		}
		if p.Source[i].Text != "#" || p.Source[i+1].Text != "pragma" {
			break
		}
		offset = lines.Start(p.Doc.Text, int(p.Source[i].Start))
	}
	return offset
}

// InsertAtEnd puts lines of code after the last statement of a block.
func (p *Pass) InsertAtEnd(block *syntax.Block, code ...string) Change {
	if len(block.List) == 0 {
		return nil
	}
	last := block.List[len(block.List)-1]
	if empty, ok := last.(*syntax.ExprStmt); ok && empty.X == nil && len(block.List) > 1 {
		last = block.List[len(block.List)-2]
	}
	if _, jumps := last.(*syntax.Jump); jumps {
		return p.InsertBefore(last, code...)
	}
	closer := p.Extent(block).End - 1
	if p.CompiledWith(last, block) || !p.startsLine(closer) {
		return p.InsertAfter(last, code...)
	}
	// The last statement stands under an #if, and the code must not.
	indent := lines.Indent(p.Doc.Text, p.Extent(last).Start)
	added := indent + strings.Join(code, p.eol+indent) + p.eol
	return Change{p.out.Insert(lines.Start(p.Doc.Text, closer), added)}
}

// Delete removes the written statement that holds n, with its line if nothing else is there.
func (p *Pass) Delete(n syntax.Node) Change {
	stmt, parent := p.Statement(n)
	if stmt == nil || p.holdsDirective(stmt) {
		return nil
	}
	span, text := p.statementSpan(stmt), p.Doc.Text
	_, inBlock := parent.(*syntax.Block)
	endsLabel := p.Unit.Tokens[stmt.Tokens().First-1].Text == ":" && p.Unit.Tokens[stmt.Tokens().Last+1].Text == "}"
	if !inBlock || endsLabel || p.pragmasBefore(span.Start) < span.Start {
		return Change{p.out.Replace(span, "{}")}
	}
	if p.startsLine(span.Start) && strings.TrimSpace(text[span.End:lines.End(text, span.End)]) == "" {
		span = lint.Span{Start: lines.Start(text, span.Start), End: lines.Next(text, span.End)}
	}
	return Change{p.out.Replace(span, "")}
}

// StatementText returns the written statement that holds n, or "".
func (p *Pass) StatementText(n syntax.Node) string {
	stmt, _ := p.Statement(n)
	if stmt == nil {
		return ""
	}
	span := p.statementSpan(stmt)
	return p.Doc.Text[span.Start:span.End]
}

// statementSpan includes the semicolon after a macro that expands to a block.
func (p *Pass) statementSpan(stmt syntax.Stmt) lint.Span {
	span := p.Written(stmt).Span
	if i := p.sourceIndex(span.End); p.Unit.Tokens[stmt.Tokens().Last].Has(token.FromMacro) &&
		i < len(p.Source) && p.Source[i].Text == ";" {
		span.End = int(p.Source[i].End)
	}
	return span
}

// sourceIndex returns the index of the first written token at or after offset.
func (p *Pass) sourceIndex(offset int) int {
	i, _ := slices.BinarySearchFunc(p.Source, offset, func(t token.Token, offset int) int {
		return int(t.Start) - offset
	})
	return i
}

func (p *Pass) previousEnd(offset int) int { return int(p.Source[max(p.sourceIndex(offset)-1, 0)].End) }

// startsLine reports whether only white space precedes offset on its line.
func (p *Pass) startsLine(offset int) bool {
	before := strings.TrimRight(p.Doc.Text[:offset], " \t")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

// endsLine reports whether no code follows offset on its line, and no comment runs past that line.
func (p *Pass) endsLine(offset int) bool {
	rest := strings.TrimSpace(p.Doc.Text[offset:lines.End(p.Doc.Text, offset)])
	return rest == "" || strings.HasPrefix(rest, "//") && !strings.HasSuffix(rest, `\`)
}

// Move takes the written statement that holds n to just after the one that holds anchor.
func (p *Pass) Move(n, anchor syntax.Node) Change {
	_, block := p.Statement(n)
	for _, outer := range p.Path(anchor) {
		if stmt, parent := p.Statement(outer); stmt != nil && parent == block && !stmt.Tokens().Covers(n.Tokens()) {
			if _, jumps := stmt.(*syntax.Jump); jumps || !p.compiledTogether(n, stmt) {
				return nil
			}
			return Join(p.Delete(n), p.InsertAfter(stmt, p.StatementText(n)))
		}
	}
	return nil
}

// ReplaceStatement puts code in the place of the written statement that holds n.
func (p *Pass) ReplaceStatement(n syntax.Node, code string) Change {
	stmt, parent := p.Statement(n)
	if stmt == nil || p.holdsDirective(stmt) {
		return nil
	}
	if p.goesOn(stmt, parent) {
		code = "{ " + code + " }" // it may be a macro that is a statement without its semicolon
	}
	return Change{p.out.Replace(p.statementSpan(stmt), code)}
}

// Alternative keeps the statement that holds n, and adds a copy with the given
// change, to be compiled in its place under a preprocessor condition.
func (p *Pass) Alternative(n syntax.Node, condition string, change Change) Change {
	stmt, _ := p.Statement(n)
	if stmt == nil || len(change) != 1 {
		return nil
	}
	if last := p.Unit.Tokens[stmt.Tokens().Last]; last.Has(token.InArgument) && !last.Has(token.FromMacro) {
		return nil // no directive may stand in a macro's argument
	}
	text, edit, span := p.Doc.Text, change[0], p.statementSpan(stmt)
	if _, compound := stmt.(*syntax.If); compound || !p.startsLine(span.Start) || !p.endsLine(span.End) {
		return nil
	}
	start, end, eol := lines.Start(text, span.Start), lines.End(text, span.End), p.eol
	changed := text[start:edit.Span.Start] + edit.NewText + text[edit.Span.End:end]
	return Change{p.out.Insert(start, "#if "+condition+eol+changed+eol+"#else"+eol), p.out.Insert(end, eol+"#endif")}
}
