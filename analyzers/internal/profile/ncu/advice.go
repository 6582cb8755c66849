package ncu

import (
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

var (
	fewBlocks   = lazy.New(`execute only (\d+) blocks?, which is (?:less|fewer) than the (?:GPU's )?(\d+)`)
	theoretical = lazy.New(`theoretical occupancy \(([\d.,]+) ?%\) is limited by (?:the )?(?:number of |` +
		`required amount of |amount of )?(?:required )?([a-z ]+)`)
	// symptom matches what ncu says of every slow kernel, whatever the cause.
	symptom = lazy.New(`being stalled|Every scheduler is capable|pipelines are under-utilized|` +
		`low compute throughput|more heavily utilized|measured achieved occupancy|number of active cycles`)
)

// topics tells ncu's paragraphs apart by a part of their text. The first that fits counts, and what it captures first
// is the advice's figure.
var topics = []struct {
	topic profile.Topic
	sign  *lazy.Regexp
}{
	{profile.FewBlocks, fewBlocks},
	{profile.FewWaves, lazy.New(`grid is too small to fill`)},
	{
		profile.ExcessSectors,
		lazy.New(`uncoalesced global accesses.*?\((\d+) ?% of|Uncoalesced global access, expected`),
	},
	{profile.SectorUse, lazy.New(`pattern for global (?:load|store)s.*?only ([\d.,]+) of the 32 bytes`)},
	{profile.ConflictWays, lazy.New(`([\d.,]+) ?- ?way bank conflict`)},
	{
		profile.ExcessWavefronts,
		lazy.New(`uncoalesced shared accesses.*?\((\d+) ?% of|Uncoalesced shared access, expected`),
	},
	{profile.LimitedOccupancy, theoretical},
	{profile.Divergence, lazy.New(`threads of a warp execute the same instruction`)},
	{profile.PartialWarp, lazy.New(`threads in a warp are masked off`)},
	{profile.PartialWave, lazy.New(`partial wave`)},
	{profile.DoublePrecision, lazy.New(`64-bit floating|is fp64 bound`)},
	{profile.Imbalance, lazy.New(`measured achieved occupancy`)},
	{profile.MemoryStall, lazy.New(`scoreboard dependency on a L1TEX`)},
	{profile.BarrierStall, lazy.New(`at a CTA barrier`)},
	{profile.OtherStall, lazy.New(`being stalled`)},
	{profile.LocalMemory, lazy.New(`pattern for local|[Ll]ocal memory`)},
	{profile.Compression, lazy.New(`Compression`)},
}

// AddAdvice gives a launch one of ncu's paragraphs, with its estimate for the whole kernel or 0. The numbers that it
// quotes stand in for metrics that the launch lacks, so the metrics come first.
func AddAdvice(l *profile.Launch, text string, speedup float64, at profile.Mark) {
	a := profile.Advice{Symptom: symptom.MatchString(text), Mark: at}
	if speedup > 0 {
		a.Speedup = min(speedup, 100)
	}
	var m []string
	a.Topic, m = topicOf(text)
	if len(m) > 1 {
		a.Figure, _ = figure.Decimal(m[1])
	}
	switch a.Topic {
	case profile.FewBlocks:
		units, _ := figure.Count(m[2])
		l.Set(profile.GridSize, a.Figure, at)
		l.Set(profile.Multiprocessors, units, at)
	case profile.LimitedOccupancy:
		l.Set(profile.TheoreticalOccupancy, a.Figure, at)
		l.Limiter = m[2]
	}
	l.Advice = append(l.Advice, a)
}

// topicOf returns the topic of a paragraph with the match of its sign, or no topic and nil.
func topicOf(text string) (topic profile.Topic, match []string) {
	for _, known := range topics {
		match = known.sign.FindStringSubmatch(text)
		if match != nil {
			return known.topic, match
		}
	}
	return topic, nil
}
