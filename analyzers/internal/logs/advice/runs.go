package advice

import (
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
)

// A ToolRun is a run of a tool, with the command that the log quotes for it, if any.
type ToolRun struct {
	Run    record.Run
	Quoted *profiler.Invocation
}

// RunOf returns the run of tool that printed f's line. Pid is the process id in its prefix, if any.
func RunOf(cx *record.Context, f *lint.Finding, tool, pid string) ToolRun {
	found, certain := cx.Log.Record.Announced(f.Span.Start, pid)
	if found.Tool != tool {
		found = record.Run{}
	}
	t := ToolRun{Run: found}
	t.Run.Tool = tool
	parse := func(cmd *cmdline.Command) bool { _, ok := profiler.ParseAs(cmd, tool); return ok }
	cmd := QuotedFor(cx, f.Span.Start, parse)
	above := cmd != nil && cmd.Span().Start < f.Span.Start
	if above && !certain && (cmd.Span().Start >= found.Span.Start || len(found.App) == 0) {
		t.Quoted, _ = profiler.ParseAs(cmd, tool)
		t.Run.App = cmdline.Texts(t.Quoted.App)
		t.Run.Windows = t.Quoted.Call.Dialect != cmdline.POSIX
		return t
	}
	cmd = QuotedFor(cx, f.Span.Start, func(cmd *cmdline.Command) bool { return t.StartedBy(cmd) != nil })
	if cmd != nil {
		t.Quoted = t.StartedBy(cmd)
	}
	return t
}

// StartedBy returns cmd's invocation of the tool if it runs t's application, or nil.
func (t ToolRun) StartedBy(cmd *cmdline.Command) *profiler.Invocation {
	inv, ok := profiler.ParseAs(cmd, t.Run.Tool)
	if ok && cmdline.SameProgram(t.Run.App, cmdline.Texts(inv.App)) {
		return inv
	}
	return nil
}

// Option returns the value of an option in the quoted command, if that is above f and has it.
func (t ToolRun) Option(f *lint.Finding, names ...string) (string, bool) {
	if t.Quoted == nil || t.Quoted.Call.Span().Start > f.Span.Start { // a command further down answers the message
		return "", false
	}
	o, ok := t.Quoted.Option(names...)
	if !ok {
		return "", false
	}
	value, _ := o.Value()
	return value, true
}

// EditRun offers to edit each command that starts t, and reports whether there is any.
// Where the log does not say what was run, any command of the tool may be the one.
func EditRun(
	cx *record.Context, f *lint.Finding, t ToolRun, title string, edit func(*profiler.Invocation) []lint.Edit,
) bool {
	var typed *cmdline.Command
	if t.Quoted != nil {
		typed = t.Quoted.Call.Command
	}
	return OfferEdits(cx, f, title, typed, func(cmd *cmdline.Command) []lint.Edit {
		inv, ok := profiler.ParseAs(cmd, t.Run.Tool)
		if ok && len(inv.App) > 0 && (len(t.Run.App) == 0 && t.Run.Tool != profiler.Nvprof || t.StartedBy(cmd) != nil) {
			return edit(inv)
		}
		return nil
	})
}

// Sanitizer says how to find a faulting kernel, unless the log is the sanitizer's own.
func Sanitizer(cx *record.Context, f *lint.Finding) {
	found, _ := cx.Log.Record.Announced(f.Span.Start, "")
	if f.Rule != rules.KernelFaulted || found.Tool == profiler.Sanitizer || found.Tool == profiler.Memcheck {
		return
	}
	f.Remedy = "Run under `compute-sanitizer` to get the line in the kernel, " +
		"or with `CUDA_LAUNCH_BLOCKING=1` to have the guilty launch report it."
	Show(f, "Build with -lineinfo, and find the faulting line", found.Command(profiler.Sanitizer))
}
