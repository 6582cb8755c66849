package lsp

import (
	"github.com/warplint/warplint/analyzers"
)

// A projectIndex is the latest index of one project. It is guarded by store.mu.
type projectIndex struct {
	// index is nil until the first one is built.
	index *analyzers.Index
	// stale is true if files have changed since the last build began, and building while one is under way.
	stale, building bool
}

// indexOf returns the index of the project below root as it stands, which may be nil. It never waits: a document
// gets its own findings at once, and is checked again if a newer index links other files to it.
func (c *checker) indexOf(root string) *analyzers.Index {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if c.indexes[root] == nil {
		c.indexes[root] = &projectIndex{stale: true}
		c.buildIndex(root)
	}
	return c.indexes[root].index
}

// outdateIndexes is for when a source file was saved, created or deleted. The caller holds store.mu.
func (c *checker) outdateIndexes() {
	for root, p := range c.indexes {
		p.stale = true
		c.buildIndex(root)
	}
}

// buildIndex starts a build, unless one is under way or none is due. The caller holds store.mu.
func (c *checker) buildIndex(root string) {
	p := c.indexes[root]
	if p.building || !p.stale {
		return
	}
	p.building, p.stale = true, false
	files := c.store.snapshot()
	c.tasks.background(func() {
		index := files.Index(root)
		c.store.mu.Lock()
		defer c.store.mu.Unlock()
		p.index, p.building = index, false
		for _, doc := range c.store.documents {
			if res := doc.run.result; res != nil && c.hasStaleLinks(res) {
				c.schedule(doc)
			}
		}
		c.buildIndex(root)
	})
}

// hasStaleLinks reports whether the latest index would link other files to a result. The caller holds store.mu.
func (c *checker) hasStaleLinks(res *result) bool {
	p := c.indexes[res.project]
	return p != nil && res.analysis != nil && res.analysis.IsOutdatedBy(p.index)
}
