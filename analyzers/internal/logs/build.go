package logs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

var (
	// diagnostic matches the layout of nvcc's front end.
	diagnostic = lazy.New(`\((\d+)\): (?:catastrophic )?(error|warning)( #[\d-]+D?)?: (.+)`)
	undefined  = lazy.New(`identifier "(\w+)" is undefined|has no member "(\w+)"`)
	// intrinsics holds the starts of names that only CUDA has.
	intrinsics = []string{"__cvta_", "__shfl", "__nv_", "__half", "__ldg", "__syncwarp", "__ballot", "__dp4a"}
	cudaFile   = lazy.New(`\.cuh?$`)
)

// readDiagnostic takes what nvcc says of a line of source, where no known message says more.
func (s *scanner) readDiagnostic(line logtext.Line) bool {
	m := diagnostic.FindStringSubmatchIndex(line.S)
	if m == nil {
		return false
	}
	named := kernelname.Locations(line.S[:m[3]+1])
	if len(named) == 0 || !logtext.IsOutput(line.S, named[0].Start, len(line.S)) {
		return false
	}
	place, text, failed := named[len(named)-1].Place, line.S[m[8]:m[9]], line.S[m[4]:m[5]] == "error"
	name := strings.Join(append(undefined.FindStringSubmatch(text), "", "")[1:], "")
	removal := catalog.RemovalOf(name)
	if around := (message{line: line.S}); !cudaFile.MatchString(place.File) && removal == nil {
		around.look(line)
		if !failed || !around.mentions("nvcc", "cuda", ".cu\"", ".cu(", ".cu.o") && !holds(name, intrinsics...) {
			return false // other compilers have this layout too
		}
	}
	c := s.fault(compileFailed, fmt.Sprint(place, text), line.Origin, line.Span(named[0].Start, len(line.S)))
	if c == nil {
		return true
	}
	c.say("%s", holeText("", text))
	c.locate(place)
	if !failed {
		c.severity = lint.Info
		c.advice("This is only a warning, and the build goes on.")
	}
	switch {
	case removal != nil && !removal.Removed.IsZero():
		c.say("CUDA %d removed %s%s", removal.Removed.Major, name, when(removal.Use != "", "; use "+removal.Use, ""))
		c.explain("The code was written for an older toolkit. %s",
			when(removal.Rename, "The replacement takes the same arguments.", removal.Advice))
		c.remedy = "Update the code, or build with an earlier release of CUDA."
		c.sourceRules = strings.Fields(removedRules)
	case failed && holds(text, "never referenced", "but never used"):
		c.explain("This is normally a warning, which `-Werror all-warnings` or the like has made an error. " +
			"Remove the unused name, mark it `[[maybe_unused]]`, or drop that option.")
	case failed && holds(place.File, "/include/c++/", "/lib/gcc/", "/include/bits/", "-linux-gnu/bits/"):
		c.explain("This is in the host compiler's own headers. Unless the program misuses them, " +
			"it or glibc is probably newer than this toolkit can read: use an older host compiler (`-ccbin`), " +
			"or a newer toolkit.")
	case failed && name != "":
		c.explain("%s", whyUndefined(name))
	}
	return true
}

func whyUndefined(name string) string {
	switch {
	case holds(name, "_Float", "__builtin_ia32", "__float128"):
		return "This is in the host compiler's own headers: it, or glibc, is newer than this toolkit can read. " +
			"Use an older host compiler (`-ccbin`), or a newer toolkit."
	case strings.HasPrefix(name, "__") || strings.HasPrefix(name, "atomic"):
		return "Many intrinsics exist only from some architecture or toolkit on. Check that every `-arch` or " +
			"`-gencode` of the build is new enough, and that the header, such as `cuda_fp16.h` or `cuda_bf16.h`, " +
			"is included."
	case strings.HasPrefix(name, "cu") || strings.HasPrefix(name, "CU"):
		return "If this is a name of CUDA's, the code was written for another version of the toolkit or library " +
			"than the one whose headers were found, or a header is missing."
	}
	return "Check the spelling and the includes. A host variable or function is also undefined in device code."
}

