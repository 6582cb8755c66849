package analyzers

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Batch is a set of fixes that can be applied together. A fix is taken whole or
// not at all, and an edit that two fixes share is made once. Its zero value is empty.
type Batch struct {
	edits map[string][]Edit // by path, in order
}

// Add takes the edits of one fix, unless one of them conflicts with the batch.
// It reports whether the batch now holds them.
func (b *Batch) Add(edits []Edit) bool {
	var fresh []Edit
	for _, edit := range edits {
		taken := b.edits[edit.Doc.Path]
		i, _ := slices.BinarySearchFunc(taken, edit, compareEdits)
		switch {
		case len(taken) > 0 && taken[0].Doc.Text != edit.Doc.Text:
			return false
		case holdsEdit(taken[i:], edit):
		case i > 0 && editsConflict(taken[i-1].Span, edit.Span),
			i < len(taken) && editsConflict(edit.Span, taken[i].Span):
			return false
		default:
			fresh = append(fresh, edit)
		}
	}
	if b.edits == nil {
		b.edits = map[string][]Edit{}
	}
	// Going backwards keeps the order of one fix's insertions at one offset.
	for _, edit := range slices.Backward(fresh) {
		taken := b.edits[edit.Doc.Path]
		i, _ := slices.BinarySearchFunc(taken, edit, compareEdits)
		b.edits[edit.Doc.Path] = slices.Insert(taken, i, edit)
	}
	return true
}

func compareEdits(a, b Edit) int {
	return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
}

// holdsEdit reports whether edit is among those that lead edits and share its span.
func holdsEdit(edits []Edit, edit Edit) bool {
	for _, e := range edits {
		if e.Span != edit.Span || e.NewText == edit.NewText {
			return e.Span == edit.Span
		}
	}
	return false
}

// editsConflict takes two spans in order. Two insertions at one offset conflict,
// since nothing says which goes first.
func editsConflict(first, second Span) bool { return first.End > second.Start || first == second }

// Files returns the edits of each document in order, and the documents in the
// order of their paths.
func (b *Batch) Files() [][]Edit {
	var files [][]Edit
	for _, path := range slices.Sorted(maps.Keys(b.edits)) {
		files = append(files, b.edits[path])
	}
	return files
}

// Apply returns the text that results from one document's edits, which must be
// in order. There must be at least one.
func Apply(edits ...Edit) string {
	var b strings.Builder
	text, done := edits[0].Doc.Text, 0
	for _, edit := range edits {
		b.WriteString(text[done:edit.Span.Start])
		b.WriteString(edit.NewText)
		done = edit.Span.End
	}
	b.WriteString(text[done:])
	return b.String()
}
