package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// drivers says which of NVIDIA's drivers a module is, by the start of its name.
var drivers = []struct{ module, api string }{
	{"nvoglv", "OpenGL"}, {"libnvidia-glcore", "OpenGL"}, {"libnvidia-eglcore", "OpenGL"}, {"libglx_nvidia", "OpenGL"},
	{"libegl_nvidia", "OpenGL"},
	{"nvwgf2um", "Direct3D"}, {"nvd3dum", "Direct3D"}, {"nvlddmkm", "kernel-mode"},
	{"nvcuda", "CUDA"}, {"libcuda.", "CUDA"}, {"libnvidia-ptxjitcompiler", "CUDA"}, {"nvptxjitcompiler", "CUDA"},
}

var (
	phrases = func() (all []string) {
		for _, d := range drivers {
			all = append(all, d.module)
		}
		return all
	}()
	// faultInModule matches one line that puts a fault in a module: Visual Studio's, the event log's, WinDbg's or the
	// Linux kernel's.
	faultInModule = lazy.New(`(?i)(?:^["_*]*(?:Exception thrown|Unhandled exception|` +
		`First-chance exception) at 0x\w+ \(|^Fault(?:ing)? module name: ?|` +
		`^IMAGE_NAME: |^Probably caused by ?: |segfault at .* in |general protection.* in |^[RE]IP=0x\w+ |` +
		`^(?:An? )?Access violation (?:at address \w+ )?in (?:module )?'?|` +
		`caused an access violation (?:at location \w+ )?in module |^Sig\[\d\]\.Value=|^P4: )([\w.-]+)`)
)

const (
	noSymbols = "\"No symbols loaded\" is normal, and not the fault: the debugger has none for NVIDIA's driver. " +
		"Without them it may misread the frames below, so do not trust those."
	debugOutput = "glEnable(GL_DEBUG_OUTPUT);\nglEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);\n" +
		"glDebugMessageCallback(yourCallback, nullptr);"
)

// apiOf returns which driver a module is, or "".
func apiOf(module string) string {
	for _, d := range drivers {
		if strings.HasPrefix(strings.ToLower(module)+".", d.module) {
			return d.api
		}
	}
	return ""
}

func inDriver(f Frame) bool { return apiOf(f.Module) != "" }

// Reader reads call stacks and crash reports that name one of NVIDIA's drivers.
var Reader = scan.Reader{Phrases: phrases, Read: read}

// read finds the call stacks that pass through one of NVIDIA's drivers.
func read(s *scan.Scanner, line logtext.Line) bool {
	m := faultInModule.FindStringSubmatchIndex(line.S)
	if m != nil && apiOf(line.S[m[2]:m[3]]) != "" {
		c := driverFault(s, line.S[m[2]:m[3]], "?", line.Span(m[2], m[3]), lint.Error)
		if c != nil {
			c.TitleOnly = true // a stack, if one is given, is the better place
		}
		return true
	}
	frame, ok := ParseFrame(line.S)
	if !ok || !inDriver(frame) {
		return false
	}
	calls := stackAround(line)
	s.Take(line.Mixed(), calls.last)
	top := slices.IndexFunc(calls.Stack, inDriver)
	if top < 0 || len(calls.Stack) == 1 && !calls.crashed && !calls.announced && calls.Stack[0].Symbol != "" {
		return true
	}
	severity := calls.judge(top)
	if severity != lint.Off {
		flagStack(s, calls, top, severity)
		return true
	}
	s.Record.Reports++
	s.Benign(calls.lines[top].Whole(), "NVIDIA's "+apiOf(calls.Stack[top].Module)+" driver",
		"The driver keeps threads of its own, which spend most of their time waiting. Nothing here shows that this "+
			"thread failed.")
	return true
}

// judge says how sure it is that the driver, whose innermost frame is top, is where s failed.
func (s *callStack) judge(top int) lint.Severity {
	inner := s.Stack[:top]
	_, calledOut := inner.Caller()
	_, hasCaller := s.Stack.Caller(s.Stack[top].Module)
	cuda := apiOf(s.Stack[top].Module) == "CUDA"
	switch {
	case !s.crashed && (s.bystander || s.Stack[top].Dumped):
		return lint.Off
	case calledOut:
		return lint.Info
	case s.crashed || inner.Raises():
		return lint.Error
	case inner.Waits() && cuda && hasCaller:
		return lint.Info
	case inner.Waits(), top > 0 && !hasCaller:
		return lint.Off
	case s.announced:
		return lint.Error
	case cuda:
		return lint.Info // a thread that waits for the GPU spins in the CUDA driver
	}
	return lint.Warning
}

