package workspace

import "github.com/warplint/warplint/analyzers"

// Index returns the index of the project below root. It reads only the files that have changed since an earlier
// snapshot's, but looks at them all.
func (s *Snapshot) Index(root string) *analyzers.Index {
	index, _ := s.indexes.get(root, func(string) (*analyzers.Index, error) {
		facts := map[string]*analyzers.FileFacts{}
		for _, path := range s.listingOf(root).sources {
			facts[path], _ = s.cache.facts.Get(s, path, func() (*analyzers.FileFacts, error) { return s.factsOf(path) })
		}
		return analyzers.NewIndex(facts), nil
	})
	return index
}

func (s *Snapshot) factsOf(path string) (*analyzers.FileFacts, error) {
	const largest = 1 << 20 // a larger file is never linked to another
	if s.Size(path) > largest {
		return nil, nil
	}
	text, err := s.ReadOnce(path)
	return analyzers.FactsOf(text), err
}
