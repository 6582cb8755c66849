package logs

import (
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func adviseUnifiedFailure(r *report, f *lint.Finding, m message) {
	t := r.runOf(f, profiler.Nvprof, pidOf(m.line))
	if r.turnOffUnifiedMemory(f, t) {
		return
	}
	f.Message = "unified-memory profiling failed, so this run gave no profile"
	f.Detail = mayBeEdited("has `--unified-memory-profiling off`") + " Otherwise try it with more privileges."
	if t.windows {
		show(f, "Run this as an administrator", t.command("nvprof", profiler.UnifiedMemory, profiler.Off))
	} else {
		show(f, "Run it as root", t.command("sudo", commands.Located("nvprof"), profiler.UnifiedMemory, profiler.Off))
	}
}

func adviseUnifiedOff(r *report, f *lint.Finding, m message) {
	r.turnOffUnifiedMemory(f, r.runOf(f, profiler.Nvprof, pidOf(m.line)))
}

func adviseOneGPU(r *report, f *lint.Finding, m message) {
	t := r.runOf(f, profiler.Nvprof, pidOf(m.line))
	r.turnOffUnifiedMemory(f, t)
	if t.windows {
		show(f, "With several GPUs, expose only one (in cmd.exe)", t.command("set CUDA_VISIBLE_DEVICES=0\nnvprof"))
	} else {
		show(f, "With several GPUs, expose only one", t.command("CUDA_VISIBLE_DEVICES=0", "nvprof"))
	}
}

func adviseCrash(r *report, f *lint.Finding, m message) {
	if t := r.runOf(f, profiler.Nvprof, pidOf(m.line)); !r.turnOffUnifiedMemory(f, t) {
		f.Detail = mayBeEdited("has `--unified-memory-profiling off`") + " Otherwise look for the fault in the program."
		show(f, "Run it in a debugger", t.command("gdb", "--args"))
	}
}

// turnOffUnifiedMemory offers t's command with unified-memory profiling off. It
// returns false if the quoted command has it off.
func (r *report) turnOffUnifiedMemory(f *lint.Finding, t toolRun) bool {
	if value, _ := t.option(f, profiler.UnifiedMemory); value == profiler.Off {
		return false
	}
	if !r.editRun(f, t, "Add --unified-memory-profiling off", (*profiler.Invocation).TurnOffUnifiedMemory) {
		show(f, "Run this, with any other options that you gave nvprof",
			t.command("nvprof", profiler.UnifiedMemory, profiler.Off))
	}
	return true
}
