package listed

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// libraryName matches a library of the driver's by its whole name, and any other by the start of its name.
var libraryName = lazy.New(`(?i)\b(?:lib)?(?:(cuda|nvcuda|nvidia-ml|nvml|nvcuvid|nvidia-encode|nvencodeapi(?:64)?)|` +
	`(cudart|cublas|cudnn|cupti|nvinfer|nccl)\w*?)(?:64_|\.so\.)?(\d*)(?:\.|$|_\d)`)

// adviseMissingLibrary says where a library comes from, going by its name.
func adviseMissingLibrary(_ *record.Context, f *lint.Finding, m message) {
	found := libraryName.FindStringSubmatch(m.holes["library"])
	if found == nil {
		return
	}
	switch name, major := strings.ToLower(found[2]), found[3]; name {
	case "cudart", "cublas":
		if major != "" {
			advice.Lead(f, "This is CUDA %s's library, and one from another major version will not do.",
				majorVersion(major))
		}
	case "cudnn":
		advice.Lead(f,
			"cuDNN is not part of the toolkit. Install the major version that the name asks for, built for your CUDA.")
	case "cupti":
		advice.Lead(f, "CUPTI is in the toolkit's `extras/CUPTI/lib64`, which is seldom on the loader's path. "+
			"Only profiling needs it.")
	case "nvinfer", "nccl":
		advice.Lead(f, "This library is not part of the toolkit, and is installed separately.")
	default:
		f.Message = logtext.Clip(m.holes["library"]) +
			" comes with NVIDIA's driver, which is missing or not on the loader's path"
		f.Detail = "The toolkit does not install it. Check that `nvidia-smi` works here, and that `ldconfig -p` " +
			"lists the library. " +
			"A container gets it only when started with `--gpus all`, and the video libraries only with `video` in " +
			"`NVIDIA_DRIVER_CAPABILITIES`. " +
			"Under WSL it is in `/usr/lib/wsl/lib`."
	}
}

// majorVersion returns the 11 of a library's "110", or the 9 of "92".
func majorVersion(digits string) string {
	if digits[0] == '1' && len(digits) > 1 {
		return digits[:2]
	}
	return digits[:1]
}
