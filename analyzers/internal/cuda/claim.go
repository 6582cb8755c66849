package cuda

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Claims reports whether doc is source, judging by its name and its language.
func Claims(doc *lint.Document) bool {
	switch strings.ToLower(filepath.Ext(doc.Path)) {
	case ".cu", ".cuh", ".hip", ".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp":
		return true
	}
	return doc.Language == "c" || doc.Language == "cpp" || isCUDA(doc)
}

// isCUDA reports whether doc is meant for nvcc.
func isCUDA(doc *lint.Document) bool {
	ext := strings.ToLower(filepath.Ext(doc.Path))
	return ext == ".cu" || ext == ".cuh" || doc.Language == "cuda-cpp" || doc.Language == "cuda"
}

// Resembles reports whether text whose file name gives no hint reads as CUDA source,
// rather than as prose or a log that quotes some.
func Resembles(text string) bool {
	const (
		sample            = 64 << 10 // bytes: enough to get past a licence and the includes
		codeLinesPerOther = 4        // nearly all lines of source are directives or end in punctuation; few of prose do
	)
	text = text[:min(len(text), sample)]
	if !MayMentionCUDA(text) {
		return false
	}
	file := token.Scan(text)
	code, other := 0, 0
	for i, t := range file.Tokens {
		if i+1 < len(file.Tokens) && !file.Tokens[i+1].Has(token.LineStart) {
			if t.Text == "#" && t.Has(token.LineStart) {
				code, other = code+1, other-1
			}
			continue
		}
		if t.Kind == token.Punct && strings.ContainsAny(t.Text, ";{}(),") {
			code++
		} else {
			other++
		}
	}
	return code > codeLinesPerOther*other && mentionsCUDA(file.Tokens)
}

// MayMentionCUDA is a quick test that spares unrelated files a scan.
func MayMentionCUDA(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return mayMentionLibrary(text) || has("__global__") || has("__device__") || has("<<<") || has("CUresult")
}

// mayMentionLibrary looks for the names that start with "cu". It goes by the second letter, since the largest files
// are tables of hexadecimal numbers.
func mayMentionLibrary(text string) bool {
	endings := []string{
		"da", "Mem", "Ctx", "Launch", "Graph", "Stream", "blas", "fft", "rand", "sparse", "solver", "dnn",
	}
	for {
		before, rest, found := strings.Cut(text, "u")
		follows := func(ending string) bool { return strings.HasPrefix(rest, ending) }
		if !found || strings.HasSuffix(before, "c") && slices.ContainsFunc(endings, follows) {
			return found
		}
		text = rest
	}
}

// mentionsCUDA reports whether tokens hold device code, a launch or a call of a CUDA API.
func mentionsCUDA(tokens []token.Token) bool {
	for _, t := range tokens {
		if t.Text == "<<<" || t.Kind == token.Ident && (isDeviceWord(t.Text) || catalog.LibraryOf(t.Text) != nil) {
			return true
		}
	}
	return false
}

func isDeviceWord(name string) bool {
	switch name {
	case "__global__", "__device__", "__shared__", "__constant__", "__managed__", "__syncthreads", "__syncwarp",
		"threadIdx",
		"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all":
		return true
	}
	return false
}
