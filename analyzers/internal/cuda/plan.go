package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxAlternatives bounds the further runs that take the #if branches which the first left out.
const maxAlternatives = 3

// A plan says which configuration a run reads, and what it is for.
type plan struct {
	config preproc.Config
	// branches lists the #if branches that no earlier run took. It is nil for the first run.
	branches []preproc.Branch
	// hostSide is true if the run is for code that device compilation leaves out.
	hostSide bool

	first *plan
	// tried holds the sets of macros that an earlier run defined.
	tried map[string]bool
	count int
}

func newPlan(pass *lint.Pass, source []token.Token) *plan {
	p := &plan{config: configure(pass, source), tried: map[string]bool{}}
	p.first = p
	return p
}

func (p *plan) isFirst() bool { return p == p.first }

// concerns reports whether the run can add a finding inside span.
func (p *plan) concerns(span lint.Span) bool {
	i := firstEndingAfter(p.branches, span.Start)
	return p.isFirst() || i < len(p.branches) && p.branches[i].Span.Start < span.End
}

// serves reports whether a key with this focus needs the run, or any that follows it.
func (p *plan) serves(focus *lint.Focus) bool {
	return focus == nil || slices.ContainsFunc(p.branches, func(b preproc.Branch) bool { return focus.Meets(b.Span) })
}

// next returns the plan that follows p, whose run skipped the given branches, or nil.
// It tells out if there are too many.
func (p *plan) next(skipped []preproc.Branch, out *lint.Pass) *plan {
	next := p.following(skipped)
	if next != nil && next.count > maxAlternatives {
		out.Limit(fmt.Sprintf("The file has more than %d configurations, so some #if branches were not checked.",
			maxAlternatives+1))
		return nil
	}
	return next
}

func (p *plan) following(skipped []preproc.Branch) *plan {
	untaken := slices.DeleteFunc(slices.Clone(skipped), func(b preproc.Branch) bool {
		return !p.isFirst() && branchAt(p.branches, b.Span.Start) == nil || !mentionsCUDA(b.Tokens)
	})
	for i, b := range untaken {
		// This run's macros may have taken an earlier branch of the group, which hides what a later one needs.
		before := branchAt(p.branches, b.Span.Start)
		if len(b.Needs) == 0 && before != nil && before.Span == b.Span {
			untaken[i] = *before
		}
	}
	next := &plan{config: p.first.config, branches: untaken, first: p.first, tried: p.tried, count: p.count + 1}
	defines := p.defines(untaken)
	if len(defines) > 0 {
		next.config.Defines = slices.Concat(next.config.Defines, defines)
		return next
	}
	if !p.tried[archMacro] && slices.ContainsFunc(untaken, isForHost) {
		p.tried[archMacro] = true
		next.config, next.hostSide = forHost(next.config), true
		return next
	}
	return nil
}

// defines returns the macros that take at most one untaken branch of each #if group.
func (p *plan) defines(untaken []preproc.Branch) []string {
	var defines []string
	served := map[int]bool{}
	for _, branch := range untaken {
		key := strings.Join(branch.Needs, " ")
		if len(branch.Needs) == 0 || served[branch.Group] || isForeign(key) {
			continue
		}
		if !p.tried[key] {
			p.tried[key], defines = true, append(defines, branch.Needs...)
		}
		served[branch.Group] = slices.Contains(defines, branch.Needs[0])
	}
	return defines
}

// isForHost reports whether branch was skipped because of __CUDA_ARCH__, and calls a CUDA API.
func isForHost(branch preproc.Branch) bool {
	return slices.Contains(branch.Tested, archMacro) &&
		slices.ContainsFunc(branch.Tokens, func(t token.Token) bool { return catalog.LibraryOf(t.Text) != nil })
}

// isForeign reports whether macros select another vendor's API.
func isForeign(macros string) bool {
	return slices.ContainsFunc([]string{"HIP", "ROCM", "MUSA", "SYCL"}, func(vendor string) bool {
		return strings.Contains(macros, vendor)
	})
}

func firstEndingAfter(branches []preproc.Branch, offset int) int {
	i, _ := slices.BinarySearchFunc(branches, offset, func(b preproc.Branch, offset int) int {
		return b.Span.End - 1 - offset
	})
	return i
}

func branchAt(branches []preproc.Branch, offset int) *preproc.Branch {
	i := firstEndingAfter(branches, offset)
	if i < len(branches) && branches[i].Span.Contains(offset) {
		return &branches[i]
	}
	return nil
}
