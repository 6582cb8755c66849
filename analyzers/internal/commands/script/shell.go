package script

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/rawtext"
)

const (
	// maxRestarts bounds how often the parser starts again below a syntax error.
	maxRestarts = 100
	// maxFrames bounds the parser's recursion, which has no limit of its own.
	maxFrames = 10_000
)

func readShell(s *Script, text sourcemap.Text) {
	if !strings.Contains(text.S, "\n") { // the parser knows no bare CR
		text = sourcemap.At(strings.ReplaceAll(text.S, "\r", "\n"), 0)
	}
	s.Comments = lint.Comments{Opener: "#", Continuation: '\\'}
	s.readJob(text)
	shell{script: s, escape: unchanged, ownComments: true}.read(text)
}

func unchanged(text string) string { return text }

// readJob collects the "#SBATCH" lines above the first command.
func (s *Script) readJob(t sourcemap.Text) {
	for at := 0; at < len(t.S); at = lines.Next(t.S, at) {
		line := t.Slice(at, lines.End(t.S, at))
		code := strings.TrimSpace(line.S)
		if strings.HasPrefix(line.S, "#SBATCH ") {
			options, _, _ := strings.Cut(line.S[1:], "#")
			s.Job = append(s.Job, fields(line.Slice(len("#SBATCH"), 1+len(options)))...)
		} else if code != "" && code[0] != '#' {
			return
		}
	}
}

// fields splits t at white space.
func fields(t sourcemap.Text) (words []cmdline.Word) {
	at := 0
	for field := range strings.FieldsSeq(t.S) {
		at = after(t.S, at, field)
		words = append(words, cmdline.Word{Span: t.Span(at-len(field), at), Text: field})
	}
	return words
}

// A shell reads POSIX shell and bash, in a file of its own or inside another.
// Of csh and fish it reads the lines that bash would take too.
type shell struct {
	script *Script
	text   sourcemap.Text
	escape func(string) string
	// ownComments is true if the shell's comments are those of the document.
	ownComments bool
}

func (sh shell) read(text sourcemap.Text) {
	parser := syntax.NewParser(syntax.KeepComments(sh.ownComments), syntax.RecoverErrors(8))
	for range maxRestarts {
		sh.text = text
		file, err := parser.Parse(shallowReader{strings.NewReader(rawtext.Mask(text.S, invalidByte))}, "")
		if err == nil {
			sh.walk(file)
			break
		}
		sh.script.Skipped++
		at, ok := errorOffset(err)
		if !ok || at >= len(text.S) {
			break
		}
		sh.text = text.Slice(0, lines.Start(text.S, at))
		above, err := parser.Parse(shallowReader{strings.NewReader(sh.text.S)}, "")
		if err == nil {
			sh.walk(above)
		}
		if strings.HasPrefix(text.S[at:], "<<") {
			break // an unclosed here-document turns all that follows into data
		}
		text = text.From(lines.Next(text.S, at))
	}
}

func errorOffset(err error) (int, bool) {
	e, ok := errors.AsType[syntax.ParseError](err)
	if ok {
		return int(e.Pos.Offset()), true
	}
	unsupported, ok := errors.AsType[syntax.LangError](err)
	if ok {
		return int(unsupported.Pos.Offset()), true
	}
	return 0, false
}

// A shallowReader fails when it is called from too deep in the stack. The parser
// reads a little at a time, so this stops it long before the stack overflows.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.text.Read(p)
}

func (sh shell) walk(file *syntax.File) {
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			sh.call(n)
		case *syntax.DeclClause:
			sh.declaration(n)
		case *syntax.WordIter:
			sh.script.forget(n.Name.Value)
		case *syntax.BinaryArithm:
			sh.forgetOperand(n.X)
		case *syntax.UnaryArithm:
			sh.forgetOperand(n.X)
		case *syntax.Comment:
			i, j := sh.bounds(n)
			if sh.ownComments && i < j {
				sh.script.comment(sh.text, i)
			}
		case *syntax.SglQuoted, *syntax.DblQuoted:
			sh.data(n, n)
		case *syntax.Redirect:
			if n.Hdoc != nil {
				sh.data(n, n.Hdoc)
			}
		}
		return true
	})
}

