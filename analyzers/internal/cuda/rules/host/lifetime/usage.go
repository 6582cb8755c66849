package lifetime

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/ownership"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A usage is what all the mentions of a variable do with the resources in it. Unlike a trace, it also covers the
// elements of arrays and vectors, and says where a resource escapes to.
type usage struct {
	// mayRelease is true if a mention may release the resource unseen, gives it another name, or was not analysed.
	mayRelease bool
	// handsOver is true if one is given to a container or an owner, by a method whose name says so.
	handsOver bool
	// setters names the methods that it is given to, and that are named for setting. They may take it over.
	setters []string
	// releases counts the mentions that one of CUDA's own calls releases.
	releases int
	// freesOnHost is true if one is given to free or delete.
	freesOnHost bool
	// aliases lists the local pointers that are given its value, and sharesValue is true if it is given another's.
	aliases     []*sema.Object
	sharesValue bool
	// loans names the ways in which other code is given the resource, and may or may not take it over.
	loans []loan
	// receivers lists the other variables that are given the resource: members, globals, containers, and parameters of
	// the file's own functions. It has a nil for a place that has no name.
	receivers []*sema.Object
	// deallocations counts the mentions that are given to a function of the program's which is named for freeing.
	deallocations int
	// isFilled is true if it is allocated, or assigned anything but null.
	isFilled bool
	// resets lists the assignments that set the variable to null.
	resets []syntax.Node
}

// A loan is one way to hand on a resource. Its name is that of the callee, or of the object that is assigned to.
type loan struct {
	kind loanKind
	name string
}

type loanKind uint8

const (
	passed loanKind = iota
	returned
	// listed is in a braced initialiser, described in a member of a local struct, and stored anywhere else.
	listed
	described
	stored
)

// keeps reports whether no mention is seen, or suspected, to release the resource.
func (u usage) keeps() bool { return !u.isSuspect() && u.releases == 0 }

// isSuspect reports whether the resource may be released unseen.
func (u usage) isSuspect() bool { return u.mayRelease || len(u.setters) > 0 }

// lends reports whether the resource is handed on in the given way.
func (u usage) lends(kind loanKind) bool {
	return slices.ContainsFunc(u.loans, func(l loan) bool { return l.kind == kind })
}

// mentionIndex holds the names and members in a function, by identifier.
type mentionIndex map[string][]syntax.Node

func indexMentions(_ *check.Pass, f *sema.Func) mentionIndex {
	index := mentionIndex{}
	for _, n := range f.Nodes() {
		switch n := n.(type) {
		case *syntax.Var:
			if n.Name != nil {
				index[n.Name.Ident] = append(index[n.Name.Ident], n)
			}
		case *syntax.Name:
			index[n.Ident] = append(index[n.Ident], n)
		case *syntax.Member:
			index[n.Name.Ident] = append(index[n.Name.Ident], n)
		}
	}
	return index
}

// mentionsNear returns the mentions of a name in the main file's functions that overlap scope.
func mentionsNear(p *check.Pass, name string, scope syntax.Range) (mentions []syntax.Node) {
	for _, f := range p.Info.Funcs {
		if f.Decl.First <= scope.Last && scope.First <= f.Decl.Last {
			mentions = append(mentions, check.PerFunc(p, f, indexMentions)[name]...)
		}
	}
	return mentions
}

// usageIn returns what the code in scope does with o. Anything of the same name counts as o, unless isOther.
// What is done with the local pointers that are given its value counts too.
func usageIn(p *check.Pass, o *sema.Object, scope syntax.Node) usage {
	var u usage
	u.addMentions(p, o, scope)
	u.mayRelease = u.mayRelease || u.sharesValue // it also holds what another owns
	u.addAliases(p, o)
	return u
}

// usageInFile is usageIn for all the file's functions. It does not mind that o also holds what others own.
func usageInFile(p *check.Pass, o *sema.Object) usage {
	var u usage
	for _, f := range slices.Concat(p.Info.Funcs, p.Info.Deferred) {
		if p.Tree.MentionsIn(f.Decl, o.Name) {
			u.addMentions(p, o, f.Decl)
		}
	}
	u.addAliases(p, o)
	return u
}

