package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A toolRun is a run of a tool, with the command that the log quotes for it, if any.
type toolRun struct {
	run
	typed *profiler.Invocation
}

// runOf returns the run of tool that printed f's line. Pid is the process id in its prefix, if any.
func (r *report) runOf(f *lint.Finding, tool, pid string) toolRun {
	found, certain := r.announced(f.Span.Start, pid)
	if found.tool != tool {
		found = run{}
	}
	t := toolRun{run: found}
	t.tool = tool
	parse := func(cmd *cmdline.Command) bool { _, ok := profiler.ParseAs(cmd, tool); return ok }
	if cmd := r.typedFor(f.Span.Start, parse); cmd != nil && !certain && cmd.Span().Start < f.Span.Start &&
		(cmd.Span().Start >= found.span.Start || len(found.app) == 0) {
		inv, _ := profiler.ParseAs(cmd, tool)
		t.app, t.windows, t.typed = cmdline.Texts(inv.App), inv.Dialect != cmdline.POSIX, inv
	} else if cmd := r.typedFor(f.Span.Start, func(cmd *cmdline.Command) bool {
		return t.startedBy(cmd) != nil
	}); cmd != nil {
		t.typed = t.startedBy(cmd)
	}
	return t
}

// startedBy returns cmd's invocation of the tool if it runs t's application, or nil.
func (t toolRun) startedBy(cmd *cmdline.Command) *profiler.Invocation {
	if inv, ok := profiler.ParseAs(cmd, t.tool); ok && cmdline.SameProgram(t.app, cmdline.Texts(inv.App)) {
		return inv
	}
	return nil
}

// option returns the value of an option in the quoted command, if that is above f and has it.
func (t toolRun) option(f *lint.Finding, names ...string) (string, bool) {
	if t.typed == nil || t.typed.Span().Start > f.Span.Start { // a command further down answers the message
		return "", false
	}
	o, ok := t.typed.Option(names...)
	if !ok {
		return "", false
	}
	value, _ := o.Value()
	return value, true
}

// editRun offers to edit each command that starts t, and reports whether there is any.
// Where the log does not say what was run, any command of the tool may be the one.
func (r *report) editRun(f *lint.Finding, t toolRun, title string, edit func(*profiler.Invocation) []lint.Edit) bool {
	var typed *cmdline.Command
	if t.typed != nil {
		typed = t.typed.Command
	}
	return r.offerEdits(f, title, typed, func(cmd *cmdline.Command) []lint.Edit {
		if inv, ok := profiler.ParseAs(cmd, t.tool); ok && len(inv.App) > 0 &&
			(len(t.app) == 0 && t.tool != profiler.Nvprof || t.startedBy(cmd) != nil) {
			return edit(inv)
		}
		return nil
	})
}

// adviseSanitizer says how to find a faulting kernel, unless the log is the sanitizer's own.
func (r *report) adviseSanitizer(f *lint.Finding) {
	found, _ := r.announced(f.Span.Start, "")
	if f.Rule != kernelFaulted || found.tool == profiler.Sanitizer || found.tool == profiler.Memcheck {
		return
	}
	f.Remedy = "Run under `compute-sanitizer` to get the line in the kernel, " +
		"or with `CUDA_LAUNCH_BLOCKING=1` to have the guilty launch report it."
	show(f, "Build with -lineinfo, and find the faulting line", found.command(profiler.Sanitizer))
}

func adviseFullPath(r *report, f *lint.Finding, m message) {
	tool := cmp.Or(strings.Trim(m.holes["tool"], "' "), profiler.Nvprof)
	fullPath := func(cmd *cmdline.Command) []lint.Edit { return commands.FullPath(cmd, tool) }
	if !r.offerEdit(f, "Give sudo the full path of "+tool, fullPath) {
		show(f, "Let your own shell find "+tool, run{}.command("sudo", commands.Located(tool)))
	}
}

