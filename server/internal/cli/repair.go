package cli

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/fix"
)

// maxRevisions bounds how often one file is changed, should fixes undo each other.
const maxRevisions = 32

// A repair is the effect of fixes, held in memory. Both maps are keyed by path.
type repair struct {
	before, after map[string]string
}

func (r repair) paths() []string {
	unchanged := func(path string) bool { return r.before[path] == r.after[path] }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.after)), unchanged)
}

// A repairer fixes inputs in rounds, until nothing is left to fix. The fixes of one
// round touch nothing that another's were verified against.
type repairer struct {
	checker *checker
	result  repair
	levels  []analyzers.FixLevel
	bounds  *bounds
	// jobs holds one for each input, in order, and readers those that read each path.
	jobs      []*job
	readers   map[string][]*job
	revisions map[string]int
}

// A job is one input of a repair.
type job struct {
	input batch.Input
	// analysis is nil if the input could not be read.
	analysis *analyzers.Analysis
	// choices holds the fixes of each finding, and edited the paths that they edit.
	choices [][]analyzers.Fix
	edited  []string
	// stale is true if the input needs analysing, and settled if none of its choices is sound.
	stale, settled bool
}

// repair applies fixes to the inputs that args named.
func (c *checker) repair(ctx context.Context, args []string, inputs []batch.Input, levels []analyzers.FixLevel) repair {
	r := &repairer{
		checker: c, result: repair{map[string]string{}, map[string]string{}},
		levels: levels, bounds: newBounds(args, inputs), revisions: map[string]int{},
	}
	for _, in := range inputs {
		r.jobs = append(r.jobs, &job{input: in, stale: true})
	}
	for ctx.Err() == nil {
		r.refresh(ctx)
		round := r.nextRound()
		if len(round) == 0 {
			break
		}
		r.apply(r.verify(ctx, round))
	}
	for _, path := range slices.Sorted(maps.Keys(r.bounds.escapes)) {
		say(c.stderr, "%s: not fixed: it is a link to a file outside the checked folder", c.name(path))
	}
	return r.result
}

// refresh analyses the inputs that are stale.
func (r *repairer) refresh(ctx context.Context) {
	stale := map[string]*job{}
	var inputs []batch.Input
	for _, j := range r.jobs {
		if j.stale {
			*j = job{input: j.input}
			stale[j.input.Path], inputs = j, append(inputs, j.input)
		}
	}
	for o := range r.checker.analyze(ctx, maps.Clone(r.result.after), inputs) {
		if o.Err == nil {
			r.gather(stale[o.Input.Path], o)
		}
	}
	r.readers = map[string][]*job{}
	for _, j := range r.jobs {
		for _, path := range j.reads() {
			r.readers[path] = append(r.readers[path], j)
		}
	}
}

func (r *repairer) gather(j *job, o *batch.Outcome) {
	j.choices = fix.Gather(o.Findings, func(path string) bool {
		excluded := o.Plan.Config != nil && path != o.Input.Path && o.Plan.Config.Excludes(path)
		return !excluded && r.revisions[path] < maxRevisions && r.bounds.allow(path, o.Input.Scope.Root)
	}, r.levels...)
	for _, choice := range slices.Concat(j.choices...) {
		for _, edit := range choice.Edits {
			j.edited = append(j.edited, edit.Doc.Path)
		}
	}
	slices.Sort(j.edited)
	j.edited = slices.Compact(j.edited)
	// The other analyses are dropped, to save memory.
	if len(j.choices) > 0 || o.Analysis.Stats().Kind == analyzers.Source {
		j.analysis = o.Analysis
	}
}

// reads returns the paths whose change outdates j's analysis.
func (j *job) reads() []string {
	if j.analysis == nil {
		return []string{j.input.Path}
	}
	paths := slices.Concat([]string{j.input.Path}, j.edited, j.analysis.Inputs())
	slices.Sort(paths)
	return slices.Compact(paths)
}

// affected returns the other inputs that read a file which j's fixes edit.
func (r *repairer) affected(j *job) (others []*job) {
	for _, path := range j.edited {
		for _, other := range r.readers[path] {
			if other != j && other.analysis != nil && !slices.Contains(others, other) {
				others = append(others, other)
			}
		}
	}
	return others
}

// nextRound returns jobs with fixes to try, of which none edits a file that another reads.
func (r *repairer) nextRound() (round []*job) {
	read, edited := map[string]bool{}, map[string]bool{}
	anyIn := func(set map[string]bool, paths []string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return set[path] })
	}
	for _, j := range r.jobs {
		if j.settled || len(j.choices) == 0 || anyIn(read, j.edited) || anyIn(edited, j.reads()) {
			continue
		}
		round = append(round, j)
		for _, path := range j.reads() {
			read[path] = true
		}
		for _, path := range j.edited {
			edited[path] = true
		}
	}
	return round
}

// verify returns the sound edits of a round, file by file.
func (r *repairer) verify(ctx context.Context, round []*job) [][]analyzers.Edit {
	files := make([][][]analyzers.Edit, len(round))
	var cores errgroup.Group
	cores.SetLimit(runtime.GOMAXPROCS(0))
	for i, j := range round {
		j.settled = true
		scope := analyzers.FixScope{Analysis: j.analysis}
		for _, other := range r.affected(j) {
			scope.Readers = append(scope.Readers, other.analysis)
		}
		cores.Go(func() error {
			files[i] = r.checker.engine.Repair(ctx, scope, j.choices).Files()
			return nil
		})
	}
	_ = cores.Wait() // none of them fails
	return slices.Concat(files...)
}

func (r *repairer) apply(files [][]analyzers.Edit) {
	for _, edits := range files {
		doc := edits[0].Doc
		if r.revisions[doc.Path] == 0 {
			r.result.before[doc.Path] = doc.Text
		}
		r.revisions[doc.Path]++
		r.result.after[doc.Path] = analyzers.Apply(edits...)
		for _, j := range r.readers[doc.Path] {
			j.stale = true
		}
	}
	// A header's fix that was rejected for harming a file that includes it may be sound now.
	for _, j := range r.jobs {
		if j.settled && slices.ContainsFunc(r.affected(j), func(other *job) bool { return other.stale }) {
			j.settled = false
		}
	}
}
