package profile

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

func baseName(path string) string { return shorten(path[strings.LastIndexAny(path, `/\`)+1:]) }

// shorten makes a name fit in a sentence, on one line.
func shorten(name string) string {
	const longest = 80
	if len(name) > longest {
		name = name[:longest] + "…"
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(name, "")), " ")
}

func timesText(n float64) string {
	if n >= 0.95 && n < 1.05 {
		return "once"
	}
	return countText(n) + " times"
}

// countText writes a mean count, which is whole unless it is small.
func countText(n float64) string {
	if n >= 10 {
		return figure.Grouped(n)
	}
	return figure.Short(math.Round(10*n) / 10)
}

// shareText says how much of a step a time is, in all.
func (w window) shareText(d time.Duration) string {
	if w.steps == 0 {
		return fmt.Sprintf("%s of the %s run", figure.Percent(w.share(d)), figure.Brief(w.gpu.Length()))
	}
	return fmt.Sprintf("%s of each %s step", figure.Percent(w.share(d)), figure.Brief(w.perStep(w.gpu.Length())))
}

// rate writes a total as what each step has of it.
func (w window) rate(total float64, write func(float64) string) string {
	if w.steps == 0 {
		return write(total)
	}
	return write(total/float64(w.steps)) + " a step"
}
