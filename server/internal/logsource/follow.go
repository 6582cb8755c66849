package logsource

import (
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A Trail links the findings of a log with the source files that it names. It never changes.
type Trail struct {
	// Findings are the log's. One that names a source line has it as a related place,
	// and has the fixes of the source finding that explains it.
	Findings []*analyzers.Finding
	// Marks has the log's findings as they show on source lines, by path.
	Marks map[string][]Mark
	// Inputs lists the files that were read or looked for.
	Inputs []string
}

// Follow resolves the source location that each finding of an analysis names.
func (s *Search) Follow(log *analyzers.Analysis) *Trail {
	t := &Trail{Findings: slices.Clone(log.Findings()), Marks: map[string][]Mark{}}
	for i, f := range t.Findings {
		if len(f.Places) > 0 {
			t.Findings[i] = s.follow(t, log.Document(), f)
		}
	}
	t.Inputs = s.inputs
	return t
}

func (s *Search) follow(t *Trail, log *analyzers.Document, f *analyzers.Finding) *analyzers.Finding {
	var (
		leads     []analyzers.Related
		fixes     []analyzers.Fix
		seen      []Site
		explained bool
	)
	for _, place := range f.Places {
		m := s.Locate(place)
		for _, site := range m.Sites {
			if slices.Contains(seen, site) {
				continue
			}
			seen = append(seen, site)
			leads = append(leads, analyzers.Related{
				Doc: site.Doc, Span: site.Span, Message: s.describe(place, site, m.Certain),
			})
			if !m.Certain || site.Edited || !s.isOwn(site.Doc.Path) {
				continue
			}
			mark := s.mark(log, f, place, site)
			t.Marks[site.Doc.Path] = append(t.Marks[site.Doc.Path], mark)
			if mark.cause != nil && !explained {
				cause := mark.explanation()
				if site.Span.Contains(cause.Span.Start) {
					leads = leads[:len(leads)-1] // one note for the line is enough
				}
				leads, fixes, explained = append(leads, cause), borrow(mark.cause.Fixes, site.Doc.Path), true
			}
		}
	}
	followed := *f
	followed.Related, followed.Fixes = slices.Concat(leads, f.Related), slices.Concat(fixes, f.Fixes)
	return &followed
}

func (s *Search) describe(place analyzers.Place, site Site, certain bool) string {
	what := "the line that the log names"
	if place.File == "" {
		what = "the kernel that the log names"
	}
	switch {
	case !certain:
		return "this may be " + what
	case site.Edited:
		return what + ", edited since"
	case s.source(site.Doc.Path).version.newer:
		return what + ", in a file that is newer than the log"
	}
	return what
}

// isOwn reports whether a file is the user's to fix, unlike an installed library's.
func (s *Search) isOwn(path string) bool {
	parts := pathParts(path)
	inRoot := slices.ContainsFunc(s.roots, func(root string) bool {
		_, ok := workspace.Within(root, path)
		return ok
	})
	installed := slices.Contains(parts, "site-packages") || slices.Contains(parts, "dist-packages") ||
		!inRoot && (parts[0] == "usr" || libraryTail(parts) > 0)
	return !installed && !s.source(path).plan().Excluded
}

// logName returns what to call the log at path, which may be empty.
func logName(path string) string {
	if path == "" {
		return "pasted log"
	}
	return filepath.Base(path)
}

// borrow returns a source finding's fixes as a log offers them. They edit a file
// that the user is not looking at, so none is safe.
func borrow(fixes []analyzers.Fix, path string) (borrowed []analyzers.Fix) {
	for _, fix := range fixes {
		if fix.Level != analyzers.Shown {
			fix.Title, fix.Level = fix.Title+", in "+filepath.Base(path), analyzers.Review
			borrowed = append(borrowed, fix)
		}
	}
	return borrowed
}
