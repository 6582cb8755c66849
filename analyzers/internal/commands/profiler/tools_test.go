package profiler

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// runTool runs one of NVIDIA's tools, which need no GPU to read their options, and returns what it prints.
func runTool(t *testing.T, tool string, args ...string) string {
	t.Helper()
	prefix := os.Getenv("WARPLINT_PROFILERS")
	if prefix == "" {
		t.Skip("set WARPLINT_PROFILERS to a conda prefix with nsight-compute and cuda-sanitizer-api")
	}
	pattern := filepath.Join("bin", tool)
	if tool == Nsys {
		pattern = "nsight-compute-*/host/target-linux-*/nsys"
	}
	paths, _ := filepath.Glob(filepath.Join(prefix, pattern))
	if len(paths) == 0 {
		t.Fatalf("%s has no %s", prefix, pattern)
	}
	cmd := exec.CommandContext(t.Context(), paths[0], args...)
	cmd.Dir = t.TempDir()
	out, _ := cmd.CombinedOutput() // most runs are meant to fail
	log, _ := os.ReadFile(filepath.Join(cmd.Dir, "out.log"))
	return string(out) + string(log)
}

// absent is the application of every command.
const absent = "./absent"

// afterOptions matches what ncu prints once it has accepted its options, with or without a driver.
var afterOptions = regexp.MustCompile(`.*(connect to the CUDA driver|returned an error code|No kernels were).*`)

// accepts reports whether a tool gets past its options. For nsys and the sanitizer, that shows
// as a search for the application. ncu checks some values later, so it is given one to run.
func accepts(t *testing.T, words []string) (output string, ok bool) {
	t.Helper()
	tool, args := words[0], words[1:]
	if tool == Ncu {
		output = runTool(t, tool, append(slices.Clone(args[:len(args)-1]), "/bin/true")...)
		return output, strings.TrimSpace(afterOptions.ReplaceAllString(output, "")) == ""
	}
	output = runTool(t, tool, args...)
	notFound := map[string]string{Nsys: "'./absent' not found", Sanitizer: "Target application doesn't exist"}
	return output, strings.Contains(output, notFound[tool])
}

func readCommand(text string) *cmdline.Command {
	return script.Read(&lint.Document{Path: "a.sh", Text: text}).Commands[0]
}

// translate returns the words of a command's translation, or none.
func translate(text string) []string {
	inv, _ := Parse(readCommand(text))
	edits := inv.Translate(0).Edits
	if edits == nil {
		return nil
	}
	slices.SortFunc(edits, func(a, b lint.Edit) int { return b.Span.Start - a.Span.Start })
	for _, e := range edits {
		text = text[:e.Span.Start] + e.NewText + text[e.Span.End:]
	}
	return cmdline.Texts(readCommand(text).Words)
}

// sampleValues holds the values that the retired tools' options take, where those are not "on" and "off".
var sampleValues = map[string]string{
	"-o": "run.%p.nvvp", "--export-profile": "run.nvvp", "-t": "5", "--timeout": "5", "-m": "ipc all",
	"--metrics": "ipc,gld_efficiency all", "-a": "global_access", "--source-level-analysis": "branch",
	"--devices": "0 0,1 all", "--kernels": "gemm 'gemm.*' ::gemm:2 :::2 1:7:gemm: '::a|b:1|2'",
	"--replay-mode": "disabled kernel application", "--log-file": "out.log %1 %2", "--trace": "gpu api gpu,api",
	"--annotate-mpi": "off openmpi mpich", UnifiedMemory: "off per-process-device",
}

// memcheckSamples holds each option of cuda-memcheck.
var memcheckSamples = []string{
	"--binary-patching no", "--check-api-memory-access no", "--check-deprecated-instr yes", "--check-device-heap no",
	"--demangle simple", "--destroy-on-device-error kernel", "--error-exitcode 3", "--flush-to-disk yes",
	"--filter kernel_name=a --filter kns=b", "--force-blocking-launches yes", "--force-blocking-launches no",
	"--language fortran", "--leak-check full", "--log-file out.log", "--prefix X", "--print-level info",
	"--print-limit 5", "--tool racecheck --racecheck-report all --racecheck-detect-level info",
	"--report-api-errors no", "--save records", "--show-backtrace host", "--tool initcheck --track-unused-memory yes",
	"--tool synccheck",
}

