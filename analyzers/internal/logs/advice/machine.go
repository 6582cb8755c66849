package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// Architecture says which architecture is missing, as far as the log shows the GPU and the build.
func Architecture(cx *record.Context, f *lint.Finding) {
	built, ptx := builtFor(cx, f)
	gpu, known := GPU(cx, f)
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
		Lead(f, "This GPU is %s. %s", gpu, toolkitsFor(gpu))
	case len(built) > 0 && !ptx && !known:
		f.Message = fmt.Sprintf("built for %s only, with no PTX, and this GPU is of another generation", list)
		Lead(f, "The command above builds machine code for %s and no PTX, so the driver has nothing to compile for "+
			"a newer GPU.", list)
	}
	if known && len(built) > 0 && gpu.Number < built[0] {
		return // PTX does not help an older GPU
	}
	for _, s := range EveryScript(cx) {
		for _, l := range commands.WithoutPTX(s) {
			Offer(cx, f, "Add PTX for later GPUs", l.Newest().Span, []lint.Edit{l.AddPTX()})
		}
	}
}

// builtFor returns the sorted architectures that the log shows the program to be built for.
func builtFor(cx *record.Context, f *lint.Finding) (built []int, ptx bool) {
	listed := agreed(cx, f, record.BuiltFact, "what the build supports", func(list string) string {
		return strings.Trim(list, " .")
	})
	for _, name := range architectureNumber.FindAllString(listed, -1) {
		built = append(built, ParseArchitecture(name))
	}
	builds := slices.DeleteFunc(nvcc.Builds(&cx.Quoted), func(b *nvcc.Build) bool {
		return b.Call.Span().Start > f.Span.Start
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

// Driver says which driver the log's toolkit needs, and which toolkits its driver runs.
func Driver(cx *record.Context, f *lint.Finding) {
	toolkit := Toolkit(cx, f)
	supported := agreed(cx, f, record.DriverCUDAFact, "the newest CUDA that the driver supports", parseToolkit)
	installed := agreed(cx, f, record.DriverFact, "the driver", parseBranch)
	var sentences []string
	least, full := catalog.DriverFor(toolkit)
	if least > 0 {
		needed := least
		if full > 0 && strings.Contains(f.Message, "PTX") {
			needed = full
		}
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
	Lead(f, "%s", strings.Join(sentences, " "))
}

// Devices explains what the CUDA_VISIBLE_DEVICES that the log shows leaves visible.
func Devices(cx *record.Context, f *lint.Finding) {
	value := agreed(cx, f, record.DevicesFact, "the GPUs that are visible", func(s string) string {
		return strings.Trim(s, `"'`)
	})
	if strings.Trim(value, "0123456789,") == "" && value != "" {
		n := strings.Count(value, ",") + 1
		Lead(f, "With %s the program sees at most %d, numbered from 0 to %d.",
			markdown.Code("CUDA_VISIBLE_DEVICES="+value), n, n-1)
	}
}
