package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

func (in *interpreter) call(x *syntax.Call) Value {
	if x.Config != nil {
		in.tripleChevron(x)
		return nil
	}
	if in.IsType(x.Fun) {
		return in.constructFrom(in.TypeOf(x.Fun), x.Args, in.Unit.Tokens[x.Last].Text == ")", x)
	}
	if m, ok := syntax.Unparen(x.Fun).(*syntax.Member); ok {
		return in.method(x, m)
	}
	if api := in.API(x); api != nil {
		return in.apiCall(x, api)
	}
	if v, ok := in.standardCall(x); ok {
		return v
	}
	if d := in.Dispatch(x); d != nil && in.worthFollowing(d.Body, nil) {
		in.dispatch(x, d)
		return nil
	}
	in.thrustOnHost(x)
	f := in.Callee(x)
	if o := in.ObjectOf(x.Fun); o.IsVariable() || x.Callee() == nil {
		closure, _ := in.eval(x.Fun).(Closure)
		f = closure.Func
	}
	this := Pointer{}
	if f != nil && f.Record != nil {
		this = in.frame.this
	}
	return in.invoke(x, f, Arg{Pointer: this})
}

// API returns the table's row for the function that x calls, or nil. A function
// that the unit defines is the user's own, whatever its name. A call with too
// few arguments has no row, so that no rule judges it: it is still being typed, or
// belongs to another API, such as the legacy cuBLAS, which takes no handle.
func (p *Program) API(x *syntax.Call) *catalog.Function {
	name := x.Callee()
	if name == nil || x.Config != nil {
		return nil
	}
	api := p.Table.Function(name.Ident)
	o := p.Object(name)
	switch {
	case api == nil:
		return p.libraryFunction(x, name)
	case p.Table.IsOwn(name.Ident):
		return api
	case o != nil && (catalog.LibraryOf(name.Ident) == nil || o.Kind != sema.Function ||
		p.Callee(x) != nil && p.Callee(x).Decl.HasBody()):
		return nil
	case name.Qualifier != nil && name.Namespace() != "std" && !api.Is(catalog.Clock):
		return nil
	case api.Is(catalog.Clock) && len(x.Args) != len(api.Params):
		return nil
	case len(x.Args) < api.Required:
		return nil
	}
	return api
}

// libraryFunction recognises a function of cuBLAS or its kin by its prefix and its handle.
func (p *Program) libraryFunction(x *syntax.Call, name *syntax.Name) *catalog.Function {
	library := catalog.LibraryOf(name.Ident)
	if library == nil || library == catalog.Runtime() || library == catalog.Driver() || p.Object(name) != nil ||
		len(x.Args) == 0 {
		return nil
	}
	t := p.TypeOf(x.Args[0])
	takesHandle := strings.Contains(t.Name, "Handle") || strings.Contains(t.Name, "Generator")
	if t.Kind != sema.Opaque || catalog.LibraryOf(t.Name) != library || !takesHandle {
		return nil
	}
	f := &catalog.Function{Name: name.Ident, Library: library, Traits: catalog.MayWait}
	if strings.HasPrefix(name.Ident, library.Prefix+"Set") || strings.HasSuffix(name.Ident, "SetStream") {
		f.Params = []catalog.Param{{Role: catalog.In}, {Role: catalog.Lent}}
	}
	return f
}

