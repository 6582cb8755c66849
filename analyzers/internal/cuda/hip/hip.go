// Package hip lets the rules for CUDA check HIP. It gives HIP's names their CUDA twins before a file is
// preprocessed, and gives them back in what the rules report.
package hip

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// amdBuiltins starts the names of the intrinsics that only AMD's compiler has.
const amdBuiltins = "__builtin_amdgcn_"

// MayMention is a quick test that spares unrelated files a scan.
func MayMention(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return has("hip") && slices.ContainsFunc([]string{"<hip/", `"hip/`, "hipMalloc", "hipMemcpy", "hipLaunch"}, has) ||
		has(amdBuiltins)
}

// IsFile reports whether a file's name marks it as HIP.
func IsFile(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".hip") || strings.Contains(filepath.Base(path), ".hip.")
}

// isInPort reports whether a file's folder, or a word of its name, is HIP's or ROCm's.
func isInPort(path string) bool {
	words := strings.FieldsFunc(filepath.Base(path), func(r rune) bool { return r == '_' || r == '.' || r == '-' })
	return slices.ContainsFunc(append(words, filepath.Base(filepath.Dir(path))), func(word string) bool {
		return strings.EqualFold(word, "hip") || strings.EqualFold(word, "rocm")
	})
}

// Is reports whether a file is written for HIP. One that also uses CUDA's API is CUDA code with a port, unless no
// compiler for CUDA could take it: PyTorch's build renames such calls.
func Is(doc *lint.Document, tokens []token.Token) bool {
	inPort := isInPort(doc.Path)
	switch {
	case IsFile(doc.Path):
		return true
	case !inPort && !MayMention(doc.Text):
		return false
	case needsHIP(tokens):
		return true
	}
	return !slices.ContainsFunc(tokens, isCUDAName) && (inPort || callsHIP(tokens))
}

// needsHIP reports whether a header of HIP's is included, an intrinsic of AMD's is called, or a name of CUDA's is
// defined as HIP's, under no condition.
func needsHIP(tokens []token.Token) bool {
	depth, inDirective := 0, false
	for i, t := range tokens {
		if t.Has(token.LineStart) {
			inDirective = t.Text == "#"
		}
		switch isDirective := i > 0 && tokens[i-1].Text == "#" && inDirective; {
		case !inDirective && depth == 0 && strings.HasPrefix(t.Text, amdBuiltins):
			return true
		case !isDirective:
		case strings.HasPrefix(t.Text, "if") && (i > 1 || !isIncludeGuard(tokens)):
			depth++
		case t.Text == "endif":
			depth = max(depth-1, 0)
		case t.Text == "include" && depth == 0 && isHIPHeader(tokens[i+1:]):
			return true
		case t.Text == "define" && depth == 0 && isAliasOfHIP(tokens[i+1:]):
			return true
		}
	}
	return false
}

// isIncludeGuard reports whether tokens start with #ifndef NAME, and #define NAME.
func isIncludeGuard(tokens []token.Token) bool {
	return len(tokens) > 5 && tokens[1].Text == "ifndef" && tokens[4].Text == "define" &&
		tokens[5].Text == tokens[2].Text
}

// callsHIP reports whether HIP's API is named outside directives.
func callsHIP(tokens []token.Token) bool {
	inDirective := false
	for _, t := range tokens {
		if t.Has(token.LineStart) {
			inDirective = t.Text == "#"
		}
		if !inDirective && catalog.CUDAName(t.Text) != "" {
			return true
		}
	}
	return false
}

// isHIPHeader reports whether tokens start with the name of a header in HIP's folder.
func isHIPHeader(tokens []token.Token) bool {
	return len(tokens) > 0 && strings.HasPrefix(tokens[0].Text, `"hip/`) ||
		len(tokens) > 2 && tokens[1].Text == "hip" && tokens[2].Text == "/"
}

// isAliasOfHIP reports whether tokens start with a name of CUDA's, and HIP's name for the same.
func isAliasOfHIP(tokens []token.Token) bool {
	return len(tokens) > 1 && catalog.CUDAName(tokens[1].Text) == tokens[0].Text
}

func isCUDAName(t token.Token) bool { return t.Kind == token.Ident && catalog.LibraryOf(t.Text) != nil }

// Rename returns tokens with CUDA's names for HIP's.
func Rename(tokens []token.Token) []token.Token {
	tokens = slices.Clone(tokens)
	for i, t := range tokens {
		twin := catalog.CUDAName(t.Text)
		if twin != "" {
			tokens[i].Text = twin
		}
	}
	return tokens
}

// Macros returns what hipcc and HIP's headers define, as -D takes it.
func Macros() []string {
	macros := []string{
		"__cplusplus=201703L", "__HIPCC__", "__HIP__", "__HIP_PLATFORM_AMD__", "USE_ROCM",
		"hipLaunchKernelGGL(kernel,grid,block,bytes,stream,...)=kernel<<<grid,block,bytes,stream>>>(__VA_ARGS__)",
		"HIP_KERNEL_NAME(...)=__VA_ARGS__", "HIP_SYMBOL(name)=name",
		"HIP_DYNAMIC_SHARED(type,name)=extern __shared__ type name[];",
	}
	for _, variable := range []string{"threadIdx", "blockIdx", "blockDim", "gridDim"} {
		for _, axis := range []string{"x", "y", "z"} {
			macros = append(macros, "hip"+strings.ToUpper(variable[:1])+variable[1:]+"_"+axis+"="+variable+"."+axis)
		}
	}
	return macros
}

// WarpSize returns the lanes in a wavefront of the target: 64, as on AMD's data-centre GPUs, unless its macros say 32.
func WarpSize(target lint.Target) int64 {
	const wide = 64
	if slices.ContainsFunc(target.Defines, func(define string) bool {
		return define == "__AMDGCN_WAVEFRONT_SIZE=32" || strings.HasPrefix(define, "__HIP_PLATFORM_NVIDIA__")
	}) {
		return catalog.WarpSize
	}
	return wide
}

// nvidiaRules rest on the limits, the warps or the memory system of NVIDIA's GPUs, or on PyTorch's names for CUDA.
var nvidiaRules = []string{
	"launch-over-limit", "unbounded-launch-size", "managed-before-sync", "partial-warp-block",
	"warp-lockstep", "warp-mask-mismatch", "shuffle-absent-lane",
	"bank-conflict", "strided-access", "accidental-double",
	"torch-default-stream", "torch-missing-device-guard",
}

// Applies reports whether a rule holds for HIP.
func Applies(rule *lint.Rule) bool {
	return rule.Category != lint.Portability && !slices.Contains(nvidiaRules, rule.ID)
}

// MayBe reports whether nothing shows a file to be CUDA rather than HIP, as in a header of device functions.
func MayBe(doc *lint.Document, tokens []token.Token) bool {
	isCUDAWord := func(t token.Token) bool { return isCUDAName(t) || strings.Contains(t.Text, "CUDA") }
	hasCUDAExtension := strings.HasPrefix(strings.ToLower(filepath.Ext(doc.Path)), ".cu")
	return !hasCUDAExtension && !slices.ContainsFunc(tokens, isCUDAWord)
}
