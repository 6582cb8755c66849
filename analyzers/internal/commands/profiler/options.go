package profiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// An Ownership says how surely an option among the application's arguments is the tool's.
type Ownership uint8

// The degrees of ownership.
const (
	// Common is a name that many programs take, such as -o.
	Common Ownership = iota
	// Likely is a name, or a name and a value, that is the tool's as a rule, though a benchmark could take it too.
	Likely
	// Certain is a name that makes sense only for the tool.
	Certain
)

// An optionSpec describes one of the options that a tool's help lists in CUDA 12.9.
type optionSpec struct {
	valued bool
	owned  Ownership
}

var sanitizerOptions = optionTable(map[optionSpec]string{
	{true, Certain}: `--check-api-memory-access --destroy-on-device-error --racecheck-detect-level --racecheck-report
		--track-stream-ordered-races`,
	{true, Likely}: `--check-device-heap --error-exitcode --leak-check --print-limit --report-api-errors
		--require-cuda-init --show-backtrace --target-processes`,
	{false, Likely}: `--force-blocking-launches --generate-coredump --track-unused-memory`,
	{true, Common}: `-c -s --binary-patching --check-exit-code --coredump-name --demangle --filter --kernel-name
		--kernel-name-exclude --kernel-regex --language --launch-count --launch-skip --launch-timeout --log-file --mode
		--num-callers-device --num-callers-host --num-cuda-barriers --nvtx --padding --port --prefix --print-level
		--read --save --strip-paths --suppressions --target-processes-filter --tool`,
	{false, Common}: `-h -q -v --help --kill --quiet --version --xml`,
})

// memcheckOptions adds the options that compute-sanitizer lacks, or takes without a value.
func memcheckOptions() map[string]optionSpec {
	table := maps.Clone(sanitizerOptions)
	maps.Copy(table, optionTable(map[optionSpec]string{
		{true, Likely}: `--check-deprecated-instr --force-blocking-launches --track-unused-memory`,
		{true, Common}: `--flush-to-disk`,
	}))
	return table
}

// options holds each tool's options by name.
var options = map[string]map[string]optionSpec{
	Nvprof: optionTable(map[optionSpec]string{
		{true, Certain}: `--device-cdp-buffer-size --event-collection-mode --kernel-latency-timestamps
			--openacc-summary-mode --pc-sampling-period --profile-api-trace --profiling-semaphore-pool-size
			--skip-kernel-replay-save-restore --source-level-analysis --unified-memory-profiling`,
		{false, Certain}: `--print-api-summary --print-api-trace --print-dependency-analysis-trace --print-gpu-summary
			--print-gpu-trace --print-openacc-constructs --print-openacc-summary --print-openacc-trace
			--print-openmp-summary --print-summary-per-gpu --profile-child-processes`,
		{true, Likely}: `--annotate-mpi --continuous-sampling-interval --cpu-thread-tracing --normalized-time-unit
			--openacc-profiling --openmp-profiling --profile-from-start`,
		{false, Likely}: `--analysis-metrics --print-nvlink-topology --print-pci-topology`,
		{true, Common}: `-a -e -i -m -o -t -u --aggregate-mode --concurrent-kernels --context-name --cpu-profiling
			--cpu-profiling-explain-ccff --cpu-profiling-frequency --cpu-profiling-max-depth --cpu-profiling-mode
			--cpu-profiling-percentage-threshold --cpu-profiling-scope --cpu-profiling-show-ccff
			--cpu-profiling-show-library --cpu-profiling-thread-mode --cpu-profiling-unwind-stack --demangling
			--device-buffer-size --devices --events --export-profile --import-profile --kernels --log-file --metrics
			--process-name --replay-mode --stream-name --system-profiling --timeout --trace
			--track-memory-allocations`,
		{false, Common}: `-f -h -s -V --csv --dependency-analysis --force-overwrite --help --print-summary
			--profile-all-processes --query-events --query-metrics --quiet --version`,
	}),
	Nsys: optionTable(map[optionSpec]string{
		{true, Certain}: `--cpuctxsw --cuda-um-cpu-page-faults --cuda-um-gpu-page-faults --cudabacktrace
			--osrt-threshold --trace-fork-before-exec`,
		{true, Likely}: `--capture-range --capture-range-end --cuda-graph-trace --cuda-memory-usage --gpu-metrics-device
			--gpu-metrics-devices --gpu-metrics-frequency --nvtx-capture --python-backtrace --python-sampling`,
		{true, Common}: `-b -c -d -e -f -n -o -p -s -t -w -x -y --backtrace --cuda-flush-interval --delay --duration
			--env-var --export --force-overwrite --gpuctxsw --kill --mpi-impl --nic-metrics --output --run-as --sample
			--session --session-new --show-output --stats --stop-on-exit --trace --wait`,
	}),
	Ncu: optionTable(map[optionSpec]string{
		{true, Certain}: `--kernel-name-base --launch-skip-before-match`,
		{true, Likely}: `--cache-control --clock-control --import-source --kernel-id --launch-count --launch-skip
			--nvtx-exclude --nvtx-include --print-details --profile-from-start --replay-mode --target-processes`,
		{true, Common}: `-c -i -k -o -p -s --app-replay-match --app-replay-mode --apply-rules --devices --export
			--graph-profiling --import --kernel-name --kernel-regex --kill --log-file --metrics --mode --page
			--print-kernel-base --print-source --print-summary --print-units --rule --section --section-folder --set
			--source-folders --target-processes-filter`,
		{false, Common}: `-f -h -v --call-stack --csv --force-overwrite --help --nvtx --open-in-ui --print-fp --quiet
			--verbose --version`,
	}),
	Sanitizer: sanitizerOptions,
	Memcheck:  memcheckOptions(),
}

