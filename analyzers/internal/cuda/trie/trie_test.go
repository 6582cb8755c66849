package trie_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/trie"
)

func TestAgreesWithMaps(t *testing.T) {
	const keys = 700
	random := rand.New(rand.NewPCG(3, 4))
	tries, models := []trie.Map[int]{{}}, []map[int]int{{}}
	for range 300 {
		i, j := random.IntN(len(tries)), random.IntN(len(tries))
		next, model := tries[i], maps.Clone(models[i])
		key, value := random.IntN(keys), random.IntN(9)
		if value > 1 {
			next, model[key] = next.Set(key, value), value
		} else {
			next = trie.Merge(next, tries[j], func(_, a, b int) int { return max(a, b) })
			for key, value := range models[j] {
				model[key] = max(model[key], value)
			}
		}
		tries, models = append(tries, next), append(models, model)
	}
	for i, m := range tries { // the old versions too must be intact
		for key := range 2 * keys {
			if m.Get(key) != models[i][key] {
				t.Fatalf("version %d has %d at %d, want %d", i, m.Get(key), key, models[i][key])
			}
		}
	}
}
