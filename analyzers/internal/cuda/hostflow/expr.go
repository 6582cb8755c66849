package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// eval evaluates x, which may be nil, for its value.
func (in *interpreter) eval(x syntax.Expr) Value {
	if x == nil || !in.step() {
		return nil
	}
	if in.isMove(x) {
		return in.moveFrom(in.referent(x))
	}
	switch x := x.(type) {
	case *syntax.Literal:
		return literal(x)
	case *syntax.Paren:
		return in.eval(x.X)
	case *syntax.Name:
		return in.name(x)
	case *syntax.Index:
		kernels := in.program.kernelTable(x.X)
		if kernels != nil {
			return in.chooseFrom(kernels, number(in.eval(x.I)))
		}
		return in.read(in.place(x), x)
	case *syntax.Member:
		return in.read(in.place(x), x)
	case *syntax.Unary:
		return in.unary(x)
	case *syntax.Binary:
		return in.operators.binary(x)
	case *syntax.Assign:
		return in.assignment(x)
	case *syntax.Choice:
		return in.conditions.choice(x)
	case *syntax.Cast:
		return in.objects.construct(in.instance.TypeOf(x), x.X, x)
	case *syntax.Call:
		return in.inliner.call(x)
	case *syntax.New:
		return in.objects.newExpr(x)
	case *syntax.List:
		in.inliner.escapeArgs(in.inliner.arguments(x.Elems, false))
	case *syntax.Lambda:
		return in.lambda(x)
	case *syntax.BlockExpr:
		in.statements.block(x.Block)
	case *syntax.Bad:
		for _, o := range in.program.Mentioned(x) {
			in.memory.escape(in.memory.variable(o))
		}
	}
	return nil
}

func literal(x *syntax.Literal) Value {
	switch x.Text {
	case "true":
		return constant(1)
	case "false", "nullptr":
		return constant(0)
	}
	n, _, ok := token.Integer(x.Text)
	if ok {
		return constant(n)
	}
	return nil
}

func isSuccess(name string) bool {
	library := catalog.LibraryOfStatus(name)
	return library != nil && library.Success == name
}

// object returns what name refers to. A name that was not declared and is not
// spelled like a constant gets an object of its own, as a global.
func (in *interpreter) object(name *syntax.Name) *sema.Object {
	o := in.instance.ObjectOf(name)
	if o != nil || name.Qualifier != nil || syntax.IsMacroStyle(name.Ident) || catalog.LibraryOf(name.Ident) != nil {
		return o
	}
	key := undeclaredName{in.frame.Func.Record, name.Ident}
	if in.program.undeclared[key] == nil {
		in.program.undeclared[key] = &sema.Object{Name: name.Ident, Kind: sema.Global, Record: key.record}
	}
	return in.program.undeclared[key]
}

func (in *interpreter) name(x *syntax.Name) Value {
	switch {
	case x.Ident == "this" && in.frame.this.Block != nil:
		return in.frame.this
	case x.Ident == "NULL" || isSuccess(x.Ident):
		return constant(0)
	case x.Ident == "warpSize" && in.program.Object(x) == nil:
		return constant(catalog.WarpSize)
	}
	o := in.object(x)
	switch {
	case o == nil:
		return in.undeclaredConstant(x)
	case o.Kind == sema.Function && len(o.Overloads) > 0:
		return in.operators.closure(x, o)
	case o.Kind == sema.Enumerator || o.Kind == sema.ValueParam || in.operators.namesConstant(x):
		return in.operators.constantValue(in.instance.Resolve(x))
	case o.IsVariable():
		return in.read(in.place(x), x)
	}
	return nil
}

// undeclaredConstant returns the value of a name from a header that was not read.
func (in *interpreter) undeclaredConstant(x *syntax.Name) Value {
	n, ok := in.instance.Constant(x)
	if ok {
		return constant(n)
	}
	if x.HasArgs() {
		return in.unknown(x, Unknown{}) // it depends on template arguments
	}
	return Int{Poly: in.heap.symbols.intern(x.Path(), x.Path(), Unknown{Source: Named})}
}

