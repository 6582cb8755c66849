package analyzers

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/project"
)

type (
	// An Index knows which files of a project launch, define, release and call what. It never changes.
	Index = project.Index
	// FileFacts is what an Index keeps of one file.
	FileFacts = project.Facts
)

// FactsOf returns the facts of a source file's text. They are nil if no other file could need it.
func FactsOf(text string) *FileFacts { return project.Read(text) }

// NewIndex returns the index of a project, given the facts of its source files by path.
func NewIndex(facts map[string]*FileFacts) *Index { return project.NewIndex(facts) }

// A link is the files that a document was read with, and why.
type link struct {
	index *Index
	needs []lint.Need
	paths []string
}

// update returns the files that meet needs. It asks the index only if that or the needs have changed.
func (l *link) update(path string, index func() *Index, needs []lint.Need) []string {
	if len(needs) == 0 {
		*l = link{}
		return nil
	}
	now := index()
	if now != l.index || !slices.Equal(needs, l.needs) {
		*l = link{now, needs, now.Link(path, needs)}
	}
	return l.paths
}

// IsOutdatedBy reports whether the document would be read with other files if Options.Index gave index.
func (a *Analysis) IsOutdatedBy(index *Index) bool {
	return index != a.link.index && !slices.Equal(a.link.paths, index.Link(a.doc.Path, a.link.needs))
}
