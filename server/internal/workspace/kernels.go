package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers"
)

// maxHeading is how far a kernel's name may stand from its __global__, in bytes.
const maxHeading = 1000

// KernelFiles maps a name to the open files, and those below the roots, that may
// define a kernel of that name. Only an analysis can tell which of them do.
func (s *Snapshot) KernelFiles(roots []string) map[string][]string {
	files := map[string][]string{}
	candidates := func(l *listing) []string { return slices.Concat(l.sources, l.python) }
	for _, path := range s.gather(roots, candidates, mayDefineKernels) {
		words, _ := s.cache.kernels.Get(s, path, func() ([]string, error) {
			text, err := s.ReadOnce(path)
			return headingWords(text), err
		})
		for _, word := range words {
			files[word] = append(files[word], path)
		}
	}
	return files
}

// mayDefineKernels reports whether a file is CUDA source, or Python that is not an installed package's.
func mayDefineKernels(path string) bool {
	return analyzers.IsSource(path) || filepath.Ext(path) == ".py" && !strings.Contains(path, "site-packages")
}

// headingWords returns the words between each mark of a kernel and the body that follows it.
func headingWords(text string) (words []string) {
	isBreak := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for mark, body := range map[string]string{"__global__": "{", "triton.jit": ":"} {
		for _, rest := range strings.Split(text, mark)[1:] {
			heading, _, _ := strings.Cut(rest[:min(len(rest), maxHeading)], body)
			for word := range strings.FieldsFuncSeq(heading, isBreak) {
				words = append(words, strings.Clone(word))
			}
		}
	}
	slices.Sort(words)
	return slices.Clone(slices.Compact(words))
}