// place evaluates x for its address. The block is nil if that is not known.
func (in *interpreter) place(x syntax.Expr) Pointer {
	if !in.step() {
		return Pointer{}
	}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		return in.placeOfName(x)
	case *syntax.Member:
		if in.isInUnion(x) || in.isOfClass(x) {
			return in.placeApart(x)
		}
		if x.Arrow {
			return in.memory.pointer(in.eval(x.X)).member(x.Name.Ident)
		}
		return in.place(x.X).member(x.Name.Ident)
	case *syntax.Index:
		return in.element(x)
	case *syntax.Unary:
		if x.Op == "*" {
			return in.pointee(x.X)
		}
	case *syntax.Cast:
		if sema.IsReference(x.Type) {
			return in.place(x.X)
		}
	case *syntax.Call:
		if in.referent(x) != nil {
			return in.place(x.Args[0])
		}
	case *syntax.Choice:
		return in.placeOfChoice(x)
	}
	return in.temporary(in.eval(x))
}

func (in *interpreter) placeOfName(x *syntax.Name) Pointer {
	o := in.object(x)
	switch {
	case !o.IsVariable() || x.Ident == "this" || in.operators.namesConstant(x):
		return in.temporary(in.name(x))
	case o.Kind == sema.Field && !o.IsReference() && !in.isInUnion(x):
		return in.frame.this.member(o.Name)
	case o.Kind == sema.Field:
		return Pointer{}
	case o.IsReference():
		return in.memory.pointer(in.memory.load(in.memory.variable(o), nil))
	}
	return in.memory.variable(o)
}

// temporary gives a value a place.
func (in *interpreter) temporary(v Value) Pointer {
	if v == nil {
		return Pointer{}
	}
	p := Pointer{Block: in.memory.newBlock(Block{Size: poly.Unknown()})}
	in.memory.store(p, v, nil)
	return p
}

func (in *interpreter) element(x *syntax.Index) Pointer {
	measured, isSizes := in.library.sizesOf(x.X)
	if isSizes {
		return in.temporary(in.library.sizeAt(measured, in.eval(x.I)))
	}
	t := in.instance.TypeOf(x.X)
	var base Pointer
	switch {
	case t.IsContainer():
		base = in.library.elements(in.place(x.X), x.X)
	case t.IsSmartPointer():
		base, _ = in.library.owned(in.place(x.X))
	case t.IsAddress() || t.Kind == sema.Unknown || t.Kind == sema.Generic:
		base = in.memory.pointer(in.eval(x.X))
	default: // an operator of some class, which may fetch the element from the device
		in.inliner.escapeArgs(in.inliner.arguments([]syntax.Expr{x.I}, false))
		in.memory.forget(in.place(x.X))
		in.state.order.forget(in.tick())
		return Pointer{}
	}
	if t.IsDeviceContainer() {
		in.eval(x.I)
		in.state.order.forget(in.tick())
		return Pointer{} // its operator copies the element, and so waits
	}
	return in.advance(base, number(in.eval(x.I)), t.Element())
}

// advance returns the address of the i-th element of type t from p.
func (in *interpreter) advance(p Pointer, i poly.Poly, t *sema.Type) Pointer {
	if i.Is(0) {
		return p
	}
	return p.plus(i.Mul(in.operators.sizeOf(t)))
}

// read returns the value at p, which x denotes.
func (in *interpreter) read(p Pointer, x syntax.Expr) Value {
	if in.instance.TypeOf(x).Kind == sema.Array {
		if p.Block == nil {
			return nil
		}
		return p
	}
	in.access(p, x, false)
	return in.memory.load(p, x)
}

// access records a read or a write of memory that may be shared with the device.
func (in *interpreter) access(p Pointer, x syntax.Expr, write bool) {
	b := p.Block
	if b == nil || !in.state.reachable() || b.Origin == nil && b.Storage == nil {
		return
	}
	if b.Variable != nil && b.Space == catalog.Host && in.state.Facts(b).Use == nil {
		return
	}
	if b.Variable == nil || b.Space != catalog.AnySpace {
		in.trace.Accesses = append(in.trace.Accesses, &Access{in.point(x), p, in.instance.TypeOf(x), write, false})
	}
}

