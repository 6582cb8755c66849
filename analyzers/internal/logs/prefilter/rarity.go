package prefilter

import (
	"math"
	"strings"
)

// frequent holds words that fill logs, and so make poor anchors however rare their letters.
const frequent = "cuda: gpu_ nccl info warning error memory python torch loss epoch step time rank failed with from " +
	"device kernel batch layer block token shard load train data " +
	"ptxas compiling entry function properties bytes stack spill used registers ranks buff channel allreduce"

// rarities ranks the letters from the most to the least frequent in logs. Other bytes all hash alike, and rank lowest.
var rarities = func() (ranks [256]int) {
	const letters, headStart = "etaoirnscdlupm_hfgbvywkxqzj", 200
	for i, c := range letters {
		ranks[c] = headStart + i
	}
	return ranks
}()

// gramCounts says, by their hash, how common four bytes are. Those that many phrases hold are common in logs too.
type gramCounts []uint8

func countGrams(phrases []string) gramCounts {
	const frequentWeight = 40
	counts := make(gramCounts, 1<<hashBits)
	add := func(text string, weight int) {
		for at := 0; at+gram <= len(text); at++ {
			count := &counts[hashOf(text[at:])]
			*count = uint8(min(int(*count)+weight, math.MaxUint8))
		}
	}
	for _, phrase := range phrases {
		add(phrase, 1)
	}
	add(frequent, frequentWeight)
	return counts
}

// rarest returns the offset of a phrase's anchor.
func (counts gramCounts) rarest(phrase string) int {
	const perCount = 2 // what each phrase that shares an anchor takes from its rarity
	best, most := -1, math.MinInt
	for at := 0; at+gram <= len(phrase); at++ {
		piece := phrase[at : at+gram]
		rarity := -perCount * int(counts[hashOf(piece)])
		for i := range gram {
			rarity += rarities[piece[i]]
		}
		if rarity > most && !strings.Contains(piece[:gram-1], " ") {
			best, most = at, rarity
		}
	}
	if best < 0 {
		panic("prefilter: the phrase is too short: " + phrase)
	}
	return best
}
