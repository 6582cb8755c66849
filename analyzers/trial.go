package analyzers

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/cuda"
)

const (
	// maxTrials bounds the trials of one verification. A fix that is left untried is withdrawn.
	maxTrials = 200
	// maxAlone bounds the fixes that get a trial of their own from the start, and maxAloneBytes the text that
	// those trials read. A large file has more findings and dearer trials, so its cost would be quadratic.
	maxAlone, maxAloneBytes = 32, 256 << 10
)

// A verifier applies fixes in memory, and analyses the result.
type verifier struct {
	FixScope

	source *cuda.Analyzer
	// subjects holds the documents that a trial has touched, by path.
	subjects map[string]*subject
	trials   int
}

// A subject is a document that fixes may affect.
type subject struct {
	doc  *Document
	opts Options
	// before is nil until it is needed.
	before *survey
	// linked lists the files that it was last read with. A fix seldom changes them.
	linked []string
}

func (e *Engine) newVerifier(scope FixScope) *verifier {
	v := &verifier{FixScope: scope, source: &e.trials, subjects: map[string]*subject{}}
	if scope.Analysis.opts.FindingsOnly {
		v.source = &e.source // nobody is typing, and it has the file's headers at hand
	}
	for _, a := range append(slices.Clone(scope.Readers), scope.Analysis) {
		v.subjects[a.doc.Path] = &subject{a.doc, a.opts, a.survey, a.link.paths}
	}
	return v
}

// sift returns those of fixes that are sound on top of kept, which are. If together
// is set, they are also sound with each other.
func (v *verifier) sift(ctx context.Context, kept, fixes []*Fix, together bool) []*Fix {
	if len(fixes) == 0 || v.trials == maxTrials || ctx.Err() != nil {
		return nil
	}
	futile, worse := v.try(ctx, slices.Concat(kept, fixes))
	rest := slices.DeleteFunc(slices.Clone(fixes), func(fix *Fix) bool { return slices.Contains(futile, fix) })
	switch {
	case len(rest) < len(fixes):
		return v.sift(ctx, kept, rest, together)
	case !worse && len(futile) == 0:
		return fixes
	case len(fixes) == 1:
		return nil
	}
	half := len(fixes) / 2
	passed := v.sift(ctx, kept, fixes[:half], together)
	if together {
		kept = slices.Concat(kept, passed)
	}
	return slices.Concat(passed, v.sift(ctx, kept, fixes[half:], together))
}

// try applies fixes. It returns those whose findings remain, and whether anything got worse.
func (v *verifier) try(ctx context.Context, fixes []*Fix) (futile []*Fix, worse bool) {
	v.trials++
	edits, texts := map[string][]Edit{}, map[string]string{}
	for _, own := range batchOf(fixes).Files() {
		path := own[0].Doc.Path
		edits[path], texts[path] = own, Apply(own...)
	}
	for _, s := range v.affected(edits) {
		if s.before == nil {
			s.before = v.survey(ctx, s, nil)
		}
		remaining, harmed := s.before.compare(v.survey(ctx, s, texts), fixes, edits[s.doc.Path])
		futile = append(futile, remaining...)
		if harmed || ctx.Err() != nil {
			return futile, true
		}
	}
	return futile, false
}

// affected returns the source files and scripts that edits change, and those that read them.
func (v *verifier) affected(edits map[string][]Edit) (subjects []*subject) {
	for path, own := range edits {
		if v.subjects[path] == nil || v.subjects[path].doc.Text != own[0].Doc.Text {
			v.subjects[path] = &subject{doc: own[0].Doc, opts: v.Analysis.opts}
		}
		subjects = append(subjects, v.subjects[path])
	}
	slices.SortFunc(subjects, func(a, b *subject) int { return cmp.Compare(a.doc.Path, b.doc.Path) })
	for _, reader := range append([]*Analysis{v.Analysis}, v.Readers...) {
		if edits[reader.doc.Path] == nil && reader.readsAny(edits) {
			subjects = append(subjects, v.subjects[reader.doc.Path])
		}
	}
	return slices.DeleteFunc(subjects, func(s *subject) bool { return classify(s.doc) == Output })
}

// readsAny reports whether a has read one of the documents that edits are for, in that very version.
func (a *Analysis) readsAny(edits map[string][]Edit) bool {
	for path, own := range edits {
		if slices.Contains(a.inputs, path) {
			text, err := a.opts.Files.ReadFile(path)
			if err == nil && text == own[0].Doc.Text {
				return true
			}
		}
	}
	return false
}

// survey analyses a subject, with texts in the place of the files at their paths.
func (v *verifier) survey(ctx context.Context, s *subject, texts map[string]string) *survey {
	doc := *s.doc
	text, edited := texts[doc.Path]
	if edited {
		doc.Text = text
	}
	opts := Options{
		Target: s.opts.Target, Files: overlay{s.opts.Files, texts}, Workspace: s.opts.Workspace, Index: s.opts.Index,
		FindingsOnly: true, ledger: s.opts.ledger,
	}
	pass := newDraft(&doc, opts).pass
	pass.Linked = s.linked
	pass.Guard(nil, func() {
		if classify(s.doc) == Source {
			analyzeSource(ctx, v.source, nil, pass)
		} else {
			commands.Analyze(ctx, pass)
		}
	})
	return surveyOf(pass)
}

// An overlay hides some of the files, which may be nil, behind other texts.
type overlay struct {
	files Files
	texts map[string]string
}

func (o overlay) ReadFile(path string) (string, error) {
	text, hidden := o.texts[filepath.Clean(path)]
	switch {
	case hidden:
		return text, nil
	case o.files == nil:
		return "", fs.ErrNotExist
	}
	return o.files.ReadFile(path)
}

func (o overlay) ReadDir(dir string) ([]string, error) {
	if o.files == nil {
		return nil, fs.ErrNotExist
	}
	return o.files.ReadDir(dir)
}
