package lifetime

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file works out what one mention of a variable does with the resource in it.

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
		return part == outer.X && (!t.IsNumber() || address != nil && address.Op == "&")
	case *syntax.Unary:
		return outer.Op == "&" || outer.Op == "*" && (isOptional(p, outer.X) || !p.Info.TypeOf(outer).IsNumber())
	case *syntax.Binary:
		return outer.Op == "+" || outer.Op == "-"
	case *syntax.Choice:
		return part != outer.Cond
	case *syntax.Member:
		return catalog.ElementGetters.Has(outer.Name.Ident) || isOptional(p, outer.X)
	case *syntax.Call:
		return part == outer.Fun || catalog.PointerViews.Has(outer.Ident())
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
			u.addStore(p, outer.X)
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
		isFollowed := part == outer.Init &&
			(isNarrow(p.Info.TypeOf(outer.Type)) || u.addAlias(p, p.Info.Object(outer.Name)))
		u.mayRelease = u.mayRelease || !isFollowed
	case *syntax.Jump:
		u.loans = append(u.loans, loan{kind: returned})
	case *syntax.Loop:
		if part == outer.Over {
			u.addLoopVariables(p, outer)
		}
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
	return to != nil && to.Kind == sema.Field && from != nil && from.Name.Ident == to.Name &&
		!isOther(p.Info.ObjectOf(from), to)
}

// isNarrow reports whether t is a number that cannot hold an address or a handle.
func isNarrow(t *sema.Type) bool {
	const addressSize = 8
	return t.Kind == sema.Floating || t.IsInteger() && t.Size < addressSize
}

func (u *usage) addArgument(p *check.Pass, call *syntax.Call, arg syntax.Expr) {
	api := p.Host.API(call)
	switch {
	case call.Config != nil || catalog.KeepWords.Has(call.Ident()) && hasIdleDeleter(p, call.Args):
	case initialisesPointer(p, call):
		if p.Info.ObjectOf(arg) != p.Info.ObjectOf(call.Fun) { // otherwise it stays with its class
			u.addStore(p, call.Fun)
		}
	case plainContainerOf(p, call) != nil:
		u.addStore(p, plainContainerOf(p, call))
		u.handsOver = true
	case api == nil && catalog.Setters.Has(call.Ident()) && !catalog.ReleaseWords.Has(call.Ident()):
		_, isMethod := call.Fun.(*syntax.Member)
		u.setters, u.handsOver = append(u.setters, call.Ident()), u.handsOver || isMethod
	case api == nil && (catalog.ReleaseWords.Has(call.Ident()) || catalog.KeepWords.Has(call.Ident())):
		_, isMethod := call.Fun.(*syntax.Member)
		u.mayRelease, u.handsOver = true, u.handsOver || isMethod
		if catalog.DeallocateWords.Has(call.Ident()) {
			u.deallocations++
		}
	case p.Info.IsType(call.Fun):
		u.loans = append(u.loans, loan{kind: listed})
	case api == nil && p.Info.TypeOf(syntax.Uncast(arg)).Kind == sema.Pointer && onlyBorrows(p, call):
	case api == nil:
		u.loans = append(u.loans, loan{kind: passed, name: call.Ident()})
		u.addReceiver(p, call, arg)
	default:
		param := api.Param(slices.Index(call.Args, arg))
		if param.Role == catalog.Free && param.Resource.IsHostHeap() {
			u.freesOnHost = true
		} else if param.Role == catalog.Free {
			u.releases++
		}
		u.isFilled = u.isFilled || param.Role == catalog.New
		elem := p.Info.TypeOf(syntax.Uncast(arg)).Element()
		if param.Role == catalog.Src && (elem.Kind == sema.Pointer || catalog.LibraryOf(elem.Name) != nil) &&
			!fillsScratchTable(p, call, api) {
			// The handles themselves are copied.
			u.loans, u.receivers = append(u.loans, loan{kind: stored}), append(u.receivers, nil)
		}
		inLambda := p.Tree.Function(call) == nil || p.Tree.Function(call).Name == nil
		u.mayRelease = u.mayRelease || param.Role == catalog.Keep || param.Role == catalog.Lent ||
			api.Takes(catalog.Alias) || param.Role == catalog.Free && inLambda ||
			len(api.Params) == 0 && catalog.ReleaseWords.Has(api.Name)
	}
}

