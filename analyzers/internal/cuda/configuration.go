package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hip"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	archMacro = "__CUDA_ARCH__"
	// assumedArch is the compute capability, sm_80, that is assumed when the target names none.
	assumedArch = 80
)

// configure returns what a compiler defines for a file. One with device code is
// read as nvcc's device pass reads it, which parses the host code too.
func configure(pass *lint.Pass, source []token.Token) preproc.Config {
	v := pass.Stats.Toolkit
	version := 1000*v.Major + 10*v.Minor // the encoding of CUDART_VERSION
	cfg := preproc.Config{
		Defines: []string{
			"__cplusplus=201703L", "__CUDACC__", "__NVCC__",
			fmt.Sprint("CUDART_VERSION=", version), fmt.Sprint("CUDA_VERSION=", version),
			fmt.Sprint("__CUDACC_VER_MAJOR__=", v.Major), fmt.Sprint("__CUDACC_VER_MINOR__=", v.Minor),
		},
		// Branches for other vendors' compilers are not CUDA.
		Undefined: []string{
			"__CUDACC_RTC__", "__HIPCC__", "__HIP__", "__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__",
			"__HIP_DEVICE_COMPILE__", "USE_ROCM", "USE_HIP", "GGML_USE_HIP", "GGML_USE_MUSA", "__MUSACC__",
		},
		IncludePaths: pass.Target.IncludePaths,
		Files:        pass.Files,
		Keep:         isKeyword,
	}
	switch windows := []string{"_WIN32", "_WIN64", "WIN32", "WIN64", "_MSC_VER"}; pass.Target.Platform {
	case lint.Windows:
		cfg.Defines = append(cfg.Defines, "_WIN32", "_WIN64", "_MSC_VER=1940")
		cfg.Undefined = append(cfg.Undefined, "__linux__", "__unix__", "__APPLE__")
	case lint.Linux, lint.WSL:
		cfg.Defines = append(cfg.Defines, "__linux__", "__unix__", "__GNUC__=12")
		cfg.Undefined = append(append(cfg.Undefined, windows...), "__APPLE__")
	}
	if pass.Stats.Language == lint.HIP {
		cfg.Defines, cfg.Rename = slices.Concat(hip.Macros(), pass.Target.Defines), hip.Rename
		cfg.Undefined, cfg.WarpSize = []string{"__CUDACC__", "__NVCC__", archMacro}, hip.WarpSize(pass.Target)
		return cfg
	}
	cfg.Presumed = catalog.CUDASwitches.Has
	arch := assumedArch
	if len(pass.Target.Architectures) > 0 {
		arch = slices.Max(pass.Target.Architectures)
	}
	cfg.Defines = slices.Concat(cfg.Defines, []string{fmt.Sprint(archMacro, "=", 10*arch)}, pass.Target.Defines)
	if !slices.ContainsFunc(source, func(t token.Token) bool { return isDeviceWord(t.Text) }) {
		return forHost(cfg)
	}
	return cfg
}

func forHost(cfg preproc.Config) preproc.Config {
	cfg.Defines = slices.DeleteFunc(slices.Clone(cfg.Defines), func(define string) bool {
		return strings.HasPrefix(define, archMacro+"=")
	})
	cfg.Undefined = append(slices.Clip(cfg.Undefined), archMacro)
	return cfg
}

// isKeyword reports whether the parser must see name itself, even if
// a portability header defines it as a macro.
func isKeyword(name string) bool {
	switch name {
	case "__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__", "__launch_bounds__",
		"assert", "NULL":
		return true
	}
	return false
}
