package analyzers

import (
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// questions is all that an analysis, and the trials of its fixes, asked of their surroundings.
type questions struct {
	// Files were read or looked for, Folders listed, and Names sought in the workspace.
	Files, Folders, Names []string
	Links                 []linkQuestion
}

// A linkQuestion asks the index which files meet the needs of one.
type linkQuestion struct {
	Path  string
	Needs []lint.Need
}

func (q questions) inputs() []string {
	if len(q.Folders) == 0 {
		return q.Files
	}
	return distinctSorted(slices.Concat(q.Files, q.Folders))
}

func distinctSorted(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

// A ledger stands between an analysis and its surroundings, and notes the questions for a Cache.
type ledger struct {
	// opts has the real surroundings.
	opts Options
	// recalled is nil unless the analysis came from the cache, which then had that many verdicts.
	recalled *questions
	verdicts int

	mu    sync.Mutex
	asked questions
}

// withLedger returns opts with a new ledger in the place of its surroundings.
func withLedger(opts Options) Options {
	l := &ledger{opts: opts}
	opts.ledger, opts.Files = l, l
	if opts.Workspace != nil {
		opts.Workspace = l
	}
	return opts
}

func (l *ledger) note(list *[]string, question string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, question)
}

func (l *ledger) ReadFile(path string) (string, error) {
	l.note(&l.asked.Files, path)
	return l.opts.Files.ReadFile(path)
}

func (l *ledger) ReadDir(dir string) ([]string, error) {
	l.note(&l.asked.Folders, dir)
	return l.opts.Files.ReadDir(dir)
}

func (l *ledger) Named(name string) []string {
	l.note(&l.asked.Names, name)
	return l.opts.Workspace.Named(name)
}

// noteLink notes a question to the index. The receiver may be nil.
func (l *ledger) noteLink(path string, needs []lint.Need) {
	if l == nil || len(needs) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	same := func(q linkQuestion) bool { return q.Path == path && slices.Equal(q.Needs, needs) }
	if !slices.ContainsFunc(l.asked.Links, same) {
		l.asked.Links = append(l.asked.Links, linkQuestion{path, needs})
	}
}

// questions returns those so far, with those of the analysis that was recalled.
func (l *ledger) questions() questions {
	l.mu.Lock()
	defer l.mu.Unlock()
	var earlier questions
	if l.recalled != nil {
		earlier = *l.recalled
	}
	l.asked.Files = slices.Clone(distinctSorted(l.asked.Files)) // each trial has asked for the same ones
	return questions{
		Files:   distinctSorted(slices.Concat(earlier.Files, l.asked.Files)),
		Folders: distinctSorted(slices.Concat(earlier.Folders, l.asked.Folders)),
		Names:   distinctSorted(slices.Concat(earlier.Names, l.asked.Names)),
		Links:   slices.Concat(earlier.Links, l.asked.Links),
	}
}
