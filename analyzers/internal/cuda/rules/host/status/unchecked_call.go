package status

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var uncheckedCall = &check.Rule{
	Rule:   check.Describe(pages, "unchecked-call", lint.ErrorHandling, lint.Info),
	OnFile: checkDiscards,
}

// mostShown bounds the findings of one file that reach the Problems panel. The rest are hints.
const mostShown = 5

func checkDiscards(p *check.Pass) {
	seen := map[syntax.Node]bool{}
	for _, trace := range p.Host.Traces {
		for _, call := range trace.Calls {
			if !call.Discarded || call.InCallee() || seen[call.Node] || !p.Tree.Editable(call.Node) {
				continue
			}
			seen[call.Node] = true
			library := libraryOf(p, call.Expr)
			if library == nil || call.API.Is(catalog.Optional) || call.API == nil && checksItself(p, call) ||
				call.State.Failing() ||
				library == catalog.Runtime() && coveredByLastError(trace, call) ||
				p.Checks.IsCheckedInOtherBuilds(call.Node) {
				continue
			}
			reportDiscard(p, call, library)
		}
	}
}

func reportDiscard(p *check.Pass, call *hostflow.Call, library *catalog.Library) {
	f := p.Report(call.Expr.Fun, "the status of %s is discarded, so a failure goes unnoticed", call.Name)
	if call.API != nil && len(call.API.Errors) > 0 {
		f.Explain("CUDA reports an error only through the returned status, here for example `%s`.", call.API.Errors[0])
		if len(call.API.Errors) > 1 {
			f.Explain("It can also fail with `%s`.", strings.Join(call.API.Errors[1:], "`, `"))
		}
	}
	if call.API.Takes(catalog.Free) && !checksReleases(p) {
		f.As(lint.Hint)
	} else if call.Acquired == nil || call.Acquired.Resource.Family != "graphics" {
		f.AtMost(mostShown)
	}
	checker, change := p.Checks.Check(library, call.Node, call.Node)
	f.Fix(lint.Review, "Check it with "+checker, change)
	if !p.Checks.IsMacroArgument(call.Node) {
		f.Silence("Discard it on purpose, with (void)", p.Edit.Wrap(call.Node, "(void)", ""))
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

// coveredByLastError reports whether the last error is read before anything could be blamed instead.
func coveredByLastError(trace *hostflow.Trace, call *hostflow.Call) bool {
	for _, next := range hostflow.After(trace.Calls, call.Seq) {
		if readsLastError(next) || mayCheck(next) {
			return true
		}
		if next.Launch != nil || next.IsCUDA() && !next.Discarded {
			return false
		}
	}
	return false
}

type releasesChecked bool

// checksReleases reports whether the file is in the habit of checking its frees.
func checksReleases(p *check.Pass) bool {
	return bool(check.Shared(p, func(p *check.Pass) releasesChecked {
		balance := 0
		for _, trace := range p.Host.Traces {
			for _, call := range trace.Calls {
				if call.IsCUDA() && call.API.Takes(catalog.Free) && !call.InCallee() {
					if call.Discarded {
						balance--
					} else {
						balance++
					}
				}
			}
		}
		return balance > 0
	}))
}