// targetSuffix captures the "a" of sm_90a, or the "f" of compute_120f.
var targetSuffix = lazy.New(`\d([af]?)\W*$`)

// adviseRejectedTarget tells an architecture that is too old for the toolkit from one that is too new.
func adviseRejectedTarget(r *report, f *lint.Finding, m message) {
	a, ok := catalog.ArchitectureOf(parseArchitecture(m.holes["target"]))
	suffix := targetSuffix.FindStringSubmatch(m.holes["target"])
	if !ok || suffix == nil {
		return
	}
	target := fmt.Sprintf("sm_%d%s", a.Number, suffix[1])
	first, exists := a.FirstWith(suffix[1])
	toolkit := r.toolkit(f)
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
		adviseDroppedTarget(r, f, a, first)
	}
}

// adviseDroppedTarget explains an architecture that toolkits took from first on, until one dropped or renamed it.
func adviseDroppedTarget(r *report, f *lint.Finding, a catalog.Architecture, first lint.Version) {
	f.Message = commands.DescribeRemoval(a)
	f.Detail = fmt.Sprintf("Its oldest target is %s. Take `%d` out of the build, or use an older toolkit.",
		catalog.OldestTarget(a.Removed), a.Number)
	if number, renamed := a.Renamed(); renamed {
		f.Detail = fmt.Sprintf("The GPU is still supported. Write `%d` in place of `%d`.", number, a.Number)
	}
	f.Detail += fmt.Sprintf(" A toolkit before %s would reject it too, as too new.", first)
	for _, s := range r.everyScript() {
		for _, list := range nvcc.Lists(s) {
			i := slices.IndexFunc(list.Targets, func(t nvcc.Target) bool { return t.Number == a.Number })
			if i >= 0 {
				title, edits := commands.UpdateArchitectures(list, a.Removed)
				r.offer(f, title, list.Targets[i].Span, edits)
			}
		}
	}
}

func adviseHostCompiler(_ *report, f *lint.Finding, m message) {
	if newest, err := strconv.Atoi(m.holes["newest"]); err == nil {
		show(f, "Give nvcc a compiler that it supports", fmt.Sprintf("nvcc -ccbin g++-%d", newest))
		show(f, "With CMake", fmt.Sprintf("-DCMAKE_CUDA_HOST_COMPILER=g++-%d", newest))
	}
}

var hexSizes = lazy.New(`\(0x([0-9a-f]+) bytes.*?, 0x([0-9a-f]+) max`)

