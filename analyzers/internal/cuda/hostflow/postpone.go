package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	// keySteps is the work that a key may cause in functions outside its focus. It is also the soft budget of a
	// function that is skimmed.
	keySteps = 1500
	// costlySteps is the work in the edited function that would be felt in a keystroke.
	costlySteps = 4000
)

// outdate drops a trace, and notes what it would cost to make again.
func (p *Program) outdate(t *Trace) {
	delete(p.traced, t.Func)
	if t.Func.Outer != nil {
		return
	}
	for _, run := range t.withInstances() {
		p.outdated[t.Func] += run.steps
	}
}

// ration decides what a key with this focus, which may be nil, has time for. The edited function always runs. If it
// is costly and had no finding, it is skimmed: all its own statements are run, but few of its calls are followed.
func (p *Program) ration(focus *lint.Focus) {
	for _, f := range p.Revision.Removed {
		delete(p.outdated, f)
	}
	p.postponed, p.skimmed = p.outdated.Beyond(keySteps, p.Info, focus), map[*sema.Func]bool{}
	if focus == nil {
		return
	}
	for _, f := range p.Revision.Edited {
		if p.outdated[f] > costlySteps && !focus.HasFindingIn(p.Extent(f.Decl)) {
			p.skimmed[f] = true
		}
	}
}

// softBudget returns the steps after which the run of f follows no more calls.
func (p *Program) softBudget(f *sema.Func) int {
	if p.skimmed[f] {
		return keySteps
	}
	return softSteps + softStepsPerToken*size(f.Decl)
}
