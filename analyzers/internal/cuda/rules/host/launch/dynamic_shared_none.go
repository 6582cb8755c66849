package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

// checkNoBytes looks at a launch with no dynamic shared memory, whose kernel is not certain to use any. The run is nil
// if the kernel is not seen to declare an extern __shared__ array.
func checkNoBytes(p *check.Pass, call *hostflow.Call, run *kernelrun.Run) {
	kernel := p.Words.CallName(call)
	isOpen := false
	for i, access := range run.DynamicShared() {
		guard := run.Summary.DynamicShared.Accesses[i].Guard
		if hostDecides(call, run, guard) {
			continue
		}
		isOpen = true
		if !buildDecides(run, guard) {
			f := p.Report(call.Expr.Fun, "%s can use the extern __shared__ array %s, but the launch gives it no bytes",
				kernel, run.Summary.DynamicShared.Name).As(lint.Warning)
			relateArray(f, run).Relate(access.Node, "used here, under a condition")
			return
		}
		flag := openFlag(p, call, access.Node)
		if flag != nil {
			f := p.Report(call.Expr.Fun, "%s can use the extern __shared__ array %s, but the launch gives it no bytes",
				kernel, run.Summary.DynamicShared.Name).As(lint.Info).Assuming("Its callers may always turn that off.")
			relateArray(f, run).Relate(flag.Name, "this decides, and the launch leaves it open")
			return
		}
	}
	use := cmp.Or(unseenClassUse(p, run), staticClassUse(call.Launch.Kernel, run))
	if use != nil && !isOneWarp(call.Launch) {
		p.Report(call.Expr.Fun, "%s asks for dynamic shared memory, but the launch gives it no bytes", kernel).
			As(lint.Warning).Relate(use, "asked for here")
		return
	}
	array := ownDynamicArray(p, call.Launch.Kernel)
	optIn := optInBefore(p, call)
	isAllSeen := !isOpen && run.Complete() && !escapes(run) && (array != nil || len(run.Summary.Unseen) == 0)
	if isAllSeen && (optIn == nil || array == nil || len(call.Launch.Kernel.Decl.Template) > 0) {
		return // no use of the memory is hidden, and the opt-in may be for another instance
	}
	if optIn != nil && !optIn.Args[2].Int().Is(0) && !turnsSomethingOff(p, call.Launch) {
		p.Report(call.Expr.Fun, "%s opts in to dynamic shared memory, but the launch gives it no bytes", kernel).
			As(lint.Info).Relate(optIn.Args[2].Expr, "the opt-in").Assuming("The evidence is the opt-in.")
		return
	}
	var size *sema.Object
	if run != nil && !isOneWarp(call.Launch) {
		size = unusedSize(p, call)
	}
	if size != nil {
		p.Report(call.Expr.Fun, "%s can use dynamic shared memory, but the launch is not given %s", kernel, size.Name).
			As(lint.Warning).Relate(size.Decl.Name, "computed here, and never used").
			Assuming("The evidence is this variable's name, and that nothing uses it.")
		return
	}
	// A header's kernel that only hands the array on is as a rule a wrapper for any operation, which may need none.
	isOwn := array != nil && p.Info.InMainFile(array)
	if isOwn && len(run.DynamicShared()) == 0 && !isOneWarp(call.Launch) && !turnsSomethingOff(p, call.Launch) &&
		!isOnlyAnAlternative(p, call.Launch.Kernel, array) {
		p.Report(call.Expr.Fun, "%s declares the extern __shared__ array %s, but the launch gives it no bytes", kernel,
			array.Name.Ident).As(lint.Warning).Relate(array.Name, "sized by the launch").
			Assuming("Not all of the kernel could be followed, so the array is taken to be used.")
		return
	}
	if !isOneWarp(call.Launch) && array != nil && !isOwn && escapes(run) {
		p.Report(call.Expr.Fun, "%s hands on the extern __shared__ array %s, but the launch gives it no bytes", kernel,
			array.Name.Ident).As(lint.Info).Relate(array.Name, "sized by the launch").
			Assuming("The code that gets the array could not be followed, and may not use it.")
		return
	}
	checkHabit(p, call, run)
}

