package diverge

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var divergentBarrier = &check.Rule{
	Rule:   lint.Describe(pages, "divergent-barrier", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkDivergentBarrier),
}

type divergentBarriers []witness.Divergence

func findDivergentBarriers(k *witness.Kernel) divergentBarriers {
	return witness.Divergences(k, simt.Barrier)
}

func checkDivergentBarrier(p *check.Pass, k *witness.Kernel) {
	for _, d := range kernelpass.Search(p, k, findDivergentBarriers) {
		shown := site(p, &d)
		if p.Repeats(kernelpass.Test(d.Test), shown) {
			continue
		}
		var f *check.Finding
		if d.Doubt == witness.ByData {
			f = p.Report(shown, "%s can reach this barrier while %s does not, because each tests its own data",
				kernelpass.Thread(d.Present), kernelpass.Thread(d.Absent))
		} else {
			f = p.Report(shown, "%s waits at this barrier, but %s does not reach it%s", kernelpass.Thread(d.Present),
				name(d.Absent), kernelpass.Given(d.Absent, d.Test))
		}
		f.Covers(kernelpass.Test(d.Test)).Relate(d.Event.Node, "the barrier").
			Relate(kernelpass.Test(d.Test), "the threads diverge here")
		kernelpass.Severity(kernelpass.Setting(f, k), d.Doubt).
			Fix(lint.Review, "Move the barrier out of the branch", hoist(p, k, d.Event.Step))
		switch {
		case d.Exits:
			f.As(lint.Info).Assuming("The other threads go straight on to exit, and so may do no harm.")
		case d.Paired:
			f.As(lint.Info).Assuming("The other warps wait at a barrier of their own. That may work, but CUDA does " +
				"not promise that the two count as one.")
		case d.Doubt == witness.Certain:
			p.Claim(kernelpass.Unsynchronised{Kernel: devflow.KernelOf(k.Trace)})
		}
	}
	checkCollectives(p, k)
}

type partialCollectives []witness.Divergence

func findPartialCollectives(k *witness.Kernel) partialCollectives {
	return witness.PartialCollectives(k)
}

func checkCollectives(p *check.Pass, k *witness.Kernel) {
	for _, d := range kernelpass.Search(p, k, findPartialCollectives) {
		hasReturned := d.Absent.Value(d.Event.Alive) == 0
		if hasReturned && !reducesEveryThread(d.Event) || p.Repeats(kernelpass.Test(d.Test), d.Event.Node) {
			continue
		}
		f := p.Report(site(p, &d), "%s needs every thread of the block, but %s does not reach it%s", d.Event.Name,
			name(d.Absent), kernelpass.Given(d.Absent, d.Test))
		f.Covers(kernelpass.Test(d.Test)).Relate(kernelpass.Test(d.Test), "the threads diverge here").
			Advise("Let every thread make the call, with a neutral value if it has no element.")
		kernelpass.Severity(kernelpass.Setting(f, k), d.Doubt)
	}
}

// reducesEveryThread reports whether e is a reduction that is not told how many threads have a value.
func reducesEveryThread(e *simt.Event) bool {
	call, _ := e.Node.(*syntax.Call)
	return call != nil && e.Name == "BlockReduce" &&
		(call.Ident() == "Sum" && len(call.Args) == 1 || call.Ident() == "Reduce" && len(call.Args) == 2)
}

func name(t witness.Thread) string {
	if t.View.Block == (term.Point{}) {
		return kernelpass.Thread(t)
	}
	return kernelpass.ThreadOfBlock(t)
}

// site returns d's event or, if the threads diverge before they enter its function, the call.
func site(p *check.Pass, d *witness.Divergence) syntax.Node {
	shown := kernelpass.Site(p, d.Event)
	for step := d.Event.Step; step.Outer != nil && d.Test != nil; step = step.Outer {
		if devflow.FuncOf(step.Outer) != devflow.FuncOf(step) && step.Guard.Contains(d.Test) &&
			p.Info.InMainFile(step.Outer.Stmt) {
			shown = step.Outer.Stmt
		}
	}
	return shown
}

// hoist moves a barrier that opens or ends a branch to just outside it.
func hoist(p *check.Pass, k *witness.Kernel, barrier *simt.Step) check.Change {
	block, _ := barrier.Outer.Stmt.(*syntax.Block)
	outer := barrier.Outer.Outer
	if _, alone := barrier.Stmt.(*syntax.ExprStmt); !alone || block == nil || outer == nil || !k.Reached(outer, false) {
		return nil
	}
	if branch, ok := outer.Stmt.(*syntax.If); !ok || branch.Else != nil {
		return nil
	}
	switch text := p.Edit.StatementText(barrier.Stmt); barrier.Stmt {
	case block.List[len(block.List)-1]:
		return check.Join(p.Edit.Delete(barrier.Stmt), p.Edit.InsertAfter(outer.Stmt, text))
	case block.List[0]:
		return check.Join(p.Edit.InsertBefore(outer.Stmt, text), p.Edit.Delete(barrier.Stmt))
	}
	return nil
}
