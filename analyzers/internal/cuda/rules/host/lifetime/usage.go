package lifetime

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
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
	// releases counts the mentions that one of CUDA's own calls releases.
	releases int
	// freesOnHost is true if one is given to free or delete.
	freesOnHost bool
	// aliases lists the local pointers that are given its value, and sharesValue is true if it is given another's.
	aliases     []*sema.Object
	sharesValue bool
	// loans names the ways in which other code is given the resource, and may or may not take it over.
	loans []loan
	// isFilled is true if it is allocated, or assigned anything but null.
	isFilled bool
	// resets lists the assignments that set the variable to null.
	resets []syntax.Node
}

// A loan is one way to hand on a resource. Its name is that of the callee, or of the object that is assigned to.
type loan struct {
	kind loanKind
	name string
	// place is the member or the global that is assigned to, or nil.
	place *sema.Object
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
func (u usage) keeps() bool { return !u.mayRelease && u.releases == 0 }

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

// usageIn returns what the code in scope does with o. Anything of the same name counts as o, but another local.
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

// addAlias notes that o gets the resource, and reports whether o is a local pointer, which can be followed.
func (u *usage) addAlias(p *check.Pass, o *sema.Object) bool {
	isLocal := o != nil && o.Kind == sema.Local && !o.IsReference() && !o.Has(syntax.Static) &&
		p.Info.ObjectType(o).Kind == sema.Pointer
	if isLocal && !slices.Contains(u.aliases, o) {
		u.aliases = append(u.aliases, o)
	}
	return isLocal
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
			if !isOtherLocal(p.Info.ObjectOf(n), o) {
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

func isOtherLocal(named, o *sema.Object) bool {
	return named != nil && named != o && (named.Kind == sema.Local || named.Kind == sema.Param)
}

// mayGiveAway reports whether a name in the source, which was not analysed, is released, kept, assigned or returned.
func mayGiveAway(p *check.Pass, at int) bool {
	return !isFreedInOtherBuilds(p, p.Tree.Source[:at]) && ownership.UseAt(p.Tree.Source, at) >= ownership.Read
}

// isFreedInOtherBuilds reports whether some tokens end in "free(" or, in a file for CUDA, in a call of HIP's. In a
// branch for builds without CUDA, that releases what was allocated there, and nothing of CUDA's.
func isFreedInOtherBuilds(p *check.Pass, before []token.Token) bool {
	n := len(before)
	if n <= 2 || before[n-1].Text != "(" || slices.Contains([]string{".", "->", "::"}, before[n-3].Text) {
		return false
	}
	return before[n-2].Text == "free" || strings.HasPrefix(before[n-2].Text, "hip") && p.Tree.Mentions("cudaMalloc")
}

// add follows a mention outwards, for as long as the expression may still stand for the resource.
func (u *usage) add(p *check.Pass, x syntax.Expr) {
	path := p.Tree.Path(x)
	for i := len(path) - 1; i > 0; i-- {
		if !passesOn(p, path[i-1], path[i]) {
			u.addUse(p, path[i-1], path[i])
			return
		}
	}
}

// passesOn reports whether outer has the resource that its part has, or an array of such, or the address of either.
func passesOn(p *check.Pass, outer, part syntax.Node) bool {
	switch outer := outer.(type) {
	case *syntax.Paren, *syntax.Cast:
		return true
	case *syntax.Index:
		t := p.Info.TypeOf(outer)
		address, _ := p.Tree.Parent(outer).(*syntax.Unary)
		return part == outer.X && (!isNumber(t) || address != nil && address.Op == "&")
	case *syntax.Unary:
		return outer.Op == "&" || outer.Op == "*" && (isOptional(p, outer.X) || !isNumber(p.Info.TypeOf(outer)))
	case *syntax.Binary:
		return outer.Op == "+" || outer.Op == "-"
	case *syntax.Choice:
		return part != outer.Cond
	case *syntax.Member:
		return catalog.ContainerStarts.Has(outer.Name.Ident) || catalog.ContainerElements.Has(outer.Name.Ident) ||
			isOptional(p, outer.X)
	case *syntax.Call:
		return part == outer.Fun
	}
	return false
}

// isOptional reports whether x is a std::optional or its like, whose methods give the value that it holds.
func isOptional(p *check.Pass, x syntax.Expr) bool { return p.Info.TypeOf(x).Name == "optional" }

func (u *usage) addUse(p *check.Pass, outer, part syntax.Node) {
	switch outer := outer.(type) {
	case *syntax.Call:
		arg, _ := part.(syntax.Expr)
		u.addArgument(p, outer, arg)
	case *syntax.Assign:
		switch value := syntax.Uncast(outer.Y); {
		case isReset(p, outer):
			u.resets = append(u.resets, outer)
		case isMoveOfMember(p, outer):
		case part == outer.Y && u.addAlias(p, p.Info.ObjectOf(outer.X)):
		case part == outer.Y:
			u.loans = append(u.loans, assignedTo(p, outer.X))
		case p.Words.IsNull(value):
			u.resets = append(u.resets, outer)
		default:
			u.isFilled, u.sharesValue = true, u.sharesValue || p.Info.ObjectOf(root(value)).IsVariable()
		}
	case *syntax.List:
		v, isInitialiser := p.Tree.Parent(outer).(*syntax.Var)
		if hasIdleDeleter(p, outer.Elems) || isInitialiser && v.Type.Name != nil && v.Type.Name.In("thrust") {
			return
		}
		u.mayRelease = u.mayRelease || isInitialiser && p.Info.TypeOf(v.Type).IsSmartPointer()
		u.loans = append(u.loans, loan{kind: listed})
	case *syntax.Var:
		u.mayRelease = u.mayRelease || part != outer.Init || !u.addAlias(p, p.Info.Object(outer.Name))
	case *syntax.Jump:
		u.loans = append(u.loans, loan{kind: returned})
	case *syntax.Loop:
		u.mayRelease = u.mayRelease || part == outer.Over
	case *syntax.Unary:
		u.freesOnHost = u.freesOnHost || strings.HasPrefix(outer.Op, "delete")
		u.mayRelease = u.mayRelease || outer.Op == "throw"
	case *syntax.Index, *syntax.Binary, *syntax.Choice, *syntax.Member, *syntax.If, *syntax.ExprStmt, *syntax.Func:
	default:
		u.mayRelease = true
	}
}

// isMoveOfMember reports whether x gives a member the value of the same one in another object, as in data = other.data.
// The resource stays with its class.
func isMoveOfMember(p *check.Pass, x *syntax.Assign) bool {
	to := p.Info.ObjectOf(x.X)
	from, _ := x.Y.(*syntax.Member)
	return to != nil && to.Kind == sema.Field && from != nil && from.Name.Ident == to.Name
}

func isNumber(t *sema.Type) bool { return t.IsInteger() || t.Kind == sema.Floating }

func (u *usage) addArgument(p *check.Pass, call *syntax.Call, arg syntax.Expr) {
	api := p.Host.API(call)
	switch {
	case call.Config != nil || catalog.KeepWords.Has(call.Ident()) && hasIdleDeleter(p, call.Args):
	case api == nil && (catalog.ReleaseWords.Has(call.Ident()) || catalog.KeepWords.Has(call.Ident())):
		_, isMethod := call.Fun.(*syntax.Member)
		u.mayRelease, u.handsOver = true, u.handsOver || isMethod
	case p.Info.IsType(call.Fun):
		u.loans = append(u.loans, loan{kind: listed})
	case api == nil && p.Info.TypeOf(syntax.Uncast(arg)).Kind == sema.Pointer && onlyBorrows(p, call):
	case api == nil:
		u.loans = append(u.loans, loan{kind: passed, name: call.Ident()})
	default:
		param := api.Param(slices.Index(call.Args, arg))
		if param.Role == catalog.Free && param.Resource.IsHostHeap() {
			u.freesOnHost = true
		} else if param.Role == catalog.Free {
			u.releases++
		}
		u.isFilled = u.isFilled || param.Role == catalog.New
		elem := p.Info.TypeOf(syntax.Uncast(arg)).Element()
		if param.Role == catalog.Src && (elem.Kind == sema.Pointer || catalog.LibraryOf(elem.Name) != nil) {
			u.loans = append(u.loans, loan{kind: stored}) // the handles themselves are copied
		}
		inLambda := p.Tree.Function(call) == nil || p.Tree.Function(call).Name == nil
		u.mayRelease = u.mayRelease || param.Role == catalog.Keep || param.Role == catalog.Lent ||
			param.Role == catalog.Free && inLambda || len(api.Params) == 0 && catalog.ReleaseWords.Has(api.Name)
	}
}

// hasIdleDeleter reports whether args are those of a smart pointer, with a lambda that does not release it.
func hasIdleDeleter(p *check.Pass, args []syntax.Expr) bool {
	if len(args) != 2 {
		return false
	}
	deleter, _ := args[1].(*syntax.Lambda)
	return deleter != nil && len(deleter.Captures) == 0 && ignoresItsPointer(p, deleter.Func)
}

// onlyBorrows reports whether a function that is not followed just works on the buffers that it is given: it is a
// library's routine, is named for a copy or a launch, or takes several arguments and a stream, as launchers do.
func onlyBorrows(p *check.Pass, call *syntax.Call) bool {
	const leastArguments = 4
	name := call.Callee()
	if name == nil {
		return false
	}
	isStream := func(x syntax.Expr) bool { return catalog.StreamTypes.Has(p.Info.TypeOf(x).Name) }
	return catalog.LibraryRoutines.Has(name.Ident) || catalog.BorrowingWords.Has(name.Ident) || name.In("cub") ||
		len(call.Args) >= leastArguments && slices.ContainsFunc(call.Args, isStream)
}

// root returns the variable or the member that x is, points to, or is an element of.
func root(x syntax.Expr) syntax.Expr {
	switch inner := syntax.Uncast(x).(type) {
	case *syntax.Unary:
		return root(inner.X)
	case *syntax.Index:
		return root(inner.X)
	case *syntax.Binary:
		return root(inner.X)
	default:
		return inner
	}
}

// variableAt returns the object that root(x) names. For an undeclared one it makes a stand-in. If x is nil, or has no
// name, it returns nil.
func variableAt(p *check.Pass, x syntax.Expr) *sema.Object {
	name := syntax.FinalName(root(x))
	if name == nil {
		return nil
	}
	return cmp.Or(p.Info.ObjectOf(root(x)), &sema.Object{Name: name.Ident, Kind: sema.Field})
}

// assignedTo returns the loan that an assignment to x makes.
func assignedTo(p *check.Pass, x syntax.Expr) loan {
	kind, object := stored, root(x)
	for member, ok := object.(*syntax.Member); ok; member, ok = object.(*syntax.Member) {
		kind, object = described, root(member.X)
	}
	o := p.Info.ObjectOf(object)
	if o == nil || o.Kind != sema.Local || o.IsReference() || p.Info.ObjectType(o).IsAddress() {
		kind = stored
	}
	l := loan{kind: kind, name: p.Words.Text(object)}
	if kind == stored && outlivesCall(p, root(x)) {
		l.place = p.Info.ObjectOf(root(x))
	}
	return l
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
