package lifetime

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkDeposits informs of a resource that no code in sight releases, in any of the variables that it passes through.
// It needs no trace of that code, and so also serves where a trace loses sight of the resource.
func checkDeposits(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		if trace.Func.Body().Open {
			continue
		}
		for _, d := range check.PerTrace(p, trace, findDeposits) {
			if check.Shared(p, findFreed)[d.place] {
				continue // as most are, which spares the search
			}
			sibling, isAllocated := d.allocation(p, trace)
			if !isAllocated || d.isReported(p) {
				continue
			}
			f := checkDeposit(p, trace, d)
			if f != nil && sibling != nil {
				f.Relate(sibling.call.Node, "this one is released").
					Assuming("The evidence that this allocates is that the file releases what its other calls give.")
			}
		}
	}
}

// freed holds the variables that the file gives to one of CUDA's releases, other than just before it fills them anew.
type freed map[*sema.Object]bool

func findFreed(p *check.Pass) freed {
	all := freed{}
	for _, trace := range p.Host.Traces {
		maps.Copy(all, check.PerTrace(p, trace, findFreedBy))
	}
	return all
}

func findFreedBy(p *check.Pass, trace *hostflow.Trace) freed {
	found := freed{}
	for _, call := range check.Releases.In(p, trace) {
		o := p.Info.ObjectOf(root(call.Arg(catalog.Free).Expr))
		if o != nil && (o.Func != nil || !replaces(p, trace.Func.Outermost(), o)) {
			found[o] = true
		}
	}
	return found
}

func (d deposit) isReported(p *check.Pass) bool {
	return p.Faulty(d.call.Node) || p.Repeats(d.place, nil) || p.Repeats(d.call.Node, nil) ||
		d.block != nil && p.Repeats(d.block.Handover(), nil)
}

// checkDeposit returns its finding, or nil.
func checkDeposit(p *check.Pass, trace *hostflow.Trace, d deposit) *check.Finding {
	f := fateOf(p, holdersOf(p, d.target))
	switch {
	case f.mayBeReleased || f.isLost || f.isFreedOnHost && d.block == nil:
		return nil
	case len(f.places) == 0:
		return checkLocalDeposit(p, trace, d)
	case len(f.places) == 1 && f.places[0] == d.place && !outlivesCall(p, root(d.target)):
		if !isPlainStruct(d.place.Record) {
			return nil
		}
		return checkLocalDeposit(p, trace, d)
	}
	return checkLastingDeposit(p, trace, d, f.places)
}

// isPlainStruct reports whether r, which may be nil, has no destructor, and no members that share their storage.
func isPlainStruct(r *sema.Record) bool {
	return r != nil && r.Decl != nil && r.IsPlain() && !r.Decl.Union
}

func checkLocalDeposit(p *check.Pass, trace *hostflow.Trace, d deposit) *check.Finding {
	const mostShown = 5 // of one file, in the Problems panel
	function := trace.Func
	if function.Outer != nil || leavesAllToExit(trace) || endsProgram(p, function) || resetsDevice(trace) ||
		function.IsMain() && p.Repeats(function, nil) || d.block != nil && mayBeLentGraph(p, d.block) {
		return nil
	}
	finding := p.ReportAt(nil, d.call.Node, "%s seems never to be released before %s returns", d.place.Name,
		function.Name).
		As(lint.Info).Covers(d.place).AtMost(mostShown).
		Assuming("The evidence is that no code in sight releases it, and that no function which is given it is named " +
			"for doing so.")
	if function.IsMain() {
		finding.Covers(function)
	}
	return finding
}

// checkLastingDeposit reports a resource that lies in members or globals, if a function is there to release it.
func checkLastingDeposit(p *check.Pass, trace *hostflow.Trace, d deposit, places []*sema.Object) *check.Finding {
	d.place = places[0]
	if p.Repeats(d.place, nil) || p.Repeats(d.place.Name, nil) {
		return nil
	}
	cleanUp := d.counterpart(p, trace)
	if cleanUp == nil {
		return nil
	}
	for _, place := range places {
		view := d
		view.place = place
		if view.mayBeReleasedUnseen(p, trace, cleanUp) {
			return nil
		}
	}
	return p.ReportAt(nil, d.call.Node, "%s seems never to be released, not even by %s", d.place.Name, cleanUp.Name).
		As(lint.Info).Relate(cleanUp.Decl.Name, "the clean-up").Covers(d.place).Covers(d.place.Name).
		Assuming("The evidence is that the linked function cleans up after this one, and that no code in " +
			"sight releases anything of this name.")
}

func resetsDevice(trace *hostflow.Trace) bool {
	return slices.ContainsFunc(trace.Calls, func(call *hostflow.Call) bool { return call.API.Is(catalog.Resets) })
}
