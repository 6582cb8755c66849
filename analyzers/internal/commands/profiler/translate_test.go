package profiler

import (
	"strings"
	"testing"
)

func TestTranslate(t *testing.T) {
	const (
		nsys   = "nsys profile --stats=true "
		ipc    = "--metrics smsp__inst_executed.avg.per_cycle_active"
		ranges = "--capture-range=cudaProfilerApi --capture-range-end=repeat"
		none   = ""
	)
	for command, want := range map[string]string{
		"nvprof --profile-from-start off":            nsys + ranges,
		"nvprof --profile-from-start on -t 5":        nsys + "--duration 5",
		"nvprof --profile-from-start $START":         none,
		"nvprof --trace gpu --annotate-mpi mpich":    nsys + "--trace=cuda,nvtx,mpi",
		"nvprof --cpu-profiling off":                 nsys + "--sample=none",
		"nvprof --track-memory-allocations on":       nsys + "--cuda-memory-usage=true",
		"nvprof -o a -o b":                           none,
		"nvprof -m ipc --metrics inst_executed,ipc":  "ncu " + ipc + ",smsp__inst_executed.sum",
		"nvprof --kernels a -m ipc --kernels b -m x": none,
		"nvprof -m ipc --devices 1 -m inst_issued":   none,
		"nvprof --kernels ::gemm:2 -m ipc":           "ncu --kernel-id ::regex:gemm:2 " + ipc,
		"nvprof --kernels :::2 -m ipc":               "ncu --kernel-id :::2 " + ipc,
		"nvprof --kernels 'a|b' -m ipc":              "ncu --kernel-name regex:a|b " + ipc,
		"nvprof --kernels $K -m ipc":                 none,
		"nvprof --devices all -m ipc":                "ncu " + ipc,
		"nvprof --replay-mode disabled -m ipc":       "ncu " + ipc,
		"nvprof --quiet --log-file %1 -m ipc":        "ncu --log-file stdout " + ipc,
		"nvprof --demangling off -m ipc":             "ncu --print-kernel-base mangled " + ipc,
		"nvprof --events warps_launched":             none,
		"nvprof -m local_hit_rate":                   none,
		"cuda-memcheck --filter kns=gemm":            "compute-sanitizer --kernel-name kns=gemm",
		"cuda-memcheck --track-unused-memory yes":    "compute-sanitizer --track-unused-memory",
	} {
		got := strings.Join(translate(command+" ./app"), " ")
		got = strings.TrimSuffix(got, " ./app")
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}
