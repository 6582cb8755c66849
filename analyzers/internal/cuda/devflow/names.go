package devflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func isBlockBarrier(name string) bool { return strings.HasPrefix(name, "__syncthreads") }

func isWarpSync(name string) bool {
	return hasPrefix(name, "__syncwarp", "__shfl", "__ballot", "__any", "__all", "__match_", "__uni_sync") ||
		strings.HasPrefix(name, "__reduce_") && strings.HasSuffix(name, "_sync")
}

func isAtomic(name string) bool {
	return len(name) > len("atomic") && strings.HasPrefix(name, "atomic") && name[len("atomic")] < 'a' ||
		strings.HasPrefix(name, "gpuAtomic")
}

// isIntrinsic reports the names that keep their meaning where the file defines them for old hardware.
func isIntrinsic(name string) bool {
	return isBlockBarrier(name) || isWarpSync(name) || name == "atomicAdd" || name == "min" || name == "max"
}

// isQuery reports the methods that only describe their object.
func isQuery(name string) bool {
	switch name {
	case "size", "stride", "data", "get", "dim", "numel", "real", "imag", "length", "empty", "begin", "end":
		return true
	}
	return false
}

// mayWait reports whether PTX may wait for other threads, or for an asynchronous copy.
func mayWait(ptx string) bool { return containsAny(ptx, "bar.", "barrier", "wait", "sync") }

// isPure reports the functions of CUDA's and C's libraries that make no thread wait.
func isPure(name string) bool {
	if hasPrefix(name, "make_", "curand", "tex", "surf", "cuC") {
		return !containsAny(name, "pipeline", "barrier")
	}
	if intrinsic, ok := strings.CutPrefix(name, "__"); ok {
		return !containsAny(intrinsic, "sync", "barrier", "pipeline", "cluster", "fence", "sleep") &&
			intrinsic != strings.ToUpper(intrinsic)
	}
	return mathFunctions[name] || mathFunctions[strings.TrimSuffix(name, "f")] ||
		mathFunctions[strings.TrimPrefix(name, "h")]
}

var mathFunctions = func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(`abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp clock clock64 copysign
		cos cosh cospi erf erfc erfcinv erfinv exp exp10 exp2 expm1 fabs fdim fdivide floor fma fmax fmin fmod frexp
		hypot ilogb infinity isfinite isinf isnan labs ldexp lgamma llabs llrint llround log log10 log1p log2 logb
		lowest lrint lround max min modf nan nearbyint nextafter norm3d normcdf normcdfinv pow printf rcbrt rcp
		remainder rhypot rint round rsqrt saturate scalbn signbit sin sincos sincospi sinh sinpi sqrt static_assert
		tan tanh tgamma trunc umax umin epsilon`) {
		set[name] = true
	}
	return set
}()

// mayNameThread reports whether a macro that was not seen sounds as if it stood for a thread's index, not for a
// constant.
func mayNameThread(macro string) bool {
	// THREADS_X is an extent on an axis, and THREAD_X a place on it.
	extent := containsAny(macro, "THREADS", "DIM", "SIZE")
	return slices.ContainsFunc(strings.Split(macro, "_"), func(word string) bool {
		return strings.HasSuffix(word, "ID") || strings.HasSuffix(word, "IDX") ||
			!extent && (word == "X" || word == "Y") ||
			slices.Contains([]string{"INDEX", "RANK", "LANE", "TX", "TY", "TZ", "BX", "BY", "BZ", "I", "J"}, word)
	})
}

// isFunctor reports whether x makes one of the libraries' operators, as cub::Sum() does.
func isFunctor(x *syntax.Call) bool {
	return len(x.Args) == 0 &&
		slices.Contains([]string{
			"Sum", "Max", "Min", "ArgMax", "ArgMin", "plus", "maximum", "minimum", "greater", "less",
		}, x.Ident())
}
