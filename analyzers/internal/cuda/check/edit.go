package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// An Editor makes the changes of fixes. It returns nil for one that it cannot make.
type Editor struct {
	Info  *sema.Info
	Doc   *lint.Document
	Tree  *Tree
	Words *Words

	// eol is the document's line end.
	eol     string
	opening func() opening
}

func newEditor(tree *Tree, words *Words) *Editor {
	ed := &Editor{Info: tree.Info, Doc: tree.Doc, Tree: tree, Words: words, eol: lines.Ending(tree.Doc.Text)}
	ed.opening = sync.OnceValue(ed.findOpening)
	return ed
}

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

// Replace puts text in the place of n.
func (ed *Editor) Replace(n syntax.Node, text string) Change {
	span, ok := ed.Tree.span(n)
	if ok {
		return Change{ed.replace(span, text)}
	}
	return nil
}

// Wrap puts text around n. Either side may be empty.
func (ed *Editor) Wrap(n syntax.Node, before, after string) Change {
	span, ok := ed.Tree.span(n)
	if !ok {
		return nil
	}
	change := Change{ed.insert(span.Start, before), ed.insert(span.End, after)}
	return slices.DeleteFunc(change, func(e lint.Edit) bool { return e.NewText == "" })
}

// Swap exchanges a and b.
func (ed *Editor) Swap(a, b syntax.Node) Change {
	return Join(ed.Replace(a, ed.Words.Text(b)), ed.Replace(b, ed.Words.Text(a)))
}

