package report

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// diffStyles gives a line's style by its first byte.
var diffStyles = map[byte]style{'-': red, '+': green, '@': cyan}

// Diff writes a unified diff of one file. If exact is set, it is fit for patch
// but not for a terminal: the file's bytes are left as they are.
func Diff(out io.Writer, opts Options, name, before, after string, exact bool) error {
	name = filepath.ToSlash(name)
	if exact && strings.Contains(name, " ") {
		name += "\t" // or patch takes the rest of the name for a date
	}
	diff := udiff.Unified(name, name, before, after)
	if !exact {
		var b strings.Builder
		for line := range strings.Lines(diff) {
			line = strings.TrimRight(line, "\r\n")
			if s, ok := diffStyles[line[0]]; ok {
				b.WriteString(opts.paint(s, line) + "\n")
			} else {
				b.WriteString(Printable(line) + "\n")
			}
		}
		diff = b.String()
	}
	_, err := io.WriteString(out, diff)
	return err
}
