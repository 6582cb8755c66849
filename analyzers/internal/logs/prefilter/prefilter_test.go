package prefilter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
)

var phrases = []string{"out of memory", "nvprof", "ncu ", "memory read"}

func found(set *prefilter.Set, text string) (ids []int) {
	for _, id := range set.All(text, 0, len(text)) {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestAll(t *testing.T) {
	set := prefilter.New(phrases)
	for text, want := range map[string][]int{
		"":                                  nil,
		"out of memor":                      nil,
		"outof memory":                      nil,
		"NVPROF":                            {1},
		"$ ncu\u00a0./a":                    {2},
		"Out \t of\u00a0MEMORY read":        {0, 3},
		"out\x1b[0m \x1b[1;31mof\n> memory": {0},
	} {
		got := found(set, text)
		if !slices.Equal(got, want) {
			t.Errorf("%q holds phrases %v, want %v", text, got, want)
		}
	}
}

func FuzzAll(f *testing.F) {
	set := prefilter.New(phrases)
	f.Add("xx out of memory read by ncu \x1b[")
	f.Fuzz(func(t *testing.T, text string) {
		got := found(set, text)
		for id, phrase := range phrases {
			if strings.Contains(text, phrase) && !slices.Contains(got, id) {
				t.Errorf("%q was missed", phrase)
			}
		}
	})
}
