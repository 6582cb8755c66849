package lifetime

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

var resourceLeak = &check.Rule{
	Rule:   lint.Describe(pages, "resource-leak", lint.Correctness, lint.Warning),
	OnCall: checkRegistered,
	OnTrace: func(p *check.Pass, trace *hostflow.Trace) {
		checkLeaks(p, trace)
		checkForgotten(p, trace)
		checkSkippedReleases(p, trace)
		checkShortLists(p, trace)
		checkUnseenAllocators(p, trace)
		checkReplacements(p, trace)
		checkRegrowth(p, trace)
		checkElements(p, trace)
	},
	OnFile: func(p *check.Pass) {
		checkCleanUps(p)
		checkDroppedPointers(p)
		checkDeallocators(p)
		checkDeposits(p)
		checkOmissions(p)
		checkIdleBranches(p)
		checkShortLoops(p)
		checkStrayGuards(p)
		checkMovedOver(p)
	},
}

// checkRegistered looks for host memory that is freed with its pages still locked.
func checkRegistered(p *check.Pass, call *hostflow.Call) {
	arg := call.Arg(catalog.Free)
	if arg == nil || call.IsCUDA() || !arg.Pointer.Whole() || endsWithProcess(p) {
		return
	}
	pin := call.State.Facts(arg.Pointer.Block).Pin
	if pin == nil || pin.Name != "cudaHostRegister" || mayBeUnregistered(p, pin) {
		return
	}
	p.Report(call.Node, "%s is freed while it is still registered; call cudaHostUnregister first", p.Words.Name(arg)).
		Relate(pin.Node, "registered here").
		Fix(lint.Review, "Unregister it first",
			p.Edit.InsertBefore(call.Node,
				p.Checks.Checked(call.Node, "cudaHostUnregister("+p.Words.Text(arg.Expr)+")")))
}

func checkLeaks(p *check.Pass, trace *hostflow.Trace) {
	// A leak on a normal path matters more than the same one on an error path.
	for _, failing := range [...]bool{false, true} {
		for _, leak := range trace.Leaks {
			b := leak.Block
			if leak.Speculative || b.Resource.Family == "graphics" || !concernsCUDA(trace, b) ||
				!leak.Owned(trace) || onErrorPath(p, leak) != failing {
				continue
			}
			switch {
			case p.Faulty(b.Origin) || p.Repeats(b.Handover(), nil) || mayBeLentGraph(p, b):
			case leak.Overwritten:
				reportOverwrite(p, leak)
			case failing:
				reportErrorPath(p, trace, leak)
			default:
				reportReturn(p, trace, leak)
			}
		}
	}
}

// mayBeLentGraph reports whether b is a graph from a capture, in a file that captures into graphs that exist already.
func mayBeLentGraph(p *check.Pass, b *hostflow.Block) bool {
	return b.Acquirer != nil && strings.HasSuffix(b.Acquirer.Name, "StreamEndCapture") &&
		len(p.Tree.Occurrences(strings.Replace(b.Acquirer.Name, "EndCapture", "BeginCaptureToGraph", 1), 0)) > 0
}

// onErrorPath reports whether a leak happens as its function gives up: after a
// failed call, from a check macro, or with a message or an error code.
func onErrorPath(p *check.Pass, leak *hostflow.Leak) bool {
	jump, returns := leak.Node.(*syntax.Jump)
	if !returns || leak.State.Failing() || !leak.Conditional() {
		return leak.State.Failing()
	}
	stmt, parent := p.Tree.Statement(jump)
	_, isBranch := p.Tree.Parent(parent).(*syntax.If)
	if stmt != jump ||
		isBranch && p.Tree.MentionsIn(parent, "printf", "fprintf", "cout", "cerr", "perror", "puts", "error") {
		return true
	}
	if jump.Result == nil {
		return false
	}
	result := strings.ToLower(p.Words.Text(jump.Result))
	return strings.HasPrefix(result, "-") || strings.Contains(result, "fail") || strings.Contains(result, "err")
}

