// Package project finds, among the files of a project, the few that one file must be read with: those that launch
// its kernels, define the kernels that it launches, release or allocate its members, call its launchers, or use the
// streams that it does not.
//
// The index holds only names, so it is quick to build and knows nothing of macros or scopes. A file that it offers
// in error costs time, and adds no finding.
package project

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Bounds on what is linked to one file.
const (
	maxLinked = 3
	// maxLinkedBytes is for their own text, without their headers.
	maxLinkedBytes = 1 << 20
)

// An Index knows the names in a project's files. It never changes.
type Index struct {
	paths []string
	facts map[string]*Facts
	// definers lists the files that define a kernel of each name.
	definers map[string][]string
	// allocators lists the files that allocate something of each name, by its hash.
	allocators map[uint32][]string
}

// NewIndex returns the index of some files, by path. Their facts may be nil.
func NewIndex(facts map[string]*Facts) *Index {
	index := &Index{facts: facts, definers: map[string][]string{}, allocators: map[uint32][]string{}}
	for _, path := range slices.Sorted(maps.Keys(facts)) {
		if facts[path] == nil {
			continue
		}
		index.paths = append(index.paths, path)
		for _, kernel := range facts[path].kernels {
			index.definers[kernel] = append(index.definers[kernel], path)
		}
		for _, name := range facts[path].allocated {
			index.allocators[name] = append(index.allocators[name], path)
		}
	}
	return index
}

// Link returns the files that meet the most needs of the file at path, in order. A nil index knows none.
func (index *Index) Link(path string, needs []lint.Need) (linked []string) {
	if index == nil {
		return nil
	}
	meets := map[string][]lint.Need{}
	for _, need := range needs {
		for _, other := range index.meeting(path, need) {
			if other != path {
				meets[other] = append(meets[other], need)
			}
		}
	}
	for room := maxLinkedBytes; len(linked) < maxLinked && len(meets) > 0; {
		best := slices.MinFunc(slices.Collect(maps.Keys(meets)), func(a, b string) int {
			return cmp.Or(len(meets[b])-len(meets[a]), nearness(path, b)-nearness(path, a), strings.Compare(a, b))
		})
		met := meets[best]
		delete(meets, best)
		if index.facts[best].size <= room {
			linked, room = append(linked, best), room-index.facts[best].size
			forget(meets, met)
		}
	}
	linked = append(linked, index.acquitting(path, needs, linked)...)
	slices.Sort(linked)
	return slices.Compact(linked)
}

// acquitting returns the files that release what a clean-up omits, where one of those linked for other needs allocates
// it. Without them, that would look like a leak.
func (index *Index) acquitting(path string, needs []lint.Need, linked []string) (paths []string) {
	for _, need := range needs {
		allocates := func(other string) bool { return holds(index.facts[other].allocated, hash(need.Name)) }
		if need.Kind == lint.NeedsAllocation && slices.ContainsFunc(linked, allocates) {
			paths = append(paths, index.releaser(path, need.Name)...)
		}
	}
	return paths
}

// releaser returns the first file but path that may release something of the given name, or none.
func (index *Index) releaser(path, name string) []string {
	sought := hash(name)
	for _, other := range index.paths {
		if other != path && holds(index.facts[other].released, sought) {
			return []string{other}
		}
	}
	return nil
}

// forget drops the needs that one file is enough for, and the files that then meet none.
func forget(meets map[string][]lint.Need, met []lint.Need) {
	for other := range meets {
		meets[other] = slices.DeleteFunc(meets[other], func(need lint.Need) bool {
			return need.Kind != lint.NeedsRelease && slices.Contains(met, need)
		})
		if len(meets[other]) == 0 {
			delete(meets, other)
		}
	}
}

// meeting returns the files that may meet one need.
func (index *Index) meeting(path string, need lint.Need) (paths []string) {
	if need.Kind == lint.NeedsDefinition {
		definer := index.definerFor(path, need.Name)
		if definer != "" {
			return []string{definer}
		}
		return nil
	}
	if need.Kind == lint.NeedsStream {
		return index.streamUsers(path)
	}
	name, class := hash(need.Name), hash(need.Class)
	if need.Kind == lint.NeedsAllocation {
		if len(index.allocators[name]) == 0 || index.releaser(path, need.Name) != nil {
			return nil
		}
		return index.allocators[name]
	}
	for _, other := range index.paths {
		f := index.facts[other]
		switch {
		case !f.has(name):
		case need.Kind == lint.NeedsLaunch && f.launches && index.definerFor(other, need.Name) == path,
			need.Kind == lint.NeedsRelease && f.releases && (need.Class == "" || f.has(class)),
			need.Kind == lint.NeedsCaller && f.guards:
			paths = append(paths, other)
		}
	}
	return paths
}

// streamUsers returns the smallest other file in path's folder that launches on streams, if nearly all launches there
// do, and the file at path has few that do not.
func (index *Index) streamUsers(path string) []string {
	const leastRatio = 10
	var smallest *Facts
	var found []string
	onStreams, onDefault := 0, 1
	folder, _ := filepath.Split(path)
	first, _ := slices.BinarySearch(index.paths, folder)
	for _, other := range index.paths[first:] {
		if !strings.HasPrefix(other, folder) {
			break
		}
		f := index.facts[other]
		switch {
		case other == path && f.onDefault > 1:
			return nil
		case other != path:
			onStreams, onDefault = onStreams+f.onStreams, onDefault+f.onDefault
			if f.onStreams > 0 && f.onDefault == 0 && (smallest == nil || f.size < smallest.size) {
				smallest, found = f, []string{other}
			}
		}
	}
	if onStreams < leastRatio*onDefault {
		return nil
	}
	return found
}

// definerFor returns the file whose kernel a launch in the file at path means: the only one that defines that name,
// or else the nearest. It returns "" if several are as near.
func (index *Index) definerFor(path, kernel string) (nearest string) {
	best := -1
	for _, definer := range index.definers[kernel] {
		switch n := nearness(path, definer); {
		case definer == path:
			return path
		case n > best:
			nearest, best = definer, n
		case n == best:
			nearest = ""
		}
	}
	return nearest
}

// nearness counts the folders that two paths have in common.
func nearness(a, b string) (n int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == filepath.Separator {
			n++
		}
	}
	return n
}
