package logsource

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/ospath"
)

// maxOffered bounds the sites of one match.
const maxOffered = 20

// A Site is a place in a source file, as that file is now.
type Site struct {
	Doc  *analyzers.Document
	Span analyzers.Span
	// Edited is true if the line is no longer the one that the log is about.
	Edited bool
}

// A Match is what a place in a log may mean.
type Match struct {
	Sites []Site
	// Certain is true if there is one site, and no reason to doubt it.
	Certain bool
}

// Locate finds a place by its file, or by its kernel if it names no file.
func (s *Search) Locate(place analyzers.Place) Match {
	m, ok := s.matches[place]
	if !ok {
		if place.File != "" {
			m = s.locateLine(place)
		} else {
			m = s.locateKernel(place.Kernel)
		}
		m.Sites = m.Sites[:min(len(m.Sites), maxOffered)]
		s.matches[place] = m
	}
	return m
}

func (s *Search) locateLine(place analyzers.Place) (m Match) {
	parts := pathParts(place.File)
	if len(parts) == 0 {
		return m
	}
	candidates, shared := s.closest(place.File, parts)
	candidates = slices.DeleteFunc(candidates, func(src *source) bool {
		start, _ := src.version.ran.Line(max(place.Line-1, 0))
		return start == len(src.version.ran.Text()) // too short to be the file
	})
	mentions := func(src *source) bool { return strings.Contains(src.version.ran.Text(), lastName(place.Kernel)) }
	if slices.ContainsFunc(candidates, mentions) {
		candidates = slices.DeleteFunc(candidates, func(src *source) bool { return !mentions(src) })
	}
	for _, src := range candidates {
		m.Sites = append(m.Sites, src.site(place.Line))
	}
	if len(candidates) == 1 {
		// A header's functions serve kernels that it never names, but a .cu file names its own.
		stranger := shared == 1 && strings.HasSuffix(place.File, ".cu") && !mentions(candidates[0])
		m.Certain = !stranger && shared >= libraryTail(parts)
	}
	return m
}

// closest returns the files whose paths share the longest suffix with a log's, and its length in components.
func (s *Search) closest(written string, parts []string) (best []*source, shared int) {
	// Even to look at \\host\share would send the user's credentials to that host.
	exact := filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	if len(filepath.VolumeName(exact)) <= len("C:") {
		exact = ospath.Resolve(s.dir, exact)
		if filepath.IsAbs(exact) && s.source(exact) != nil {
			return []*source{s.source(exact)}, len(parts) + 1
		}
	}
	var paths []string
	for _, path := range s.files.Named(s.roots, parts[len(parts)-1]) {
		switch n := sharedEnd(parts, pathParts(path)); {
		case n > shared:
			paths, shared = []string{path}, n
		case n == shared:
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		src := s.source(path)
		if src != nil {
			best = append(best, src)
		}
	}
	return best, shared
}

// site returns a line, counted from 1, without its indent. For line 0 it returns the first.
func (src *source) site(line int) Site {
	start, end := src.version.ran.Line(max(line-1, 0))
	text := strings.TrimRight(src.version.ran.Text()[start:end], " \t")
	span, intact := src.moves().
		of(analyzers.Span{Start: start + len(text) - len(strings.TrimLeft(text, " \t")), End: start + len(text)})
	return Site{src.doc, span, !intact}
}

func (s *Search) locateKernel(name string) (m Match) {
	if name == "" {
		return m
	}
	for _, path := range s.kernelFiles()[lastName(name)] {
		src := s.source(path)
		if src != nil && len(m.Sites) <= maxOffered {
			for _, kernel := range src.kernels() {
				if isKernel(kernel.Name, name) {
					m.Sites = append(m.Sites, Site{Doc: src.doc, Span: kernel.NameSpan})
				}
			}
		}
	}
	m.Certain = len(m.Sites) == 1
	return m
}

var anonymous = strings.NewReplacer("(anonymous namespace)::", "", "<unnamed>::", "")

// isKernel compares kernel names. A log may leave namespaces out, as some tools do. It may not add any:
// at::native::reduce_kernel is not the user's reduce_kernel.
func isKernel(defined, logged string) bool {
	return strings.HasSuffix("::"+anonymous.Replace(defined), "::"+anonymous.Replace(logged))
}

func lastName(kernel string) string { return kernel[strings.LastIndexByte(kernel, ':')+1:] }

// pathParts splits a path of any system, and keeps what follows its last "..".
func pathParts(path string) (parts []string) {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if part == ".." {
			parts = nil
		} else if part != "." {
			parts = append(parts, part)
		}
	}
	return parts
}

func sharedEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && strings.EqualFold(a[len(a)-1-n], b[len(b)-1-n]) {
		n++
	}
	return n
}

// libraries are the folders whose files often stand in a log, and whose names a
// project's own files may share by chance.
var libraries = strings.Fields("ATen c10 torch tensorflow xla jax cupy numba thrust cub cutlass nccl")

// libraryTail returns how many trailing components of a path a file must match:
// all those inside a library's folder, or else none.
func libraryTail(parts []string) int {
	for i, part := range slices.Backward(parts[:len(parts)-1]) {
		switch {
		case part == "site-packages" || part == "dist-packages":
			return len(parts) - i - 1
		case slices.Contains(libraries, part):
			return len(parts) - i
		}
	}
	return 0
}