// severity spares the user a warning for what costs next to nothing.
func severity(trace *hostflow.Trace, leak *hostflow.Leak) lint.Severity {
	if !leak.Overwritten && (trace.Func.IsMain() || leak.Block.Resource.IsLight()) {
		return lint.Info
	}
	return lint.Warning
}

func reportOverwrite(p *check.Pass, leak *hostflow.Leak) {
	b := leak.Block
	name, release := p.Calls.Handle(b), p.Calls.Releaser(b)
	acquiredAgain := leak.Node == b.Origin || leak.Node == b.Given
	declaration, redeclared := leak.Node.(*syntax.Var)
	if leak.Iteration == nil || !acquiredAgain && !redeclared {
		place := name
		if assign, ok := leak.Node.(*syntax.Assign); ok {
			place = p.Words.Code(assign.X)
		}
		f := p.ReportAt(&leak.Point, leak.Node, "%s is overwritten, so its %s leaks; call %s first",
			place, b.Resource.Noun, release).Origin(b).Covers(b.Handover())
		if mayReplaceEmpty(leak, b) {
			f.As(lint.Info)
		}
		if b.Owner != nil && !leak.InCallee() && leak.Iteration == nil && p.Tree.InScope(b.Owner, leak.Node) {
			f.Fix(lint.Review, "Release "+name+" first",
				p.Edit.InsertBefore(leak.Node, p.Calls.ReleaseOf(b, p.Calls.Handle(b), leak.Node)))
		}
		return
	}
	f := p.ReportAt(nil, b.Handover(), "%s leaks its %s in every iteration of the loop; call %s before the next",
		name, b.Resource.Noun, release).Covers(b.Handover())
	body, _ := leak.Iteration.Loop.Body.(*syntax.Block)
	switch {
	case redeclared && body != nil && p.Tree.Parent(p.Tree.Parent(declaration)) == body:
		f.Fix(lint.Review, "Release "+name+" at the end of each iteration",
			p.Edit.InsertAtEnd(body, p.Calls.ReleaseOf(b, p.Calls.Handle(b), body.List[len(body.List)-1])))
	case !redeclared && b.Space != catalog.AnySpace && startsNull(p, b.Owner):
		f.Fix(lint.Review, "Release the previous "+name+" first",
			p.Edit.InsertBefore(b.Handover(), p.Calls.ReleaseOf(b, p.Calls.Handle(b), b.Handover())))
	}
}

func startsNull(p *check.Pass, o *sema.Object) bool {
	return o != nil && o.Decl != nil && o.Decl.Init != nil && p.Words.IsNull(o.Decl.Init)
}

func reportErrorPath(p *check.Pass, trace *hostflow.Trace, leak *hostflow.Leak) {
	if trace.Func.IsMain() {
		return
	}
	if p.Repeats(trace.Func, leak.Node) {
		_, change := releaseAll(p, trace, leak)
		p.AlsoFix(trace.Func, change)
		return
	}
	f := p.ReportAt(nil, leak.Node, "%s leaks when %s returns on this error", p.Calls.Handle(leak.Block),
		cmp.Or(trace.Func.Name, "the lambda")).
		As(lint.Info).Origin(leak.Block).Covers(trace.Func)
	title, change := releaseAll(p, trace, leak)
	f.Fix(lint.Review, title, change)
}

