package embedded

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/excerpt"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A source is the value of a string that holds CUDA C.
type source struct {
	writer
	info     *sema.Info
	launches []*launch
	// defines holds the macros that the options of its compilers define.
	defines []string
	// literals lists those that it is made of, and holes locates in its text what they do not show.
	literals []literal
	holes    []lint.Span
	// parts counts the expressions that went into it, and room is the most bytes that it may have.
	parts, room int
}

// A few lines can build a string of any size. These bound the parts of one, and the bytes of all in a file.
const maxParts, maxText = 10_000, 4 << 20

func (s *source) isTooLarge() bool { return s.parts > maxParts || s.Len() > s.room }

// A literal is one between quotes, with the template syntax that applies to it.
type literal struct {
	*syntax.StringPart
	template *template
}

// compilers gives, for each function that compiles CUDA C, the position and the keyword of that argument.
var compilers = map[string]struct {
	position int
	keyword  string
}{
	"cupy.RawKernel":                         {0, "code"},
	"cupy.RawModule":                         {-1, "code"},
	"pycuda.compiler.SourceModule":           {0, "source"},
	"torch.utils.cpp_extension.load_inline":  {2, "cuda_sources"},
	"cuda.nvrtc.nvrtcCreateProgram":          {0, "src"},
	"cuda.bindings.nvrtc.nvrtcCreateProgram": {0, "src"},
	"cuda.core.Program":                      {0, "code"},
	"cuda.core.experimental.Program":         {0, "code"},
}

// sourcesOf returns the strings that are given to a compiler, and then any others that define a kernel.
func sourcesOf(p *check.Pass) []*source { return check.Shared(p, findSources) }

func findSources(p *check.Pass) (sources []*source) {
	if !strings.Contains(p.File.Text, "__global__") && !p.Imported("torch.utils.cpp_extension") &&
		!p.Imported("cupy") && !p.Imported("pycuda") {
		return nil
	}
	used, byValue, room := map[*syntax.StringPart]bool{}, map[syntax.Expr]*source{}, maxText
	// A string is one source, however many calls compile it.
	sourceOf := func(x syntax.Expr) *source {
		if byValue[p.Value(x)] != nil {
			return byValue[p.Value(x)]
		}
		s := &source{info: p.Info, room: room}
		s.append(x, nil)
		byValue[p.Value(x)], room = s, room-s.Len()
		for _, l := range s.literals {
			used[l.StringPart] = true
		}
		if s.isTooLarge() {
			p.Out.Limit("Some strings of CUDA C are too large or have too many parts, and were not analysed.")
			return s
		}
		if s.literals == nil { // as from a file, of which only the launches can be checked
			s.writer, s.holes = writer{}, nil
		}
		sources = append(sources, s)
		return s
	}
	compiled := map[*syntax.Call]*source{}
	for _, call := range p.Calls {
		code, ok := compilers[p.Path(call.Fun)]
		if ok {
			compiled[call] = sourceOf(call.Arg(code.position, code.keyword))
			compiled[call].addDefines(call)
		}
	}
	syntax.Walk(p.File, func(n syntax.Node) bool {
		if isKernelText(p.File, n, used) {
			sourceOf(n)
		}
		return !isDocstring(n) && strings.Contains(p.File.Source(n), "__global__")
	})
	findLaunches(p.Info, compiled)
	return slices.DeleteFunc(sources, func(s *source) bool { return s.literals == nil && s.launches == nil })
}

// addDefines reads the -D options of a call that compiles s.
func (s *source) addDefines(call *syntax.Call) {
	for _, option := range s.info.Items(cmp.Or(call.Keyword("options"), call.Keyword("extra_cuda_cflags"))) {
		text, whole := s.info.Text(option)
		define, isDefine := strings.CutPrefix(text, "-D")
		if !whole {
			define += unknownName(define)
		}
		if isDefine && (whole || strings.HasSuffix(text, "=")) {
			s.defines = append(s.defines, strings.TrimSpace(define))
		}
	}
}

func isDocstring(n syntax.Node) bool {
	s, _ := n.(*syntax.ExprStmt)
	if s == nil {
		return false
	}
	_, isString := s.X.(*syntax.String)
	return isString
}

// isKernelText reports whether n is a literal that no source has used, and that holds all of a kernel and is no
// template whose values are given elsewhere.
func isKernelText(file *syntax.File, n syntax.Node, used map[*syntax.StringPart]bool) bool {
	s, _ := n.(*syntax.String)
	if s == nil || used[&s.Parts[0]] {
		return false
	}
	text := file.Source(s)
	isTemplate := !s.Parts[0].Formats && (strings.Contains(text, "{{\n") || strings.Contains(text, "{%") ||
		strings.Contains(text, "$") || strings.Contains(text, "%("))
	return strings.Contains(text, "__global__") && strings.Contains(text, "{") && !isTemplate &&
		strings.Count(text, "{") == strings.Count(text, "}")
}

// append adds the value of x, which may be nil. The template is nil unless x is filled in afterwards.
func (s *source) append(x syntax.Expr, t *template) {
	s.parts++
	if x == nil || s.isTooLarge() {
		return
	}
	switch value := s.info.Value(x).(type) {
	case *syntax.String:
		for i := range value.Parts {
			s.literal(literal{&value.Parts[i], t})
		}
	case *syntax.Sequence:
		for _, elem := range value.Elems {
			if s.isTooLarge() {
				return
			}
			s.append(elem, t)
			s.hole("\n", lint.Span{Start: elem.Span().End, End: elem.Span().End})
		}
	case *syntax.Binary:
		s.binary(value, t)
	case *syntax.Call:
		s.call(value, t)
	default:
		s.fill(x, x.Span())
	}
}