// adviseRetiredTool translates the command of nvprof or cuda-memcheck.
func adviseRetiredTool(r *report, f *lint.Finding, m message) {
	t := r.runOf(f, when(strings.Contains(strings.ToLower(m.line), "memcheck"), profiler.Memcheck, profiler.Nvprof),
		pidOf(m.line))
	gpu, _ := r.gpu(f)
	if t.typed != nil {
		f.Detail += commands.DescribeLosses(t.typed.Translate(gpu.Number))
	}
	translate := func(cmd *cmdline.Command) []lint.Edit {
		if inv, ok := profiler.ParseAs(cmd, t.tool); ok && (len(t.app) == 0 || t.startedBy(cmd) != nil) {
			return inv.Translate(gpu.Number).Edits
		}
		return nil
	}
	switch {
	case r.offerEdit(f, "Translate the "+t.tool+" command", translate):
	case t.tool == profiler.Memcheck:
		show(f, "Use its successor", t.command(profiler.Sanitizer))
	default:
		show(f, "For a timeline and a summary", t.command("nsys profile --stats=true"))
		show(f, "For a kernel's metrics", t.command("ncu --set full"))
	}
}

var listedKernel = lazy.New(`(?:^|[ >:])\d+\. ([^\s(]+)`)

// adviseNothingProfiled looks in the quoted command for the reason that a profile is empty.
func adviseNothingProfiled(r *report, f *lint.Finding, m message) {
	tool := profiler.Nvprof
	if strings.Contains(m.line, "==WARNING==") {
		tool = profiler.Ncu
	} else if f.Rule.ID == "profile-empty" && !strings.Contains(m.line, "profiled") {
		tool = profiler.Nsys
	}
	t := r.runOf(f, tool, "")
	start, _ := t.option(f, "--profile-from-start")
	capture, _ := t.option(f, "--capture-range", "-c")
	filter, filtered := t.option(f, "-k", "--kernel-name", "--kernel-regex")
	var available []string
	for _, line := range m.below {
		if name := listedKernel.FindStringSubmatch(line); name != nil && m.mentions("available kernels") {
			available = append(available, name[1])
		}
	}
	switch {
	case start == "off" || start == "no" || tool == profiler.Nsys && capture == "cudaProfilerApi":
		f.Message = "nothing was recorded: the command waits for cudaProfilerStart, which the program probably " +
			"never called"
		f.Detail = "Call `cudaProfilerStart()` (in PyTorch, `torch.cuda.profiler.start()`) " +
			"in the process that uses the GPU, or drop the option."
		r.editRun(f, t, "Profile from the start", func(inv *profiler.Invocation) []lint.Edit {
			o, _ := inv.Option("--profile-from-start", "--capture-range", when(tool == profiler.Nsys, "-c", ""))
			edits, _ := inv.Remove(o)
			return edits
		})
	case filtered && slices.Contains(available, filter):
		f.Message = "no kernel was profiled in this run; the program launched " +
			holeText("", strings.Join(available, ", "))
		f.Detail = mayBeEdited("names one of them") + " Otherwise check its other filters, such as `--launch-skip`."
	case filtered && len(available) > 0:
		r.suggestKernel(f, t, filter, available)
	case len(available) > 0:
		f.Message = "no kernel matched ncu's filter; the program launched " +
			holeText("", strings.Join(available, ", "))
	}
}

func (r *report) suggestKernel(f *lint.Finding, t toolRun, filter string, available []string) {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(holeText("", s), "_", "")) }
	distance := func(name string) int {
		return when(strings.Contains(plain(name), plain(filter)), 0,
			levenshtein.ComputeDistance(plain(filter), plain(name)))
	}
	nearest := slices.MinFunc(available, func(a, b string) int { return distance(a) - distance(b) })
	f.Message = fmt.Sprintf("no kernel is named %s", holeText("", filter))
	if distance(nearest) > len(filter)/2 || !cmdline.IsName(nearest) {
		return
	}
	f.Message += "; did you mean " + nearest + "?"
	f.Detail = "`--kernel-name` must match the whole name, case included, unless it starts with `regex:`."
	f.Remedy = "Pass " + markdown.Code(nearest) + ", or a pattern."
	r.editRun(f, t, "Profile "+nearest, func(inv *profiler.Invocation) []lint.Edit {
		if o, ok := inv.Option("-k", "--kernel-name"); ok {
			if value, _ := o.Value(); value == filter {
				return []lint.Edit{inv.SetValue(o, nearest)}
			}
		}
		return nil
	})
}
