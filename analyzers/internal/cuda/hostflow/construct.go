package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// construct evaluates init, which may be nil, as a value of type t.
func (in *interpreter) construct(t *sema.Type, init syntax.Expr, at syntax.Node) Value {
	if list, ok := init.(*syntax.List); ok && !list.Designated {
		v, _ := at.(*syntax.Var)
		return in.constructFrom(t, list.Elems, v != nil && v.Parens, at)
	}
	if init == nil {
		return in.defaultValue(t, at)
	}
	v := in.eval(init)
	if t.IsContainer() && catalog.ThrustContainers.Has(t.Name) && in.state.reachable() {
		in.state.order.forget(in.tick()) // a copy from or to the device waits for it
	}
	if _, isCast := at.(*syntax.Cast); t.IsContainer() || in.hasDestructor(t) && !isCast {
		if t.IsContainer() || t.Kind == sema.Struct {
			in.loseTrack([]Value{v})
			return nil // a copy of its own
		}
		if _, isPointer := v.(Pointer); isPointer {
			in.escape(v)
		}
	}
	return in.convert(v, t)
}

func (in *interpreter) defaultValue(t *sema.Type, at syntax.Node) Value {
	switch {
	case t.Name == "dim3":
		return dim3(constant(1), constant(1), constant(1))
	case isQtBuffer(t):
		return in.newQtBuffer(at)
	case t.IsContainer():
		return in.newContainer(t, poly.Unknown(), at)
	}
	return nil
}

// constructFrom evaluates T(args) or T{args}.
func (in *interpreter) constructFrom(t *sema.Type, args []syntax.Expr, parens bool, at syntax.Node) Value {
	switch {
	case t.Name == "dim3":
		return in.constructDim3(args)
	case t.Kind == sema.Array:
		return in.arrayElements(t, args)
	case t.Kind == sema.Struct && t.Record.IsPlain() && !t.Record.Decl.Union && !parens:
		return in.aggregate(t.Record, args)
	case t.IsInteger() || t.Kind == sema.Pointer || t.Kind == sema.Floating || isHandle(t):
		if len(args) == 0 {
			return in.convert(constant(0), t)
		}
		if len(args) == 1 {
			return in.convert(in.eval(args[0]), t)
		}
	}
	values := in.arguments(args, in.hasDestructor(t) && !t.IsContainer())
	if t.IsSmartPointer() {
		return in.newOwner(t, values, at)
	}
	if t.IsContainer() {
		count := poly.Unknown()
		if parens && len(values) > 0 && values[0].Type.IsInteger() {
			count = values[0].Int()
		} else if !parens && len(values) > 1 {
			count = poly.Const(int64(len(values)))
		}
		if len(values) == 2 && values[0].Type.IsAddress() && t.Name == "vector" && (parens || !t.Elem.IsAddress()) {
			in.accessRange(values[0].Pointer, values[0].Expr, false)
		}
		if t.Elem.Kind != sema.Floating && !t.Elem.IsInteger() {
			in.escapeArgs(values)
		}
		return in.newContainer(t, count, at)
	}
	in.escapeArgs(values)
	if in.mayWaitUnseen(t) && in.state.reachable() {
		in.state.order.forget(in.tick())
	}
	if isQtBuffer(t) && (len(values) == 0 || !isQtBuffer(values[0].Type)) {
		return in.newQtBuffer(at)
	}
	return nil
}

func dim3(x, y, z Value) record {
	all := record{{field: ".x", value: x}, {field: ".y", value: y}, {field: ".z", value: z}}
	return slices.DeleteFunc(all, func(c cell) bool { return c.value == nil })
}

func (in *interpreter) constructDim3(args []syntax.Expr) Value {
	parts := [3]Value{constant(1), constant(1), constant(1)}
	for i, arg := range args[:min(len(args), len(parts))] {
		parts[i] = in.eval(arg)
		if in.TypeOf(arg).Kind == sema.Vector {
			return parts[i]
		}
		if _, ok := parts[i].(Int); !ok && in.state.reachable() {
			parts[i] = in.unknown(arg, Unknown{})
		}
		if i == 0 && len(args) == 1 && !in.TypeOf(arg).IsInteger() && number(parts[0]).Symbol() != nil {
			return nil // it may be a dim3 itself
		}
	}
	return dim3(parts[0], parts[1], parts[2])
}

