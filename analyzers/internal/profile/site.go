package profile

import (
	"cmp"
	"fmt"
	"iter"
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
	return fmt.Sprintf("%s (%s:%d)", shorten(f.Name), baseName(f.File), f.Line)
}

func (f Function) place() lint.Place { return lint.Place{File: f.File, Line: f.Line} }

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
	return shorten(t.names[owner])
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
		return shorten(function) + "()"
	}
	if name == "aten::is_nonzero" { // what an if makes of a tensor
		return "bool()"
	}
	method, ok := strings.CutPrefix(name, "aten::")
	if ok {
		return shorten(method) + "()"
	}
	return shorten(name)
}
