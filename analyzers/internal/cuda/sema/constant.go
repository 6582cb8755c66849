package sema

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A number is the value of an integer constant expression, if ok is true.
type number struct {
	value int64
	ok    bool
}

func truth(holds bool) number {
	if holds {
		return number{1, true}
	}
	return number{0, true}
}

// Constant returns the value of an integer constant expression. It returns false for any other,
// for one whose result C++ leaves undefined, and for a value above the largest int64.
func (in *Instance) Constant(x syntax.Expr) (int64, bool) {
	n := folder{in: in}.fold(x)
	if !n.ok {
		return 0, false
	}
	return n.value, true
}

// FirstRowOf returns a if x is written a[0], and otherwise nil.
func (in *Instance) FirstRowOf(x syntax.Expr) syntax.Expr {
	row, _ := x.(*syntax.Index)
	if row == nil {
		return nil
	}
	n, known := in.Constant(row.I)
	if !known || n != 0 {
		return nil
	}
	return row.X
}

// Value returns the value of an enumerator, a template parameter or a constant of an integer type.
func (in *Instance) Value(o *Object) (int64, bool) {
	if o.Kind == ValueParam {
		arg := in.Argument(o)
		return arg.Value, arg.Constant
	}
	isConstant := (o.Kind == Local || o.Kind == Global) && o.IsConst() && o.Decl.Init != nil && !o.IsReference() &&
		!o.Has(syntax.Volatile)
	if !isConstant && o.Kind != Enumerator {
		return 0, false
	}
	owner := in.Owner(o)
	n := remember(&owner.memo().values, o, number{}, owner.initialValue)
	return n.value, n.ok
}

func (in *Instance) initialValue(o *Object) number {
	defer in.info.leave()
	if !in.info.enter() {
		return number{}
	}
	if o.Kind != Enumerator {
		return convert(folder{in: in}.fold(soleElement(o.Decl.Init)), in.ObjectType(o))
	}
	distance := int64(0)
	for ; o.Decl.Init == nil && o.previous != nil; o = o.previous {
		distance++
	}
	n := number{0, true}
	if o.Decl.Init != nil {
		n = folder{in: in}.fold(o.Decl.Init)
	}
	n.value += distance
	return n
}

// convert returns n as a value of type t, which wraps around.
func convert(n number, t *Type) number {
	switch {
	case !n.ok || !t.IsInteger():
		return number{}
	case t.Kind == Bool:
		return truth(n.value != 0)
	case t.Kind == Enum:
		return n
	case t.Size == 8:
		return number{n.value, n.value >= 0 || !t.Unsigned}
	}
	unused := 64 - 8*t.Size
	if t.Unsigned {
		return number{int64(uint64(n.value) << unused >> unused), true}
	}
	return number{n.value << unused >> unused, true}
}

// A folder evaluates constant expressions.
type folder struct {
	in *Instance
	// locals holds the variables of the constexpr function that is being run, or is nil.
	locals map[*Object]number
}

func (f folder) fold(x syntax.Expr) number {
	switch x := x.(type) {
	case *syntax.Literal:
		return literalValue(x.Text)
	case *syntax.Paren:
		return f.fold(x.X)
	case *syntax.Name:
		return f.name(x)
	case *syntax.Unary:
		return f.unary(x)
	case *syntax.Binary:
		return f.binary(x)
	case *syntax.Cast:
		return convert(f.fold(x.X), f.in.TypeOf(x.Type))
	case *syntax.Call:
		return f.call(x)
	case *syntax.Choice:
		return f.choice(x)
	}
	return number{}
}

func literalValue(text string) number {
	switch {
	case text == "true" || text == "false":
		return truth(text == "true")
	case len(text) == len("'a'") && text[0] == '\'':
		return number{int64(text[1]), true}
	}
	value, _, ok := token.Integer(text)
	return number{value, ok}
}

func (f folder) name(x *syntax.Name) number {
	o, owner := f.in.Resolve(x)
	if o == nil {
		return f.in.traitValue(x)
	}
	if n, ok := f.locals[o]; ok {
		return n
	}
	value, ok := owner.Value(o)
	return number{value, ok}
}

// promotedType returns the type that x has in arithmetic. It takes a constant of an unknown type for an int.
func (f folder) promotedType(x syntax.Expr) *Type {
	t := f.in.TypeOf(x)
	if t.Kind == Enum {
		t = t.Elem
	}
	if t.Kind != Integer || t.Size < 4 {
		return intType
	}
	return t
}

func (f folder) unary(x *syntax.Unary) number {
	if x.Op == "sizeof" {
		layout := f.in.Measured(x.X).Layout()
		return number{layout.Size, layout.IsExact()}
	}
	n := f.fold(x.X)
	switch {
	case !n.ok:
	case x.Op == "+":
		return n
	case x.Op == "!":
		return truth(n.value == 0)
	case x.Op == "-":
		return apply("-", number{0, true}, n, f.promotedType(x.X))
	case x.Op == "~":
		return convert(number{^n.value, true}, f.promotedType(x.X))
	}
	return number{}
}