// standardCall runs the standard functions whose results matter.
func (in *interpreter) standardCall(x *syntax.Call) (Value, bool) {
	name := x.Callee()
	if name == nil || in.Object(name) != nil {
		return nil, false
	}
	switch word, operator := name.Ident, catalog.Operator(name.Ident); {
	case (operator == "min" || operator == "max") && len(x.Args) == 2:
		a, b := number(in.eval(x.Args[0])), number(in.eval(x.Args[1]))
		if n := in.extreme(operator, a, b); in.state.reachable() && n.Known() {
			return Int{Poly: n}, true
		}
		return nil, true
	case catalog.Identities.Has(word) && len(x.Args) == 1:
		return in.eval(x.Args[0]), true // rounding changes nothing in a whole number
	case catalog.RawPointerCasts.Has(word) && len(x.Args) == 1:
		v := in.eval(x.Args[0])
		if members, ok := v.(record); ok && len(members) == 1 {
			return members[0].value, true
		}
		return v, true
	case catalog.PitchedPointerMakers.Has(word) && len(x.Args) > 0:
		if p := in.arguments(x.Args, false)[0].Pointer; p.Block != nil {
			return record{{field: ".ptr", value: p}}, true
		}
		return nil, true
	case catalog.OwnerMakers.Has(word) && len(x.Args) == 1 && isArrayOwner(in.TypeOf(x)):
		return in.makeUnique(x, in.TypeOf(x)), true
	case name.In("std") && catalog.StdAlgorithms.Has(word) && len(x.Args) > 1:
		in.algorithm(x, word)
		return nil, true
	case catalog.Swaps.Has(word) && len(x.Args) == 2:
		p, q := in.place(x.Args[0]), in.place(x.Args[1])
		a, b := in.load(p, x.Args[0]), in.load(q, x.Args[1])
		in.noteExposed(x.Args[0])
		in.noteExposed(x.Args[1])
		in.store(p, b, nil)
		in.store(q, a, nil)
		return nil, true
	}
	if t := in.NamedType(name); t.IsContainer() {
		return in.constructFrom(t, x.Args, in.Unit.Tokens[x.Last].Text == ")", x), true
	}
	return nil, false
}

func (in *interpreter) method(x *syntax.Call, m *syntax.Member) Value {
	receiver := Arg{Expr: m.X, Type: in.TypeOf(m.X)}
	if m.Arrow {
		receiver.Type, receiver.Pointer = receiver.Type.Element(), in.pointer(in.eval(m.X))
	} else {
		receiver.Pointer = in.place(m.X)
	}
	switch t := receiver.Type; {
	case t.IsContainer():
		return in.containerMethod(x, m, t, receiver.Pointer)
	case t.IsSmartPointer():
		if owned, ok := in.owned(receiver.Pointer); ok && m.Name.Ident == "get" {
			return owned
		}
		in.forget(receiver.Pointer)
		in.escapeArgs(in.arguments(x.Args, true))
		return nil
	case isQtBuffer(t):
		call := in.record(x, in.arguments(x.Args, false))
		call.Receiver = receiver
		return in.qtMethod(call, receiver.Pointer, m.Name.Ident)
	case isInert(t) || m.Name.Ident == "count" && t.Kind == sema.Unknown: // of a duration
		return in.inertMethod(x, m, receiver)
	}
	return in.invoke(x, in.Callee(x), receiver)
}

// inertMethod runs a library method that leaves other objects alone.
func (in *interpreter) inertMethod(x *syntax.Call, m *syntax.Member, receiver Arg) Value {
	call := in.record(x, in.arguments(x.Args, false))
	call.Receiver = receiver
	if name := m.Name.Ident; (name == "read" || name == "write") && len(x.Args) == 2 &&
		strings.HasSuffix(receiver.Type.Name, "stream") {
		in.accessRange(call.Args[0].Pointer, syntax.Uncast(x.Args[0]), name == "read")
	}
	in.escapeArgs(call.Args)
	if !in.state.reachable() {
		return nil
	}
	if receiver.Type.Name == "Tensor" {
		return in.tensorMethod(x, m, receiver.Pointer)
	}
	return nil
}

// record adds a call to the trace.
func (in *interpreter) record(x *syntax.Call, args []Arg) *Call {
	call := &Call{Point: in.point(x), Expr: x, Name: x.Ident(), Args: args, Discarded: in.statement == x}
	if in.state.reachable() {
		in.trace.Calls = append(in.trace.Calls, call)
	}
	return call
}

// arguments evaluates expressions as arguments. If they may be bound to
// references, an object is not read, and its place is kept.
func (in *interpreter) arguments(exprs []syntax.Expr, byReference bool) []Arg {
	statement := in.statement
	args := make([]Arg, len(exprs))
	for i, x := range exprs {
		args[i] = in.argument(x, byReference)
	}
	in.statement = statement
	return args
}

