package bounds

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var wrongBoundsGuard = &check.Rule{
	Rule:   lint.Describe(pages, "wrong-bounds-guard", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkWrongGuard),
}

func checkWrongGuard(p *check.Pass, k *witness.Kernel) {
	checkOverrunsOfGuards(p, k)
	checkLooseTests(p, k)
	checkLooseLoops(p, k)
	checkLooseClamps(p, k)
}

// checkLooseClamps reports an index that is clamped to a count, and not to the last element.
func checkLooseClamps(p *check.Pass, k *witness.Kernel) {
	for _, loose := range kernelpass.Search(p, k, witness.LooseClamps) {
		call, _ := loose.Min.Node.(*syntax.Call)
		count := k.Spelling(loose.Count)
		if call == nil || count == "" || !p.Info.InMainFile(call) || p.Claimed(loose.Access.Node) ||
			p.Repeats(call, call) {
			continue
		}
		f := p.Report(call, "%s seems off by one: it can equal %[2]s, but the last index is %[2]s - 1",
			p.Words.Code(call), count)
		f.As(lint.Info).Covers(call).Relate(loose.Access.Node, "the access").
			Assuming("This is a guess: the array may have room for one more.")
		for _, arg := range call.Args {
			if p.Words.Text(arg) == count {
				f.Fix(lint.Review, "Clamp to "+count+" - 1", p.Edit.Replace(arg, count+" - 1"))
			}
		}
	}
}

// checkLooseLoops reports a loop that runs on into its neighbour's elements.
func checkLooseLoops(p *check.Pass, k *witness.Kernel) {
	for _, loose := range kernelpass.Search(p, k, witness.LooseLoops) {
		b, _ := syntax.Unparen(devflow.LoopOf(loose.Loop).Cond).(*syntax.Binary)
		if b == nil || offByOne[b.Op] == "" || !p.Info.InMainFile(b) || p.Repeats(b, b) {
			continue
		}
		f := p.Report(b, "%s seems off by one%s, since the last iteration takes the first element of the next row",
			p.Words.Code(b), correction(b)).As(lint.Info)
		f.Covers(b).Relate(loose.Access.Node, "the access").
			Assuming("This is a guess: neighbouring rows may be meant to share an element.")
		offerCorrection(p, f, b)
	}
}

// checkLooseTests reports a test that lets an index equal a count, where no access could be followed to the end.
func checkLooseTests(p *check.Pass, k *witness.Kernel) {
	for _, loose := range kernelpass.Search(p, k, witness.LooseTests) {
		b, _ := loose.Node.(*syntax.Binary)
		if b == nil || !p.Info.InMainFile(b) || p.Repeats(b, b) {
			continue
		}
		bound := b.Y
		if b.Op == "<" || b.Op == ">=" {
			bound = b.X
		}
		if !loose.IsCount && !namesCount(p, bound) {
			continue
		}
		f := p.Report(b, "%s seems off by one%s, since the index starts at 0", p.Words.Code(b), correction(b))
		f.Covers(b).Explain("The check lets the index equal its bound, but `n` elements end at index `n - 1`.")
		offerCorrection(p, f, b)
		kernelpass.Severity(f, witness.BySize)
	}
}

// namesCount reports whether x is a variable or a member whose name says that it counts elements.
func namesCount(p *check.Pass, x syntax.Expr) bool {
	switch syntax.Uncast(x).(type) {
	case *syntax.Name, *syntax.Member:
		return witness.NamesCount(p.Words.Text(syntax.Uncast(x)))
	}
	return false
}

func withOperator(p *check.Pass, b *syntax.Binary, op string) check.Change {
	return p.Edit.Replace(b, p.Words.Text(b.X)+" "+op+" "+p.Words.Text(b.Y))
}