func adviseSharedSize(_ *report, f *lint.Finding, m message) {
	if sizes := hexSizes.FindStringSubmatch(m.line); sizes != nil {
		used, _ := strconv.ParseUint(sizes[1], 16, 64)
		most, _ := strconv.ParseUint(sizes[2], 16, 64)
		f.Message = fmt.Sprintf("%s declares %s bytes of shared memory, and the limit is %s",
			holeText("kernel", m.holes["kernel"]), logtext.Grouped(float64(used)), logtext.Grouped(float64(most)))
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

func adviseUndefinedSymbol(_ *report, f *lint.Finding, m message) {
	symbol := missingSymbol.FindStringSubmatch(m.line + " symbol ?")[1]
	if strings.Contains(m.line, symbol+"(") { // the libraries' functions have C linkage, and so show no parameters
		f.Message = holeText("", symbol) + " is declared as a C++ function, and nothing that is linked defines it"
		f.Detail = "It is probably the project's own. Link the object that defines it, " +
			"and check that its declaration " +
			"and definition agree, `extern \"C\"` included."
		return
	}
	for _, l := range libraries {
		if strings.HasPrefix(symbol, l.prefix) {
			f.Message = fmt.Sprintf("%s is not linked; add %s after the objects that use it", holeText("", symbol),
				l.flag)
			f.Detail = "nvcc links only the runtime by itself, and the host's linker not even that. " +
				"Give the library's folder too, as `-L/usr/local/cuda/lib64`. " +
				"If it is linked already, it is of another version than the headers."
			return
		}
	}
}

var (
	ptxasFunction = lazy.New(`(?:Compiling entry function '|Function properties for )([\w$.]+)`)
	ptxasSpills   = lazy.New(`^([\d,.]+) bytes stack frame, ([\d,.]+) bytes spill stores, ([\d,.]+) bytes spill loads`)
	ptxasUsage    = lazy.New(`Used (\d+) registers`)
)

// readPtxas reads what "ptxas -v" says of one function, starting from the line about its stack.
func (s *scanner) readPtxas(line logtext.Line) bool {
	m := ptxasSpills.FindStringSubmatch(strings.TrimPrefix(line.S, "ptxas . "))
	if m == nil {
		return false
	}
	s.reports++
	stack, _ := logtext.Count(m[1])
	stores, _ := logtext.Count(m[2])
	loads, _ := logtext.Count(m[3])
	measured, extent := lint.Measurement{SpillBytes: int(stores)}, line.Whole()
	for _, above := range logtext.Take(line.Above(), 1) {
		if at := ptxasFunction.FindStringSubmatchIndex(above.S); at != nil {
			measured.Kernel, measured.Span, extent.Start = above.S[at[2]:at[3]], above.Span(at[2],
				at[3]), above.Whole().Start
		}
	}
	for _, below := range logtext.Take(line.Below(), 1) {
		if used := ptxasUsage.FindStringSubmatch(below.S); used != nil {
			measured.Registers, _ = strconv.Atoi(used[1])
			extent.End = below.Whole().End
			s.note(below.Whole(), func() string { return explainRegisters(measured.Registers) })
		}
	}
	s.see(measured, extent)
	if stores == 0 {
		s.benign(line.Whole(), "No spills", "Every value fits in registers."+
			when(stack > 0, " The stack frame is in local memory all the same: it holds arrays that are indexed at "+
				"run time, and the frames of calls.", ""))
	} else {
		s.recordSpills(line, measured, loads)
	}
	return true
}

func (s *scanner) recordSpills(line logtext.Line, m lint.Measurement, loads float64) {
	name := kernelname.Name(m.Kernel)
	c := s.fault(registersSpill, name, line.Origin, line.Whole())
	if c == nil {
		return
	}
	c.role = known.Harmless
	c.locate(lint.Place{Kernel: name})
	c.say("%s is out of registers, and spills to local memory: %s of stores and %s of loads",
		when(name != "", holeText("", name), "this function"), logtext.Counted(float64(m.SpillBytes), "byte"),
		logtext.Counted(loads, "byte"))
	switch {
	case m.Registers == 255 || m.Registers == 63:
		c.explain("It uses %d registers, the most that a thread can have on %s.",
			m.Registers, when(m.Registers == 63, "compute capability 3.0 and older", "any GPU"))
	case m.Registers > 0:
		c.advice(fmt.Sprintf("It was held to %d registers, below the hardware's 255, so `__launch_bounds__` or "+
			"`-maxrregcount` probably caps it. Loosen that, or keep fewer values live.", m.Registers))
	}
	if m.SpillBytes <= 32 {
		c.explain("A spill this small seldom matters, unless it is in an inner loop.")
	}
}

func explainRegisters(n int) string {
	const registerFile, granule = 64 << 10, 8
	threads := registerFile / max((n+granule-1)/granule*granule, granule) / catalog.WarpSize * catalog.WarpSize
	text := fmt.Sprintf("**%s a thread**\n\n", logtext.Counted(float64(n), "register"))
	if threads >= 2048 {
		return text + "So few do not limit occupancy."
	}
	return text + fmt.Sprintf("A multiprocessor's 65,536 registers then hold at most %s threads, "+
		"of the 1,024 to 2,048 that it can run. A block with more cannot launch.",
		logtext.Grouped(float64(threads)))
}