func flagStack(s *scan.Scanner, calls *callStack, top int, severity lint.Severity) {
	frame := calls.Stack[top]
	remark := slices.IndexFunc(calls.remarks, func(l logtext.Line) bool {
		return strings.Contains(l.S, "no symbols loaded")
	})
	if remark >= 0 {
		s.Benign(calls.remarks[remark].Whole(), "No symbols loaded", noSymbols)
	}
	file := frame.Module + ".dll"
	if strings.HasPrefix(frame.Module, "lib") {
		file = frame.Module + ".so"
	}
	c := driverFault(s, file, severity.String(), calls.lines[top].Span(frame.Start, frame.End), severity)
	if c == nil {
		return
	}
	i, ok := calls.Stack[top:].Caller(frame.Module, "opengl32", "d3d11", "d3d9", "libcudart")
	if ok {
		caller := calls.Stack[top+i]
		c.Relate(calls.lines[top+i].Span(caller.Start, caller.End), "the nearest caller outside the driver")
		c.Detail += fmt.Sprintf(" The nearest caller outside it is in %s.",
			markdown.Code(cmp.Or(caller.Module, caller.Symbol)))
	}
	if slices.ContainsFunc(calls.Stack, func(f Frame) bool {
		return logtext.HasAny(f.Symbol, "exit_handlers", "cxa_finalize", "LdrShutdownProcess", "onexit_table")
	}) {
		c.Explain("The process was exiting. A static or global object's destructor probably made this call after " +
			"the driver had shut down: release GPU resources before `main` returns.")
	}
	if remark >= 0 {
		c.Explain("%s", noSymbols)
	}
}

// driverFault records that a thread stopped in a module of a driver.
func driverFault(s *scan.Scanner, module, key string, span lint.Span, severity lint.Severity) *record.Cause {
	module = strings.ToLower(module)
	api := apiOf(module)
	rule := rules.DriverCrash
	if api == "OpenGL" {
		rule = rules.GlDriverCrash
	}
	c := s.Fault(rule, module+key, "", span)
	if c == nil {
		return nil
	}
	driver := fmt.Sprintf("NVIDIA's %s driver (%s)", api, module)
	advice := " The cause is often in what the program gave it earlier, such as a deleted buffer or a bad pointer."
	c.Severity = severity
	switch {
	case api == "kernel-mode":
		c.Say("Windows blames %s; the GPU probably hung, or the driver failed", driver)
		c.Explain("A kernel or shader that runs past the TDR time limit, unstable clocks or power, " +
			"and faults of the display driver all give this. Try a clean install of another driver version.")
	case severity == lint.Error:
		c.Say("the fault was raised inside %s; check what the program gave it", driver)
		c.Explain("The fault was raised inside %s.%s", markdown.Text(driver), advice)
	case severity == lint.Warning:
		c.Say("this thread stopped inside %s; if it crashed, check what the program gave it", driver)
		c.Explain("This thread stopped inside %s, probably on a fault.%s", markdown.Text(driver), advice)
	case api == "CUDA":
		c.Say("this thread is inside %s, probably waiting for the GPU", driver)
		c.Explain("Nothing here shows a crash. If the program hangs, a kernel is probably not finishing: look for " +
			"an endless loop, or a barrier or collective that not all reach. `cuda-gdb` shows where it is.")
	default:
		c.Say("this stack passes through %s, but stopped in other code", driver)
		c.Explain("The thread stopped in other code than %s, such as a debug callback, so start with the frames above.",
			markdown.Text(driver))
	}
	if api == "OpenGL" {
		c.Fixes = []lint.Fix{{
			Title: "Have the driver report bad calls as they are made (OpenGL 4.3)", Level: lint.Shown,
			Text: debugOutput,
		}}
	}
	return c
}