// sampleCommands gives each option of nvprof with each of its values, once and twice, for a trace and for metrics.
func sampleCommands() []string {
	var commands, all []string
	for _, name := range slices.Sorted(maps.Keys(options[Nvprof])) {
		values := []string{""}
		if options[Nvprof][name].valued {
			values = strings.Fields(cmp.Or(sampleValues[name], "on off"))
		}
		if name == "--query-metrics" {
			continue // it runs no application
		}
		for _, value := range values {
			option := name + " " + value
			commands = append(commands, "nvprof "+option+" "+option, "nvprof "+option+" -m ipc -m branch_efficiency")
		}
		repeats := shortNames[Nvprof+" "+name] != "" || name == "--timeout"
		if !repeats && !slices.Contains(counterOptions, name) && name != "--query-events" {
			all = append(all, name+" "+values[0])
		}
	}
	together := "nvprof " + strings.Join(all, " ")
	commands = append(commands, "nvprof --quiet -o run -m ipc")
	commands = append(commands, together, together+" -m ipc --analysis-metrics -a branch")
	for _, option := range memcheckSamples {
		commands = append(commands, "cuda-memcheck "+option)
	}
	return commands
}

func TestToolsAcceptTranslations(t *testing.T) {
	tried := map[string]bool{}
	for _, command := range sampleCommands() {
		words := translate(command + " " + absent)
		if words == nil {
			if !strings.Contains(command, " -e ") && !strings.Contains(command, "-events ") {
				t.Errorf("%s has no translation", command)
			}
			continue
		}
		line := strings.Join(words, " ")
		if tried[line] {
			continue
		}
		tried[line] = true
		output, ok := accepts(t, words)
		if !ok {
			t.Errorf("%s\nbecame %s\n%s", command, line, output)
		}
	}
	t.Logf("%d different commands", len(tried))
}

// TestToolsRefuse shows that the test above can fail.
func TestToolsRefuse(t *testing.T) {
	for _, command := range []string{
		"ncu --metrics a --metrics b", "ncu --devices all", "ncu --replay-mode disabled", "ncu --kernel-id ::",
		"ncu --quiet --log-file out.log", "ncu --set all", "nsys profile --trace=gpu", "nsys profile --csv",
		"nsys profile -o a -o b", "compute-sanitizer --binary-patching no", "compute-sanitizer --tool all",
	} {
		output, ok := accepts(t, append(strings.Fields(command), absent))
		if ok {
			t.Errorf("%s was accepted:\n%s", command, output)
		}
	}
}

func TestToolsHaveReports(t *testing.T) {
	help := runTool(t, Nsys, "stats", "--help-reports")
	for _, report := range nsysReports {
		if !strings.Contains(help, "  "+report) {
			t.Errorf("nsys has no report %s", report)
		}
	}
}

func TestToolsHaveMetrics(t *testing.T) {
	for architecture, chip := range map[int]string{
		75: "tu102", 80: "ga100", 86: "ga102", 89: "ad102", 90: "gh100", 100: "gb100", 103: "gb110", 120: "gb202",
		121: "gb20b",
	} {
		t.Run(chip, func(t *testing.T) {
			t.Parallel()
			checkMetrics(t, architecture, chip)
		})
	}
}

// checkMetrics checks that a chip has each metric that the catalog gives it, and none that the catalog denies it.
func checkMetrics(t *testing.T, architecture int, chip string) {
	base := func(metric string) string { return strings.Split(metric, ".")[0] }
	listed := runTool(t, Ncu, "--chips", chip, "--query-metrics")
	var metrics, bases []string
	for _, old := range catalog.NvprofMetrics() {
		metrics = appendNew(metrics, catalog.SuccessorsOf(old, architecture))
		for _, metric := range catalog.SuccessorsOf(old, 0) {
			now, _ := catalog.MetricOn(metric, architecture)
			has := strings.Contains(listed, "\n"+base(metric)+" ")
			if has != (now == metric) {
				t.Errorf("%s: listed = %t, but the catalog makes it %q", metric, has, now)
			}
		}
	}
	for _, metric := range metrics {
		bases = appendNew(bases, []string{base(metric)})
	}
	full := runTool(t, Ncu, "--chips", chip, "--query-metrics-mode", "suffix", "--metrics", strings.Join(bases, ","))
	for _, metric := range metrics {
		if !strings.Contains(full, "\n"+metric+" ") {
			t.Errorf("there is no %s", metric)
		}
	}
}
