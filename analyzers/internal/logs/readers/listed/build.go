package listed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// targetSuffix captures the "a" of sm_90a, or the "f" of compute_120f.
var targetSuffix = lazy.New(`\d([af]?)\W*$`)

// adviseRejectedTarget tells an architecture that is too old for the toolkit from one that is too new.
func adviseRejectedTarget(cx *record.Context, f *lint.Finding, m message) {
	a, ok := catalog.ArchitectureOf(advice.ParseArchitecture(m.holes["target"]))
	suffix := targetSuffix.FindStringSubmatch(m.holes["target"])
	if !ok || suffix == nil {
		return
	}
	target := fmt.Sprintf("sm_%d%s", a.Number, suffix[1])
	first, exists := a.FirstWith(suffix[1])
	toolkit := advice.Toolkit(cx, f)
	tooOld := !toolkit.IsZero() && toolkit.Compare(first) < 0
	switch {
	case !exists:
		f.Message = fmt.Sprintf("there is no target %s; use sm_%d", target, a.Number)
		f.Detail = "The suffix `a` exists from sm_90 on, and `f` from sm_100 on."
	// Without the toolkit's version, an architecture that was never dropped can only be too new.
	case tooOld || a.Removed.IsZero():
		f.Message = fmt.Sprintf("%s (%s) needs CUDA %s or newer, and this nvcc is older", target, a.Family, first)
		f.Detail = fmt.Sprintf("Upgrade the toolkit, or take `%d%s` out of the build's architectures. "+
			"`nvcc --version` shows whether an old nvcc comes first on `PATH`. "+
			"The GPU can also run the PTX of an earlier architecture that has no suffix.", a.Number, suffix[1])
		if !tooOld && !toolkit.IsZero() {
			f.Message = fmt.Sprintf("%s (%s) needs CUDA %s or newer, so the build probably ran an older nvcc than %s",
				target, a.Family, first, toolkit)
		}
	default:
		adviseDroppedTarget(cx, f, a, first)
	}
}

// adviseDroppedTarget explains an architecture that toolkits took from first on, until one dropped or renamed it.
func adviseDroppedTarget(cx *record.Context, f *lint.Finding, a catalog.Architecture, first lint.Version) {
	f.Message = commands.DescribeRemoval(a)
	f.Detail = fmt.Sprintf("Its oldest target is %s. Take `%d` out of the build, or use an older toolkit.",
		catalog.OldestTarget(a.Removed), a.Number)
	number, renamed := a.Renamed()
	if renamed {
		f.Detail = fmt.Sprintf("The GPU is still supported. Write `%d` in place of `%d`.", number, a.Number)
	}
	f.Detail += fmt.Sprintf(" A toolkit before %s would reject it too, as too new.", first)
	for _, s := range advice.EveryScript(cx) {
		for _, list := range nvcc.Lists(s) {
			i := slices.IndexFunc(list.Targets, func(t nvcc.Target) bool { return t.Number == a.Number })
			if i >= 0 {
				title, edits := commands.UpdateArchitectures(list, a.Removed)
				advice.Offer(cx, f, title, list.Targets[i].Span, edits)
			}
		}
	}
}

func adviseHostCompiler(_ *record.Context, f *lint.Finding, m message) {
	newest, err := strconv.Atoi(m.holes["newest"])
	if err == nil {
		advice.Show(f, "Give nvcc a compiler that it supports", fmt.Sprintf("nvcc -ccbin g++-%d", newest))
		advice.Show(f, "With CMake", fmt.Sprintf("-DCMAKE_CUDA_HOST_COMPILER=g++-%d", newest))
	}
}

var hexSizes = lazy.New(`\(0x([0-9a-f]+) bytes.*?, 0x([0-9a-f]+) max`)

func adviseSharedSize(_ *record.Context, f *lint.Finding, m message) {
	sizes := hexSizes.FindStringSubmatch(m.nearby.Line)
	if sizes != nil {
		used, _ := strconv.ParseUint(sizes[1], 16, 64)
		most, _ := strconv.ParseUint(sizes[2], 16, 64)
		f.Message = fmt.Sprintf("%s declares %s bytes of shared memory, and the limit is %s",
			holeText("kernel", m.holes["kernel"]), figure.Grouped(float64(used)), figure.Grouped(float64(most)))
	}
}

// libraries gives the library that defines the symbols with each prefix, longest prefix first.
var libraries = []struct{ prefix, flag string }{
	{"cublasLt", "-lcublasLt"}, {"cublas", "-lcublas"}, {"cudnn", "-lcudnn"}, {"cufft", "-lcufft"},
	{"curand", "-lcurand"},
	{"cusparse", "-lcusparse"}, {"cusolver", "-lcusolver"}, {"cupti", "-lcupti"}, {"nvrtc", "-lnvrtc"},
	{"nvml", "-lnvidia-ml"},
	{"nccl", "-lnccl"}, {"__cuda", "-lcudart"}, {"cuda", "-lcudart"}, {"cu", "-lcuda"},
}

var missingSymbol = lazy.New("(?i)(?:reference to|symbol:?) [`'\"]?([\\w?]+)")

func adviseUndefinedSymbol(_ *record.Context, f *lint.Finding, m message) {
	symbol := missingSymbol.FindStringSubmatch(m.nearby.Line + " symbol ?")[1]
	// The libraries' functions have C linkage, and so show no parameters.
	if strings.Contains(m.nearby.Line, symbol+"(") {
		f.Message = logtext.Clip(symbol) + " is declared as a C++ function, and nothing that is linked defines it"
		f.Detail = "It is probably the project's own. Link the object that defines it, " +
			"and check that its declaration " +
			"and definition agree, `extern \"C\"` included."
		return
	}
	for _, l := range libraries {
		if strings.HasPrefix(symbol, l.prefix) {
			f.Message = fmt.Sprintf("%s is not linked; add %s after the objects that use it", logtext.Clip(symbol),
				l.flag)
			f.Detail = "nvcc links only the runtime by itself, and the host's linker not even that. " +
				"Give the library's folder too, as `-L/usr/local/cuda/lib64`. " +
				"If it is linked already, it is of another version than the headers."
			return
		}
	}
}