// Operand returns x's text, in parentheses unless it can be a factor as it is.
func (ed *Editor) Operand(x syntax.Expr) string {
	text := ed.Words.Text(x)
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
func (ed *Editor) InsertBefore(n syntax.Node, code ...string) Change {
	return ed.InsertAround(n, code, nil)
}

// InsertAfter puts lines of code after the written statement that holds n.
func (ed *Editor) InsertAfter(n syntax.Node, code ...string) Change {
	return ed.InsertAround(n, nil, code)
}

// InsertAround puts lines of code before and after the written statement that holds n.
// An empty line stands for code that could not be made.
func (ed *Editor) InsertAround(n syntax.Node, before, after []string) Change {
	stmt, parent := ed.Tree.Statement(n)
	if stmt == nil || slices.Contains(before, "") || slices.Contains(after, "") {
		return nil
	}
	span, text := ed.statementSpan(stmt), ed.Doc.Text
	_, inBlock := parent.(*syntax.Block)
	if !inBlock && ed.Tree.holdsDirective(syntax.Range{First: stmt.Tokens().First - 1, Last: stmt.Tokens().Last}) {
		return nil // the braces could fall in different builds
	}
	separator := " "
	if ed.startsLine(span.Start) {
		separator = ed.eol + lines.Indent(text, span.Start)
	}
	var head, tail string
	for _, line := range before {
		head += line + separator
	}
	for _, line := range after {
		tail += separator + line
	}
	change := Change{}
	pragma := ed.pragmasBefore(span.Start)
	if pragma < span.Start && head != "" {
		indent := lines.Indent(text, span.Start)
		change = append(change, ed.insert(pragma, indent+strings.TrimSuffix(head, indent)))
		head = ""
	}
	if !inBlock {
		if separator == " " {
			head, tail = "{ "+head, tail+" }"
		} else { // the brace opens on the line of the condition
			opener := ed.previousEnd(span.Start)
			change = append(change, ed.insert(opener, " {"))
			tail += ed.eol + lines.Indent(text, ed.Info.Extent(parent).Start) + "}"
		}
	}
	if separator != " " && ed.endsLine(span.End) {
		span.End = lines.End(text, span.End) // past a comment
	}
	change = append(change, ed.insert(span.Start, head), ed.insert(span.End, tail))
	return slices.DeleteFunc(change, func(e lint.Edit) bool { return e.NewText == "" })
}

// pragmasBefore returns the start of the #pragma lines that lead the statement at offset, or else offset.
func (ed *Editor) pragmasBefore(offset int) int {
	for i := ed.Tree.sourceIndex(offset); i > 0 && ed.Tree.Source[i].Has(token.LineStart); {
		i--
		for i > 0 && !ed.Tree.Source[i].Has(token.LineStart) {
			i--
		}
		if ed.Tree.Source[i].Text != "#" || ed.Tree.Source[i+1].Text != "pragma" {
			break
		}
		offset = lines.Start(ed.Doc.Text, int(ed.Tree.Source[i].Start))
	}
	return offset
}

// InsertAtEnd puts lines of code after the last statement of a block.
func (ed *Editor) InsertAtEnd(block *syntax.Block, code ...string) Change {
	if len(block.List) == 0 {
		return nil
	}
	last := block.List[len(block.List)-1]
	if empty, ok := last.(*syntax.ExprStmt); ok && empty.X == nil && len(block.List) > 1 {
		last = block.List[len(block.List)-2]
	}
	if _, jumps := last.(*syntax.Jump); jumps {
		return ed.InsertBefore(last, code...)
	}
	closer := ed.Info.Extent(block).End - 1
	if ed.Tree.CompiledWith(last, block) || !ed.startsLine(closer) {
		return ed.InsertAfter(last, code...)
	}
	// The last statement stands under an #if, and the code must not.
	indent := lines.Indent(ed.Doc.Text, ed.Info.Extent(last).Start)
	added := indent + strings.Join(code, ed.eol+indent) + ed.eol
	return Change{ed.insert(lines.Start(ed.Doc.Text, closer), added)}
}

// Delete removes the written statement that holds n, with its line if nothing else is there.
func (ed *Editor) Delete(n syntax.Node) Change {
	stmt, parent := ed.Tree.Statement(n)
	if stmt == nil || ed.Tree.holdsDirective(stmt) {
		return nil
	}
	span, text := ed.statementSpan(stmt), ed.Doc.Text
	_, inBlock := parent.(*syntax.Block)
	endsLabel := ed.Info.Unit.Tokens[stmt.Tokens().First-1].Text == ":" &&
		ed.Info.Unit.Tokens[stmt.Tokens().Last+1].Text == "}"
	if !inBlock || endsLabel || ed.pragmasBefore(span.Start) < span.Start {
		return Change{ed.replace(span, "{}")}
	}
	if ed.startsLine(span.Start) && strings.TrimSpace(text[span.End:lines.End(text, span.End)]) == "" {
		span = lint.Span{Start: lines.Start(text, span.Start), End: lines.Next(text, span.End)}
	}
	return Change{ed.replace(span, "")}
}

// StatementText returns the written statement that holds n, or "".
func (ed *Editor) StatementText(n syntax.Node) string {
	stmt, _ := ed.Tree.Statement(n)
	if stmt == nil {
		return ""
	}
	span := ed.statementSpan(stmt)
	return ed.Doc.Text[span.Start:span.End]
}

// statementSpan includes the semicolon after a macro that expands to a block.
func (ed *Editor) statementSpan(stmt syntax.Stmt) lint.Span {
	span := ed.Info.Written(stmt).Span
	i := ed.Tree.sourceIndex(span.End)
	if ed.Info.Unit.Tokens[stmt.Tokens().Last].Has(token.FromMacro) &&
		i < len(ed.Tree.Source) && ed.Tree.Source[i].Text == ";" {
		span.End = int(ed.Tree.Source[i].End)
	}
	return span
}

func (ed *Editor) previousEnd(offset int) int {
	return int(ed.Tree.Source[max(ed.Tree.sourceIndex(offset)-1, 0)].End)
}

// startsLine reports whether only white space precedes offset on its line.
func (ed *Editor) startsLine(offset int) bool {
	before := strings.TrimRight(ed.Doc.Text[:offset], " \t")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

// endsLine reports whether no code follows offset on its line, and no comment runs past that line.
func (ed *Editor) endsLine(offset int) bool {
	rest := strings.TrimSpace(ed.Doc.Text[offset:lines.End(ed.Doc.Text, offset)])
	return rest == "" || strings.HasPrefix(rest, "//") && !strings.HasSuffix(rest, `\`)
}

// Move takes the written statement that holds n to just after the one that holds anchor.
func (ed *Editor) Move(n, anchor syntax.Node) Change {
	_, block := ed.Tree.Statement(n)
	for _, outer := range ed.Tree.Path(anchor) {
		stmt, parent := ed.Tree.Statement(outer)
		if stmt != nil && parent == block && !stmt.Tokens().Covers(n.Tokens()) {
			if _, jumps := stmt.(*syntax.Jump); jumps || !ed.Tree.compiledTogether(n, stmt) {
				return nil
			}
			return Join(ed.Delete(n), ed.InsertAfter(stmt, ed.StatementText(n)))
		}
	}
	return nil
}

// ReplaceStatement puts code in the place of the written statement that holds n.
func (ed *Editor) ReplaceStatement(n syntax.Node, code string) Change {
	stmt, parent := ed.Tree.Statement(n)
	if stmt == nil || ed.Tree.holdsDirective(stmt) {
		return nil
	}
	if ed.isContinued(stmt, parent) {
		code = "{ " + code + " }" // it may be a macro that is a statement without its semicolon
	}
	return Change{ed.replace(ed.statementSpan(stmt), code)}
}

// Alternative keeps the statement that holds n, and adds a copy with the given
// change, to be compiled in its place under a preprocessor condition.
func (ed *Editor) Alternative(n syntax.Node, condition string, change Change) Change {
	stmt, _ := ed.Tree.Statement(n)
	if stmt == nil || len(change) != 1 {
		return nil
	}
	last := ed.Info.Unit.Tokens[stmt.Tokens().Last]
	if last.Has(token.InArgument) && !last.Has(token.FromMacro) {
		return nil // no directive may stand in a macro's argument
	}
	text, edit, span := ed.Doc.Text, change[0], ed.statementSpan(stmt)
	if _, compound := stmt.(*syntax.If); compound || !ed.startsLine(span.Start) || !ed.endsLine(span.End) {
		return nil
	}
	start, end, eol := lines.Start(text, span.Start), lines.End(text, span.End), ed.eol
	changed := text[start:edit.Span.Start] + edit.NewText + text[edit.Span.End:end]
	return Change{ed.insert(start, "#if "+condition+eol+changed+eol+"#else"+eol), ed.insert(end, eol+"#endif")}
}

// isContinued reports whether stmt is the unbraced body of an if or a do, and an else or a while may follow.
func (ed *Editor) isContinued(stmt syntax.Stmt, parent syntax.Node) bool {
	next := ed.Tree.sourceIndex(ed.statementSpan(stmt).End)
	if _, inBlock := parent.(*syntax.Block); inBlock || next == len(ed.Tree.Source) {
		return false
	}
	loop, isLoop := parent.(*syntax.Loop)
	return ed.Info.Unit.Tokens[stmt.Tokens().Last+1].Text == "else" || ed.Tree.Source[next].Text == "#" ||
		isLoop && loop.Kind == syntax.DoWhile
}

func (ed *Editor) replace(span lint.Span, text string) lint.Edit {
	return lint.Edit{Doc: ed.Doc, Span: span, NewText: text}
}

func (ed *Editor) insert(offset int, text string) lint.Edit {
	return ed.replace(lint.Span{Start: offset, End: offset}, text)
}
