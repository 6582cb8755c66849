package batch

import (
	"slices"
	"testing"
)

func TestOpeningOf(t *testing.T) {
	got := openingOf("#include <vector>\n#include\"a/b.h\" // why\r\n#include\n#include <c.cuh>\n__global__ void k();")
	want := []string{"__CUDA_ARCH__", "a/b.h", "c.cuh"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnIdleWorkerTakesFromTheEndOfTheLongestLane(t *testing.T) {
	l := lanes{{0}, {1, 2, 3, 4}, {5}}
	var got []int
	for i, ok := l.next(0); ok; i, ok = l.next(0) {
		got = append(got, i)
	}
	want := []int{0, 4, 3, 2, 1, 5}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTrafficStaysHeavyUntilManyLightFilesHavePassed(t *testing.T) {
	var tr traffic
	for range 100 {
		tr.note(false)
	}
	if tr.isHeavy() {
		t.Error("light files made it heavy")
	}
	tr.note(true)
	light := 0
	for ; tr.isHeavy() && light < 100; light++ {
		tr.note(false)
	}
	if light != 16 {
		t.Errorf("it was heavy for %d light files, want 16", light)
	}
}
