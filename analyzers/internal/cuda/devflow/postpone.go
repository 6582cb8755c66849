package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/runcost"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	// costlySteps is the work, over all launches of one kernel, that would be felt in a keystroke.
	costlySteps = 30_000
	// keySteps is the work that a key may cause in kernels outside its focus.
	keySteps = 6000
)

// A workload is a kernel's first launch, and the number of those that differ.
type workload struct {
	first    *hostflow.Call
	launches int
}

// Outside returns the outdated kernels that a key with this focus has no time for. The cheapest of those that run
// the edited code is not among them.
func (r *Runs) Outside(focus *lint.Focus) map[*sema.Func]bool {
	if focus == nil {
		return nil
	}
	outdated := runcost.Costs{}
	for kernel, steps := range r.costs {
		if r.traces[start{kernel, r.workloadOf(kernel).first}] == nil {
			outdated[kernel] = steps
		}
	}
	kernels := outdated.Cheapest()
	i := slices.IndexFunc(kernels, func(kernel *sema.Func) bool { return r.touched[kernel] })
	if i >= 0 {
		delete(outdated, kernels[i])
	}
	return outdated.Beyond(keySteps, r.file.Info, focus)
}

// isPostponed reports whether the run for a launch, which may be nil, is left out for now.
func (r *Runs) isPostponed(kernel *sema.Func, launch *hostflow.Call) bool {
	if r.traces[start{kernel, launch}] != nil {
		return false
	}
	if r.PostponeKernel != nil && r.PostponeKernel(kernel) {
		return true
	}
	if r.PostponeLaunch == nil {
		return false
	}
	w := r.workloadOf(kernel)
	if w.first == nil || w.first == launch {
		return false
	}
	return originOf(r.run(kernel, w.first)).steps*w.launches > costlySteps && r.PostponeLaunch()
}

func (r *Runs) workloadOf(kernel *sema.Func) workload {
	if r.workloads == nil {
		r.workloads = map[*sema.Func]workload{}
		_, launches := r.distinct()
		for key := range r.first {
			if len(launches[key.kernel]) > 0 {
				r.workloads[key.kernel] = workload{launches[key.kernel][0], r.workloads[key.kernel].launches + 1}
			}
		}
	}
	return r.workloads[kernel]
}
