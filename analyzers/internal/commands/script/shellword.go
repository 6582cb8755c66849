package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/internal/rawtext"
)

// maxPipeline bounds the length of text that is read as a word's pipeline, and
// with it the work that nested substitutions repeat.
const maxPipeline = 200

// word removes the quotes from a shell word, and notes what it expands.
func (sh shell) word(n *syntax.Word) cmdline.Word {
	i, j := sh.bounds(n)
	w := cmdline.Word{Span: sh.text.Span(i, j)}
	var text strings.Builder
	w.Opaque = !sh.unquote(&text, n.Parts, false)
	w.Text = text.String()

	parts := n.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return w
	}
	switch part := parts[0].(type) {
	case *syntax.ParamExp:
		w.Variable = expanding(w, "$").Variable
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 && j-i <= maxPipeline {
			w.Pipeline = sh.pipeline(part.Stmts[0])
		}
	}
	return w
}

// unquote writes the text of parts, and reports whether all of it is known.
func (sh shell) unquote(text *strings.Builder, parts []syntax.WordPart, quoted bool) (known bool) {
	known = true
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(sh.unmask(p, p.Value), quoted))
			known = known && (quoted || !strings.ContainsAny(p.Value, "*?{"))
		case *syntax.SglQuoted:
			text.WriteString(sh.unmask(p, p.Value))
			known = known && !p.Dollar && p.Right.IsValid()
		case *syntax.DblQuoted:
			known = sh.unquote(text, p.Parts, true) && known && p.Right.IsValid()
		default:
			i, j := sh.bounds(p)
			text.WriteString(sh.text.S[i:min(j, i+maxPipeline)])
			known = false
		}
	}
	return known
}

// invalidByte stands for each byte that is not UTF-8, which the shell's parser rejects.
const invalidByte = '\x1a'

// unmask returns the value of a literal with the source's own bytes in place of invalidByte.
func (sh shell) unmask(literal syntax.Node, value string) string {
	if strings.IndexByte(value, invalidByte) < 0 {
		return value
	}
	start, end := sh.bounds(literal)
	source := sh.text.S[start:end]
	restored, from := []byte(value), 0
	for i, c := range []byte(rawtext.Mask(source, invalidByte)) {
		if c != invalidByte {
			continue
		}
		n := strings.IndexByte(value[from:], invalidByte)
		if n >= 0 {
			restored[from+n] = source[i]
			from += n + 1
		}
	}
	return string(restored)
}

func unescape(literal string, quoted bool) string {
	if !strings.Contains(literal, `\`) {
		return literal
	}
	var b strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.ContainsRune("$`\"\\", rune(literal[i+1]))) {
			i++
		}
		b.WriteByte(literal[i])
	}
	return b.String()
}

// pipeline returns the simple commands that stmt pipes together, or nil if it is anything else.
func (sh shell) pipeline(stmt *syntax.Stmt) []*cmdline.Command {
	switch n := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return []*cmdline.Command{sh.command(n)}
	case *syntax.BinaryCmd:
		left, right := sh.pipeline(n.X), sh.pipeline(n.Y)
		if n.Op == syntax.Pipe && left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}