func (f folder) binary(x *syntax.Binary) number {
	a := f.fold(x.X)
	switch {
	case !a.ok:
		return a
	case x.Op == "&&" && a.value == 0, x.Op == "||" && a.value != 0:
		return truth(a.value != 0)
	}
	b := f.fold(x.Y)
	switch {
	case !b.ok:
		return b
	case x.Op == "&&" || x.Op == "||":
		return truth(b.value != 0)
	case x.Op == "<<" || x.Op == ">>":
		return shift(x.Op, a, b, f.promotedType(x.X))
	}
	t := Arithmetic(f.promotedType(x.X), f.promotedType(x.Y))
	return apply(x.Op, convert(a, t), convert(b, t), t)
}

// apply computes a op b in the type t.
func apply(op string, a, b number, t *Type) number {
	value, ok := token.Fold(op, a.value, b.value)
	overflows := op == "*" && a.value != 0 && value/a.value != b.value ||
		op == "+" && (value > a.value) != (b.value > 0) || op == "-" && (value < a.value) != (b.value > 0)
	if !a.ok || !b.ok || !ok || overflows && t.Size == 8 {
		return number{}
	}
	result := convert(number{value, true}, t)
	result.ok = result.ok && (t.Unsigned || result.value == value)
	return result
}

func shift(op string, a, b number, t *Type) number {
	value, ok := token.Fold(op, a.value, b.value)
	if !ok || b.value >= int64(8*t.Size) || op == "<<" && value>>b.value != a.value {
		return number{}
	}
	return convert(number{value, true}, t)
}

func (f folder) choice(x *syntax.Choice) number {
	cond := f.fold(x.Cond)
	if !cond.ok {
		return cond
	}
	chosen := x.Then
	if cond.value == 0 {
		chosen = x.Else
	}
	t := f.in.TypeOf(x)
	if t.Kind != Unknown {
		return convert(f.fold(chosen), t)
	}
	return f.fold(chosen)
}

func (f folder) call(x *syntax.Call) number {
	if len(x.Args) == 1 && f.in.IsType(x.Fun) {
		return convert(f.fold(x.Args[0]), f.in.TypeOf(x.Fun))
	}
	if len(x.Args) == 0 && x.Callee() != nil && f.in.ObjectOf(x.Fun) == nil {
		return f.in.traitValue(x.Callee())
	}
	if f.in.ObjectOf(x.Fun) == nil {
		return f.extreme(x)
	}
	callee := f.in.Callee(x)
	defer f.in.info.leave()
	if !f.in.info.enter() || callee == nil || !callee.Specs.Has(syntax.Constexpr) || !callee.Decl.HasBody() {
		return number{}
	}
	inner := folder{f.in.Called(callee, x), map[*Object]number{}}
	for i, param := range callee.Decl.Params {
		n := inner.fold(param.Init)
		if i < len(x.Args) {
			n = f.fold(x.Args[i])
		}
		inner.locals[f.in.info.Object(param.Name)] = convert(n, inner.in.TypeOf(param.Type))
	}
	callee.folded = true
	result, _ := inner.run(callee.Body())
	if callee.Decl.Result.Builtin == "auto" {
		return result
	}
	return convert(result, inner.in.TypeOf(callee.Decl.Result))
}

// extreme folds min and max.
func (f folder) extreme(x *syntax.Call) number {
	name := x.Callee()
	if name == nil || len(x.Args) != 2 || name.Ident != "min" && name.Ident != "max" {
		return number{}
	}
	a, b := f.fold(x.Args[0]), f.fold(x.Args[1])
	if name.Ident == "min" {
		return number{min(a.value, b.value), a.ok && b.ok}
	}
	return number{max(a.value, b.value), a.ok && b.ok}
}

// run runs a statement of a constexpr function, and reports whether that ends the function.
// It follows declarations, branches and returns. Anything else ends it with no result.
func (f folder) run(s syntax.Stmt) (result number, ended bool) {
	switch s := s.(type) {
	case nil:
		return number{}, false
	case *syntax.ExprStmt:
		return number{}, s.X != nil
	case *syntax.Block:
		for _, inner := range s.List {
			result, ended = f.run(inner)
			if ended {
				break
			}
		}
		return result, ended
	case *syntax.Decl:
		return number{}, !f.declare(s)
	case *syntax.If:
		cond := f.fold(s.Cond)
		if s.Init != nil || !cond.ok {
			return number{}, true
		}
		if cond.value != 0 {
			return f.run(s.Then)
		}
		return f.run(s.Else)
	case *syntax.Jump:
		return f.fold(s.Result), true
	}
	return number{}, true
}

// declare reports whether each variable of d has a constant value.
func (f folder) declare(d *syntax.Decl) bool {
	for _, v := range d.Vars {
		o := f.in.info.Object(v.Name)
		if o.IsVariable() {
			f.locals[o] = convert(f.fold(soleElement(v.Init)), f.in.ObjectType(o))
			if !f.locals[o].ok {
				return false
			}
		}
	}
	return true
}
