package order

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file tells the branches in which a program has found that it has no stream.

// isForNoStream reports whether call lies in a branch that is taken when a stream is null, or when what its function
// takes a stream from is null or empty.
func isForNoStream(p *check.Pass, call *hostflow.Call) bool {
	return slices.ContainsFunc(p.Tree.Path(call.Node), func(n syntax.Node) bool {
		branch, _ := n.(*syntax.If)
		if branch == nil {
			return false
		}
		tested, whenNull := nullTest(p, branch)
		if whenNull == nil || !whenNull.Tokens().Covers(call.Expr.Range) {
			return false
		}
		isReached := func(stream syntax.Expr) bool { return leadsTo(p, tested, stream) }
		return holdsStream(p.Info.TypeOf(tested)) ||
			slices.ContainsFunc(streamsIn(p, p.Tree.Function(branch)), isReached)
	})
}

// holdsStream reports whether t is a stream, a class for one, or a pointer to either.
func holdsStream(t *sema.Type) bool { return standsForStream(t) || standsForStream(t.Element()) }

func standsForStream(t *sema.Type) bool {
	name := t.Name
	if t.Record != nil {
		name = t.Record.Name
	}
	return catalog.StreamTypes.Has(name) || catalog.StreamClasses.Has(name)
}

// streamsIn returns the code in f that gives a stream to a variable, to a launch or to a call of the API.
func streamsIn(p *check.Pass, f *syntax.Func) (streams []syntax.Expr) {
	syntax.Walk(f, func(n syntax.Node) bool {
		stream := streamGivenBy(p, n)
		if stream != nil {
			streams = append(streams, stream)
		}
		return true
	})
	return streams
}

func streamGivenBy(p *check.Pass, n syntax.Node) syntax.Expr {
	switch n := n.(type) {
	case *syntax.Var:
		if n.Type != nil && holdsStream(p.Info.TypeOf(n.Type)) {
			return n.Init
		}
	case *syntax.Assign:
		if holdsStream(p.Info.TypeOf(n.X)) {
			return n.Y
		}
	case *syntax.Call:
		api, position, args := p.Host.API(n), catalog.LaunchWrapper.Index(catalog.Stream)-1, n.Config
		if api.Takes(catalog.Stream) {
			position, args = api.Index(catalog.Stream), n.Args
		}
		if position < len(args) {
			return args[position]
		}
	}
	return nil
}

// leadsTo reports whether there is no stream if tested is null or 0: the stream is reached through it, or is an element
// of an array that lies beside it, whose length it then is.
func leadsTo(p *check.Pass, tested, stream syntax.Expr) (found bool) {
	isTested := func(x syntax.Expr) bool { return p.Words.Text(x) == p.Words.Text(tested) }
	length, _ := tested.(*syntax.Member)
	syntax.Walk(stream, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Index:
			array, _ := n.X.(*syntax.Member)
			found = found || isTested(n.X) ||
				array != nil && length != nil && p.Words.Text(array.X) == p.Words.Text(length.X) && isLength(p, tested)
			return false // an index of 0 has a stream too
		case syntax.Expr:
			found = found || isTested(n)
		}
		return !found
	})
	return found
}

// isLength reports whether x may be a number that is compared as one, and so is no flag.
func isLength(p *check.Pass, x syntax.Expr) bool {
	_, isCompared := p.Tree.Parent(x).(*syntax.Binary)
	return isCompared && p.Info.TypeOf(x).Kind != sema.Pointer
}

// nullTest returns what a branch tests, and the arm that runs if that is null or 0, which may be nil.
func nullTest(p *check.Pass, branch *syntax.If) (tested syntax.Expr, whenNull syntax.Stmt) {
	switch x := syntax.Unparen(branch.Cond).(type) {
	case *syntax.Unary:
		if x.Op == "!" {
			return x.X, branch.Then
		}
	case *syntax.Binary:
		switch {
		case x.Op == ">=" && p.Words.Text(x.Y) == "1":
			return x.X, branch.Else
		case !p.Words.IsNull(x.Y):
		case x.Op == "==":
			return x.X, branch.Then
		case x.Op == "!=" || x.Op == ">":
			return x.X, branch.Else
		}
		return nil, nil
	}
	return branch.Cond, branch.Else
}

// dependsOnStream reports whether call lies in a branch on the stream o, or after one that can leave the function, and
// so may be for the default stream alone. The arm in which o is not null is no such place.
func dependsOnStream(p *check.Pass, call *hostflow.Call, o *sema.Object) bool {
	return o.Func != nil && slices.ContainsFunc(o.Func.Outermost().Nodes(), func(n syntax.Node) bool {
		branch, _ := n.(*syntax.If)
		if branch == nil || branch.First > call.Expr.First || !testsStream(p, branch.Cond, o) {
			return false
		}
		tested, whenNull := nullTest(p, branch)
		if branch.Covers(call.Expr.Range) && p.Info.ObjectOf(tested) == o {
			return whenNull != nil && whenNull.Tokens().Covers(call.Expr.Range)
		}
		return branch.Covers(call.Expr.Range) || p.Tree.MentionsIn(branch, "return")
	})
}

// testsStream reports whether a condition compares the stream o, or is a flag that was set by such a comparison.
func testsStream(p *check.Pass, cond syntax.Expr, o *sema.Object) bool {
	switch x := syntax.Uncast(cond).(type) {
	case *syntax.Unary:
		return testsStream(p, x.X, o)
	case *syntax.Binary:
		return testsStream(p, x.X, o) || testsStream(p, x.Y, o)
	case *syntax.Name:
		named := p.Info.Object(x)
		isFlag := named != nil && named.Kind == sema.Local && named.Decl.Init != nil
		return named == o || isFlag && p.Tree.MentionsIn(named.Decl.Init, o.Name) && !isStatusOfWork(p, named.Decl.Init)
	}
	return false
}

// isStatusOfWork reports whether x is a call that queues work. Its result says nothing about which stream that is on.
func isStatusOfWork(p *check.Pass, x syntax.Expr) bool {
	call, _ := syntax.Uncast(x).(*syntax.Call)
	return call != nil && p.Host.API(call).Is(catalog.Async)
}

// areAlternatives reports whether first and second lie in the two arms of a branch, or in cases of a switch with a
// break between them.
func areAlternatives(p *check.Pass, first, second syntax.Node) bool {
	between := syntax.Range{First: first.Tokens().Last, Last: second.Tokens().First}
	return slices.ContainsFunc(p.Tree.Path(first), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.If:
			return n.Else != nil && n.Then.Tokens().Covers(first.Tokens()) && n.Else.Tokens().Covers(second.Tokens())
		case *syntax.Switch:
			return n.Covers(between) && p.Tree.MentionsIn(between, "break") &&
				p.Tree.MentionsIn(between, "case", "default")
		}
		return false
	})
}
