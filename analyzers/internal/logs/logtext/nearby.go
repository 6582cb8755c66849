package logtext

import (
	"iter"
	"slices"
	"strings"
)

const (
	// nearbyLines is how many lines above and below one count as near it.
	nearbyLines = 8
	// maxNearbyLength bounds what is kept of each.
	maxNearbyLength = 1 << 10
)

// Nearby holds the text of a line and of the lines near it, nearest first. It keeps no window alive.
type Nearby struct {
	Line         string
	Above, Below []string
}

// Load reads the lines near line, unless that was done already.
func (n *Nearby) Load(line Line) {
	if n.Above == nil && n.Below == nil {
		n.Above, n.Below = nearest(line.Above()), nearest(line.Below())
	}
}

func nearest(lines iter.Seq[Line]) (texts []string) {
	for _, l := range Take(lines, nearbyLines) {
		texts = append(texts, strings.Clone(l.Full.S[:min(len(l.Full.S), maxNearbyLength)]))
	}
	return texts
}

// Mentions reports whether one of texts, which are in lower case, is on the line or near it.
func (n *Nearby) Mentions(texts ...string) bool {
	return slices.ContainsFunc(slices.Concat([]string{n.Line}, n.Above, n.Below), func(line string) bool {
		return HasAny(Lower(line), texts...)
	})
}