// fillsScratchTable reports whether a copy goes to a local that its function frees, and copies nothing from.
// What is put there cannot be released through it.
func fillsScratchTable(p *check.Pass, copying *syntax.Call, api *catalog.Function) bool {
	if !api.Takes(catalog.Dst) || api.Library == nil {
		return false
	}
	table := p.Info.ObjectOf(syntax.Uncast(copying.Args[api.Index(catalog.Dst)]))
	if table == nil || table.Kind != sema.Local {
		return false
	}
	isGivenAs := func(role catalog.Role) bool {
		return slices.ContainsFunc(table.Func.Nodes(), func(n syntax.Node) bool {
			call, _ := n.(*syntax.Call)
			if call == nil {
				return false
			}
			other := p.Host.API(call)
			return other.Takes(role) && other.Library != nil && other.Index(role) < len(call.Args) &&
				p.Info.ObjectOf(root(call.Args[other.Index(role)])) == table
		})
	}
	return isGivenAs(catalog.Free) && !isGivenAs(catalog.Src)
}

// addStore notes that the resource is stored in x, or in an element of it.
func (u *usage) addStore(p *check.Pass, x syntax.Expr) {
	u.loans = append(u.loans, assignedTo(p, x))
	u.receivers = append(u.receivers, holdersOf(p, x)...)
}

// initialisesPointer reports whether call is a constructor's initialiser for a member that is a bare pointer.
func initialisesPointer(p *check.Pass, call *syntax.Call) bool {
	constructor, _ := p.Tree.Parent(call).(*syntax.Func)
	return constructor != nil && slices.Contains(constructor.Inits, call) &&
		p.Info.TypeOf(call.Fun).Kind == sema.Pointer
}

// addReceiver notes the parameter that arg is given to, if the file defines the function. Any other may keep arg in its
// result, or in what it is named for making.
func (u *usage) addReceiver(p *check.Pass, call *syntax.Call, arg syntax.Expr) {
	f, i := p.Info.Callee(call), slices.Index(call.Args, arg)
	isDefined := f != nil && f.Decl.HasBody() && p.Info.InMainFile(f.Decl) && 0 <= i && i < len(f.Decl.Params)
	switch {
	case isDefined && f.Decl.Params[i].Name != nil:
		u.receivers = append(u.receivers, p.Info.Object(f.Decl.Params[i].Name))
	case p.Info.TypeOf(syntax.Addressed(arg)).Kind == sema.Pointer || catalog.AllocateWords.Has(call.Ident()):
		// It is an output.
	case catalog.MakerWords.Has(call.Ident()) || isResultKept(p, call):
		u.receivers = append(u.receivers, nil)
	}
}

// isResultKept reports whether what call gives is returned, stored or handed on, as something that can hold a resource.
func isResultKept(p *check.Pass, call *syntax.Call) bool {
	canHold := func(t *sema.Type) bool {
		return !isNarrow(t) && t.Kind != sema.Bool && catalog.LibraryOfStatus(t.Name) == nil
	}
	switch outer := p.Tree.Parent(call).(type) {
	case *syntax.Var:
		return canHold(p.Info.TypeOf(outer.Type))
	case *syntax.Assign:
		return canHold(p.Info.TypeOf(outer.X))
	case *syntax.Call:
		return catalog.KeepWords.Has(outer.Ident())
	case *syntax.Jump, *syntax.Cast, *syntax.List, *syntax.New:
		return canHold(p.Info.TypeOf(call))
	}
	return false
}

// plainContainerOf returns the container that call adds an element to, if its elements are bare pointers or handles,
// which it does not release. Otherwise it returns nil.
func plainContainerOf(p *check.Pass, call *syntax.Call) syntax.Expr {
	method, _ := call.Fun.(*syntax.Member)
	if method == nil || !catalog.KeepWords.Has(call.Ident()) {
		return nil
	}
	t := p.Info.TypeOf(method.X)
	if !t.IsContainer() || t.Elem.Kind != sema.Pointer && catalog.LibraryOf(t.Elem.Name) == nil {
		return nil
	}
	return method.X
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
	return loan{kind: kind, name: p.Words.Text(object)}
}
