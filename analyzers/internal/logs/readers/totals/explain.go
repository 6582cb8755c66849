package totals

import (
	"fmt"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// explainColumn returns Markdown about the column that a word of a header names, or "".
func explainColumn(word string) string {
	meaning := map[string]string{
		"Time": "The total of all the row's calls. As a percentage it is the row's share of its own section, " +
			"not of the run.",
		"Calls": "How many launches, copies or calls the row totals.",
		"Avg":   "The mean time of one call. A first call that sets things up can raise it far above the usual.",
		"Med":   "The median time of one call, which a slow first call does not move.",
		"Min":   "The time of the fastest call.",
		"Max": "The time of the slowest call. Where it is nearly the total, one call did something special, " +
			"such as creating the context.",
		"StdDev":   "How much the calls' times vary.",
		"Duration": "How long this one kernel or copy ran on the GPU.",
		"Regs": "Registers for each thread. With the block's size, they limit how many blocks share a " +
			"multiprocessor.",
		"SSMem": "Shared memory that the kernel declares, for each block.",
		"DSMem": "Shared memory that the launch asks for, for each block.",
		"Self":  "The time in this row itself, without the operators that it calls. Only these columns add up.",
		"total": "The time in this row and all that it calls, so that nested rows count twice.",
	}
	for alias, name := range map[string]string{
		"Instances": "Calls", "Count": "Calls", "Average": "Avg", "Minimum": "Min", "Maximum": "Max",
	} {
		meaning[alias] = meaning[name]
	}
	if meaning[word] == "" {
		return ""
	}
	return "**" + word + "**\n\n" + meaning[word] +
		" Work on the GPU and calls on the host overlap, so do not add them up."
}

// leastContextTime is well below what creating a context takes, and far above an ordinary call.
const leastContextTime = 10 * time.Millisecond

// Explain returns Markdown about row i.
func (t *Table) Explain(i int) string {
	r := t.Rows[i]
	text := fmt.Sprintf("**%s**\n\n%s", markdown.Text(r.Name), numbers(r))
	switch r.Kind {
	case profile.Kernel, profile.Copy, profile.Migration, profile.Activity:
		return text + "\n\n" + explainActivity(r)
	case profile.Operator:
		return text + "\n\nThis is the host's time in the operator itself. The work that it launched took " +
			figure.Duration(r.OnGPU) + " on the GPU."
	case profile.API:
		return text + "\n\n" + t.explainCall(r)
	}
	return text
}

func numbers(r Row) string {
	share := ""
	if r.Section != "" {
		share = fmt.Sprintf(", %.2f%% of the time in %s", r.Percent, markdown.Text(r.Section))
	}
	if r.Calls == 1 {
		return fmt.Sprintf("One call took %s%s.", figure.Duration(r.Time), share)
	}
	text := fmt.Sprintf("%s calls took %s%s: %s on average", figure.Grouped(r.Calls), figure.Duration(r.Time), share,
		figure.Duration(r.Average()))
	if r.Max == 0 {
		return text + "."
	}
	return text + fmt.Sprintf(", and from %s to %s.", figure.Duration(r.Min), figure.Duration(r.Max))
}

func explainActivity(r Row) string {
	switch r.Kind {
	case profile.Copy:
		way := "from the device to the host"
		if strings.Contains(r.Name, "HtoD") || strings.Contains(r.Name, "Host-to") {
			way = "from the host to the device"
		}
		return "This is the time spent copying " + way + ". What the host waited is under API calls."
	case profile.Migration:
		return "These are pages of managed memory that the driver moved, on a page fault or a prefetch."
	case profile.Activity:
		return "This is work that CUDA did on the GPU for an API call, not one of the program's kernels."
	}
	return "This is the time that the kernel ran on the GPU. It leaves out the launch, and any wait in the queue."
}

func (t *Table) explainCall(r Row) string {
	name := strings.TrimPrefix(strings.TrimPrefix(r.Name, "cuda"), "cu")
	switch {
	case strings.HasSuffix(name, "Synchronize"):
		return "This is the host waiting for the GPU to finish, not a cost of the call itself." + t.comparedToGPU()
	case t.paidForContext(r):
		text := "This call most likely paid for creating the CUDA context, which the first call that needs one does " +
			"once in each process."
		if r.Calls > 1 {
			text = fmt.Sprintf("The slowest call took %s, %.1f%% of the row. It most likely paid for creating the "+
				"CUDA context, "+
				"which the first call that needs one does once in each process. The rest took %s in all.",
				figure.Duration(r.Max), 100*min(r.Max.Seconds()/r.Time.Seconds(), 1),
				figure.Duration(max(r.Time-r.Max, 0)))
		}
		return text + " To time that apart, call `cudaFree(0)` first."
	case strings.HasPrefix(name, "Memcpy") && !strings.Contains(name, "Async"):
		return "A blocking copy can wait for earlier GPU work before it starts, so this may be more than the " +
			"copying. " +
			"The copies themselves are the `[CUDA memcpy …]` rows."
	case strings.HasPrefix(name, "Launch"):
		return "This is the host's time to queue kernels. It does not normally include their run on the GPU."
	case name == "Free":
		return "`cudaFree` can wait for the GPU to finish its work, so this may be more than the freeing."
	case name == "DeviceReset" || name == "DevicePrimaryCtxRelease":
		return "This call can tear down the CUDA context, as is usual at the end of a program."
	}
	return "This is time on the host, inside the call."
}

func (t *Table) gpuTime() time.Duration { return t.Run().BusyTime() }

func (t *Table) comparedToGPU() string {
	if t.gpuTime() == 0 {
		return ""
	}
	return fmt.Sprintf(" The GPU activities listed here took %s; to wait less, speed those up.",
		figure.Duration(t.gpuTime()))
}

// paidForContext reports whether one call makes up nearly all of r, and no other
// call that could have created the context was slower.
func (t *Table) paidForContext(r Row) bool {
	if !t.mayCreateContext(r) || r.Max < leastContextTime || r.Max < r.Time/10*9 {
		return false
	}
	for _, other := range t.Rows {
		if other.Max > r.Max && t.mayCreateContext(other) {
			return false
		}
	}
	return true
}

func (t *Table) mayCreateContext(r Row) bool {
	if r.Name == "cudaFree" { // which also waits, but for no longer than the GPU works
		return t.gpuTime() > 0 && r.Max > 2*t.gpuTime()
	}
	for _, prefix := range []string{
		"cudaMalloc", "cudaHostAlloc", "cudaEventCreate", "cudaStreamCreate", "cudaSetDevice", "cudaMemGetInfo",
		"cuCtxCreate", "cuDevicePrimaryCtxRetain",
	} {
		if r.Kind == profile.API && strings.HasPrefix(r.Name, prefix) {
			return true
		}
	}
	return false
}
