// Package quoted parses the commands that a log quotes, such as those after a prompt.
package quoted

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

const (
	// maxContinued bounds the lines that one quoted command may take on either side of its phrase.
	maxContinued = 20
)

// Parse returns the commands in text that a rule is about. Doc, which may be nil, is for their edits.
func Parse(doc *lint.Document, text sourcemap.Text) []*cmdline.Command {
	if !commands.MayBeSubject(text.S) {
		return nil
	}
	return slices.DeleteFunc(script.Typed(doc, text), func(cmd *cmdline.Command) bool {
		return !commands.IsSubject(cmd)
	})
}

// Join returns line with those that backslashes join to it, and the last of them.
func Join(line logtext.Line) (sourcemap.Text, logtext.Line) {
	continues := func(t sourcemap.Text) bool { return strings.HasSuffix(t.S, ` \`) || strings.HasSuffix(t.S, `,\`) }
	join := func(a, b sourcemap.Text) sourcemap.Text {
		a = a.Slice(0, len(a.S)-1)
		if strings.HasSuffix(a.S, " ") {
			return sourcemap.Join(a.Trim(" "), b)
		}
		var glued sourcemap.Builder
		glued.Copy(a, 0, len(a.S))
		glued.Copy(b, 0, len(b.S))
		return glued.Text()
	}
	text, n := line.Text, 0
	for above := range line.Above() {
		n++
		if n > maxContinued || !continues(above.Text) {
			break
		}
		text = join(above.Text, text)
	}
	for n = 0; n < maxContinued && continues(text); n++ {
		below := logtext.Take(line.Below(), 1)
		if len(below) == 0 {
			break
		}
		line = below[0]
		text = join(text, line.Text)
	}
	return text, line
}
