package analyzers

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Store keeps bytes by key, and may lose them at any time. It must be safe for concurrent use, and must never
// return what another build of the engine has put there.
type Store interface {
	// Get returns nil if it has nothing sound.
	Get(key [sha256.Size]byte) []byte
	Put(key [sha256.Size]byte, data []byte)
}

// A Cache keeps analyses of source from one process to the next. It changes their cost, never their result: one is
// used again only for the same document and options, and only if every question that it put to Files, Workspace
// and Index still has the same answer. It is safe for concurrent use, and must not be copied.
type Cache struct {
	Store Store

	// sums holds a summed for each file that was read, by path.
	sums sync.Map
}

type summed struct {
	text string
	sum  [sha256.Size]byte
}

// An entry is a stored analysis. Its findings refer to rules by their ids alone, and to documents by their paths.
type entry struct {
	// Text is the digest of the document.
	Key, Text [sha256.Size]byte
	Questions questions
	Answers   [sha256.Size]byte

	Findings  []Finding
	Stats     Stats
	Kernels   []Symbol
	Functions []Span
	Comments  lint.Comments
	Defects   int
	Verdicts  map[string]bool
}

var rulesByID = sync.OnceValue(func() map[string]*Rule {
	byID := map[string]*Rule{}
	for _, rule := range Rules() {
		byID[rule.ID] = rule
	}
	return byID
})

// isCacheable reports whether opts.Cache applies to doc.
func isCacheable(doc *Document, opts Options) bool {
	return opts.Cache != nil && opts.FindingsOnly && opts.Files != nil && doc.Notebook == nil && classify(doc) == Source
}

// cacheKey takes only the length of the text, so that a large file that has no entry need not be hashed.
func cacheKey(doc *Document, opts Options) [sha256.Size]byte {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %#v %#v %t %t %d", doc.Path, doc.Language, opts.Target, opts.Severities,
		opts.Workspace != nil, opts.Index != nil, len(doc.Text))
	return [sha256.Size]byte(h.Sum(nil))
}

// digest hashes a text piece by piece, since converting it to bytes would copy all of it.
func digest(text string) [sha256.Size]byte {
	h := sha256.New()
	w := bufio.NewWriter(h)
	_, _ = w.WriteString(text) // a hash takes anything
	_ = w.Flush()
	return [sha256.Size]byte(h.Sum(nil))
}

// recall returns the stored analysis of doc, or nil if none holds.
func (c *Cache) recall(doc *Document, opts Options) *Analysis {
	key := cacheKey(doc, opts)
	data := c.Store.Get(key)
	if data == nil {
		return nil
	}
	var e entry
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&e)
	if err != nil || e.Key != key || e.Text != digest(doc.Text) || c.answers(e.Questions, opts) != e.Answers {
		return nil
	}
	opts = withLedger(opts)
	opts.ledger.recalled, opts.ledger.verdicts = &e.Questions, len(e.Verdicts)
	d := newDraft(doc, opts)
	docs := documents{files: opts.ledger.opts.Files, byPath: map[string]*Document{doc.Path: doc}}
	for _, f := range e.Findings {
		whole := withDocuments(f, docs.named)
		whole.Rule = rulesByID()[f.Rule.ID]
		d.pass.Findings = append(d.pass.Findings, &whole)
	}
	d.pass.Stats, d.pass.Kernels, d.pass.Functions, d.pass.Comments = e.Stats, e.Kernels, e.Functions, e.Comments
	a := d.analysis(nil)
	a.inputs, a.survey.defects = e.Questions.inputs(), e.Defects
	for fix, sound := range e.Verdicts {
		a.survey.verdicts.Store(fix, sound)
	}
	return a
}

