package bounds

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// overruns yields the overruns in k that satisfy wanted, and have no finding yet.
func overruns(p *check.Pass, k *witness.Kernel, wanted func(*witness.Overrun) bool) iter.Seq[*witness.Overrun] {
	return func(yield func(*witness.Overrun) bool) {
		for _, o := range kernelpass.Search(p, k, witness.Overruns) {
			symptom := !o.Event.Array.Shared &&
				p.Claimed(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
			if !symptom && wanted(&o) && p.Claim(o.Event.Node) && !yield(&o) {
				return
			}
		}
	}
}

// report flags an overrun at n or, if that lies in a header, at the launch.
func report(
	p *check.Pass, k *witness.Kernel, o *witness.Overrun, n syntax.Node, format string, args ...any,
) *check.Finding {
	if !p.Info.InMainFile(n) && devflow.LaunchOf(k.Trace) != nil {
		n = devflow.LaunchOf(k.Trace).Expr.Fun
	}
	f := kernelpass.ReportAt(p, n, o.Event, format, args...).Relate(o.Event.Node, "the access")
	if array := o.Event.Array; array.Origin != nil {
		f.Relate(array.Origin, "allocated here")
	} else if devflow.DeclOf(array) != nil && o.Bytes > 0 {
		f.Relate(devflow.DeclOf(array), "declared here")
	}
	if o.Thread.View != nil {
		kernelpass.Setting(f, k)
	}
	if k.GuessesGrid() && !o.Event.Array.Shared {
		o.Doubt = witness.BySize
	}
	if o.Doubt == witness.Certain {
		p.Claim(kernelpass.Unguarded{Array: o.Event.Array})
	}
	return kernelpass.Severity(f, o.Doubt)
}

// describe says which thread touches which element, and where the array ends.
func describe(p *check.Pass, o *witness.Overrun) string {
	e, thread := o.Event, kernelpass.ThreadOfBlock(o.Thread)
	if e.Array.Shared && !e.Offset.Has(term.Blocks) {
		thread = kernelpass.Thread(o.Thread)
	}
	element := kernelpass.Element(p, e, o.Thread)
	what := fmt.Sprintf("%s %ss %s", thread, kernelpass.Verb(e), element)
	switch {
	case e.Array.Presumed:
		return fmt.Sprintf("%s gets there, though it lies past the end%s", thread, beyondExtent(o))
	case o.Thread.Value(e.Offset) < 0:
		return fmt.Sprintf("%s, before the start of %s", what, e.Array.Name)
	case o.Bytes == 0 && o.Extent == nil:
		return what + ", because the unsigned index wraps below 0"
	case o.Bytes == 0:
		return what + beyondExtent(o)
	case strings.HasPrefix(element, "byte "):
		return fmt.Sprintf("%s, which holds %d bytes%s", what, o.Bytes, kernelpass.Given(o.Thread, e.Array.Bytes))
	}
	return fmt.Sprintf("%s, but %s holds %d elements%s", what, e.Array.Name, o.Bytes/e.Size,
		kernelpass.Given(o.Thread, e.Array.Bytes))
}

// beyondExtent says under which sizes an access lies past the end of data whose allocation is not known.
func beyondExtent(o *witness.Overrun) string {
	given := kernelpass.Given(o.Thread, o.Extent.Size, o.Event.Offset)
	if kernelpass.Given(o.Thread, o.Extent.Size) == "" {
		return fmt.Sprintf("%s, but the grid was sized for %d", given, o.Thread.Value(o.Extent.Size))
	}
	return given
}

// variable returns the declaration of the local that holds position, or nil.
func variable(p *check.Pass, position *term.Term) *syntax.Var {
	if position == nil || position.Node == nil {
		return nil
	}
	for _, outer := range slices.Backward(p.Tree.Path(position.Node)) {
		if v, ok := outer.(*syntax.Var); ok && v.Name != nil && syntax.Uncast(v.Init) == position.Node {
			if p.Info.ObjectType(p.Info.Object(v.Name)).Kind == sema.Vector {
				return nil // position is one of its lanes
			}
			return v
		}
	}
	return nil
}

// addGuard offers a bounds check for the access. It is an early return, unless the kernel has barriers or warp
// operations, which need every thread.
func addGuard(p *check.Pass, k *witness.Kernel, f *check.Finding, o *witness.Overrun) {
	v, limit := variable(p, o.Position), k.BoundName(o)
	if v == nil || limit == "" || !devflow.KernelOf(k.Trace).Decl.Covers(v.Range) ||
		devflow.FuncOf(o.Event.Step) != devflow.KernelOf(k.Trace) {
		return
	}
	// A check on one axis would leave the access out of bounds on another.
	outside, inside := v.Name.Ident+" >= "+limit, v.Name.Ident+" < "+limit
	for _, axis := range k.OtherOpenAxes(o) {
		other := variable(p, axis.Position)
		if other == nil || !devflow.KernelOf(k.Trace).Decl.Covers(other.Range) {
			continue
		}
		outside += " || " + other.Name.Ident + " >= " + k.BoundName(&axis)
		inside += " && " + other.Name.Ident + " < " + k.BoundName(&axis)
		if other.First > v.First {
			v = other
		}
	}
	cooperates := slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool {
		return e.Kind > simt.Atomic && (e.Kind != simt.Gap || e.Syncs)
	})
	_, parent := p.Tree.Statement(v)
	if parent == devflow.KernelOf(k.Trace).Body() && !cooperates {
		f.Fix(lint.Review, "Return if "+outside, p.Edit.InsertAfter(v, "if ("+outside+") return;"))
		return
	}
	stmt, _ := p.Tree.Statement(o.Event.Node)
	_, plain := stmt.(*syntax.ExprStmt)
	_, inBlock := p.Tree.Parent(stmt).(*syntax.Block)
	if o.Event.Kind == simt.Read {
		f.Fix(lint.Review, "Read 0 unless "+inside, readOrZero(p, o.Event, inside))
	} else if plain && inBlock {
		f.Fix(lint.Review, "Do it only if "+inside, p.Edit.Wrap(stmt, "if ("+inside+") ", ""))
	}
}

func readOrZero(p *check.Pass, e *simt.Event, cond string) check.Change {
	const floatSize = 4 // with a half-precision operand, "? x : 0" may not compile
	assign, _ := p.Tree.Parent(e.Node).(*syntax.Assign)
	_, steps := p.Tree.Parent(e.Node).(*syntax.Unary)
	if steps || assign != nil && assign.X == e.Node || !devflow.TypeOf(e).IsInteger() &&
		(devflow.TypeOf(e).Kind != sema.Floating || devflow.TypeOf(e).Size < floatSize) {
		return nil
	}
	return p.Edit.Wrap(e.Node, "("+cond+" ? ", " : 0)")
}
