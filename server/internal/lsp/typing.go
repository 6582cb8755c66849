package lsp

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/warplint/warplint/analyzers"
)

// pause is how long after the last edit the user counts as still typing.
const pause = 2 * time.Second

// A Clock calls f once d has passed, unless stop is called first.
type Clock func(d time.Duration, f func()) (stop func() bool)

func realClock(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }

// A burst is typing without a pause, as it stands after one key. It never changes.
type burst struct {
	// from is the text before the first key. It tells one burst from another.
	from   *buffer
	cursor int
}

// An editing tracks the document that the user is typing in, until they pause.
type editing struct {
	doc       *document
	stopTimer func() bool
}

// noteEdit starts the wait for a pause in the edits to doc. The caller holds store.mu.
func (s *syncer) noteEdit(doc *document) {
	if s.editing != nil && s.editing.doc == doc {
		s.editing.stopTimer()
	} else {
		s.finishEditing()
	}
	current := &editing{doc: doc}
	s.editing, s.checker.edited, doc.typing = current, doc, true
	current.stopTimer = s.clock(pause, func() {
		defer s.tasks.survive(nil)
		s.store.mu.Lock()
		defer s.store.mu.Unlock()
		if s.editing == current {
			s.finishEditing()
		}
	})
}

// after returns the burst that one change begins or continues, in an edit to the buffer
// from. It returns nil for a paste into finished code or a deletion from it, which show
// at once. The receiver may be nil.
func (b *burst) after(from *buffer, before, after string) *burst {
	d := differenceOf(before, after)
	switch {
	case before == after: // typing over a bracket that the editor closed
		return b
	case b == nil && (d.added == "" || d.isPaste() || d.removesCode(after)):
		return nil
	case b == nil:
		return &burst{from: from, cursor: d.cursor()}
	case d.removesCode(after) && (d.removed == "" || !d.isCorrection(before, b.cursor)):
		return nil
	}
	return &burst{from: b.from, cursor: d.cursor()}
}

// finishEditing shows what was held back, and lets the files that are not open
// follow the edits. The caller holds store.mu.
func (s *syncer) finishEditing() {
	if s.editing == nil {
		return
	}
	doc := s.editing.doc
	s.editing.stopTimer()
	s.editing, doc.burst, doc.typing = nil, nil, false
	res := doc.run.result
	if res == nil || res.held > 0 || res.isPartial() {
		s.checker.schedule(doc)
	}
	if book := doc.buffer.notebook; book != nil {
		s.checkCells(book, doc)
	}
	s.scanner.rescan(change{path: doc.buffer.path})
	last := doc.run
	s.tasks.background(func() { s.collectAfter(last) })
}

func (s *syncer) didSave(params *protocol.DidSaveTextDocumentParams) error {
	if s.editing != nil && s.editing.doc == s.store.documents[params.TextDocument.URI] {
		s.finishEditing()
	}
	s.checker.outdateIndexes()
	return nil
}

// A sighting records a finding that was seen during a burst or before it, so that it does not count as new.
type sighting struct {
	rule *analyzers.Rule
	// start holds the offsets at which the finding may start, both ends included.
	start analyzers.Span
	// cursor is where the user was typing when a finding that is held back appeared.
	cursor int
	held   bool
}

func sightingOf(f *analyzers.Finding) sighting {
	return sighting{rule: f.Rule, start: analyzers.Span{Start: f.Span.Start, End: f.Span.Start}}
}

func (s sighting) is(f *analyzers.Finding) bool {
	return s.rule == f.Rule && s.start.Start <= f.Span.Start && f.Span.Start <= s.start.End
}

// holdBack takes out of a result the new findings that the next keys may remove: those
// that say that something is missing, and all while a statement is unfinished.
func (c *checker) holdBack(ctx context.Context, res *result, b *burst, opts analyzers.Options, last *result) {
	kind := res.analysis.Stats().Kind
	if b == nil || kind != analyzers.Source && kind != analyzers.Script {
		return
	}
	text, a := res.buffer.lines.Text(), res.analysis
	earlier := c.sightings(ctx, a.Document(), b, opts, last)
	midStatement, here := isMidStatement(text, b.cursor, a.Stats()), functionAt(a, b.cursor)

	var held []*analyzers.Finding
	for _, f := range a.Findings() {
		now := sightingOf(f)
		now.held, now.cursor = true, b.cursor
		i := slices.IndexFunc(earlier, func(s sighting) bool { return s.is(f) })
		if i >= 0 {
			now.held, now.cursor = earlier[i].held, earlier[i].cursor
			earlier = slices.Delete(earlier, i, i+1)
		}
		now.held = now.held && (midStatement || analyzers.IsOmission(f.Rule)) && functionAt(a, now.cursor) == here
		if now.held {
			held = append(held, f)
		}
		res.sightings = append(res.sightings, now)
	}
	// A finding that half a statement hides is not new when it comes back.
	res.sightings = append(res.sightings, slices.DeleteFunc(earlier, func(s sighting) bool { return s.held })...)
	res.burst, res.held, res.analysis = b, len(held), a.Without(held)
}

// sightings returns those that came before a document, placed in it.
func (c *checker) sightings(
	ctx context.Context, now *analyzers.Document, b *burst, opts analyzers.Options, last *result,
) (sightings []sighting) {
	earlier := b.from
	var findings []*analyzers.Finding
	switch {
	case last != nil && last.burst != nil && last.burst.from == b.from:
		earlier, sightings = last.buffer, slices.Clone(last.sightings)
	case last != nil && last.buffer == b.from && last.held == 0:
		findings = last.findings()
	default: // the first key came before the analysis of the text that it changed
		doc := &analyzers.Document{
			Path: earlier.path, Language: earlier.language, Text: earlier.lines.Text(), Notebook: now.Notebook,
		}
		opts.FindingsOnly, opts.Typing = true, false
		a, err := c.engine.Analyze(ctx, doc, opts)
		if err == nil {
			findings = a.Findings()
		}
	}
	for _, f := range findings {
		sightings = append(sightings, sightingOf(f))
	}
	d := differenceOf(earlier.lines.Text(), now.Text)
	for i := range sightings {
		s := &sightings[i]
		s.start = d.move(s.start)
		if s.cursor > d.start { // what is typed at a cursor comes after it
			s.cursor = d.move(analyzers.Span{Start: s.cursor}).Start
		}
	}
	return sightings
}

// functionAt returns the function of the last character before a cursor, which may
// be the last of a function that is not closed yet. Between functions it returns no span.
func functionAt(a *analyzers.Analysis, cursor int) analyzers.Span {
	span, _ := a.FunctionAt(len(strings.TrimRight(a.Document().Text[:cursor], blanks)) - 1)
	return span
}