// forgetOperand invalidates a variable that arithmetic such as "i++" or "i = j" may assign.
func (sh shell) forgetOperand(x syntax.ArithmExpr) {
	if w, ok := x.(*syntax.Word); ok && cmdline.IsName(w.Lit()) {
		sh.script.forget(w.Lit())
	}
}

func (sh shell) data(first, last syntax.Node) {
	i, _ := sh.bounds(first)
	_, j := sh.bounds(last)
	if sh.ownComments && i < j {
		sh.script.verbatim(sh.text, i, j)
	}
}

// bounds returns where node lies in the text. One that was never closed runs to the end.
func (sh shell) bounds(node syntax.Node) (i, j int) {
	j = len(sh.text.S)
	end := node.End()
	if end.IsValid() {
		j = min(j, int(end.Offset()))
	}
	i = min(int(node.Pos().Offset()), j)
	// The parser counts a CR, or a continuation, as part of the word before it.
	for _, tail := range []string{"\r", "\\\r\n", "\\\n", "\\\r"} {
		j = i + len(strings.TrimSuffix(sh.text.S[i:j], tail))
	}
	return i, j
}

func (sh shell) call(n *syntax.CallExpr) {
	cmd := sh.command(n)
	switch program := cmd.Innermost().Program.Program(); {
	case program == "setenv" && len(cmd.Words) >= 3: // csh
		name, value := cmd.Words[1], cmd.Words[2]
		cmd.Env = append(cmd.Env,
			cmdline.Assignment{Span: cmdline.SpanOf(name, value), Name: name.Text, Value: value, Exported: true})
	case program == "read" || program == "getopts" || program == "unset":
		for _, w := range cmd.Words[1:] {
			sh.script.forget(w.Text)
		}
	case program == "sh" || program == "bash":
		i := slices.IndexFunc(cmd.Words, func(w cmdline.Word) bool {
			return w.Is("-c") || w.Is("-lc")
		})
		if i > 0 && i+1 < len(n.Args) {
			defer sh.nested(n.Args[i+1])
		}
	}
	sh.script.add(cmd)
}

// nested reads the argument of "sh -c", if its quotes change nothing inside it.
func (sh shell) nested(arg *syntax.Word) {
	i, j := sh.bounds(arg)
	source := sh.text.S[i:j]
	if len(arg.Parts) != 1 || len(source) < 2 || source[0] != source[len(source)-1] || strings.Contains(source, "$(") {
		return
	}
	if source[0] == '\'' || source[0] == '"' && !strings.ContainsAny(source, "\\`") {
		shell{script: sh.script}.read(sh.text.Slice(i+1, j-1))
	}
}

func (sh shell) command(n *syntax.CallExpr) *cmdline.Command {
	cmd := &cmdline.Command{Doc: sh.script.Doc, Escape: sh.escape}
	for _, a := range n.Assigns {
		cmd.Env = append(cmd.Env, sh.assignment(a, len(n.Args) > 0))
	}
	for _, arg := range n.Args {
		cmd.Words = append(cmd.Words, sh.word(arg))
	}
	return cmd
}

// declaration reads "export" and the like. An argument that is no assignment stays a word.
func (sh shell) declaration(n *syntax.DeclClause) {
	cmd := &cmdline.Command{Escape: sh.escape}
	cmd.Words = []cmdline.Word{{Span: sh.text.Span(sh.bounds(n.Variant)), Text: n.Variant.Value}}
	for _, a := range n.Args {
		switch {
		case !a.Naked:
			cmd.Env = append(cmd.Env, sh.assignment(a, n.Variant.Value == "export"))
		case a.Name != nil:
			cmd.Words = append(cmd.Words, cmdline.Word{Span: sh.text.Span(sh.bounds(a.Name)), Text: a.Name.Value})
		case a.Value != nil:
			cmd.Words = append(cmd.Words, sh.word(a.Value))
		}
	}
	sh.script.add(cmd)
}

func (sh shell) assignment(n *syntax.Assign, exported bool) cmdline.Assignment {
	i, j := sh.bounds(n)
	a := cmdline.Assignment{Span: sh.text.Span(i, j), Exported: exported, Value: cmdline.Word{Span: sh.text.Span(j, j)}}
	if n.Name != nil {
		a.Name = n.Name.Value
	}
	if n.Append || n.Index != nil || n.Array != nil {
		a.Value.Opaque, a.Appends = true, true
	} else if n.Value != nil {
		a.Value = sh.word(n.Value)
	}
	return a
}