func optionTable(lists map[optionSpec]string) map[string]optionSpec {
	table := map[string]optionSpec{}
	for spec, names := range lists {
		for name := range strings.FieldsSeq(names) {
			table[name] = spec
		}
	}
	return table
}

// shortNames gives the short name of each option that has two.
var shortNames = map[string]string{
	"nvprof --export-profile": "-o", "nvprof --force-overwrite": "-f", "nvprof --source-level-analysis": "-a",
	"nsys --trace": "-t", "nsys --force-overwrite": "-f", "nsys --output": "-o", "nsys --capture-range": "-c",
	"nsys --sample": "-s", "nsys --duration": "-d", "nsys --delay": "-y", "nsys --backtrace": "-b",
	"ncu --launch-count": "-c", "ncu --launch-skip": "-s", "ncu --kernel-name": "-k", "ncu --export": "-o",
	"ncu --force-overwrite": "-f",
}

// likelyValues holds values that make an option with a common name likely to be the tool's.
var likelyValues = map[string]string{
	"nsys --stats": "true", "nsys --trace": "cuda nvtx osrt", "nsys -t": "nvtx osrt", "nsys --force-overwrite": "true",
	"ncu --set":                "full roofline detailed",
	"ncu --section":            "SpeedOfLight Occupancy LaunchStats MemoryWorkloadAnalysis SourceCounters",
	"compute-sanitizer --tool": "memcheck racecheck initcheck synccheck",
	"cuda-memcheck --tool":     "memcheck racecheck initcheck synccheck",
}

// Ownership says how surely o, which is one of the tool's options by name, was meant for the tool.
func (inv *Invocation) Ownership(o Option) Ownership {
	name := o.Name()
	value, _ := o.Value()
	tells := func(item string) bool {
		if name != "--metrics" {
			return slices.Contains(strings.Fields(likelyValues[inv.Tool+" "+name]), item)
		}
		if inv.Tool == Nvprof {
			return catalog.IsNvprofMetric(item) && strings.Contains(item, "_")
		}
		return inv.Tool == Ncu && strings.Contains(item, "__")
	}
	if slices.ContainsFunc(strings.Split(value, ","), tells) {
		return Likely
	}
	return options[inv.Tool][name].owned
}
