package lifetime

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// checkRegrowth finds a lasting buffer that is allocated anew when its size does not fit, with no release of the old.
func checkRegrowth(p *check.Pass, trace *hostflow.Trace) {
	if len(refills.In(p, trace)) == 0 {
		return
	}
	for _, call := range trace.Calls {
		if call.API == nil && catalog.ReleaseWords.Has(call.Name) {
			return
		}
		if call.InCallee() || !hasOldValue(p, call) || !call.API.Takes(catalog.Bytes) {
			continue
		}
		address, _ := syntax.Uncast(call.Arg(catalog.New).Expr).(*syntax.Unary)
		if address == nil {
			continue
		}
		r := regrowth{p, call, lastingPlace(p, address.X), indexOf(p, address.X)}
		if r.buffer == nil {
			continue
		}
		test := r.test()
		if test != nil && r.losesOldBuffer(trace, test) && !p.Repeats(call.Node, nil) {
			p.ReportAt(nil, call.Node, "%s leaks each time that it grows; call %s first", r.buffer.Name,
				p.Calls.Releaser(call.Acquired)).Relate(test, "it is replaced when its size does not fit").
				Covers(call.Node)
		}
	}
}

// A regrowth is an allocation that may replace what a lasting buffer held.
type regrowth struct {
	pass   *check.Pass
	call   *hostflow.Call
	buffer *sema.Object
	index  string
}

// test returns the condition that leads to the allocation when the size does not fit. It returns nil if there is none,
// or if another condition may make sure that the buffer is empty.
func (r regrowth) test() (test syntax.Expr) {
	p, at := r.pass, r.call.Expr.Range
	for _, n := range r.call.Frame.Func.Nodes() {
		if n.Tokens().Last < at.First && r.isAssertedEmpty(n) {
			return nil
		}
		branch, _ := n.(*syntax.If)
		if branch == nil || branch.Cond == nil || branch.Then == nil || branch.Cond.Tokens().Last >= at.First {
			continue
		}
		isInside := branch.Then.Tokens().Covers(at)
		if !branch.Covers(at) && !leaves(branch.Then) {
			continue
		}
		var taken syntax.Node = branch.Then
		if !isInside {
			taken = syntax.Range{First: branch.Then.Tokens().Last + 1, Last: r.call.Frame.Func.Decl.Last}
		}
		switch {
		case p.Tree.Parent(branch).Tokens().Covers(at) && r.meansMisfit(branch.Cond, isInside, taken, false):
			test = branch.Cond
		case p.Tree.MentionsIn(branch.Cond, r.buffer.Name):
			return nil
		}
	}
	return test
}

// isAssertedEmpty reports whether n is a call whose first argument tests the buffer, as an assertion's does.
func (r regrowth) isAssertedEmpty(n syntax.Node) bool {
	call, _ := n.(*syntax.Call)
	if call == nil || len(call.Args) == 0 {
		return false
	}
	switch x := syntax.Unparen(call.Args[0]).(type) {
	case *syntax.Binary:
		return x.Op == "==" && (r.pass.Info.ObjectOf(x.X) == r.buffer || r.pass.Info.ObjectOf(x.Y) == r.buffer)
	case *syntax.Unary:
		return x.Op == "!" && r.pass.Info.ObjectOf(x.X) == r.buffer
	}
	return false
}

// indexOf returns the last index in x as it is written, or "". A buffer and its capacity have the same.
func indexOf(p *check.Pass, x syntax.Expr) string {
	switch x := syntax.Uncast(x).(type) {
	case *syntax.Index:
		return p.Words.Text(x.I)
	case *syntax.Member:
		return indexOf(p, x.X)
	}
	return ""
}

// leaves reports whether a statement ends with a jump or a throw.
func leaves(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Block:
		return len(s.List) > 0 && leaves(s.List[len(s.List)-1])
	case *syntax.ExprStmt:
		x, _ := s.X.(*syntax.Unary)
		return x != nil && x.Op == "throw"
	}
	_, isJump := s.(*syntax.Jump)
	return isJump
}

// meansMisfit reports whether cond can have the given outcome for no other reason than the buffer's size. The code
// that then runs is taken. If orEmpty is set, an empty buffer leads there too.
func (r regrowth) meansMisfit(cond syntax.Expr, outcome bool, taken syntax.Node, orEmpty bool) bool {
	p := r.pass
	names := func(x syntax.Expr) bool { return p.Tree.MentionsIn(x, r.buffer.Name) }
	switch x := syntax.Unparen(cond).(type) {
	case *syntax.Name:
		flag := p.Info.Object(x)
		return flag != nil && flag.Kind == sema.Local && !flag.Has(syntax.Static) && flag.Decl.Init != nil &&
			flag.Decl.Init.Tokens().Last < x.First && !assigns(p, flag.Func, flag.Func.Decl, flag) &&
			r.meansMisfit(flag.Decl.Init, outcome, taken, orEmpty)
	case *syntax.Unary:
		return x.Op == "!" && r.meansMisfit(x.X, !outcome, taken, orEmpty)
	case *syntax.Binary:
		if x.Op != "||" && x.Op != "&&" {
			return r.comparesSize(x, outcome, taken, orEmpty)
		}
		eitherSuffices := outcome == (x.Op == "||")
		side := func(one, other syntax.Expr) bool {
			return (eitherSuffices || !names(other)) && r.meansMisfit(one, outcome, taken, orEmpty || names(other))
		}
		return side(x.X, x.Y) || side(x.Y, x.X)
	}
	return false
}

