package analyzers

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// A language is one that holds GPU code, and that warplint does not analyse.
type language struct {
	name       string
	extensions []string
	// gpuCode matches a file's use of the GPU.
	gpuCode *lazy.Regexp
}

var python = language{"Python", []string{".py", ".pyw"},
	lazy.New(`\b(?:import|from) +(?:triton|cupy|pycuda|cuda)\b|\b(?:torch|numba)\.cuda\b|` +
		`\bnumba import.*\bcuda\b|` +
		`\.cuda\(|["']cuda(?::\d+)?["']|__global__`)}

func (l language) names(path string) bool {
	return slices.Contains(l.extensions, strings.ToLower(filepath.Ext(path)))
}

// IsOtherLanguage reports whether a file's name marks it as code that warplint does not
// analyse. If it uses a GPU, its analysis has the kind [Unsupported], and says so.
func IsOtherLanguage(path string) bool { return python.names(path) }

// otherLanguage names the language of a document whose GPU code is not analysed. It returns "" for any other.
func otherLanguage(doc *Document) string {
	if python.names(doc.Path) && python.gpuCode.MatchString(doc.Text) {
		return python.name
	}
	return ""
}
