package script

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var (
	makeAssignment  = lazy.New(`^(?:[^=:]+:[ \t]*)?(export[ \t]+)?(?:override[ \t]+)?(\w+)[ \t]*(:{0,3}|[?+!])=[ \t]*`)
	makeConditional = lazy.New(`^(ifn?eq|ifn?def|else|endif)\b`)
	makeDefine      = lazy.New(`^((export|override) +)?define +(\w*)`)
)

// readMakefile reads each recipe line as the shell will get it, with Make's own
// expansions left opaque.
func readMakefile(s *Script, t sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "#", Continuation: '\\', FlushLeft: true}
	sh := shell{script: s, escape: strings.NewReplacer("$", "$$").Replace}
	inRule := false
	var automatic map[byte]string
	for at := 0; at < len(t.S); {
		start, end := at, joinedEnd(t.S, at)
		at = lines.Next(t.S, end)
		if inRule && t.S[start] == '\t' {
			sh.ownComments = strings.Contains(t.S[start:end], "#")
			sh.read(t.Slice(start, end).Trim(" \t").Rewrite(recipeText(automatic)))
			continue
		}
		i := strings.IndexByte(t.S[start:end], '#')
		if i >= 0 {
			end = start + i
			s.comment(t, end)
		}
		line := t.Slice(start, end).Trim(" \t")
		m := makeDefine.FindStringSubmatch(line.S)
		assignment := makeAssignment.FindStringSubmatch(line.S)
		switch {
		case m != nil:
			at = after(t.S, end, "\nendef")
			s.verbatim(t, start, at)
			s.forget(m[3])
		case assignment != nil:
			s.makeVariable(line, assignment)
			inRule = false
		case line.S != "" && !makeConditional.MatchString(line.S):
			inRule = strings.Contains(line.S, ":")
			automatic = automaticVariables(line.S)
		}
	}
}

// joinedEnd returns the end of the line at offset, with the lines that backslashes join to it.
func joinedEnd(text string, at int) int {
	end := lines.End(text, at)
	for end < len(text) && strings.HasSuffix(text[at:end], `\`) {
		at = lines.Next(text, end)
		end = lines.End(text, at)
	}
	return end
}

func (s *Script) makeVariable(line sourcemap.Text, m []string) {
	value := line.From(len(m[0]))
	a := cmdline.Assignment{
		Span:     line.Whole(),
		Name:     m[2],
		Value:    expanding(cmdline.Word{Span: value.Whole(), Text: value.S}, `$\`),
		Exported: m[1] != "",
	}
	if strings.Trim(m[3], ":") != "" {
		a.Value.Opaque, a.Value.Variable, a.Appends = true, "", true
	}
	s.add(&cmdline.Command{Dialect: cmdline.Direct, Env: []cmdline.Assignment{a}})
}

// plainRule captures a rule's only target, and its first prerequisite, if each is a path or a variable.
var plainRule = lazy.New(`^((?:[\w./-]|\$\(\w+\))+)[ \t]*:[ \t]*(?:((?:[\w./-]|\$\(\w+\))+)(?:\s|$))?`)

// automaticVariables returns the values of $@ and $< in a rule's recipe as shell text, where they are known.
func automaticVariables(rule string) map[byte]string {
	m := plainRule.FindStringSubmatch(rule)
	if m == nil || strings.HasPrefix(m[1], ".") && !strings.Contains(m[1], "/") { // a suffix rule, such as .cu.o
		return nil
	}
	braces := strings.NewReplacer("(", "{", ")", "}")
	return map[byte]string{'@': braces.Replace(m[1]), '<': braces.Replace(m[2])}
}

// recipeText returns the rewriting that turns one recipe line into shell text.
func recipeText(automatic map[byte]string) func(string) (int, string) {
	leading := true
	return func(rest string) (int, string) {
		leading = leading && strings.IndexByte("@-+ \t", rest[0]) >= 0
		if leading {
			return 1, ""
		}
		if rest[0] != '$' || len(rest) < 2 {
			return 0, ""
		}
		switch rest[1] {
		case '$':
			return 2, "$"
		case '(', '{':
			n := balanced(rest[1:]) + 1
			name := rest[2:max(2, n-1)]
			if cmdline.IsName(name) {
				return n, "${" + name + "}"
			}
			return n, Unknown
		}
		return 2, cmp.Or(automatic[rest[1]], Unknown)
	}
}

// balanced returns the length of the bracketed text that starts text, or all of it.
func balanced(text string) int {
	closer := byte(')')
	if text[0] == '{' {
		closer = '}'
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
