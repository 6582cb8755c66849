// Package ptxas reads the registers and the spills that "ptxas -v" reports for each function.
package ptxas

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var ptxasUsage = lazy.New(`Used (\d+) registers`)

// nothingSpilt is what ptxas says of most functions.
const nothingSpilt = "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"

// Reader reads the output of "ptxas -v".
var Reader = scan.Reader{Phrases: []string{"bytes stack frame"}, Read: read}

// read reads what "ptxas -v" says of one function, starting from the line about its stack.
func read(s *scan.Scanner, line logtext.Line) bool {
	text := strings.TrimPrefix(line.S, "ptxas . ")
	if s.Streams() && text == nothingSpilt { // it would get only hovers and links, which a stream has none of
		s.Record.Reports++
		return true
	}
	sizes, ok := readSizes(text)
	if !ok {
		return false
	}
	s.Record.Reports++
	stack, stores, loads := sizes[0], sizes[1], sizes[2]
	measured, extent := lint.Measurement{SpillBytes: int(stores)}, line.Whole()
	for _, above := range logtext.Take(line.Above(), 1) {
		start, end := functionName(above.S)
		if start < end {
			measured.Kernel = above.S[start:end]
			measured.Span = above.Span(start, end)
			extent.Start = above.Whole().Start
		}
	}
	for _, below := range logtext.Take(line.Below(), 1) {
		used := ptxasUsage.FindStringSubmatch(below.S)
		if used != nil {
			measured.Registers, _ = strconv.Atoi(used[1])
			extent.End = below.Whole().End
			s.Note(below.Whole(), func() string { return explainRegisters(measured.Registers) })
		}
	}
	s.SeeKernel(measured, extent)
	switch {
	case stores > 0:
		recordSpills(s, line, measured, loads)
	case stack > 0:
		s.Benign(line.Whole(), "No spills", "Every value fits in registers. The stack frame is in local memory "+
			"all the same: it holds arrays that are indexed at run time, and the frames of calls.")
	default:
		s.Benign(line.Whole(), "No spills", "Every value fits in registers.")
	}
	return true
}

// readSizes returns the bytes of a function's stack frame, spill stores and spill loads.
func readSizes(line string) (sizes [3]float64, ok bool) {
	for i, unit := range []string{" bytes stack frame, ", " bytes spill stores, ", " bytes spill loads"} {
		var number string
		number, line, ok = strings.Cut(line, unit)
		if !ok || number == "" || strings.Trim(number, "0123456789,.") != "" {
			return sizes, false
		}
		sizes[i], _ = figure.Count(number)
	}
	return sizes, true
}

// functionName locates the name in the heading of a function's report. It is empty on another line.
func functionName(line string) (start, end int) {
	const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."
	for _, heading := range []string{"Compiling entry function '", "Function properties for "} {
		_, rest, found := strings.Cut(line, heading)
		if found {
			start = len(line) - len(rest)
			return start, len(line) - len(strings.TrimLeft(rest, nameBytes))
		}
	}
	return 0, 0
}

func recordSpills(s *scan.Scanner, line logtext.Line, m lint.Measurement, loads float64) {
	name := kernelname.Name(m.Kernel)
	c := s.Fault(rules.RegistersSpill, name, line.Origin, line.Whole())
	if c == nil {
		return
	}
	c.Role = record.Harmless
	c.Locate(lint.Place{Kernel: name})
	c.Say("%s is out of registers, and spills to local memory: %s of stores and %s of loads",
		cmp.Or(logtext.Clip(name), "this function"), figure.Counted(float64(m.SpillBytes), "byte"),
		figure.Counted(loads, "byte"))
	switch {
	case m.Registers == 255:
		c.Explain("It uses 255 registers, the most that a thread can have on any GPU.")
	case m.Registers == 63:
		c.Explain("It uses 63 registers, the most that a thread can have on compute capability 3.0 and older.")
	case m.Registers > 0:
		c.Advise(fmt.Sprintf("It was held to %d registers, below the hardware's 255, so `__launch_bounds__` or "+
			"`-maxrregcount` probably caps it. Loosen that, or keep fewer values live.", m.Registers))
	}
	if m.SpillBytes <= 32 {
		c.Explain("A spill this small seldom matters, unless it is in an inner loop.")
	}
}

func explainRegisters(n int) string {
	const registerFile, granule = 64 << 10, 8
	threads := registerFile / max((n+granule-1)/granule*granule, granule) / catalog.WarpSize * catalog.WarpSize
	text := fmt.Sprintf("**%s a thread**\n\n", figure.Counted(float64(n), "register"))
	if threads >= 2048 {
		return text + "So few do not limit occupancy."
	}
	return text + fmt.Sprintf("A multiprocessor's 65,536 registers then hold at most %s threads, "+
		"of the 1,024 to 2,048 that it can run. A block with more cannot launch.",
		figure.Grouped(float64(threads)))
}
