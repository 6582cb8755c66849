package hostflow

import (
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// An inliner runs calls. It follows those that are worth it, and lets the arguments of the others escape.
type inliner struct{ in *interpreter }

func (il *inliner) call(x *syntax.Call) Value {
	if x.Config != nil {
		il.in.runtime.tripleChevron(x)
		return nil
	}
	if il.in.instance.IsType(x.Fun) {
		return il.in.objects.constructFrom(il.in.instance.TypeOf(x.Fun), x.Args,
			il.in.program.Unit.Tokens[x.Last].Text == ")", x)
	}
	m, ok := syntax.Unparen(x.Fun).(*syntax.Member)
	if ok {
		return il.method(x, m)
	}
	api := il.in.program.API(x)
	if api != nil {
		return il.in.runtime.apiCall(x, api)
	}
	v, ok := il.standardCall(x)
	if ok {
		return v
	}
	trait, ok := il.traitObject(x)
	if ok {
		return constant(trait)
	}
	d := il.in.instance.Dispatch(x)
	if len(d.Cases) > 0 && il.worthFollowing(d.Cases[0].Body, nil) {
		il.dispatch(x, d)
		return nil
	}
	il.in.library.thrustOnHost(x)
	if il.in.instance.ObjectOf(x.Fun).IsVariable() || x.Callee() == nil {
		return il.callObject(x)
	}
	f := il.callee(x)
	if f == nil {
		v, ok = il.in.operators.ceilingCall(x) // all of its overloads do that
		if ok {
			return v
		}
	}
	return il.invoke(x, f, il.ownReceiver(f))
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
func (il *inliner) standardCall(x *syntax.Call) (Value, bool) {
	name := x.Callee()
	if name == nil {
		return nil, false
	}
	o := il.in.program.Object(name)
	if o != nil {
		if o.Kind != sema.Function || slices.ContainsFunc(o.Overloads, isDefined) {
			return nil, false
		}
		return il.in.operators.ceilingCall(x) // another file may define that
	}
	if il.in.conditions.assertion(x) {
		return nil, true
	}
	v, ok := il.in.operators.ceilingCall(x)
	if ok {
		return v, true
	}
	v, ok = il.in.library.tensorFunction(x)
	if ok {
		return v, true
	}
	switch word, operator := name.Ident, catalog.Operator(name.Ident); {
	case (operator == "min" || operator == "max") && len(x.Args) == 2:
		a, b := number(il.in.eval(x.Args[0])), number(il.in.eval(x.Args[1]))
		n := il.in.operators.extreme(operator, a, b)
		if il.in.state.reachable() && n.Known() {
			return Int{Poly: n}, true
		}
		return nil, true
	case catalog.Identities.Has(word) && len(x.Args) == 1:
		return il.in.eval(x.Args[0]), true // rounding changes nothing in a whole number
	case catalog.RawPointerCasts.Has(word) && len(x.Args) == 1:
		v := il.in.eval(x.Args[0])
		if members, ok := v.(record); ok && len(members) == 1 {
			return members[0].value, true
		}
		return v, true
	case catalog.PitchedPointerMakers.Has(word) && len(x.Args) > 0:
		return il.firstMember(x, "ptr"), true
	case word == "make_cudaExtent" && len(x.Args) > 0:
		return il.firstMember(x, "width"), true
	case catalog.OwnerMakers.Has(word) && len(x.Args) == 1 && isArrayOwner(il.in.instance.TypeOf(x)):
		return il.in.library.makeUnique(x, il.in.instance.TypeOf(x)), true
	case name.In("std") && catalog.StdAlgorithms.Has(word) && len(x.Args) > 1:
		il.in.library.algorithm(x, word)
		return nil, true
	case catalog.TupleMakers.Has(word) && len(x.Args) > 1:
		return il.in.objects.numbers(&sema.Type{}, x.Args), true
	case il.in.instance.VectorMadeBy(x) != nil:
		return il.in.objects.constructFrom(il.in.instance.VectorMadeBy(x), x.Args, true, x), true
	case name.In("std") && word == "exchange" && len(x.Args) == 2:
		return il.in.exchange(x), true
	case name.In("std") && word == "ref" && len(x.Args) == 1:
		il.in.memory.noteExposed(x.Args[0])
		il.in.memory.alias(il.in.place(x.Args[0]))
		return nil, true
	case catalog.Swaps.Has(word) && len(x.Args) == 2:
		p, q := il.in.place(x.Args[0]), il.in.place(x.Args[1])
		a, b := il.in.memory.load(p, x.Args[0]), il.in.memory.load(q, x.Args[1])
		il.in.memory.noteExposed(x.Args[0])
		il.in.memory.noteExposed(x.Args[1])
		il.in.memory.store(p, b, nil)
		il.in.memory.store(q, a, nil)
		return nil, true
	}
	t := il.in.instance.NamedType(name)
	if t.IsContainer() || t.IsTuple() || t.IsSmartPointer() {
		return il.in.objects.constructFrom(t, x.Args, il.in.program.Unit.Tokens[x.Last].Text == ")", x), true
	}
	return nil, false
}

// firstMember returns the struct that x makes, of which only the member that its first argument gives is kept.
func (il *inliner) firstMember(x *syntax.Call, name string) Value {
	first := il.arguments(x.Args, false)[0]
	if first.Pointer.Block != nil && !first.Type.IsInteger() {
		first.Value = first.Pointer
	}
	return membersAt("."+name, first.Value)
}

// traitObject returns the value of x, if that makes an object of a standard trait, as std::is_same<A, B>() does.
func (il *inliner) traitObject(x *syntax.Call) (int64, bool) {
	if len(x.Args) > 0 || x.Callee() == nil || !x.Callee().In("std") {
		return 0, false
	}
	return il.in.instance.Constant(x)
}

func isDefined(f *sema.Func) bool { return f.Decl.HasBody() }

func (il *inliner) method(x *syntax.Call, m *syntax.Member) Value {
	receiver := Arg{Expr: m.X, Type: il.in.instance.TypeOf(m.X)}
	if m.Arrow {
		receiver.Type, receiver.Pointer = receiver.Type.Element(), il.in.memory.pointer(il.in.eval(m.X))
	} else {
		receiver.Pointer = il.in.place(m.X)
	}
	il.in.objects.wrapStatus(il.in.state.Load(receiver.Pointer))
	switch t := receiver.Type; {
	case t.IsContainer():
		return il.in.library.containerMethod(x, m, t, receiver.Pointer)
	case t.IsSmartPointer():
		owned, ok := il.in.library.owned(receiver.Pointer)
		if ok && m.Name.Ident == "get" {
			return owned
		}
		il.in.memory.forget(receiver.Pointer)
		il.escapeArgs(il.arguments(x.Args, true))
		if il.in.statement == x && il.in.objects.mayRunUnseen(t) {
			il.in.objects.destroyUnseen()
		}
		return nil
	case isQtBuffer(t):
		call := il.record(x, il.arguments(x.Args, false))
		call.Receiver = receiver
		return il.in.graphics.qtMethod(call, receiver.Pointer, m.Name.Ident)
	case isInert(t) || m.Name.Ident == "count" && t.Kind == sema.Unknown: // of a duration
		return il.inertMethod(x, m, receiver)
	}
	f := il.callee(x)
	if f == nil && receiver.Pointer.Block != nil && il.in.library.isGetter(x, m) {
		return il.in.library.getter(x, m, receiver.Pointer)
	}
	return il.invoke(x, f, receiver)
}

// inertMethod runs a library method that leaves other objects alone.
func (il *inliner) inertMethod(x *syntax.Call, m *syntax.Member, receiver Arg) Value {
	call := il.record(x, il.arguments(x.Args, false))
	call.Receiver = receiver
	if name := m.Name.Ident; (name == "read" || name == "write") && len(x.Args) == 2 &&
		strings.HasSuffix(receiver.Type.Name, "stream") {
		il.in.library.accessRange(call.Args[0].Pointer, syntax.Uncast(x.Args[0]), name == "read")
		buffer := call.Args[0].Pointer
		if buffer.Block != nil && buffer.Block.Resource != nil {
			il.in.memory.forget(buffer)
			return nil // the stream does not take the allocation over
		}
	}
	il.escapeArgs(call.Args)
	if !il.in.state.reachable() {
		return nil
	}
	if receiver.Type.Name == "Tensor" {
		return il.in.library.tensorMethod(x, m, receiver.Pointer, call.Args)
	}
	return nil
}

// record adds a call to the trace.
func (il *inliner) record(x *syntax.Call, args []Arg) *Call {
	call := &Call{Point: il.in.point(x), Expr: x, Name: x.Ident(), Args: args, Discarded: il.in.statement == x}
	if il.in.state.reachable() {
		il.in.trace.Calls = append(il.in.trace.Calls, call)
	}
	return call
}

// invoke calls f, which is nil if it is not known.
func (il *inliner) invoke(x *syntax.Call, f *sema.Func, receiver Arg) Value {
	if f != nil {
		f.Body()
	}
	args := make([]Arg, 0, len(x.Args))
	statement := il.in.statement
	for i, arg := range x.Args {
		pack, isPack := il.expansion(arg)
		if isPack {
			args = append(args, pack...)
			continue
		}
		byReference := f == nil || i >= len(f.Decl.Params) || sema.IsReference(f.Decl.Params[i].Type)
		args = append(args, il.argument(arg, byReference))
	}
	il.in.statement = statement
	call := il.record(x, args)
	call.Receiver = receiver
	switch {
	case !il.in.state.reachable() || il.in.runtime.launchByConvention(call):
		return nil
	case il.in.runtime.queueAlgorithm(call):
		return Status{Calls: []*Call{call}}
	case f != nil && f.Specs.Has(syntax.NoReturn):
		il.in.state = State{}
		return nil
	case f != nil && il.worthFollowing(f, args):
		result := il.follow(call, f, il.in.operators.calledInstance(f, x))
		if result == nil && len(args) > 0 && il.in.state.reachable() && il.in.instance.TypeOf(x).IsInteger() {
			return il.resultOf(call)
		}
		return result
	}
	if f != nil {
		il.in.memory.escape(Closure{Func: f}) // with what it captures, if it is a lambda
		il.rebindReferences(f, args)
	}
	return il.opaqueCall(call, f != nil && !f.Specs.Has(syntax.Virtual) && il.in.steps < il.in.softLimit &&
		il.effectsOf(f)&(usesCUDA|callsUnknown) == 0)
}

// follow runs the body of an instance of f for call.
func (il *inliner) follow(call *Call, f *sema.Func, inst *sema.Instance) Value {
	il.in.trace.followed, call.Followed = append(il.in.trace.followed, f), true
	forks, certain, statement, tested := il.in.state.forks, il.in.certainForks, il.in.statement, il.in.tested
	frame := &activation{
		Frame:  &Frame{Func: f, Instance: inst, Caller: il.in.frame.Frame, Call: call.Expr},
		caller: il.in.frame, this: call.Receiver.Pointer,
	}
	i := packAt(f)
	if i >= 0 && i < len(call.Args) && il.isLaunchWrapper(f, call.Args) {
		frame.pack = call.Args[i:]
	}
	if call.Receiver.copied {
		frame.Copied = call.Receiver.Expr
	}
	switch {
	case f.Outer != nil:
		frame.this = il.in.frame.this
	case (frame.pack != nil || slices.ContainsFunc(call.Args, isKernel)) && !call.Speculative:
		// A launch wrapper chooses only how to launch. It has no trace of its own in which the kernel is known.
		il.in.certainForks = math.MaxInt
	default:
		il.in.tentatively()
	}
	if f.Record != nil && frame.this.Block == nil {
		frame.this = il.in.memory.pointer(il.in.unknown(nil, Unknown{}))
	}
	restore := il.in.operators.readIn(inst)
	il.in.frame, il.in.tested = frame, nil
	il.bindParams(f, call.Args)
	il.in.runBody()
	restore()

	il.in.frame, il.in.certainForks, il.in.statement, il.in.tested = frame.caller, certain, statement, tested
	il.in.state = frame.exit
	il.in.state.forks, il.in.state.failed = forks, call.State.failed
	for i, param := range f.Decl.Params[:min(len(f.Decl.Params), len(call.Args))] {
		o := il.in.program.Object(param.Name)
		if o != nil && !o.IsReference() && inst.ObjectType(o) == call.Args[i].Type {
			il.in.objects.destroyCopy(&call.Args[i], il.in.memory.variable(o))
		}
	}
	il.unbindParams(f)
	if sema.IsReference(f.Decl.Result) {
		il.in.memory.escape(frame.result)
		if p, ok := frame.result.(Pointer); ok && !f.Decl.Result.Const && !call.Discarded {
			il.in.memory.forget(p) // the caller may assign to it
		}
		return nil
	}
	return frame.result
}

func (il *inliner) bindParams(f *sema.Func, args []Arg) {
	for i, param := range f.Decl.Params {
		o := il.in.program.Object(param.Name)
		if o == nil {
			continue
		}
		var v Value
		switch {
		case i >= len(args):
			v = il.in.objects.construct(il.in.instance.ObjectType(o), param.Init, param)
		case !o.IsReference():
			v = il.in.operators.convert(args[i].Value, il.in.instance.ObjectType(o))
		case args[i].place.Block != nil:
			v = args[i].place
		case il.in.instance.ObjectType(o).Kind == sema.Array:
			v = args[i].Value
		default:
			p := il.in.temporary(args[i].Value)
			if p.Block != nil {
				v = p
			}
		}
		il.in.memory.store(il.in.statements.renew(o, nil), v, nil)
	}
}

// unbindParams ends the parameters' hold on what they point to.
func (il *inliner) unbindParams(f *sema.Func) {
	for _, param := range f.Decl.Params {
		b := il.in.heap.variables[il.in.program.Object(param.Name)]
		if b != nil && il.in.state.reachable() && !il.in.state.exposed(b) {
			il.in.memory.store(Pointer{Block: b}, nil, nil)
		}
	}
}

// opaqueCall assumes the most that a function which cannot be seen into may do. A harmless
// one is known to leave the device alone.
func (il *inliner) opaqueCall(call *Call, harmless bool) Value {
	if il.in.graphics.glCall(call) {
		return nil
	}
	values := make([]Value, len(call.Args))
	for i, arg := range call.Args {
		values[i] = arg.Value
	}
	status := vagueStatus(values...)
	if status != nil && call.Receiver.Expr == nil && len(call.Args) > 0 && vagueStatus(values[0]) != nil {
		il.in.memory.markRead(status)
		return status // a checker, which does no more than check
	}
	if il.runUnlistedDispatch(call) {
		return nil
	}
	il.escapeArgs(call.Args)
	if call.Receiver.Pointer.Block != nil {
		il.in.memory.escape(call.Receiver.Pointer)
	}
	name := call.Expr.Callee()
	if call.Discarded || len(call.Args) > 0 { // otherwise it only asks for something
		il.in.memory.unsettle(call.Receiver.Pointer)
	}
	if call.Discarded && name != nil && il.in.program.Object(name) == nil && mayBeMethod(name) {
		il.in.memory.unsettle(il.in.frame.this)
	}
	switch {
	case harmless:
		il.in.state.epoch = il.in.tick()
	case name == nil || name.Namespace() != "std" ||
		slices.ContainsFunc(values, func(v Value) bool { _, ok := v.(Closure); return ok }):
		call.Opaque = true
		il.in.runUnknown()
	case catalog.OwnerMakers.Has(name.Ident) && il.in.objects.mayWaitUnseen(il.in.instance.TypeOf(call.Expr)):
		il.in.state.order.forget(il.in.tick()) // in a constructor
	}
	t := il.in.instance.TypeOf(call.Expr)
	if status != nil || t.Kind == sema.Void || t.Kind == sema.Floating ||
		t.Kind == sema.Vector || t.Kind == sema.Struct || call.Discarded {
		return status
	}
	return il.resultOf(call)
}

// resultOf returns a symbol for the result of a call, which is not known.
func (il *inliner) resultOf(call *Call) Int {
	var from []poly.Poly
	for i := range call.Args {
		n, ok := call.Args[i].Value.(Int)
		if !ok {
			return il.in.unknown(call.Expr, Unknown{})
		}
		from = append(from, n.Poly)
	}
	return il.in.unknown(call.Expr, Unknown{From: from})
}

// mayBeMethod reports whether a name that is not declared may be a method of a base class that was not seen.
func mayBeMethod(name *syntax.Name) bool {
	return name.Namespace() != "std" && !syntax.IsMacroStyle(name.Ident)
}

// isInert reports whether t is a library type whose methods run none of the program's code.
func isInert(t *sema.Type) bool {
	return catalog.InertTypes.Has(t.Name) || t.Namespace == "std" && !catalog.CallingTypes.Has(t.Name)
}