// unusedSize returns a local that is named as a size of shared memory, is set before a launch, and is never used. It
// returns nil if there is none, or if the function has other launches in its scope, for which it may have been meant.
func unusedSize(p *check.Pass, call *hostflow.Call) *sema.Object {
	nodes := call.Frame.Func.Outermost().Nodes()
	for _, n := range nodes {
		v, _ := n.(*syntax.Var)
		if v == nil || v.Name == nil || v.Init == nil || v.Last > call.Expr.First {
			continue
		}
		o := p.Info.Object(v.Name)
		if o == nil || o.Kind != sema.Local || o.Mentions > 0 || !p.Tree.InScope(o, call.Node) ||
			!catalog.SharedSizeWords.Has(strings.ToLower(o.Name)) {
			continue
		}
		bytes, isFixed := p.Info.Generic().Constant(v.Init)
		isOtherLaunch := func(n syntax.Node) bool {
			other, _ := n.(*syntax.Call)
			return other != nil && other != call.Expr && other.Config != nil && p.Tree.InScope(o, other)
		}
		if (!isFixed || bytes > 0) && !slices.ContainsFunc(nodes, isOtherLaunch) {
			return o
		}
	}
	return nil
}

// unseenClassUse returns a call that the run could not follow, on an object of the class through which templates name
// their extern __shared__ array. It returns nil if there is none.
func unseenClassUse(p *check.Pass, run *kernelrun.Run) syntax.Node {
	if run == nil {
		return nil
	}
	for _, n := range run.Summary.Unseen {
		call, _ := n.(*syntax.Call)
		if call == nil {
			continue
		}
		method, _ := call.Fun.(*syntax.Member)
		if method == nil {
			continue
		}
		o := p.Info.ObjectOf(method.X)
		if o == nil || o.Decl == nil || o.Decl.Type.Name == nil {
			continue
		}
		if catalog.SharedMemoryClasses.Has(o.Decl.Type.Name.Ident) {
			return call
		}
	}
	return nil
}

// staticClassUse returns a call such as SharedMemory<T>::get() with which a kernel sets up a variable outside any
// branch, if it is not known which specialisation that is. It may be nil.
func staticClassUse(kernel *sema.Func, run *kernelrun.Run) syntax.Node {
	if run != nil || kernel == nil || !kernel.Decl.HasBody() {
		return nil
	}
	for _, v := range outermostVariables(kernel) {
		call, _ := syntax.Uncast(v.Init).(*syntax.Call)
		if call != nil && call.Callee() != nil && call.Callee().Qualifier != nil &&
			catalog.SharedMemoryClasses.Has(call.Callee().Qualifier.Ident) {
			return call
		}
	}
	return nil
}

// outermostVariables returns those that a function declares outside any branch or loop.
func outermostVariables(f *sema.Func) (vars []*syntax.Var) {
	for _, s := range f.Body().List {
		d, _ := s.(*syntax.Decl)
		if d != nil {
			vars = append(vars, d.Vars...)
		}
	}
	return vars
}

func escapes(run *kernelrun.Run) bool {
	return run != nil && run.Summary.DynamicShared != nil && run.Summary.DynamicShared.Escapes
}

// hostDecides reports whether a guard in the kernel depends on a number that the host has compared on its way to the
// launch, and so may be known to fail.
func hostDecides(call *hostflow.Call, run *kernelrun.Run, guard []simt.Condition) bool {
	if !call.Conditional() {
		return false
	}
	numbers := []poly.Poly{call.Launch.Block.Count()}
	for i := range call.Launch.Args {
		numbers = append(numbers, call.Launch.Args[i].Int())
	}
	for _, n := range numbers {
		for s := range call.State.Roots(n) {
			decides := func(c simt.Condition) bool {
				return isUniform(run, c) && (run.Involves(c.X, s) || run.Involves(c.Y, s))
			}
			if call.State.Tested(s) && slices.ContainsFunc(guard, decides) {
				return true
			}
		}
	}
	return false
}

