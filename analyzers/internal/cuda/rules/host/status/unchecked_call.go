package status

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var uncheckedCall = &check.Rule{
	Rule:   lint.Describe(pages, "unchecked-call", lint.ErrorHandling, lint.Info),
	OnFile: checkDiscards,
}

// mostShown bounds the findings of one file that reach the Problems panel. The rest are hints.
const mostShown = 5

var discardedStatuses = &check.Selection{Wanted: func(p *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	return call.Discarded && libraryOf(p, call.Expr) != nil && p.Tree.Editable(call.Node)
}}

func checkDiscards(p *check.Pass) {
	covered, seen := coveredCalls(p), map[syntax.Node]bool{}
	var functions []*sema.Func
	discards := map[*sema.Func][]*hostflow.Call{}
	for _, trace := range p.Host.Traces {
		f := trace.Func.Outermost()
		for _, call := range discardedStatuses.In(p, trace) {
			if seen[call.Node] {
				continue
			}
			seen[call.Node] = true
			if !needsCheck(p, call) || covered[call.Node] && libraryOf(p, call.Expr) == catalog.Runtime() {
				continue
			}
			if discards[f] == nil {
				functions = append(functions, f)
			}
			discards[f] = append(discards[f], call)
		}
	}
	for _, f := range functions {
		reportDiscards(p, discards[f])
	}
}

// needsCheck reports whether the status of a call matters. A comment on one call speaks for that call alone.
func needsCheck(p *check.Pass, call *hostflow.Call) bool {
	if libraryOf(p, call.Expr) == nil || call.API.Is(catalog.Optional) || call.API == nil && checksItself(p, call) {
		return false
	}
	return !call.State.Failing() && !p.Checks.IsCheckedInOtherBuilds(call.Node) && !p.Silenced(call.Expr.Fun)
}

// reportDiscards reports the calls of one function, at the first that is more than a matter of habit.
func reportDiscards(p *check.Pass, calls []*hostflow.Call) {
	matters := func(call *hostflow.Call) bool { return !call.API.Takes(catalog.Free) || checksReleases(p) }
	first := calls[max(0, slices.IndexFunc(calls, matters))]
	f := p.Report(first.Expr.Fun, "%s", discardMessage(first, len(calls)-1))
	if first.API != nil && len(first.API.Errors) > 0 {
		f.Explain("CUDA reports an error only through the returned status, here for example `%s`.", first.API.Errors[0])
		if len(first.API.Errors) > 1 {
			f.Explain("It can also fail with `%s`.", strings.Join(first.API.Errors[1:], "`, `"))
		}
	}
	if !matters(first) {
		f.As(lint.Hint)
	} else if !slices.ContainsFunc(calls, registersGraphics) {
		f.AtMost(mostShown)
	}
	for _, call := range calls {
		f.StandsFor(call.Expr.Fun, "also unchecked")
	}
	offerChecks(p, f, first, calls)
}

func discardMessage(first *hostflow.Call, others int) string {
	const consequence = "discarded, so a failure goes unnoticed"
	switch others {
	case 0:
		return fmt.Sprintf("the status of %s is %s", first.Name, consequence)
	case 1:
		return fmt.Sprintf("the statuses of %s and 1 other call are %s", first.Name, consequence)
	}
	return fmt.Sprintf("the statuses of %s and %d other calls are %s", first.Name, others, consequence)
}

// registersGraphics reports whether call is one that fails on many real machines, and so is always worth showing.
func registersGraphics(call *hostflow.Call) bool {
	return call.Acquired != nil && call.Acquired.Resource.Family == "graphics"
}

