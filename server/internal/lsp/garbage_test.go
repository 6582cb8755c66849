package lsp

import (
	"runtime"
	"testing"
)

func TestACollectionIsDueOnlyWithEnoughGarbage(t *testing.T) {
	for h, want := range map[heap]bool{
		{live: 100, used: 150, goal: 400}: false,
		{live: 100, used: 250, goal: 400}: true,
		{live: 500, used: 500, goal: 400}: false, // over the memory limit, with nothing to collect
	} {
		if h.isDue() != want {
			t.Errorf("%+v: got %t", h, !want)
		}
	}
	runtime.GC()
	h := readHeap()
	if h.live == 0 || h.used == 0 || h.goal < h.live {
		t.Errorf("the runtime's heap reads as %+v", h)
	}
}
