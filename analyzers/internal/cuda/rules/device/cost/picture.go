package cost

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

const (
	banks, wordBytes = 32, 4
	sectorBytes      = 32
	// drawnSectors is how many sectors a picture has room for.
	drawnSectors = 5
	// widestDrawn is the size of the largest element that is loaded in one instruction.
	widestDrawn = 16
)

// A warpAccess is where the lanes of a warp touch memory. It holds nothing of the tree or the trace.
type warpAccess struct {
	lanes   []int
	offsets []int64
	size    int64
	shared  bool
	// sampled is true if the stride has unknown sizes in it, and the offsets are for large ones.
	sampled bool
}

// accessOf reports whether a pattern is known well enough to be drawn.
func accessOf(pattern witness.Pattern) (warpAccess, bool) {
	e := pattern.Event
	a := warpAccess{pattern.Active, pattern.Offsets, e.Size, e.Array.Shared, len(pattern.By) > 0}
	known := pattern.Ways > 0
	if !a.shared {
		known = pattern.Regular && (!a.sampled || max(pattern.Stride, -pattern.Stride) >= sectorBytes)
	}
	return a, known && a.size > 0 && a.size <= widestDrawn
}

// picture draws the access in two lines of a code block. The lowest address is taken to start a bank or a sector.
func (a warpAccess) picture() string {
	if a.shared {
		return markdown.Block("text", a.onBanks())
	}
	return markdown.Block("text", a.onSectors())
}

// onBanks has a column for each bank, as high as the number of words that are asked of it at once.
func (a warpAccess) onBanks() string {
	together := int(banks * wordBytes / max(a.size, wordBytes)) // wide accesses are served in parts of the warp
	lowest, last := slices.Min(a.offsets), 0
	var words []int64
	for i, lane := range a.lanes {
		if lane/together != a.lanes[0]/together {
			break
		}
		last = lane
		for at := int64(0); at < a.size; at += wordBytes {
			words = append(words, (a.offsets[i]-lowest+at)/wordBytes)
		}
	}
	slices.Sort(words)
	var counts [banks]int
	for _, word := range slices.Compact(words) {
		counts[word&(banks-1)]++
	}
	heights := []rune("·▁▂▃▄▅▆▇█")
	var columns strings.Builder
	for _, n := range counts {
		columns.WriteRune(heights[min(n, len(heights)-1)])
	}
	return fmt.Sprintf("%-12s%s  %s\n%-12s0       8       16      24", fmt.Sprintf("lanes %d-%d", a.lanes[0], last),
		&columns, figure.Counted(float64(slices.Max(counts[:])), "turn"), "bank")
}

// onSectors has a cell for each word of the first sectors, and names the lanes below them.
func (a warpAccess) onSectors() string {
	lowest := slices.Min(a.offsets)
	lanesOf, used := map[int64][]int{}, map[int64]bool{}
	for i, lane := range a.lanes {
		for at := a.offsets[i] - lowest; at < a.offsets[i]-lowest+a.size; at++ {
			lanesOf[at/sectorBytes], used[at/wordBytes] = append(lanesOf[at/sectorBytes], lane), true
		}
	}
	sectors := slices.Sorted(maps.Keys(lanesOf))
	cells, lanes := "sectors ", "lanes   "
	for _, sector := range sectors[:min(len(sectors), drawnSectors)] {
		for word := range int64(sectorBytes / wordBytes) {
			cell := "·"
			if used[sector*sectorBytes/wordBytes+word] {
				cell = "█"
			}
			cells += cell
		}
		first, last := slices.Min(lanesOf[sector]), slices.Max(lanesOf[sector])
		label := strconv.Itoa(first)
		if last != first {
			label += "-" + strconv.Itoa(last)
		}
		cells, lanes = cells+" ", lanes+fmt.Sprintf("%-9s", label)
	}
	if len(sectors) > drawnSectors {
		cells += fmt.Sprintf("… %d in all", len(sectors))
	}
	if a.sampled {
		lanes += "if the stride is large"
	}
	return strings.TrimSpace(cells) + "\n" + strings.TrimSpace(lanes)
}