func reportReturn(p *check.Pass, trace *hostflow.Trace, leak *hostflow.Leak) {
	b := leak.Block
	name := p.Calls.Handle(b)
	other := releaseOn(trace, b)
	if other != nil {
		if !exitsEarly(trace, leak) &&
			!p.Repeats(leak.Node, b.Handover()) {
			f := p.ReportAt(nil, leak.Node, "%s leaks on this path, which skips its %s", name, other.Name).
				As(severity(trace, leak)).
				Origin(b).Relate(other.Node, "released here on other paths").Covers(b.Handover()).Covers(leak.Node)
			title, change := releaseAll(p, trace, leak)
			f.Fix(lint.Review, title, change)
		}
		return
	}
	if leavesAllToExit(trace) {
		return
	}
	if trace.Func.IsMain() && p.Repeats(trace.Func, b.Handover()) {
		p.AlsoFix(trace.Func, releaseAtExits(p, trace, b))
		return
	}
	f := p.ReportAt(nil, b.Handover(), "%s is never released; call %s before %s returns",
		name, p.Calls.Releaser(b), cmp.Or(trace.Func.Name, "the lambda")).
		As(severity(trace, leak)).Covers(b.Handover())
	if trace.Func.IsMain() {
		f.Covers(trace.Func)
	}
	if parameter := b.Owner; parameter != nil && parameter.Kind == sema.Param {
		f.Explain("%s is a parameter, passed by value, so the caller never sees the new pointer.", markdown.Code(name))
		return
	}
	f.Fix(lint.Review, "Release "+name, releaseAtExits(p, trace, b))
}

func releaseAtExits(p *check.Pass, trace *hostflow.Trace, b *hostflow.Block) check.Change {
	var changes []check.Change
	for _, exit := range trace.LeaksAt(b.Handover()) {
		if !exit.Overwritten && (!trace.Func.IsMain() || !onErrorPath(p, exit)) && p.Tree.Editable(exit.Node) {
			changes = append(changes, p.Calls.ReleaseAt(trace, exit))
		}
	}
	return check.Join(changes...)
}

func releaseOn(trace *hostflow.Trace, b *hostflow.Block) *hostflow.Call {
	for _, call := range trace.CallsOn(b) {
		if call.API.Takes(catalog.Free) && !call.State.Failing() {
			return call
		}
	}
	return nil
}

func cleansUp(trace *hostflow.Trace) bool {
	return slices.ContainsFunc(hostflow.Before(trace.Calls, math.MaxInt), func(call *hostflow.Call) bool {
		return call.API.Takes(catalog.Free)
	})
}

// releaseAll returns the title and the change of a fix that releases all that leaks where leak does.
func releaseAll(p *check.Pass, trace *hostflow.Trace, leak *hostflow.Leak) (string, check.Change) {
	var names []string
	var leaks []*hostflow.Leak
	for _, other := range trace.LeaksAt(leak.Node) {
		name := p.Words.BlockName(other.Block)
		if !slices.Contains(names, name) && concernsCUDA(trace, other.Block) && other.Owned(trace) {
			names, leaks = append(names, name), append(leaks, other)
		}
	}
	return "Release " + strings.Join(names, " and ") + " first", p.Calls.ReleaseAt(trace, leaks...)
}

// endsWithProcess reports whether the code is in main, after which the locked pages are released anyway.
func endsWithProcess(p *check.Pass) bool {
	return p.Trace.Func.IsMain()
}

// mayBeUnregistered reports whether the file unregisters memory anywhere, or unknown code runs after pin.
func mayBeUnregistered(p *check.Pass, pin *hostflow.Call) bool {
	return p.Tree.Mentions("cudaHostUnregister", "cudaDeviceReset") ||
		slices.ContainsFunc(hostflow.After(p.Trace.Calls, pin.Seq),
			func(c *hostflow.Call) bool { return c.Opaque || strings.HasSuffix(c.Name, "Unregister") })
}

// mayReplaceEmpty reports whether only the second acquisition has a condition, which may mean that the first one is
// empty.
func mayReplaceEmpty(leak *hostflow.Leak, b *hostflow.Block) bool {
	return leak.Conditional() && b.Acquirer != nil && !b.Acquirer.Conditional()
}

// leavesAllToExit reports whether main releases nothing. The end of the process does, so only an omission from a list
// is worth a word.
func leavesAllToExit(trace *hostflow.Trace) bool {
	return trace.Func.IsMain() && !cleansUp(trace)
}

// exitsEarly reports whether the leak is at a return from main, which ends the process.
func exitsEarly(trace *hostflow.Trace, leak *hostflow.Leak) bool {
	jump, _ := leak.Node.(*syntax.Jump)
	return trace.Func.IsMain() && (jump == nil || jump.Keyword == "return")
}
