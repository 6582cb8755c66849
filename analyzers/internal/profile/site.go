package profile

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Function is one of the user's Python functions. Its line is that of its def.
type Function struct {
	Name, File string
	Line       int
}

func (f Function) String() string {
	if f.Name == "<module>" {
		return "the top level of " + baseName(f.File)
	}
	return fmt.Sprintf("%s (%s:%d)", clip(f.Name), baseName(f.File), f.Line)
}

func (f Function) place() lint.Place { return lint.Place{File: f.File, Line: f.Line} }

func baseName(path string) string { return clip(path[strings.LastIndexAny(path, `/\`)+1:]) }

// clip shortens a name to fit in a sentence, on one line.
func clip(name string) string {
	const longest = 80
	if len(name) > longest {
		name = name[:longest] + "…"
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(name, "")), " ")
}

// A site is what the host was doing at some moment.
type site struct {
	// owner is the innermost of the user's functions, or else the innermost annotation. It may be 0.
	owner Name
	// action is what the owner had called: the outermost operator, or else a library's function. It may be 0.
	action Name
}

// maxDepth bounds the ranges that are looked at around one moment.
const maxDepth = 512

// stack yields the ranges of a thread that hold a moment, innermost first.
func (t *Timeline) stack(thread Thread, at time.Duration) iter.Seq[*Range] {
	return func(yield func(*Range) bool) {
		i := sort.Search(len(t.ranges), func(i int) bool {
			return t.ranges[i].Thread > thread || t.ranges[i].Thread == thread && t.ranges[i].Start > at
		}) - 1
		for depth := 0; i >= 0 && t.ranges[i].Thread == thread && depth < maxDepth; depth++ {
			if t.ranges[i].holds(at) && !yield(&t.ranges[i]) {
				return
			}
			i = int(t.ranges[i].parent)
		}
	}
}

// siteAt says what a thread was doing. A thread that runs none of the user's functions, such as autograd's, is taken
// to work for the main thread.
func (t *Timeline) siteAt(thread Thread, at time.Duration) site {
	var annotation, operator, frame Name
	for r := range t.stack(thread, at) {
		_, own := t.frames[r.Name]
		switch {
		case own:
			return site{r.Name, cmp.Or(operator, frame)}
		case r.Kind == FrameRange:
			frame = r.Name
		case r.Kind == OperatorRange:
			operator = r.Name
		case r.Kind == AnnotationRange && annotation == 0:
			annotation = r.Name
		}
	}
	if thread == t.main {
		return site{annotation, operator}
	}
	outer := t.siteAt(t.main, at)
	return site{cmp.Or(outer.owner, annotation), cmp.Or(operator, outer.action)}
}

// isInside reports whether a thread was in a range with one of some names.
func (t *Timeline) isInside(thread Thread, at time.Duration, names []bool) bool {
	for r := range t.stack(thread, at) {
		if names[r.Name] {
			return true
		}
	}
	return false
}

// launchSite returns where work was queued, if that is known.
func (t *Timeline) launchSite(w *Work) site {
	if w.call < 0 {
		return site{}
	}
	return t.siteAt(t.calls[w.call].Thread, t.calls[w.call].Start)
}

// ownerText names a site's owner.
func (t *Timeline) ownerText(owner Name) string {
	f, ok := t.frames[owner]
	if ok {
		return f.String()
	}
	return clip(t.names[owner])
}

// in returns " in " and a site's owner, or "" if it has none.
func (t *Timeline) in(owner Name) string {
	if owner == 0 {
		return ""
	}
	return " in " + t.ownerText(owner)
}

// actionText names a site's action as a program would call it.
func (t *Timeline) actionText(action Name) string {
	name := strings.TrimPrefix(t.names[action], "autograd::engine::evaluate_function: ")
	_, function, ok := strings.Cut(name, "): ")
	if ok {
		return clip(function) + "()"
	}
	if name == "aten::is_nonzero" { // what an if makes of a tensor
		return "bool()"
	}
	method, ok := strings.CutPrefix(name, "aten::")
	if ok {
		return clip(method) + "()"
	}
	return clip(name)
}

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
