package listed

import (
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

func adviseUnifiedFailure(cx *record.Context, f *lint.Finding, m message) {
	t := advice.RunOf(cx, f, profiler.Nvprof, pidOf(m.nearby.Line))
	if turnOffUnifiedMemory(cx, f, t) {
		return
	}
	f.Message = "unified-memory profiling failed, so this run gave no profile"
	f.Detail = advice.MayBeEdited("has `--unified-memory-profiling off`") + " Otherwise try it with more privileges."
	if t.Run.Windows {
		advice.Show(f, "Run this as an administrator", t.Run.Command("nvprof", profiler.UnifiedMemory, profiler.Off))
	} else {
		advice.Show(f, "Run it as root",
			t.Run.Command("sudo", commands.Located("nvprof"), profiler.UnifiedMemory, profiler.Off))
	}
}

func adviseUnifiedOff(cx *record.Context, f *lint.Finding, m message) {
	turnOffUnifiedMemory(cx, f, advice.RunOf(cx, f, profiler.Nvprof, pidOf(m.nearby.Line)))
}

func adviseOneGPU(cx *record.Context, f *lint.Finding, m message) {
	t := advice.RunOf(cx, f, profiler.Nvprof, pidOf(m.nearby.Line))
	turnOffUnifiedMemory(cx, f, t)
	if t.Run.Windows {
		advice.Show(f, "With several GPUs, expose only one (in cmd.exe)",
			t.Run.Command("set CUDA_VISIBLE_DEVICES=0\nnvprof"))
	} else {
		advice.Show(f, "With several GPUs, expose only one", t.Run.Command("CUDA_VISIBLE_DEVICES=0", "nvprof"))
	}
}

func adviseCrash(cx *record.Context, f *lint.Finding, m message) {
	t := advice.RunOf(cx, f, profiler.Nvprof, pidOf(m.nearby.Line))
	if !turnOffUnifiedMemory(cx, f, t) {
		f.Detail = advice.MayBeEdited("has `--unified-memory-profiling off`") +
			" Otherwise look for the fault in the program."
		advice.Show(f, "Run it in a debugger", t.Run.Command("gdb", "--args"))
	}
}

// turnOffUnifiedMemory offers t's command with unified-memory profiling off. It
// returns false if the quoted command has it off.
func turnOffUnifiedMemory(cx *record.Context, f *lint.Finding, t advice.ToolRun) bool {
	value, _ := t.Option(f, profiler.UnifiedMemory)
	if value == profiler.Off {
		return false
	}
	if !advice.EditRun(cx, f, t, "Add --unified-memory-profiling off", (*profiler.Invocation).TurnOffUnifiedMemory) {
		advice.Show(f, "Run this, with any other options that you gave nvprof",
			t.Run.Command("nvprof", profiler.UnifiedMemory, profiler.Off))
	}
	return true
}
