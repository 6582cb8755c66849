package stack

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

// maxStackLines bounds the lines of one call stack, on either side of the frame that was noticed.
const maxStackLines = 500

var (
	crashedThread = lazy.New(`^Thread \d+.* \(crashed\)|^# Problematic frame:|^STACK_TEXT:|^Native frames:|^Signal: `)
	// crashAbove matches a debugger's announcement of a fault, some lines above the stack.
	crashAbove = lazy.New(`(received|terminated with) signal SIG(SEGV|BUS|ILL|FPE|ABRT)|Segmentation fault|` +
		`^(Exception thrown|Unhandled exception|First-chance exception) at|Access violation|EXCEPTION_ACCESS_VIOLATION`)
	otherThread = lazy.New(`^Thread [0-9A-Fa-f]+:?$`)
)

// A callStack is the stack of one thread.
type callStack struct {
	Stack Stack
	// lines holds the line of each frame.
	lines []logtext.Line
	// remarks holds the lines between the frames.
	remarks []logtext.Line
	// crashed and bystander are true if a heading says that this is, or is not, the thread that crashed.
	crashed, bystander bool
	// announced is true if a fault is reported a little above the stack.
	announced bool
	last      logtext.Line
}

// stackAround reads the stack that line is a frame or a remark of.
func stackAround(line logtext.Line) *callStack {
	s := &callStack{last: line}
	line = line.Mixed() // a frame's number looks like a rank
	n := 0
	for above := range line.Above() {
		n++
		if n > maxStackLines || !s.add(above) {
			s.crashed, s.bystander = crashedThread.MatchString(above.S), otherThread.MatchString(above.S)
			s.announced = slices.ContainsFunc(append(logtext.Take(above.Above(), 12), above),
				func(l logtext.Line) bool { return crashAbove.MatchString(l.S) })
			break
		}
	}
	slices.Reverse(s.Stack)
	slices.Reverse(s.lines)
	s.add(line)
	n = 0
	for below := range line.Below() {
		n++
		if n > maxStackLines || !s.add(below) {
			break
		}
		s.last = below
	}
	return s
}

func (s *callStack) add(line logtext.Line) bool {
	if isFiller(line.S) {
		s.remarks = append(s.remarks, line)
		return true
	}
	frame, ok := ParseFrame(line.S)
	if ok {
		s.Stack, s.lines = append(s.Stack, frame), append(s.lines, line)
	}
	return ok
}
