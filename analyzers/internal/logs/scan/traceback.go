package scan

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

var (
	exception = lazy.New(`^[\w.]+(?:Error|Exception|Resources): `)
	// libraryFile matches the standard library, installed packages, and code that has no file of Python.
	libraryFile = lazy.New(`[/\\](?:lib(?:64)?/python3[\d.t]*|Lib|(?:site|dist)-packages)[/\\]|^<|\.pyx$`)
)

// raisedAt returns the innermost frame of the user's own code, if line ends a Python traceback.
func raisedAt(line logtext.Line) lint.Place {
	// A frame's source can take several lines, and has carets below it.
	const mostBetweenFrames = 12
	if !exception.MatchString(line.S) {
		return lint.Place{}
	}
	between := 0
	for above := range line.Above() {
		between++
		if between > mostBetweenFrames || strings.Contains(above.S, "Traceback (") || exception.MatchString(above.S) {
			break
		}
		if !strings.HasPrefix(above.S, `File "`) {
			continue
		}
		between = 0
		for _, frame := range kernelname.Locations(above.S) {
			if !libraryFile.MatchString(frame.File) {
				return frame.Place
			}
		}
	}
	return lint.Place{}
}