// Save puts the analysis in Options.Cache, with the verdicts on the fixes that have been verified so far.
// It does nothing if the cache does not apply or has all that already, and for a file with no GPU code, which costs
// less to analyse than to store.
func (a *Analysis) Save() {
	l := a.opts.ledger
	if l == nil || len(a.failures) > 0 || a.stats.Kind == Unrelated {
		return
	}
	e := entry{
		Stats: a.stats, Kernels: a.kernels, Functions: a.functions, Comments: a.survey.comments,
		Defects: a.survey.defects, Verdicts: map[string]bool{},
	}
	for fix, sound := range a.survey.verdicts.Range {
		e.Verdicts[fmt.Sprint(fix)] = sound == true
	}
	if l.recalled != nil && len(e.Verdicts) == l.verdicts {
		return
	}
	docs := documents{files: l.opts.Files, byPath: map[string]*Document{a.doc.Path: a.doc}}
	for _, f := range a.survey.findings {
		bare := withDocuments(f, docs.nameOf)
		bare.Rule = &Rule{ID: f.Rule.ID}
		if docs.strange || rulesByID()[f.Rule.ID] != f.Rule {
			return
		}
		e.Findings = append(e.Findings, bare)
	}
	e.Key, e.Text, e.Questions = cacheKey(a.doc, l.opts), digest(a.doc.Text), l.questions()
	e.Answers = l.opts.Cache.answers(e.Questions, l.opts)
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(&e)
	if err == nil {
		l.opts.Cache.Store.Put(e.Key, data.Bytes())
	}
}

// answers returns a digest of what the surroundings in opts now say to some questions.
func (c *Cache) answers(q questions, opts Options) [sha256.Size]byte {
	h := sha256.New()
	for _, path := range q.Files {
		sum := c.sumOf(opts.Files, path)
		h.Write(sum[:])
	}
	for _, dir := range q.Folders {
		names, err := opts.Files.ReadDir(dir)
		fmt.Fprintf(h, "%q %t", names, err == nil)
	}
	for _, name := range q.Names {
		fmt.Fprintf(h, "%q", slices.Sorted(slices.Values(opts.Workspace.Named(name))))
	}
	for _, link := range q.Links {
		fmt.Fprintf(h, "%q", opts.Index().Link(link.Path, link.Needs))
	}
	return [sha256.Size]byte(h.Sum(nil))
}

// sumOf returns the digest of a file, which is zero if it cannot be read.
func (c *Cache) sumOf(files Files, path string) (none [sha256.Size]byte) {
	text, err := files.ReadFile(path)
	if err != nil {
		return none
	}
	known, _ := c.sums.Load(path)
	s, ok := known.(*summed)
	if !ok || s.text != text {
		s = &summed{text, digest(text)}
		c.sums.Store(path, s)
	}
	return s.sum
}

// documents turns the documents of findings into their paths, and back.
type documents struct {
	files  Files
	byPath map[string]*Document
	// strange is set once a document was met that its path would not bring back.
	strange bool
}

func (d *documents) named(name *Document) *Document {
	if d.byPath[name.Path] == nil {
		text, _ := d.files.ReadFile(name.Path)
		d.byPath[name.Path] = &Document{Path: name.Path, Text: text}
	}
	return d.byPath[name.Path]
}

func (d *documents) nameOf(doc *Document) *Document {
	d.strange = d.strange || d.named(doc).Text != doc.Text || doc.LineNumbers != nil
	return &Document{Path: doc.Path}
}

// withDocuments returns a copy of f in which each document is replaced.
func withDocuments(f Finding, replace func(*Document) *Document) Finding {
	f.Related, f.Fixes = slices.Clone(f.Related), slices.Clone(f.Fixes)
	for i, related := range f.Related {
		f.Related[i].Doc = replace(related.Doc)
	}
	for i, fix := range f.Fixes {
		f.Fixes[i].Edits = slices.Clone(fix.Edits)
		for j, edit := range fix.Edits {
			f.Fixes[i].Edits[j].Doc = replace(edit.Doc)
		}
	}
	return f
}