// offerChecks offers to check first, and with it each of the other calls that can be.
func offerChecks(p *check.Pass, f *check.Finding, first *hostflow.Call, calls []*hostflow.Call) {
	const most = 256 // calls in one fix, since merging its edits takes quadratic time
	checker, change := p.Checks.Check(libraryOf(p, first.Expr), first.Node, first.Node)
	checks, casts, pronoun := []check.Change{change}, []check.Change{p.Edit.Wrap(first.Node, "(void)", "")}, "it"
	for _, call := range calls[:min(len(calls), most)] {
		if call == first {
			continue
		}
		pronoun = "them"
		_, change = p.Checks.Check(libraryOf(p, call.Expr), call.Node, call.Node)
		if change != nil {
			checks = append(checks, change)
		}
		if !p.Checks.IsMacroArgument(call.Node) {
			casts = append(casts, p.Edit.Wrap(call.Node, "(void)", ""))
		}
	}
	f.Fix(lint.Review, "Check "+pronoun+" with "+checker, checks...)
	if !p.Checks.IsMacroArgument(first.Node) {
		f.Silence("Discard "+pronoun+" on purpose, with (void)", check.Join(casts...))
	}
}

// checksItself reports whether one of the project's functions is a checker, or
// returns a status that cannot be a failure or that it may have acted on.
func checksItself(p *check.Pass, call *hostflow.Call) bool {
	f := p.Info.Callee(call.Expr)
	if slices.ContainsFunc(f.Decl.Params, func(v *syntax.Var) bool { return libraryOfType(p, v.Type) != nil }) {
		return true
	}
	fails := !f.Decl.HasBody()
	syntax.Walk(f.Decl, func(n syntax.Node) bool {
		if jump, ok := n.(*syntax.Jump); ok && jump.Result != nil {
			name, _ := jump.Result.(*syntax.Name)
			fails = fails || name == nil || p.Info.Object(name) != nil ||
				!strings.Contains(strings.ToLower(name.Ident), "success")
		}
		return !fails
	})
	return !fails
}

func coveredCalls(p *check.Pass) map[syntax.Node]bool {
	covered := map[syntax.Node]bool{}
	for _, trace := range p.Host.Traces {
		for _, n := range check.PerTrace(p, trace, findCovered) {
			covered[n] = true
		}
	}
	return covered
}

// coveredNodes lists the calls after which their function, or a caller, would see a failure of the runtime.
type coveredNodes []syntax.Node

// findCovered goes backwards. The last error stays set until it is read. A wait can only report a kernel's fault,
// and so does any later wait. But where a function checks its calls one by one, a check after a launch is the
// launch's, and would blame that.
func findCovered(_ *check.Pass, trace *hostflow.Trace) (covered coveredNodes) {
	var read, waited, justChecked bool
	checksEach := slices.ContainsFunc(trace.Calls, isCheckedByItself)
	for _, call := range slices.Backward(trace.Calls) {
		runtime := call.API != nil && call.API.Library == catalog.Runtime()
		onlyWaits := runtime && call.API.Is(catalog.Waits) && len(call.Args) <= 1
		if call.Discarded && (read || justChecked || waited && onlyWaits) {
			covered = append(covered, call.Node)
		}
		switch {
		case call.State.Failing():
		case call.API.Is(catalog.LastError):
			read = readsLastError(call) || read && strings.Contains(call.Name, "Peek")
		case mayCheck(call):
			justChecked = true
		case call.Launch != nil || call.IsCUDA() && !call.Discarded:
			justChecked, waited = false, waited || runtime && call.API.Is(catalog.Waits)
			read = read && (call.Launch == nil || !checksEach)
		}
	}
	return covered
}

func isCheckedByItself(call *hostflow.Call) bool {
	return call.API != nil && call.API.Library == catalog.Runtime() && !call.Discarded && !call.InCallee() &&
		!call.API.Is(catalog.LastError|catalog.Waits)
}

type releasesChecked bool

// checksReleases reports whether the file is in the habit of checking its frees.
func checksReleases(p *check.Pass) bool {
	return bool(check.Shared(p, func(p *check.Pass) releasesChecked {
		balance := 0
		for _, trace := range p.Host.Traces {
			for _, call := range check.Releases.In(p, trace) {
				if call.Discarded {
					balance--
				} else {
					balance++
				}
			}
		}
		return balance > 0
	}))
}
