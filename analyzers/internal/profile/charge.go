package profile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A charge is time that one cause took, by the sites behind it.
type charge struct {
	time time.Duration
	// count is how often it did, and longest the most that it took at once.
	count   int
	longest time.Duration
	sites   map[site]time.Duration
}

// add counts one occurrence, which blame then divides among sites.
func (c *charge) add(took time.Duration) {
	if took > 0 {
		c.time, c.count, c.longest = c.time+took, c.count+1, max(c.longest, took)
	}
}

func (c *charge) blame(s site, took time.Duration) {
	if c.sites == nil {
		c.sites = map[site]time.Duration{}
	}
	c.sites[s] += took
}

func (c *charge) addAt(s site, took time.Duration) {
	if took > 0 {
		c.add(took)
		c.blame(s, took)
	}
}

// owners lists the owners of the sites, the costliest first, with their times.
func (c *charge) owners() ([]Name, map[Name]time.Duration) {
	times := map[Name]time.Duration{}
	for s, took := range c.sites {
		times[s.owner] += took
	}
	return costliest(times), times
}

// worst returns the costliest owner, with the action that has most of that time, if one has.
func (c *charge) worst() (s site) {
	owners, times := c.owners()
	if len(owners) == 0 {
		return s
	}
	s.owner = owners[0]
	for candidate, took := range c.sites {
		if candidate.owner == s.owner && 2*took > times[s.owner] {
			s.action = candidate.action
		}
	}
	return s
}

// places returns the costliest function, and the others that have a quarter of the time.
func (c *charge) places(t *Timeline) (places []lint.Place) {
	owners, times := c.owners()
	for i, owner := range owners {
		f, ok := t.frames[owner]
		if ok && (i == 0 || 4*times[owner] >= c.time) {
			places = append(places, f.place())
		}
	}
	return places
}

func costliest(times map[Name]time.Duration) []Name {
	return slices.SortedFunc(maps.Keys(times), func(a, b Name) int {
		return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b))
	})
}