// reference returns the value of a reference that is bound to x.
func (in *interpreter) reference(x syntax.Expr) Value {
	if x == nil {
		return nil
	}
	in.memory.noteExposed(x)
	p := in.place(x)
	if p.Block != nil {
		return p
	}
	return nil
}

func (in *interpreter) unary(x *syntax.Unary) Value {
	switch x.Op {
	case "*":
		return in.read(in.place(x), x)
	case "&":
		o := in.instance.ObjectOf(x.X)
		if o != nil && o.Kind == sema.Function {
			return in.eval(x.X)
		}
		if in.overloads(x.X, "&") {
			in.memory.alias(in.place(x.X))
			return nil
		}
		return in.reference(x.X)
	case "!":
		return in.conditions.truth(x)
	case "sizeof":
		return in.operators.sizeofExpr(x)
	case "++", "--":
		p := in.place(x.X)
		old := in.read(p, x.X)
		updated := in.operators.arithmetic(x.Op[:1], old, constant(1), in.instance.TypeOf(x.X), in.instance.TypeOf(x.X))
		in.write(p, x.X, updated, x)
		if x.Postfix {
			return old
		}
		return updated
	case "delete", "delete[]":
		in.objects.deleteExpr(x)
	case "throw":
		in.memory.throw(x)
	case "-":
		return in.operators.arithmetic("-", constant(0), in.eval(x.X), in.instance.TypeOf(x), in.instance.TypeOf(x))
	case "~":
		return in.operators.arithmetic("-", constant(-1), in.eval(x.X), in.instance.TypeOf(x), in.instance.TypeOf(x))
	default:
		return in.eval(x.X)
	}
	return nil
}

func (in *interpreter) assignment(x *syntax.Assign) Value {
	t := in.instance.TypeOf(x.X)
	if in.assignTied(x) || in.runOperator(x.X, x.Op+"=", x.Y) {
		return nil
	}
	if x.Op == "" {
		v := in.objects.construct(t, x.Y, x)
		in.write(in.place(x.X), x.X, v, x)
		return v
	}
	operand := in.eval(x.Y)
	p := in.place(x.X)
	v := in.operators.convert(in.operators.arithmetic(x.Op, in.read(p, x.X), operand, t, in.instance.TypeOf(x.Y)), t)
	in.write(p, x.X, v, x)
	return v
}

// write stores v in the place p, which x denotes.
func (in *interpreter) write(p Pointer, x syntax.Expr, v Value, at syntax.Node) {
	in.access(p, x, true)
	in.memory.noteStore(p, x, v, at)
	in.assign(p, v, at)
}

// assign stores v, and notes a status that is put in a local variable.
func (in *interpreter) assign(p Pointer, v Value, at syntax.Node) {
	in.memory.store(p, v, at)
	status, ok := v.(Status)
	if !ok || p.Block == nil {
		return
	}
	o := p.Block.Variable
	if o == nil || o.Kind != sema.Local || !p.Whole() || status.Vague || !in.isStatement(at) {
		in.memory.markRead(v)
		return
	}
	use := in.statusUse(status.Calls[0].Expr)
	if use.Variable == nil {
		use.Variable = o
	}
}

// isStatement reports whether n is a declaration, or an expression whose value is not used.
func (in *interpreter) isStatement(n syntax.Node) bool {
	_, declares := n.(*syntax.Var)
	return declares || in.statement != nil && n == in.statement
}

func (in *interpreter) lambda(x *syntax.Lambda) Value {
	for _, capture := range x.Captures {
		in.memory.escape(in.eval(capture.Init))
	}
	f := in.program.Lambda(x)
	if f == nil {
		return nil
	}
	if f.OnHost() && in.frame.Site() == nil {
		in.trace.lambdas = append(in.trace.lambdas, f)
	}
	if x.ByValue {
		return Closure{Func: f, copied: new(in.state), device: in.deviceLambda(f)}
	}
	return Closure{Func: f}
}