func checkOverrunsOfGuards(p *check.Pass, k *witness.Kernel) {
	for o := range overruns(p, k, func(o *witness.Overrun) bool {
		return !o.Event.Array.Shared && o.Cause >= witness.Inclusive
	}) {
		e, test := o.Event, kernelpass.Test(o.Test)
		if p.Repeats(test, e.Node) || o.Cause == witness.Swapped && p.Repeats(devflow.KernelOf(k.Trace), test) {
			continue
		}
		consequence := fmt.Sprintf("%s may lie past the end", p.Words.Code(e.Node))
		if o.Thread.View != nil && (o.Bytes > 0 || o.Extent != nil) {
			consequence = describe(p, o)
		}
		switch o.Cause {
		case witness.Inclusive:
			guard := comparison(p, o)
			f := report(p, k, o, guard, "%s is off by one%s; %s", p.Words.Code(guard), correction(guard), consequence)
			f.Explain("The check lets the index equal its bound, but `n` elements end at index `n - 1`.")
			excludeBound(p, f.Covers(test), o)
		case witness.Swapped:
			f := report(p, k, o, test, "%s checks the index against the wrong size: %s", p.Words.Code(test),
				consequence)
			f.Explain("The grid was computed from another size on this axis, which goes unnoticed while the two are " +
				"equal.")
			f.Covers(test).Covers(devflow.KernelOf(k.Trace)).
				Fix(lint.Review, "Test each index against its own extent", fixBounds(p, k, e))
		case witness.FirstItemOnly:
			report(p, k, o, test, "%s checks only each thread's first item: %s", p.Words.Code(test), consequence).
				Covers(test).Advise("Test the index of each item.")
		default:
			f := report(p, k, o, kernelpass.Site(p, e), "the guard %s does not protect this access: %s",
				p.Words.Code(test),
				consequence)
			f.Covers(test).Relate(test, "the guard")
			if b, ok := test.(*syntax.Binary); ok && b.Op == "&&" && o.Test.Op == term.Not {
				f.Fix(lint.Review, "Use || for &&", withOperator(p, b, "||"))
			} else {
				addGuard(p, k, f, o)
			}
		}
	}
}

// comparison returns the code of o's test that is nearest before the access. Equal tests share one term.
func comparison(p *check.Pass, o *witness.Overrun) syntax.Node {
	test := kernelpass.Test(o.Test)
	nearest, text := test, p.Words.Text(test)
	syntax.Walk(devflow.FuncOf(o.Event.Step).Body(), func(n syntax.Node) bool {
		if b, ok := n.(*syntax.Binary); ok && b.Last-b.First == test.Tokens().Last-test.Tokens().First &&
			p.Words.Text(b) == text && b.Last < o.Event.Node.Tokens().First {
			nearest = b
		}
		return true
	})
	return nearest
}

// offByOne gives, for each comparison, the one that differs from it only where the operands are equal.
var offByOne = map[string]string{"<=": "<", ">": ">=", ">=": ">", "<": "<="}

// correction names the operator that an inclusive guard needs, as part of a message. It may be "".
func correction(guard syntax.Node) string {
	b, _ := guard.(*syntax.Binary)
	if b == nil || offByOne[b.Op] == "" {
		return ""
	}
	return ", and should use " + offByOne[b.Op]
}

// excludeBound offers to turn <= into <, or > into >=.
func excludeBound(p *check.Pass, f *check.Finding, o *witness.Overrun) {
	b, _ := comparison(p, o).(*syntax.Binary)
	if b != nil && offByOne[b.Op] != "" {
		offerCorrection(p, f, b)
	}
}

// offerCorrection offers the operator that the inclusive guard b needs.
func offerCorrection(p *check.Pass, f *check.Finding, b *syntax.Binary) {
	op := offByOne[b.Op]
	f.Fix(lint.Review, "Use "+op+" for "+b.Op, withOperator(p, b, op))
}

// fixBounds compares each global thread index in e's guard with the extent of its own axis.
func fixBounds(p *check.Pass, k *witness.Kernel, e *simt.Event) check.Change {
	var changes []check.Change
	for test := range e.Guard.Conjuncts {
		index, bound, _ := witness.Limit(test)
		b, _ := kernelpass.Test(test).(*syntax.Binary)
		if index == nil || b == nil {
			continue
		}
		written := b.Y
		if k.NameOf(bound) == p.Words.Text(b.X) {
			written = b.X
		}
		x := k.ExtentOf(witness.AxisOf(index))
		if x != nil && x.Name != "" && x.Size.Bare() != bound {
			changes = append(changes, p.Edit.Replace(written, x.Name))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return check.Join(changes...)
}
