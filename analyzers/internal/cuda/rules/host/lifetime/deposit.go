package lifetime

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A deposit is a resource that a function puts in a variable, or in a member or an element of one.
type deposit struct {
	// place stands for all that has its name, since its declaration may be unknown.
	place *sema.Object
	// target is the code that names place.
	target syntax.Expr
	// call is the function's own call that gives the resource.
	call *hostflow.Call
	// block is nil if call is not seen to acquire anything. It then only gives a pointer, and may be no allocator.
	block *hostflow.Block
	// output is the position of the argument that call fills, or -1 for its result.
	output int
	// wraps is true if call is seen to acquire something, which may or may not be what it gives.
	wraps bool
}

// findDeposits lists what a trace acquires and does not release, and each pointer that it gets from unseen code.
func findDeposits(p *check.Pass, trace *hostflow.Trace) (deposits []deposit) {
	inCallees := map[*syntax.Call]*hostflow.Block{}
	for _, call := range trace.Calls {
		if call.InCallee() && call.Acquired != nil && !isAnotherRulesBusiness(call.Acquired) {
			inCallees[call.Frame.Site()] = call.Acquired
		}
	}
	seen := map[*syntax.Call]bool{}
	for _, call := range trace.OwnCalls() {
		if seen[call.Expr] || call.Launch != nil || call.State.Capture() != nil {
			continue
		}
		seen[call.Expr] = true
		for output, target := range outputsOf(p, call) {
			b := inCallees[call.Expr]
			d := deposit{variableAt(p, target), target, call, call.Acquired, output, b != nil && !belongsToAllocator(b)}
			if d.wraps && b.Storage != nil && b.Storage.Object == d.place {
				d.block = b
			}
			isOpen := d.block == nil || !isAnotherRulesBusiness(d.block) && releaseOn(trace, d.block) == nil
			if isOpen && d.place != nil && !d.hasOwner(p) && (d.block != nil || d.mayBeAllocated()) {
				deposits = append(deposits, d)
			}
		}
	}
	return deposits
}

// hasOwner reports whether d lies in an object that may release it: a class that stands for a pointer, or a smart
// pointer with a deleter.
func (d deposit) hasOwner(p *check.Pass) bool {
	return p.Info.TypeOf(d.target).Kind == sema.Struct || p.Info.TypeOf(root(d.target)).IsSmartPointer()
}

// outputsOf yields the places that call may fill with a resource, each with its position as deposit.output has it.
func outputsOf(p *check.Pass, call *hostflow.Call) iter.Seq2[int, syntax.Expr] {
	return func(yield func(int, syntax.Expr) bool) {
		if call.API != nil {
			out := call.Arg(catalog.New)
			if out != nil {
				yield(call.API.Index(catalog.New), pointee(out.Expr))
			}
			return
		}
		if p.Host.Table.Function(call.Name) != nil {
			return // it is still being typed
		}
		target := resultTarget(p, call.Expr)
		if target != nil && !yield(-1, target) {
			return
		}
		isAllocator := catalog.AllocateWords.Has(call.Name)
		for i, arg := range call.Expr.Args {
			target = cmp.Or(syntax.Addressed(arg), arg)
			isOutput := target != arg || isAllocator && takesByReference(p, call.Expr, i)
			if isOutput && p.Info.TypeOf(target).Kind == sema.Pointer && !yield(i, target) {
				return
			}
		}
	}
}

// pointee returns the object that x points to.
func pointee(x syntax.Expr) syntax.Expr {
	return cmp.Or[syntax.Expr](syntax.Addressed(x), &syntax.Unary{Range: x.Tokens(), Op: "*", X: x})
}

// resultTarget returns the pointer that a call's result is stored in, or nil.
func resultTarget(p *check.Pass, call *syntax.Call) syntax.Expr {
	var target syntax.Expr
	outer := p.Tree.Parent(call)
	cast, _ := outer.(*syntax.Cast)
	if cast != nil {
		outer = p.Tree.Parent(cast)
	}
	switch outer := outer.(type) {
	case *syntax.Assign:
		if outer.Op == "" && syntax.Uncast(outer.Y) == call {
			target = outer.X
		}
	case *syntax.Var:
		if outer.Name != nil {
			target = outer.Name
		}
	}
	if target == nil || p.Info.TypeOf(target).Kind != sema.Pointer {
		return nil
	}
	return target
}

