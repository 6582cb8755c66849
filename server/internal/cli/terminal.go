package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

// The widths of output: when it is not a terminal, and at the least.
const (
	defaultWidth = 160
	minWidth     = 40
)

// A screen describes where output goes.
type screen struct {
	isTerminal bool
	color      bool
	width      int
}

func screenOf(out io.Writer) screen {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return screen{width: defaultWidth}
	}
	s := screen{isTerminal: true, width: defaultWidth}
	s.color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColor(file)
	width, _, err := term.GetSize(int(file.Fd()))
	if err == nil && width > 0 {
		s.width = max(width, minWidth)
	}
	return s
}
