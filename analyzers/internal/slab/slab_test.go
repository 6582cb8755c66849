package slab

import "testing"

func TestValuesAreDistinctAndZeroAfterReset(t *testing.T) {
	var s Of[int]
	var all []*int
	for i := range 2*chunk + 1 {
		all = append(all, s.Put(i+1))
	}
	for i, p := range all {
		if *p != i+1 {
			t.Fatalf("value %d is %d", i, *p)
		}
	}
	s.Reset()
	for i, old := range all {
		p := s.New()
		if p != old || *p != 0 {
			t.Fatalf("value %d is %d at %p, want 0 at %p", i, *p, p, old)
		}
	}
}
