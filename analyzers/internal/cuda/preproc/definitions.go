package preproc

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
)

// Definitions returns every #define of name in the unit's files, those in skipped branches too.
// Their positions are not set.
func (u *Unit) Definitions(name string) (all []*Macro) {
	for _, doc := range u.Docs {
		for at := 0; ; at += len(name) {
			i := strings.Index(doc.Text[at:], name)
			if i < 0 {
				break
			}
			at += i
			m := definitionAt(doc.Text, at)
			if m != nil && m.Name == name {
				all = append(all, m)
			}
		}
	}
	return all
}

// definitionAt returns the macro whose name stands at offset in a #define, or nil.
func definitionAt(text string, offset int) *Macro {
	const longestPrefix = 200 // bytes before the name, which bounds the work in a very long line
	from := max(offset-longestPrefix, 0)
	prefix := text[from+lines.Start(text[from:], offset-from) : offset]
	if !strings.Contains(prefix, "define") {
		return nil
	}
	before := token.Scan(prefix).Tokens
	if len(before) != 2 || before[0].Text != "#" || before[1].Text != "define" {
		return nil
	}
	end := lines.End(text, offset)
	for end < len(text) && continues(text[offset:end]) {
		end = lines.End(text, lines.Next(text, end))
	}
	line := token.Scan(text[offset:end]).Tokens
	for i := 1; i < len(line); i++ {
		if line[i].Has(token.LineStart) {
			return parseMacro(line[:i])
		}
	}
	return parseMacro(line)
}

// continues reports whether a directive may continue on the next line, after a backslash or inside a comment.
func continues(directive string) bool {
	spliced := strings.HasSuffix(strings.TrimRight(directive, " \t"), `\`)
	return spliced || strings.LastIndex(directive, "/*") > strings.LastIndex(directive, "*/")
}