// openFlag returns a bool parameter of the kernel that a branch around an access tests, and whose value the host
// neither knows nor has tested. It may be nil.
func openFlag(p *check.Pass, call *hostflow.Call, access syntax.Node) *syntax.Var {
	launch := call.Launch
	for i, param := range launch.Kernel.Decl.Params[:min(len(launch.Kernel.Decl.Params), len(launch.Args))] {
		value := launch.Args[i].Int().Symbol()
		if param.Name == nil || p.Info.TypeOf(param.Type).Kind != sema.Bool || value == nil ||
			call.State.Tested(value) {
			continue
		}
		tests := func(n syntax.Node) bool {
			branch, _ := n.(*syntax.If)
			return branch != nil && branch.Cond != nil && p.Tree.MentionsIn(branch.Cond, param.Name.Ident)
		}
		if slices.ContainsFunc(p.Tree.Path(access), tests) {
			return param
		}
	}
	return nil
}

// buildDecides reports whether a guard has a test that depends on nothing in the launch, such as one of a constant from
// a header that was not seen.
func buildDecides(run *kernelrun.Run, guard []simt.Condition) bool {
	isFromLaunch := func(s *poly.Symbol) bool {
		input := run.Summary.About(s).Input
		return input == nil || input.Param != simt.NoParam
	}
	return slices.ContainsFunc(guard, func(c simt.Condition) bool {
		return !slices.ContainsFunc(rootsOf(run, c), isFromLaunch)
	})
}

func rootsOf(run *kernelrun.Run, c simt.Condition) []*poly.Symbol {
	return slices.AppendSeq(slices.Collect(run.Summary.Roots(c.X)), run.Summary.Roots(c.Y))
}

// isUniform reports whether a condition is the same for all threads of the grid.
func isUniform(run *kernelrun.Run, c simt.Condition) bool {
	return !slices.ContainsFunc(rootsOf(run, c), simt.IsIndex)
}

// ownDynamicArray returns an extern __shared__ array that a kernel declares outside any branch, and names. The kernel
// and the result may be nil.
func ownDynamicArray(p *check.Pass, kernel *sema.Func) *syntax.Var {
	if kernel == nil || !kernel.Decl.HasBody() {
		return nil
	}
	for _, v := range outermostVariables(kernel) {
		o := p.Info.Object(v.Name)
		if o != nil && o.Has(syntax.Extern) && o.Has(syntax.Shared) && o.Mentions > 0 {
			return v
		}
	}
	return nil
}

// isOneWarp reports whether a block has at most one warp, for which reductions commonly skip shared memory.
func isOneWarp(launch *hostflow.Launch) bool {
	threads, ok := launch.Block.Count().Const()
	return ok && threads <= catalog.WarpSize
}

// turnsSomethingOff reports whether a template argument is false, as one is that chooses a path without shared memory.
func turnsSomethingOff(p *check.Pass, launch *hostflow.Launch) bool {
	name := syntax.FinalName(launch.Name)
	return name != nil && slices.ContainsFunc(name.Args, func(x syntax.Expr) bool { return p.Words.Text(x) == "false" })
}

// isOnlyAnAlternative reports whether the kernel names array only in one arm of a ?:, beside other memory.
func isOnlyAnAlternative(p *check.Pass, kernel *sema.Func, array *syntax.Var) bool {
	o, chosen := p.Info.Object(array.Name), 0
	for _, n := range kernel.Nodes() {
		choice, _ := n.(*syntax.Choice)
		if choice == nil || choice.Then == nil {
			continue
		}
		if (p.Info.ObjectOf(syntax.Uncast(choice.Then)) == o) != (p.Info.ObjectOf(syntax.Uncast(choice.Else)) == o) {
			chosen++
		}
	}
	return chosen >= o.Mentions
}
