package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers"
)

// A style is the parameters of an ANSI colour code.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	blue   style = "34"
	cyan   style = "36"
)

func severityStyle(s analyzers.Severity) style {
	switch s {
	case analyzers.Error:
		return bold + ";" + red
	case analyzers.Warning:
		return bold + ";" + yellow
	case analyzers.Info:
		return bold + ";" + blue
	default:
		return bold + ";" + cyan
	}
}

// paint returns one line made printable, and coloured if the options say so.
func (o Options) paint(s style, line string) string {
	line = Printable(line)
	if o.Color && line != "" {
		return "\x1b[" + string(s) + "m" + line + "\x1b[0m"
	}
	return line
}

// Printable returns one line with a visible stand-in for each character that
// would steer a terminal, or reorder what it shows.
func Printable(line string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return r
		case r < ' ':
			return '␀' + r // Unicode's pictures of the control codes
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, line)
}

// Count returns a number with its noun, such as "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