func (in *interpreter) argument(x syntax.Expr, byReference bool) Arg {
	arg := Arg{Expr: x, Type: in.TypeOf(syntax.Uncast(x))}
	switch address, _ := syntax.Uncast(x).(*syntax.Unary); {
	case address != nil && address.Op == "&" && in.isObject(address.X):
		// Whoever gets the address says what it does to the object's home.
		if p := in.place(address.X); p.Block != nil {
			arg.Value = p
			in.lend(p, address.X)
		}
	case byReference && in.isObject(x) && in.TypeOf(x).Kind != sema.Array:
		arg.place = in.place(x)
		in.lend(arg.place, x)
		arg.Value = in.load(arg.place, x)
	default:
		arg.Value = in.eval(x)
	}
	if arg.Type.Kind != sema.Floating && arg.Type.Kind != sema.Bool {
		arg.Pointer = in.pointer(arg.Value)
	}
	return arg
}

// isObject reports whether x denotes storage.
func (in *interpreter) isObject(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		o := in.object(x)
		return o.IsVariable() && x.Ident != "this" && !in.namesConstant(x)
	case *syntax.Member, *syntax.Index:
		return true
	case *syntax.Unary:
		return x.Op == "*"
	}
	return false
}

// addressed returns the object whose address x is, or nil.
func addressed(x syntax.Expr) syntax.Expr {
	if address, ok := syntax.Uncast(x).(*syntax.Unary); ok && address.Op == "&" {
		return address.X
	}
	return nil
}

// surrender hands arguments to unknown code, which may keep, free or change them.
func (in *interpreter) escapeArgs(args []Arg) {
	for _, arg := range args {
		in.escape(arg.Value)
		if object := addressed(arg.Expr); object != nil {
			in.noteExposed(object)
		}
		if p, ok := arg.Value.(Pointer); ok {
			in.forget(p)
		}
		if o := in.ObjectOf(arg.Expr); arg.place.Block != nil && (o == nil || !o.IsConst()) {
			in.mayRebind(arg)
		}
	}
}

// mayRebind handles an object that an unknown function may take by reference.
// Such functions rarely change a number or a pointer that is already set, and
// assuming that they do would lose most of what is known.
func (in *interpreter) mayRebind(arg Arg) {
	p, isPointer := arg.Value.(Pointer)
	_, isConst := number(arg.Value).Const()
	if isPointer && in.state.Facts(p.Block).Life != Released || arg.Int().Known() && !isConst {
		return
	}
	in.noteExposed(arg.Expr)
	in.store(arg.place, nil, nil)
}

// invoke calls f, which is nil if it is not known.
func (in *interpreter) invoke(x *syntax.Call, f *sema.Func, receiver Arg) Value {
	if f != nil {
		f.Body()
	}
	args := make([]Arg, len(x.Args))
	statement := in.statement
	for i, arg := range x.Args {
		args[i] = in.argument(arg, f == nil || i >= len(f.Decl.Params) || sema.IsReference(f.Decl.Params[i].Type))
	}
	in.statement = statement
	call := in.record(x, args)
	call.Receiver = receiver
	switch {
	case !in.state.reachable():
		return nil
	case f != nil && f.Specs.Has(syntax.NoReturn):
		in.state = State{}
		return nil
	case f != nil && in.worthFollowing(f, args):
		return in.follow(call, f, in.calledInstance(f, x))
	}
	return in.opaqueCall(call,
		f != nil && in.steps < in.softLimit && in.effectsOf(f)&(usesCUDA|callsUnknown) == 0)
}

