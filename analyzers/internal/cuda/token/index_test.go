package token_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// The answers are the same before and after the index gives up searching.
func TestIndex(t *testing.T) {
	const words = 600
	var line strings.Builder
	for i := range words {
		fmt.Fprintf(&line, "w%d ", i)
	}
	index := token.NewIndex(token.Scan(line.String() + line.String()).Tokens)
	for i := range words {
		got, want := index.Find(fmt.Sprint("w", i)), []int{i, words + i}
		if !slices.Equal(got, want) {
			t.Errorf("w%d is at %v, want %v", i, got, want)
		}
		got = index.Find(fmt.Sprint("w", i, "x"))
		if got != nil {
			t.Errorf("w%dx is at %v, want nowhere", i, got)
		}
	}
}
