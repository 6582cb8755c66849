package fix_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/fix"
)

func TestBest(t *testing.T) {
	edits := []analyzers.Edit{{}}
	f := &analyzers.Finding{Fixes: []analyzers.Fix{
		{Level: analyzers.Safe, Edits: edits, Silences: true},
		{Level: analyzers.Shown}, {Level: analyzers.Review, Edits: edits}, {Level: analyzers.Safe, Edits: edits},
	}}
	best, _ := fix.Best(f, analyzers.Safe)
	if best.Level != analyzers.Safe || best.Silences {
		t.Errorf("the best safe fix is %q", best.Level)
	}
	best, _ = fix.Best(f, analyzers.Safe, analyzers.Review)
	if best.Level != analyzers.Review {
		t.Errorf("the best fix is %q, want the first that has edits", best.Level)
	}
}