func (u *usage) addAliases(p *check.Pass, o *sema.Object) {
	const mostAliases = 16
	resets, sharesValue := u.resets, u.sharesValue
	for i := 0; i < len(u.aliases) && !u.mayRelease; i++ {
		if u.aliases[i] != o {
			u.addMentions(p, u.aliases[i], u.aliases[i].Func.Outermost().Decl)
		}
		u.mayRelease = u.mayRelease || i == mostAliases
	}
	u.resets, u.sharesValue = resets, sharesValue
}

// addAlias notes that o gets the resource, and reports whether o is a local pointer or iterator, which can be followed.
func (u *usage) addAlias(p *check.Pass, o *sema.Object) bool {
	if o == nil || o.Kind != sema.Local || o.IsReference() || o.Has(syntax.Static) {
		return false
	}
	t := p.Info.ObjectType(o)
	isDeduced := t.Kind == sema.Unknown && o.Decl.Type.Builtin == "auto"
	if t.Kind != sema.Pointer && !isDeduced {
		return false
	}
	u.addLocal(o)
	return true
}

func (u *usage) addLocal(o *sema.Object) {
	if !slices.Contains(u.aliases, o) {
		u.aliases = append(u.aliases, o)
	}
}

// addLoopVariables follows the elements of a range into the variables of its loop.
func (u *usage) addLoopVariables(p *check.Pass, loop *syntax.Loop) {
	d, _ := loop.Init.(*syntax.Decl)
	if d == nil {
		u.mayRelease = true // a macro heads the loop
		return
	}
	for _, v := range d.Vars {
		o := p.Info.Object(v.Name)
		if o != nil && o.Func != nil {
			u.addLocal(o)
		}
	}
}

func (u *usage) addMentions(p *check.Pass, o *sema.Object, scope syntax.Node) {
	seen := map[int]bool{}
	for _, n := range mentionsNear(p, o.Name, scope.Tokens()) {
		if !scope.Tokens().Covers(n.Tokens()) {
			continue
		}
		switch n := n.(type) {
		case *syntax.Var:
			seen[p.Info.Extent(n.Name).End] = true
		case syntax.Expr:
			seen[p.Info.Extent(n).End] = true
			if !isOther(p.Info.ObjectOf(n), o) {
				u.add(p, n)
			}
		}
	}
	span := p.Info.Extent(scope)
	for _, i := range p.Tree.Occurrences(o.Name, span.Start) {
		end := int(p.Tree.Source[i].End)
		u.mayRelease = u.mayRelease || end <= span.End && !seen[end] && mayGiveAway(p, i)
	}
}

// isOther reports whether named is known to be another variable than o: a local, or a member of another class.
func isOther(named, o *sema.Object) bool {
	if named == nil || named == o {
		return false
	}
	isDeclared := func(m *sema.Object) bool { return m.Kind == sema.Field && m.Decl != nil && m.Record != nil }
	return named.Kind == sema.Local || named.Kind == sema.Param ||
		isDeclared(named) && isDeclared(o) && named.Record.Name != o.Record.Name
}

// mayGiveAway reports whether a name in the source, which was not analysed, is released, kept, assigned or returned.
func mayGiveAway(p *check.Pass, at int) bool {
	return !isFreedInOtherBuilds(p, p.Tree.Source[:at]) && ownership.UseAt(p.Tree.Source, at) >= ownership.Read
}

// isFreedInOtherBuilds reports whether some tokens end in "delete[]", in "free(" or, in a file for CUDA, in a call of
// HIP's. In a branch for builds without CUDA, that releases what was allocated there, and nothing of CUDA's.
func isFreedInOtherBuilds(p *check.Pass, before []token.Token) bool {
	n := len(before)
	if n > 2 && before[n-3].Text == "delete" && before[n-1].Text == "]" {
		return true
	}
	if n <= 2 || before[n-1].Text != "(" || slices.Contains([]string{".", "->", "::"}, before[n-3].Text) {
		return false
	}
	return before[n-2].Text == "free" || strings.HasPrefix(before[n-2].Text, "hip") && p.Tree.Mentions("cudaMalloc")
}