func (s *source) binary(x *syntax.Binary, t *template) {
	switch {
	case x.Op == "+":
		s.append(x.X, t)
		s.append(x.Y, t)
	case x.Op == "%" && t == nil:
		s.append(x.X, &template{notation: percents, value: percentValues(s.info, x.Y)})
	default:
		s.fill(x, x.Span())
	}
}

func (s *source) call(x *syntax.Call, t *template) {
	object, name := x.Method()
	switch path := s.info.Path(x.Fun); {
	case path == "textwrap.dedent" || path == "builtins.str" || path == "builtins.str.encode":
		s.append(x.Arg(0, ""), t)
	case name == "encode" || name == "strip" || name == "lstrip":
		s.append(object, t)
	case name == "join" && s.info.Items(x.Arg(0, "")) != nil && strings.Trim(s.info.File.Source(object), `"'`) == `\n`:
		s.append(x.Arg(0, ""), t)
	case name == "format" && t == nil:
		s.append(object, &template{notation: braces, value: x.Arg})
	case strings.HasSuffix(name, "substitute") && t == nil && s.info.CallOf(object, "string.Template") != nil:
		text := s.info.CallOf(object, "string.Template").Arg(0, "template")
		s.append(text, &template{notation: dollars, value: x.Arg})
	default:
		s.fill(x, x.Span())
	}
}

func (s *source) literal(l literal) {
	s.literals = append(s.literals, l)
	for piece := range l.Pieces(s.info.File.Text) {
		switch {
		case s.isTooLarge():
			return
		case piece.Field != nil && piece.Field.Plain:
			s.insert(piece.Field.X, piece.Span)
		case piece.Field != nil:
			s.fill(piece.Field.X, piece.Span)
		case l.template != nil && len(piece.Text) == piece.Span.End-piece.Span.Start:
			s.fillIn(piece, l.template)
		default:
			s.Put(piece.Text, piece.Span)
		}
	}
}

// fillIn adds plain text with a template's values in it.
func (s *source) fillIn(piece syntax.Piece, t *template) {
	for at, rest := piece.Span.Start, piece.Text; rest != "" && !s.isTooLarge(); {
		next := t.next(rest)
		span := lint.Span{Start: at, End: at + next.length}
		switch {
		case !next.isField:
			s.Put(next.text, span)
		case next.value != nil:
			s.insert(next.value, span)
		default:
			s.hole(unknownName(next.text), span)
		}
		at, rest = span.End, rest[next.length:]
	}
}

// insert adds a value that stands in a field: another string, or a number.
func (s *source) insert(x syntax.Expr, field lint.Span) {
	_, isText := s.info.Value(x).(*syntax.String)
	if isText {
		s.append(x, nil)
	} else {
		s.fill(x, field)
	}
}

// fill adds a constant's value, and otherwise a name that nothing declares.
func (s *source) fill(x syntax.Expr, span lint.Span) {
	text := unknownName(s.info.File.Source(x))
	n, ok := s.info.Int(x)
	if ok {
		text = strconv.FormatInt(n, 10)
	}
	s.hole(text, span)
}

func (s *source) hole(text string, span lint.Span) {
	s.holes = append(s.holes, lint.Span{Start: s.Len(), End: s.Len() + len(text)})
	s.Put(text, span)
}

// unknownName returns a macro's name for some Python. Its value is not known, and the same wherever that code stands.
func unknownName(code string) string {
	name := strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(code))
	return "PY_" + strings.Trim(name, "_")
}

func (s *source) check(ctx context.Context, p *check.Pass, analyzer *cuda.Analyzer) {
	w := writer{}
	text := s.Text()
	w.Copy(text, 0, len(text.S))
	w.writeLaunches(p, s.launches)
	code := excerpt.Excerpt{Text: w.Text(), Suffix: ".cu", Translate: s.translate}
	code.Check(p.Out, func(child *lint.Pass) {
		child.Target.Defines = slices.Concat(child.Target.Defines, s.defines)
		analyzer.Analyze(ctx, child)
		dropArtefacts(child, s.Len())
	})
}

// translate writes an edit of the C as one of the literal that holds it.
func (s *source) translate(edit lint.Edit, span lint.Span) (lint.Span, string, bool) {
	inHole := slices.ContainsFunc(s.holes, func(hole lint.Span) bool {
		return edit.Span.Start < hole.End && hole.Start < edit.Span.End
	})
	i := slices.IndexFunc(s.literals, func(l literal) bool {
		return l.Body.Start <= span.Start && span.End <= l.Body.End
	})
	if inHole || i < 0 || edit.Span.End > s.Len() {
		return span, "", false
	}
	text, ok := s.literals[i].quote(edit.NewText)
	return span, text, ok
}

// quote returns text as it must be written inside l. It returns false if a raw string cannot hold it.
func (l literal) quote(text string) (string, bool) {
	if l.template != nil {
		text = l.template.escape(text)
	}
	if l.Formats {
		text = braces.escape(text)
	}
	special := []string{l.Quote[:1], `\` + l.Quote[:1]}
	if len(l.Quote) == 1 {
		special = append(special, "\n", `\n`, "\r", `\r`)
	}
	if l.Raw {
		breaksOut := len(l.Quote) == 1 && strings.ContainsAny(text, l.Quote+"\r\n") ||
			strings.HasSuffix(text, l.Quote[:1])
		return text, !breaksOut && !strings.Contains(text, l.Quote) && !strings.HasSuffix(text, `\`)
	}
	return strings.NewReplacer(append(special, `\`, `\\`)...).Replace(text), true
}
