package analyzers_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers"
)

func TestBatch(t *testing.T) {
	doc := &analyzers.Document{Text: "0123456789"}
	edit := func(start, end int, text string) analyzers.Edit {
		return analyzers.Edit{Doc: doc, Span: analyzers.Span{Start: start, End: end}, NewText: text}
	}
	changed := analyzers.Edit{Doc: &analyzers.Document{Text: "other"}, NewText: "x"}
	for name, tt := range map[string]struct {
		fixes [][]analyzers.Edit
		want  string
	}{
		"out of order": {[][]analyzers.Edit{{edit(5, 6, "b")}, {edit(1, 2, "a")}}, "0a234b6789"},
		"a shared edit is made once": {
			[][]analyzers.Edit{{edit(0, 0, "#"), edit(2, 3, "a")}, {edit(0, 0, "#"), edit(4, 5, "b")}}, "#01a3b56789",
		},
		"an overlap drops a whole fix": {
			[][]analyzers.Edit{{edit(2, 5, "a")}, {edit(8, 9, "c"), edit(4, 6, "b")}}, "01a56789",
		},
		"an insertion inside an edit": {[][]analyzers.Edit{{edit(3, 3, "a")}, {edit(2, 5, "b")}}, "012a3456789"},
		"two insertions at one place": {[][]analyzers.Edit{{edit(3, 3, "a")}, {edit(3, 3, "b")}}, "012a3456789"},
		"one fix's insertions": {
			[][]analyzers.Edit{{edit(3, 3, "a"), edit(3, 3, "b")}, {edit(3, 3, "b")}}, "012ab3456789",
		},
		"insertions around an edit": {
			[][]analyzers.Edit{{edit(2, 5, "a")}, {edit(2, 2, "("), edit(5, 5, ")")}}, "01(a)56789",
		},
		"another version of the file": {[][]analyzers.Edit{{edit(2, 5, "a")}, {changed}}, "01a56789"},
	} {
		var batch analyzers.Batch
		for _, edits := range tt.fixes {
			batch.Add(edits)
		}
		got := analyzers.Apply(batch.Files()[0]...)
		if got != tt.want {
			t.Errorf("%s: text = %q, want %q", name, got, tt.want)
		}
	}
}