// follow runs the body of an instance of f for call.
func (in *interpreter) follow(call *Call, f *sema.Func, inst *sema.Instance) Value {
	in.trace.followed = append(in.trace.followed, f)
	forks, certain, statement, tested := in.state.forks, in.certainForks, in.statement, in.tested
	frame := &activation{
		Frame:  &Frame{Func: f, Instance: inst, Caller: in.frame.Frame, Call: call.Expr},
		caller: in.frame, this: call.Receiver.Pointer,
	}
	if call.Receiver.copied {
		frame.Copied = call.Receiver.Expr
	}
	if f.Outer != nil {
		frame.this = in.frame.this
	} else {
		in.tentatively()
	}
	if f.Record != nil && frame.this.Block == nil {
		frame.this = in.pointer(in.unknown(nil, Unknown{}))
	}
	restore := in.readIn(inst)
	in.frame, in.tested = frame, nil
	in.bindParams(f, call.Args)
	in.runBody()
	restore()

	in.frame, in.certainForks, in.statement, in.tested = frame.caller, certain, statement, tested
	in.state = frame.exit
	in.state.forks, in.state.failed = forks, call.State.failed
	for i, param := range f.Decl.Params[:min(len(f.Decl.Params), len(call.Args))] {
		if o := in.Object(param.Name); o != nil && !o.IsReference() && inst.ObjectType(o) == call.Args[i].Type {
			in.destroyCopy(&call.Args[i], in.variable(o))
		}
	}
	in.unbindParams(f)
	if sema.IsReference(f.Decl.Result) {
		in.escape(frame.result)
		return nil
	}
	return frame.result
}

func (in *interpreter) bindParams(f *sema.Func, args []Arg) {
	for i, param := range f.Decl.Params {
		o := in.Object(param.Name)
		if o == nil {
			continue
		}
		var v Value
		switch {
		case i >= len(args):
			v = in.construct(in.ObjectType(o), param.Init, param)
		case !o.IsReference():
			v = in.convert(args[i].Value, in.ObjectType(o))
		case args[i].place.Block != nil:
			v = args[i].place
		case in.ObjectType(o).Kind == sema.Array:
			v = args[i].Value
		default:
			if p := in.temporary(args[i].Value); p.Block != nil {
				v = p
			}
		}
		in.store(in.renew(o, nil), v, nil)
	}
}

// unbindParams ends the parameters' hold on what they point to.
func (in *interpreter) unbindParams(f *sema.Func) {
	for _, param := range f.Decl.Params {
		if b := in.variables[in.Object(param.Name)]; b != nil && in.state.reachable() && !in.state.exposed(b) {
			in.store(Pointer{Block: b}, nil, nil)
		}
	}
}

// opaqueCall assumes the most that a function which cannot be seen into may do. A harmless
// one is known to leave the device alone.
func (in *interpreter) opaqueCall(call *Call, harmless bool) Value {
	if in.glCall(call) {
		return nil
	}
	values := make([]Value, len(call.Args))
	for i, arg := range call.Args {
		values[i] = arg.Value
	}
	status := vagueStatus(values...)
	if status != nil && call.Receiver.Expr == nil && len(call.Args) > 0 && vagueStatus(values[0]) != nil {
		in.markRead(status)
		return status // a checker, which does no more than check
	}
	if in.runUnlistedDispatch(call) {
		return nil
	}
	in.escapeArgs(call.Args)
	if call.Receiver.Pointer.Block != nil {
		in.escape(call.Receiver.Pointer)
	}
	if name := call.Expr.Callee(); harmless {
		in.state.epoch = in.tick()
	} else if name == nil || name.Namespace() != "std" ||
		slices.ContainsFunc(values, func(v Value) bool { _, ok := v.(Closure); return ok }) {
		call.Opaque = true
		in.runUnknown()
	}
	if t := in.TypeOf(call.Expr); status != nil || t.Kind == sema.Void || t.Kind == sema.Floating ||
		t.Kind == sema.Vector || t.Kind == sema.Struct || call.Discarded {
		return status
	}
	return in.unknown(call.Expr, Unknown{})
}

// isInert reports whether t is a library type whose methods run none of the program's code.
func isInert(t *sema.Type) bool {
	return catalog.InertTypes.Has(t.Name) || t.Namespace == "std" && !catalog.CallingTypes.Has(t.Name)
}
