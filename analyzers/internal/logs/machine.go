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
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// adviseArchitecture says which architecture is missing, as far as the log shows the GPU and the build.
func (r *report) adviseArchitecture(f *lint.Finding) {
	built, ptx := r.builtFor(f)
	gpu, known := r.gpu(f)
	names := make([]string, len(built))
	for i, n := range built {
		names[i] = "sm_" + strconv.Itoa(n)
	}
	list := strings.Join(names, ", ")
	// Machine code also runs on the later GPUs of its major version.
	runs := slices.ContainsFunc(built, func(n int) bool { return n/10 == gpu.Number/10 && n <= gpu.Number })
	switch {
	case known && len(built) > 0 && !runs:
		f.Message = fmt.Sprintf("built for %s only, but this GPU is %s", list, gpu)
		fallthrough
	case known && !runs:
		lead(f, "This GPU is %s. %s", gpu, toolkitsFor(gpu))
	case len(built) > 0 && !ptx && !known:
		f.Message = fmt.Sprintf("built for %s only, with no PTX, and this GPU is of another generation", list)
		lead(f, "The command above builds machine code for %s and no PTX, so the driver has nothing to compile for "+
			"a newer GPU.", list)
	}
	if known && len(built) > 0 && gpu.Number < built[0] {
		return // PTX does not help an older GPU
	}
	for _, s := range r.everyScript() {
		for _, l := range commands.WithoutPTX(s) {
			r.offer(f, "Add PTX for later GPUs", l.Newest().Span, []lint.Edit{l.AddPTX()})
		}
	}
}

// builtFor returns the sorted architectures that the log shows the program to be built for.
func (r *report) builtFor(f *lint.Finding) (built []int, ptx bool) {
	listed := agreed(r, f, builtFact, "what the build supports", func(list string) string {
		return strings.Trim(list, " .")
	})
	for _, name := range architectureNumber.FindAllString(listed, -1) {
		built = append(built, parseArchitecture(name))
	}
	builds := slices.DeleteFunc(nvcc.Builds(&r.quoted), func(b *nvcc.Build) bool {
		return b.Span().Start > f.Span.Start
	})
	ptx = true
	if built == nil && len(builds) > 0 {
		list := builds[len(builds)-1].Targets()
		for _, t := range list.Targets {
			built = append(built, t.Number)
		}
		ptx = list.HasPTX() || !list.Whole
	}
	slices.Sort(built)
	return slices.Compact(built), ptx
}

func toolkitsFor(gpu catalog.Architecture) string {
	if !gpu.Removed.IsZero() {
		return fmt.Sprintf("CUDA %d dropped it, and prebuilt packages often drop old GPUs sooner. "+
			"Install an older build that still has it, or build from source for `sm_%d` with a toolkit before %[1]d.",
			gpu.Removed.Major, gpu.Number)
	}
	return fmt.Sprintf("Code for it takes CUDA %s or newer. Upgrade to a package built with that (for a Python "+
		"wheel, `cu%d%d` or later), or rebuild with `-arch=sm_%d`.",
		gpu.First, gpu.First.Major, gpu.First.Minor, gpu.Number)
}

// adviseDriver says which driver the log's toolkit needs, and which toolkits its driver runs.
func (r *report) adviseDriver(f *lint.Finding) {
	toolkit := r.toolkit(f)
	supported := agreed(r, f, driverCUDAFact, "the newest CUDA that the driver supports", parseToolkit)
	installed := agreed(r, f, driverFact, "the driver", parseBranch)
	var sentences []string
	if least, full := catalog.DriverFor(toolkit); least > 0 {
		needed := when(strings.Contains(f.Message, "PTX") && full > 0, full, least)
		sentences = append(sentences, fmt.Sprintf("CUDA %s needs driver %d or newer.", toolkit, needed))
		if installed > 0 && installed < needed {
			f.Message = fmt.Sprintf("CUDA %s needs driver %d or newer, but this machine has %d", toolkit, needed,
				installed)
		} else if installed > 0 {
			sentences = append(sentences,
				fmt.Sprintf("Driver %d is enough, so the process probably loads another `libcuda`, or none.",
					installed))
		}
	}
	if !supported.IsZero() {
		sentences = append(sentences,
			fmt.Sprintf("This driver supports CUDA up to %s: update it, or use a build made with CUDA %[1]s or older.",
				supported))
	}
	lead(f, "%s", strings.Join(sentences, " "))
}

// adviseDevices explains what the CUDA_VISIBLE_DEVICES that the log shows leaves visible.
func (r *report) adviseDevices(f *lint.Finding) {
	value := agreed(r, f, devicesFact, "the GPUs that are visible", func(s string) string {
		return strings.Trim(s, `"'`)
	})
	if strings.Trim(value, "0123456789,") == "" && value != "" {
		n := strings.Count(value, ",") + 1
		lead(f, "With %s the program sees at most %d, numbered from 0 to %d.",
			markdown.Code("CUDA_VISIBLE_DEVICES="+value), n, n-1)
	}
}

// libraryName matches a library of the driver's by its whole name, and any other by the start of its name.
var libraryName = lazy.New(`(?i)\b(?:lib)?(?:(cuda|nvcuda|nvidia-ml|nvml|nvcuvid|nvidia-encode|nvencodeapi(?:64)?)|` +
	`(cudart|cublas|cudnn|cupti|nvinfer|nccl)\w*?)(?:64_|\.so\.)?(\d*)(?:\.|$|_\d)`)

// adviseMissingLibrary says where a library comes from, going by its name.
func adviseMissingLibrary(_ *report, f *lint.Finding, m message) {
	found := libraryName.FindStringSubmatch(m.holes["library"])
	if found == nil {
		return
	}
	switch name, major := strings.ToLower(found[2]), found[3]; name {
	case "cudart", "cublas":
		if major != "" {
			lead(f, "This is CUDA %s's library, and one from another major version will not do.",
				major[:min(len(major), when(major[0] == '1', 2, 1))])
		}
	case "cudnn":
		lead(f,
			"cuDNN is not part of the toolkit. Install the major version that the name asks for, built for your CUDA.")
	case "cupti":
		lead(f, "CUPTI is in the toolkit's `extras/CUPTI/lib64`, which is seldom on the loader's path. "+
			"Only profiling needs it.")
	case "nvinfer", "nccl":
		lead(f, "This library is not part of the toolkit, and is installed separately.")
	default:
		f.Message = holeText("", m.holes["library"]) +
			" comes with NVIDIA's driver, which is missing or not on the loader's path"
		f.Detail = "The toolkit does not install it. Check that `nvidia-smi` works here, and that `ldconfig -p` " +
			"lists the library. " +
			"A container gets it only when started with `--gpus all`, and the video libraries only with `video` in " +
			"`NVIDIA_DRIVER_CAPABILITIES`. " +
			"Under WSL it is in `/usr/lib/wsl/lib`."
	}
}
