package lifetime

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// This file checks the move constructors and move assignments of classes whose destructors release a member.

// A move is the taking of such a member from another object.
type move struct {
	function *sema.Func
	source   *sema.Object
	// taken reads the member of source, and release is in the destructor.
	taken   *syntax.Member
	release *hostflow.Call
}

type moves []move

func findMoves(p *check.Pass) (all moves) {
	for _, trace := range p.Host.Traces {
		if !trace.Func.IsDestructor() {
			continue
		}
		for _, release := range check.Releases.In(p, trace) {
			member := releasedBy(p, release)
			if member == nil || member.Kind != sema.Field || member.Record != trace.Func.Record {
				continue
			}
			for _, f := range member.Record.Methods {
				source := movedSource(p, f)
				taken := takenMember(p, source, member)
				if taken != nil {
					all = append(all, move{f, source, taken, release})
				}
			}
		}
	}
	return all
}

// movedSource returns the parameter of a move constructor or assignment that the file defines, or else nil.
func movedSource(p *check.Pass, f *sema.Func) *sema.Object {
	if f.Name != f.Record.Name && f.Name != "operator=" || len(f.Decl.Params) != 1 || !f.Decl.HasBody() ||
		!p.Info.InMainFile(f.Decl) || !p.Tree.MentionsIn(f.Decl.Params[0], "&&") {
		return nil
	}
	return p.Info.Object(f.Decl.Params[0].Name)
}

// takenMember returns the code that gives member the value of the same one in source, which may be nil. It may be nil.
func takenMember(p *check.Pass, source, member *sema.Object) *syntax.Member {
	for _, read := range membersOf(p, source) {
		if read == nil || read.Name.Ident != member.Name {
			continue
		}
		switch outer := p.Tree.Parent(read).(type) {
		case *syntax.Assign:
			if outer.Y == read && p.Info.ObjectOf(outer.X) == member {
				return read
			}
		case *syntax.Call:
			if slices.Contains(source.Func.Decl.Inits, outer) && outer.Ident() == member.Name {
				return read
			}
		}
	}
	return nil
}

// membersOf returns what each mention of the parameter o selects from it, or nil for one that does anything else but
// compare its address.
func membersOf(p *check.Pass, o *sema.Object) (members []*syntax.Member) {
	if o == nil {
		return nil
	}
	for _, n := range check.PerFunc(p, o.Func, indexMentions)[o.Name] {
		name, _ := n.(*syntax.Name)
		_, isAddressed := p.Tree.Parent(n).(*syntax.Unary)
		if name != nil && name != o.Decl.Name && !isAddressed {
			member, _ := p.Tree.Parent(name).(*syntax.Member)
			members = append(members, member)
		}
	}
	return members
}

// checkMovedFrom finds a move that only reads its source, so that both objects release the resource.
func checkMovedFrom(p *check.Pass) {
	for _, m := range check.Shared(p, findMoves) {
		mayChange := func(member *syntax.Member) bool {
			if member == nil {
				return true
			}
			switch outer := p.Tree.Parent(member).(type) {
			case *syntax.Assign:
				return outer.X == member
			case *syntax.Call:
				return !slices.Contains(m.function.Decl.Inits, outer) || !isPlainValue(p, member)
			}
			return true
		}
		guard := innermostBranch(p, m.release.Node)
		isOwnGuard := guard == nil || p.Info.ObjectOf(testedPointer(p, guard.Cond)) != nil &&
			!p.Tree.MentionsIn(guard.Cond, "&&")
		if isOwnGuard && !slices.ContainsFunc(membersOf(p, m.source), mayChange) {
			p.ReportAt(nil, m.taken, "%s keeps its value, so both objects release it", p.Words.Code(m.taken)).
				As(lint.Warning).Relate(m.release.Node, "released here").Advise("Set it to null after the move.")
		}
	}
}

// isPlainValue reports whether x is a number, a pointer or a handle, which a copy leaves as it is.
func isPlainValue(p *check.Pass, x syntax.Expr) bool {
	t := p.Info.TypeOf(x)
	return t.IsNumber() || t.Kind == sema.Pointer || catalog.LibraryOf(t.Name) != nil
}

// checkMovedOver informs of a move assignment that replaces the resource, and calls nothing that could release it.
func checkMovedOver(p *check.Pass) {
	for _, m := range check.Shared(p, findMoves) {
		f, member := m.function, releasedBy(p, m.release)
		mayRelease := func(n syntax.Node) bool {
			_, isCall := n.(*syntax.Call)
			return isCall || p.Tree.IsUnseenMacro(n)
		}
		if f.Name != "operator=" || slices.ContainsFunc(f.Nodes(), mayRelease) {
			continue
		}
		u := usageIn(p, member, f.Decl)
		if len(u.resets) > 0 && len(u.aliases) == 0 {
			p.ReportAt(nil, p.Tree.Parent(m.taken), "%s is overwritten, so what it held leaks; call %s first",
				member.Name, m.release.Name).As(lint.Info).Relate(m.release.Node, "released here otherwise").
				Assuming("It is right if objects are only moved into empty ones.")
		}
	}
}
