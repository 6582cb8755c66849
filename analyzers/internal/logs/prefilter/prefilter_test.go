package prefilter_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/logs"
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
		"which ncu\n":                       nil,
		"Out \t of\u00a0MEMORY read":        {0, 3},
		"out\x1b[0m \x1b[1;31mof\n> memory": {0},
	} {
		got := found(set, text)
		if !slices.Equal(got, want) {
			t.Errorf("%q holds phrases %v, want %v", text, got, want)
		}
	}
}

// The phrases of a scan fill a large sieve, and a few fill a small one, in which grams share entries.
func TestEveryPhraseIsFoundWhereverItStands(t *testing.T) {
	gaps := []string{" ", "\t", "   ", "\u00a0", "\xa0", "\x1b[0m", " \x1b[K", " \r\n> "}
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = byte(random.Uint32())
		}
		return string(text)
	}
	for _, phrases := range [][]string{logs.Phrases(), {"err", ".c:1", " line ", "a gpu b"}} {
		set := prefilter.New(phrases)
		for id, phrase := range phrases {
			for i := range 4 * len(gaps) {
				before := noise(i%4 + []int{0, 56, 120, 376}[random.IntN(4)] + 4*random.IntN(3))
				text := before + strings.ReplaceAll(strings.ToUpper(phrase), " ", gaps[i/4]) + noise(random.IntN(3))
				if !slices.Contains(found(set, text), id) {
					t.Fatalf("%q was missed in %q", phrase, text)
				}
			}
		}
	}
}

func TestAllKeepsToItsLines(t *testing.T) {
	const line = "nvprof\n"
	text := strings.Repeat(line, 2000)
	var got, want []int
	for at := range prefilter.New(phrases).All(text, len(line), len(text)-len(line)) {
		got = append(got, at)
	}
	for at := len(line); at < len(text)-len(line); at += len(line) {
		want = append(want, at)
	}
	if !slices.Equal(got, want) {
		t.Errorf("found at %v, want %v", got, want)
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