// arrayElements returns the pointers in an array's initialiser, each with its index as its offset.
func (in *interpreter) arrayElements(t *sema.Type, args []syntax.Expr) Value {
	var elements record
	for i, arg := range args {
		if _, plain := arg.(*syntax.Literal); plain {
			continue
		}
		v := in.construct(t.Elem, arg, arg)
		if _, isPointer := v.(Pointer); t.Elem.Kind == sema.Array || !isPointer && t.Elem.Kind != sema.Pointer {
			in.loseTrack([]Value{v})
		} else if v != nil {
			elements = append(elements, cell{offset: poly.Const(int64(i)), value: v})
		}
	}
	return elements
}

func (in *interpreter) aggregate(r *sema.Record, args []syntax.Expr) Value {
	var members record
	inStep := true // an array takes any number of the values
	for i, arg := range args {
		inStep = inStep && i < len(r.Fields) && in.ObjectType(r.Fields[i]).Kind != sema.Array &&
			in.ObjectType(r.Fields[i]).Kind != sema.Struct
		if !inStep {
			in.escape(in.eval(arg))
			continue
		}
		in.notes(in.storage(r.Fields[i])).Mixed = true
		switch v := in.construct(in.ObjectType(r.Fields[i]), arg, arg).(type) {
		case nil:
		case record:
			in.escape(v)
		default:
			in.escapeUntracked(v)
			members = append(members, cell{field: "." + r.Fields[i].Name, value: v})
		}
	}
	return members
}

// isHandle reports whether t is one of the opaque types that CUDA's headers declare.
func isHandle(t *sema.Type) bool {
	return t.Kind == sema.Opaque && (catalog.LibraryOf(t.Name) != nil ||
		strings.HasPrefix(t.Name, "CU") && t.Namespace == "" && !strings.HasPrefix(t.Name, "CUDA"))
}

// hasDestructor reports whether a value of type t may own what it points to.
func (in *interpreter) hasDestructor(t *sema.Type) bool {
	for t.Kind == sema.Array {
		t = t.Elem
	}
	return t.Kind == sema.Struct && !t.Record.IsPlain() || t.Kind == sema.Opaque && !isHandle(t) ||
		t.Kind == sema.Generic
}

// mayWaitUnseen reports whether making or destroying a t may run code that waits for the device.
func (in *interpreter) mayWaitUnseen(t *sema.Type) bool {
	return in.hasDestructor(t) && t.Kind != sema.Generic && t.Namespace != "std" &&
		(!t.IsContainer() || catalog.ThrustContainers.Has(t.Name)) &&
		t.Name != "string" && !strings.HasSuffix(t.Name, "_t") && !strings.HasPrefix(t.Name, "time")
}

func (in *interpreter) newExpr(x *syntax.New) Value {
	t, key := in.TypeOf(x.Type), "new"
	bytes := in.sizeOf(t)
	if x.Count != nil {
		key, bytes = "new[]", bytes.Mul(number(in.eval(x.Count)))
	}
	args := in.arguments(slices.Concat(x.Placement, x.Args), true)
	in.escapeArgs(args)
	// A class can have its own operator new, which often gives managed memory.
	if x.Placement != nil || t.Kind == sema.Opaque && !isQtBuffer(t) && !isHandle(t) ||
		t.Kind == sema.Struct && !t.Record.IsPlain() {
		in.runUnknown()
		return nil
	}
	p := Pointer{Block: in.acquire(catalog.ResourceNamed(key), bytes, x, nil)}
	if isQtBuffer(t) {
		in.store(p, in.newQtBuffer(x), nil)
	}
	return p
}

// deleteExpr treats delete as a call of a function that frees.
func (in *interpreter) deleteExpr(x *syntax.Unary) {
	args := in.arguments([]syntax.Expr{x.X}, false)
	if !in.state.reachable() {
		return
	}
	resource := catalog.ResourceNamed("new" + strings.TrimPrefix(x.Op, "delete"))
	call := in.record(in.madeCall(x.Range, x, x.X), args)
	call.Node, call.Name = x, x.Op
	call.API = releaser(x.Op, resource)
	if t := args[0].Type.Element(); isQtBuffer(t) {
		in.qtMethod(call, args[0].Pointer, "destroy")
	} else if in.hasDestructor(t) {
		in.runUnknown()
	}
	in.release(call, args[0].Pointer)
}
