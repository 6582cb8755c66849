package profile

import (
	"math"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// Advice is one of the profiler's own remarks on a launch, or one that its counters bear out.
type Advice struct {
	Topic Topic
	// Figure is the number that the topic describes, or 0.
	Figure float64
	// Speedup is the percentage of the kernel's time that could be saved, or 0.
	Speedup float64
	// Symptom is true of what is said of every slow kernel, whatever the cause.
	Symptom bool
	Mark    Mark
	// inferred is true if the estimate is ours.
	inferred bool
}

// A Topic is what a piece of advice is about.
type Topic int

// The topics.
const (
	NoTopic Topic = iota
	FewBlocks
	FewWaves
	// ExcessSectors and ExcessWavefronts have the percentage that is not needed.
	ExcessSectors
	ExcessWavefronts
	// SectorUse has the bytes that are used of a sector's 32, and ConflictWays the mean degree of a bank conflict.
	SectorUse
	ConflictWays
	LimitedOccupancy
	LocalMemory
	Divergence
	PartialWarp
	PartialWave
	DoublePrecision
	Imbalance
	MemoryStall
	BarrierStall
	OtherStall
	Compression
)

const (
	// LeastSpeedup is the least estimate that is worth a finding, in percent.
	LeastSpeedup = 20
	// Saturated is the utilisation from which only less work helps.
	Saturated = 80
	// busy is the utilisation from which ncu itself stops looking for latency.
	busy = 60
)

// inferAdvice returns what the counters show, for a launch without the profiler's own advice.
func (l *Launch) inferAdvice() (all []Advice) {
	add := func(topic Topic, number, speedup float64, metric string) {
		if speedup >= LeastSpeedup {
			all = append(all, Advice{
				Topic: topic, Figure: number, Speedup: min(speedup, 99), Mark: l.Metrics[metric].Mark, inferred: true,
				Symptom: topic == MemoryStall || topic == BarrierStall,
			})
		}
	}
	c := l.counts()
	wasted := percent(c.excessSectors(), c.Sectors)
	add(ExcessSectors, math.Floor(wasted), wasted*l.memoryWeight(c.Sectors), Sectors)
	wasted = percent(c.excessWavefronts(), c.Wavefronts)
	add(ConflictWays, l.conflictWays(), wasted*l.memoryWeight(c.Wavefronts), Wavefronts)

	blocks, units := l.value(GridSize), l.value(Multiprocessors)
	if blocks > 0 && units > 0 && l.Duration() > 0 {
		add(FewBlocks, 0, 100-percent(blocks, units), GridSize)
	}
	threads := l.value(ActiveThreads)
	if threads > 0 && threads <= catalog.WarpSize/2 {
		topic := Divergence
		if l.has(BlockSize) && l.value(BlockSize) < catalog.WarpSize {
			topic = PartialWarp
		}
		add(topic, threads, (1-threads/catalog.WarpSize)*l.value(ComputeThroughput), ActiveThreads)
	}
	if l.value(DoublePipe) >= busy {
		add(DoublePrecision, 0, l.value(DoublePipe)/2, DoublePipe) // no GPU has float32 at less than twice the rate
	}
	if l.has(MemoryThroughput) && l.Utilisation() < busy {
		stalled := func(metric string) float64 {
			share := percent(l.value(metric), l.value(WarpLatency))
			if share < 50 {
				return 0
			}
			return min(share, 100-l.Utilisation())
		}
		add(BarrierStall, 0, stalled(BarrierStalls), BarrierStalls)
		add(MemoryStall, 0, stalled(MemoryStalls), MemoryStalls)
	}
	return all
}

// memoryWeight estimates the fraction of the kernel's time that some passes through memory decide. Without a
// throughput, it sets them against the instructions, of which a multiprocessor issues up to four in each pass.
func (l *Launch) memoryWeight(passes float64) float64 {
	const issueWidth = 4
	weight := 0.0
	if l.has(Instructions) {
		weight = passes / max(passes+l.value(Instructions)/issueWidth, 1)
	}
	if l.has(MemoryThroughput) && l.has(Instructions) {
		return min(weight, l.value(MemoryThroughput)/100)
	}
	return max(weight, l.value(MemoryThroughput)/100)
}

// conflictWays returns the degree of the conflicts of loads or of stores, whichever has more.
func (l *Launch) conflictWays() float64 {
	conflicts, passes := l.value(LoadConflicts), l.value(LoadWavefronts)
	if l.value(StoreConflicts) > conflicts {
		conflicts, passes = l.value(StoreConflicts), l.value(StoreWavefronts)
	}
	if passes > conflicts {
		return Counts{Wavefronts: passes, IdealWavefronts: passes - conflicts}.ways()
	}
	return l.counts().ways()
}
