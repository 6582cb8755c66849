package profile

import (
	"math"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// A Line holds the counters of the instructions of one line of source.
type Line struct {
	File string
	// Number counts from 1.
	Number int
	Mark   Mark
	Counts
}

// Counts are what is counted for each instruction.
type Counts struct {
	// Samples counts how often the sampler found a warp there, mostly stalled.
	Samples, Instructions float64
	// Wavefronts are passes through shared memory, and Sectors 32-byte pieces of global memory. The ideal numbers are
	// those that a perfect access pattern would need.
	Wavefronts, IdealWavefronts, Sectors, IdealSectors float64
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Samples += other.Samples
	c.Instructions += other.Instructions
	c.Wavefronts += other.Wavefronts
	c.IdealWavefronts += other.IdealWavefronts
	c.Sectors += other.Sectors
	c.IdealSectors += other.IdealSectors
}

func (c Counts) excessWavefronts() float64 { return max(c.Wavefronts-c.IdealWavefronts, 0) }
func (c Counts) excessSectors() float64    { return max(c.Sectors-c.IdealSectors, 0) }

// ways returns the mean degree of the bank conflicts.
func (c Counts) ways() float64 {
	return math.Round(min(c.Wavefronts/max(c.IdealWavefronts, 1), catalog.WarpSize))
}

// SetCounts gives the launch the metrics that the sum of its instructions' counts stands for.
func (l *Launch) SetCounts(c Counts) {
	for metric, value := range map[string]float64{
		Samples: c.Samples, Instructions: c.Instructions, Wavefronts: c.Wavefronts, IdealWavefronts: c.IdealWavefronts,
		Sectors: c.Sectors, IdealSectors: c.IdealSectors,
	} {
		l.Set(metric, value, l.Mark)
	}
}

func (l *Launch) counts() Counts {
	c := Counts{Samples: l.value(Samples), Instructions: l.value(Instructions)}
	if l.has(IdealWavefronts) {
		c.Wavefronts, c.IdealWavefronts = l.value(Wavefronts), l.value(IdealWavefronts)
	}
	if l.has(IdealSectors) {
		c.Sectors, c.IdealSectors = l.value(Sectors), l.value(IdealSectors)
	}
	return c
}
