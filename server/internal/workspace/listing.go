package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers"
)

const (
	// maxListed bounds the walk of a folder that is no project, such as a home folder.
	maxListed = 200_000
	// maxHeading is how far a kernel's name may stand from its __global__, in bytes.
	maxHeading = 1000
)

// A listing is the files of a folder and all below it, less those that git ignores.
type listing struct {
	// byName is keyed by the last name of a path, in lower case.
	byName                   map[string][]string
	sources, scripts, python []string
}

func (s *Snapshot) listingOf(root string) *listing {
	listings := s.cache.listings.Load()
	if listings == nil {
		listings = new(memo[*listing])
		s.cache.listings.CompareAndSwap(nil, listings)
	}
	l, _ := listings.get(root, s.listAll)
	return l
}

func (s *Snapshot) listAll(root string) (*listing, error) {
	l, seen := &listing{byName: map[string][]string{}}, 0
	wanted := func(path string, isDir bool) bool {
		seen++
		return seen <= maxListed &&
			(!isDir || !strings.HasPrefix(filepath.Base(path), ".") || filepath.Base(path) == ".vscode")
	}
	for path, err := range s.walk(root, true, wanted) {
		if err != nil {
			continue
		}
		name := strings.ToLower(filepath.Base(path))
		l.byName[name] = append(l.byName[name], path)
		switch {
		case analyzers.IsSource(path):
			l.sources = append(l.sources, path)
		case analyzers.IsScript(path):
			l.scripts = append(l.scripts, path)
		case mayDefineKernels(path):
			l.python = append(l.python, path)
		}
	}
	return l, nil
}

// gather returns the sorted paths that pick finds below the roots, and those of
// the buffers that match.
func (s *Snapshot) gather(roots []string, pick func(*listing) []string, match func(path string) bool) (paths []string) {
	for _, root := range roots {
		paths = append(paths, pick(s.listingOf(root))...)
	}
	for path := range s.buffers {
		if match(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Named returns the open files, and those below the roots, whose last name is
// name, in any case.
func (s *Snapshot) Named(roots []string, name string) []string {
	return s.gather(roots,
		func(l *listing) []string { return l.byName[strings.ToLower(name)] },
		func(path string) bool { return strings.EqualFold(filepath.Base(path), name) })
}

// Scripts returns the scripts and build files below root that are not excluded.
func (s *Snapshot) Scripts(root string) []string {
	return slices.DeleteFunc(slices.Clone(s.listingOf(root).scripts), func(path string) bool {
		return s.excludes(root, path)
	})
}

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

// SeriesLogs returns the logs that are numbered like the one at path, in order and
// with path among them, and the folders in which it looked.
func (s *Snapshot) SeriesLogs(path string) (logs, folders []string) {
	series := analyzers.SeriesOf(path)
	if series == "" {
		return []string{path}, nil
	}
	dir, parent := filepath.Dir(path), filepath.Dir(filepath.Dir(path))
	logs, folders = []string{path}, []string{dir}
	for _, folder := range subfolders(parent) { // each rank or node may have its own
		if folder != dir && analyzers.SeriesOf(filepath.Join(folder, filepath.Base(path))) == series {
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		names, _ := s.ReadDir(folder)
		for _, name := range names {
			logs = append(logs, filepath.Join(folder, name))
		}
	}
	logs = slices.DeleteFunc(logs, func(log string) bool { return analyzers.SeriesOf(log) != series })
	slices.Sort(logs)
	return slices.Compact(logs), append(folders, parent)
}

// A project is the files below one folder, as an analysis searches them.
type project struct {
	files *Snapshot
	root  string
}

// projectRoot returns the top of the repository that holds the file at path, or else the workspace folder if
// that holds it, or else "".
func (s *Snapshot) projectRoot(path, folder string) string {
	top, ok := s.repository(filepath.Dir(path))
	if ok && path != "" {
		return top
	}
	_, ok = Within(folder, path)
	if ok && folder != "" && path != "" {
		return folder
	}
	return ""
}

func (p project) Named(name string) []string {
	return slices.Clone(p.files.listingOf(p.root).byName[strings.ToLower(name)])
}