// takesByReference reports whether a function of the name that call has takes a reference at position i.
func takesByReference(p *check.Pass, call *syntax.Call, i int) bool {
	o := p.Info.ObjectOf(call.Fun)
	return o != nil && slices.ContainsFunc(o.Overloads, func(f *sema.Func) bool {
		return i < len(f.Decl.Params) && sema.IsReference(f.Decl.Params[i].Type)
	})
}

// A source is a function that gives pointers, and the position at which it does.
type source struct {
	name   string
	output int
}

// A sourceHabit is what a file does with the pointers from one source.
type sourceHabit struct {
	// released lists the deposits that it is seen to release, and others counts the rest.
	released []deposit
	others   int
}

func findSourceHabits(p *check.Pass) map[source]sourceHabit {
	habits := map[source]sourceHabit{}
	for _, trace := range p.Host.Traces {
		for _, d := range check.PerTrace(p, trace, findDeposits) {
			if d.block != nil {
				continue
			}
			key := source{d.call.Name, d.output}
			h := habits[key]
			if check.Shared(p, findFreed)[d.place] || d.isReleasedOtherwise(p) {
				h.released = append(h.released, d)
			} else {
				h.others++
			}
			habits[key] = h
		}
	}
	return habits
}

// isReleasedOtherwise reports whether d is released under another name, or by a deallocator for the device.
func (d deposit) isReleasedOtherwise(p *check.Pass) bool {
	u := usageAnywhere(p, d.place)
	return u.releases > 0 || u.deallocations > 0 && d.isForDevice(p)
}

// mayBeAllocated rules out the many calls that only look a pointer up.
func (d deposit) mayBeAllocated() bool {
	return d.output >= 0 || len(d.call.Args) > 0 && catalog.MakerWords.Has(d.call.Name)
}

// isForDevice reports whether the name or the arguments of an allocator show that its memory is the device's.
func (d deposit) isForDevice(p *check.Pass) bool {
	isStream := func(arg hostflow.Arg) bool {
		return catalog.StreamTypes.Has(arg.Type.Name) || catalog.StreamGetters.Has(p.Words.Text(arg.Expr))
	}
	return catalog.DeviceAllocators.Has(d.call.Name) || slices.ContainsFunc(d.call.Args, isStream)
}

// allocation reports whether d is a resource that must be released. For one from unseen code it also returns another
// from the same source that the file releases, if it has one.
func (d deposit) allocation(p *check.Pass, trace *hostflow.Trace) (sibling *deposit, ok bool) {
	if d.block != nil {
		return nil, true
	}
	h := check.Shared(p, findSourceHabits)[source{d.call.Name, d.output}]
	if len(h.released) == 0 {
		// An arena's memory needs no release, but that is seldom named after malloc.
		isMalloc := catalog.DeviceAllocators.Has(d.call.Name) &&
			strings.Contains(strings.ToLower(d.call.Name), "malloc")
		return nil, isMalloc && (d.wraps || len(check.Releases.In(p, trace)) > 0)
	}
	const leastRatio = 2
	isNamed := catalog.AllocateWords.Has(d.call.Name)
	return &h.released[0], isNamed && len(h.released) >= h.others || len(h.released) >= leastRatio*h.others
}

// belongsToAllocator reports whether b came from a method of another object, which may release all that it gave out.
func belongsToAllocator(b *hostflow.Block) bool {
	if b.Acquirer == nil {
		return false
	}
	owner := b.Acquirer.Frame.Root().Record
	for frame := b.Acquirer.Frame; frame.Caller != nil; frame = frame.Caller {
		r := frame.Func.Record
		if r != nil && r != owner && !frame.Func.Specs.Has(syntax.Static) &&
			(b.Storage == nil || r != b.Storage.Object.Record) {
			return true
		}
	}
	return false
}
