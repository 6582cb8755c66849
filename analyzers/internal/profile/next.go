package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

const (
	traceCommand = "nsys profile --stats=true YOUR_APPLICATION"
	countCommand = "ncu --set full --import-source yes%s -o kernel YOUR_APPLICATION"
)

var identifier = lazy.New(`^\w+$`)

// next returns the measurement that would say the most, and its command.
func (s *Summary) next(r *Run) (text, command string) {
	unplaced := slices.ContainsFunc(s.Causes, func(c Cause) bool {
		return c.Bottleneck == HostBound && c.Places == nil
	})
	// ncu runs each kernel alone, which one that waits for other ranks cannot do.
	first := slices.IndexFunc(s.Kernels, func(k KernelTime) bool { return !k.Collective })
	switch {
	case unplaced && r.Tool == PyTorch:
		return "Record Python's frames, to see which function the host is in.",
			"torch.profiler.profile(with_stack=True)"
	case unplaced:
		return "Put NVTX ranges around the host's work, to see which part it is in.",
			"nsys profile --trace=cuda,nvtx --export=sqlite YOUR_APPLICATION"
	case len(s.Causes) > 0:
		return "Make the first change, profile again, and compare the two runs.", "warplint profile BEFORE AFTER"
	case first < 0, r.Timeline != nil && r.Tool != Systems && r.Timeline.account().isMostlyIdle():
		return "Trace the whole program, with all of its processes.", traceCommand
	case r.Timeline != nil && r.Timeline.account().steps == 0 && r.Tool == PyTorch:
		return "Profile several steps after a warm-up, and call step() on the profiler after each.",
			"torch.profiler.profile(schedule=torch.profiler.schedule(wait=1, warmup=2, active=5), with_stack=True)"
	}
	top := s.Kernels[first]
	_, counted := top.mean(IdealSectors)
	counted = counted || len(top.launches) > 0 && top.launches[0].CountsSource
	if counted && top.HasLimits {
		return "Trace the whole program, to see how much of its time these kernels are.", traceCommand
	}
	filter := ""
	name := top.Short[strings.LastIndexByte(top.Short, ':')+1:]
	if identifier.MatchString(name) {
		filter = " --kernel-name " + name + " --launch-count 3"
	}
	return fmt.Sprintf("Measure the costliest kernel, %s, against the GPU's limits.", shorten(top.Short)),
		fmt.Sprintf(countCommand, filter)
}
