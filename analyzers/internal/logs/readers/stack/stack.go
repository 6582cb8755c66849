// Package stack reads call stacks, as Visual Studio, WinDbg, Breakpad, the Java
// runtime, gdb and glibc print them.
//
// It takes cleaned lines, innermost frame first. It tells a thread that failed
// from one that only waits, and reports those that stopped in NVIDIA's drivers.
package stack

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// A Frame is one call on a stack.
type Frame struct {
	// Module is in lower case, without its extension. It is empty for a bare address.
	Module string
	// Symbol is empty if only an address is known.
	Symbol string
	// Start and End locate the frame in its line, from the module on.
	Start, End int
	// Dumped is true of the layout of crash dumps, which list every thread and mark the one that crashed.
	Dumped bool
}

var (
	// Columns of frame numbers, addresses and arguments may come before the module.
	frame = lazy.New("^(?:#?\\d+:? |C |(?:0x)?[0-9a-fA-F`]{2,17} |: |\\(Inline[^)]*\\) |[-`]{8,} )*" +
		`\[?(([\w.-]+?)(?i:\.dll|\.exe)?(?:!(\S.*?)(?: Unknown| C\+\+| C)?|( ?)\+ ?0x[0-9a-fA-F]+)\]?)$`)
	// gdbFrame has a library only where there is no source, and unixFrame is the layout of backtrace_symbols, Java and
	// coredumpctl.
	gdbFrame = lazy.New(`^#\d+ (?:0x[0-9a-fA-F]+ (?:in )?)?([^ (]*).*?(?:(?:from|at|` +
		`\() ?(?:\S*/)?([\w.+-]+?)\.so[\w.]*(?: \+ \w+)?\)?)?$`)
	unixFrame = lazy.New(`^(?:#?\d+:? |C )?\[?(?:\S*/)?([\w.+-]+?)\.so[\d.]*(?:\((\w*)|\+0x)`)
	// pathFrame is the layout of crash handlers that give a module's path and an offset.
	pathFrame = lazy.New(`^(?:\(\d+\) |#?\d+:? )?[A-Za-z]:\\.*\\([\w.-]+?)(?i:\.dll|\.exe) ?[ +\[]0x[0-9a-fA-F]+`)
	address   = lazy.New(`^(?:0x)?[0-9a-fA-F]{8,16}(\(\))?( \S+)?$`)
	// bucket matches WinDbg's name for a kind of failure, which ends like a frame.
	bucket = lazy.New(`_[0-9a-f]{8}_`)
	filler = lazy.New(`^(\[.*\]( \S+)?$|No symbol table|Found by: |WARNING: (Stack unwind|Frame IP)|` +
		`\w{2,3} = 0x[0-9a-f]+\b)`)

	raising = lazy.New(`Raise\w*Exception|ExceptionDispatcher|UnhandledExceptionFilter|CxxThrowException|` +
		`ReportCriticalFailure|ReportException|^_?abort\b|^(__GI_)?(raise|abort)$|pthread_kill|^<signal`)
	waiting = lazy.New(`WaitFor|Sleep|DelayExecution|RemoveIoCompletion|GetMessage|GetQueuedCompletion|poll$|futex|` +
		`_cond_|sem_\w*wait|nanosleep|accept4?$|select$`)

	systemModules = strings.Fields("gdi32 kernel32 kernelbase msvcrt ntdll ucrtbase ucrtbased user32 vcruntime140 " +
		"vcruntime140d win32u wow64 wow64cpu libc libpthread librt linux-vdso")
)

// ParseFrame reads line as a frame.
func ParseFrame(line string) (Frame, bool) {
	m := pathFrame.FindStringSubmatchIndex(line)
	if m != nil {
		return Frame{Module: strings.ToLower(line[m[2]:m[3]]), Start: m[2], End: m[1]}, true
	}
	m = frame.FindStringSubmatchIndex(line)
	if m == nil && (strings.HasPrefix(line, "#") || strings.Contains(line, ".so")) {
		return parseUnixFrame(line)
	}
	if m == nil || bucket.MatchString(line[m[4]:m[5]]) {
		return Frame{End: len(line)}, address.MatchString(line)
	}
	f := Frame{Module: strings.ToLower(line[m[4]:m[5]]), Start: m[2], End: m[3], Dumped: m[9] > m[8]}
	if m[6] >= 0 && !address.MatchString(line[m[6]:m[7]]) {
		f.Symbol = line[m[6]:m[7]]
	}
	return f, true
}

func parseUnixFrame(line string) (Frame, bool) {
	f := Frame{End: len(line)}
	m := unixFrame.FindStringSubmatch(line)
	if m != nil {
		f.Module, f.Symbol = m[1], m[2]
	} else {
		m = gdbFrame.FindStringSubmatch(line)
		if m == nil {
			return f, false
		}
		f.Module, f.Symbol = m[2], strings.TrimPrefix(strings.Trim(m[1], "?"), "n/a")
	}
	if f.Module == "" && (strings.Contains(line, "sysdeps/") || strings.Contains(line, "nptl/") ||
		strings.Contains(line, "pthread_create.c") || strings.HasPrefix(f.Symbol, "<signal")) {
		f.Module = "libc"
	}
	f.Start = max(strings.LastIndex(line, f.Module+".so"), 0)
	f.Module, _, _ = strings.Cut(strings.ToLower(f.Module), "-2.") // libc-2.31
	return f, true
}

// isFiller reports whether line is something that debuggers print between frames.
func isFiller(line string) bool { return filler.MatchString(line) }

// IsSystem reports whether f is in the operating system or its C runtime.
func (f Frame) IsSystem() bool { return slices.Contains(systemModules, f.Module) }

// A Stack lists frames, innermost first.
type Stack []Frame

// Raises reports whether one of the frames raises or dispatches an exception.
func (s Stack) Raises() bool {
	return slices.ContainsFunc(s, func(f Frame) bool { return f.IsSystem() && raising.MatchString(f.Symbol) })
}

// Waits reports whether one of the frames blocks its thread.
func (s Stack) Waits() bool {
	return slices.ContainsFunc(s, func(f Frame) bool { return f.IsSystem() && waiting.MatchString(f.Symbol) })
}

// Caller returns the innermost frame that is neither the system's nor in one of the given modules.
func (s Stack) Caller(besides ...string) (int, bool) {
	i := slices.IndexFunc(s, func(f Frame) bool {
		return f.Module+f.Symbol != "" && !f.IsSystem() && !slices.Contains(besides, f.Module)
	})
	return i, i >= 0
}