// comparesSize reports whether a comparison with the given outcome says that a lasting capacity is less than, or
// other than, a size which varies.
func (r regrowth) comparesSize(x *syntax.Binary, outcome bool, taken syntax.Node, orEmpty bool) bool {
	p, op := r.pass, x.Op
	if !outcome {
		op = map[string]string{"<=": ">", ">=": "<", "==": "!="}[op]
	}
	misfits := func(held, needed syntax.Expr) bool {
		capacity := lastingPlace(p, held)
		_, isFixed := p.Info.Generic().Constant(needed)
		if capacity == nil || capacity == r.buffer || isFixed || indexOf(p, held) != r.index {
			return false
		}
		name := syntax.FinalName(syntax.Uncast(needed))
		sizesIt := name != nil && p.Tree.MentionsIn(r.call.Arg(catalog.Bytes).Expr, name.Ident)
		if assigns(p, r.call.Frame.Func, taken, capacity) {
			return op != "!=" || sizesIt
		}
		return orEmpty && sizesIt
	}
	return (op == "<" || op == "!=") && misfits(x.X, x.Y) || (op == ">" || op == "!=") && misfits(x.Y, x.X)
}

// losesOldBuffer reports whether nothing can have released the old buffer, or kept its address.
func (r regrowth) losesOldBuffer(trace *hostflow.Trace, test syntax.Expr) bool {
	p := r.pass
	before := usageIn(p, r.buffer, syntax.Range{First: trace.Func.Decl.First, Last: r.call.Expr.First})
	whole := usageIn(p, r.buffer, trace.Func.Decl)
	isLent := func(l loan) bool { return l.kind != returned } // a return ends the path
	if !before.keeps() || slices.ContainsFunc(before.loans, isLent) || whole.isSuspect() ||
		whole.lends(stored) || whole.lends(listed) {
		return false
	}
	if releaseOn(trace, r.call.Acquired) != nil {
		return false // it does not outlive the function
	}
	return !slices.ContainsFunc(hostflow.Before(trace.Calls, r.call.Seq), func(c *hostflow.Call) bool {
		if c.InCallee() {
			return c.IsCUDA() && c.API.Takes(catalog.Free)
		}
		return c.Opaque && c.Discarded && c.Expr.First > test.Tokens().Last && mayReachMembers(c)
	})
}

// mayReachMembers reports whether an unknown function is given nothing, as a method that clears its object is, or is
// given an object.
func mayReachMembers(call *hostflow.Call) bool {
	return len(call.Args) == 0 || slices.ContainsFunc(call.Args, func(arg hostflow.Arg) bool {
		return arg.Type.Kind == sema.Struct || arg.Type.IsAddress() && arg.Type.Element().Kind == sema.Struct
	})
}

// lastingVariable returns the global, the static variable or the member of *this that x names, or nil.
func lastingVariable(p *check.Pass, x syntax.Expr) *sema.Object {
	member, isMember := syntax.Unparen(x).(*syntax.Member)
	o := p.Info.ObjectOf(x)
	if !o.IsVariable() || isMember && p.Words.Text(member.X) != "this" {
		return nil
	}
	if o.Kind == sema.Global || o.Kind == sema.Field || o.Has(syntax.Static) {
		return o
	}
	return nil
}

// lastingPlace is like lastingVariable, but x may also be an element of one, or a member of an object that outlives
// the function.
func lastingPlace(p *check.Pass, x syntax.Expr) *sema.Object {
	switch x := syntax.Uncast(x).(type) {
	case *syntax.Index:
		return lastingPlace(p, x.X)
	case *syntax.Member:
		owner := p.Info.ObjectOf(x.X)
		isCallers := owner != nil && owner.Kind == sema.Param && (x.Arrow || owner.IsReference())
		if isCallers || p.Words.Text(x.X) == "this" || lastingPlace(p, x.X) != nil {
			return p.Info.ObjectOf(x)
		}
		return nil
	default:
		return lastingVariable(p, x)
	}
}

// assigns reports whether a part of f sets o, or an element of it.
func assigns(p *check.Pass, f *sema.Func, part syntax.Node, o *sema.Object) bool {
	return slices.ContainsFunc(f.Nodes(), func(n syntax.Node) bool {
		assign, ok := n.(*syntax.Assign)
		return ok && part.Tokens().Covers(assign.Range) && p.Info.ObjectOf(root(assign.X)) == o
	})
}
