package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// An objectModel constructs and destroys objects.
type objectModel struct{ in *interpreter }

// construct evaluates init, which may be nil, as a value of type t.
func (om *objectModel) construct(t *sema.Type, init syntax.Expr, at syntax.Node) Value {
	if list, ok := init.(*syntax.List); ok && (!list.Designated || catalog.ConfigLayoutOf(t.Name) != nil) {
		v, _ := at.(*syntax.Var)
		return om.constructFrom(t, list.Elems, v != nil && v.Parens, at)
	}
	if init == nil {
		return om.defaultValue(t, at)
	}
	v := om.in.eval(init)
	if om.isStoredInPlace(t, init) {
		return v
	}
	if t.IsContainer() && catalog.ThrustContainers.Has(t.Name) && om.in.state.reachable() {
		om.in.state.order.forget(om.in.tick()) // a copy from or to the device waits for it
	}
	if _, isCast := at.(*syntax.Cast); t.IsContainer() || om.hasDestructor(t) && !isCast {
		if t.IsContainer() || t.Kind == sema.Struct {
			om.wrapStatus(v)
			om.in.memory.loseTrack([]Value{v})
			return nil // a copy of its own
		}
		if _, isPointer := v.(Pointer); isPointer {
			om.in.memory.escape(v)
		}
	}
	return om.in.operators.convert(v, t)
}

func (om *objectModel) defaultValue(t *sema.Type, at syntax.Node) Value {
	switch {
	case t.Name == "dim3":
		return dim3(constant(1), constant(1), constant(1))
	case isQtBuffer(t):
		return om.in.graphics.newQtBuffer(at)
	case t.IsContainer():
		return om.in.library.newContainer(t, poly.Unknown(), at)
	}
	return nil
}

// constructFrom evaluates T(args) or T{args}.
func (om *objectModel) constructFrom(t *sema.Type, args []syntax.Expr, parens bool, at syntax.Node) Value {
	switch {
	case t.Name == "dim3":
		return om.constructDim3(args)
	case catalog.ConfigLayoutOf(t.Name) != nil:
		return om.launchConfig(catalog.ConfigLayoutOf(t.Name), args)
	case (t.IsTuple() || t.Kind == sema.Vector && t.Elem.IsInteger()) && len(args) > 1:
		return om.numbers(t, args)
	case t.Kind == sema.Array:
		return om.arrayElements(t, args)
	case t.Kind == sema.Struct && t.Record.IsPlain() && !t.Record.Decl.Union && !parens:
		return om.aggregate(t.Record, args)
	case t.IsNumber() || t.Kind == sema.Pointer || isHandle(t):
		if len(args) == 0 {
			return om.in.operators.convert(constant(0), t)
		}
		if len(args) == 1 {
			return om.in.operators.convert(om.in.eval(args[0]), t)
		}
	}
	values := om.in.inliner.arguments(args, om.hasDestructor(t) && !t.IsContainer())
	if t.IsSmartPointer() {
		return om.in.library.newOwner(t, values, at)
	}
	if t.IsContainer() {
		return om.constructContainer(t, values, parens, at)
	}
	if len(values) == 1 && t.Namespace == "thrust" && catalog.DeviceViews.Has(t.Name) {
		om.in.inliner.record(om.in.heap.madeCall(args[0].Tokens(), args[0], args[0]), values).Name = t.Name
	}
	om.in.inliner.escapeArgs(values)
	for _, arg := range values {
		om.wrapStatus(arg.Value)
		if t.Kind == sema.Struct && slices.ContainsFunc(t.Record.Fields, isMutableReference) {
			om.in.memory.alias(arg.place)
		}
	}
	f := om.storingConstructor(t, len(values))
	if f != nil {
		return om.stored(f, values)
	}
	if om.mayEndProgram(t) {
		om.in.runUnknown()
	}
	if om.mayWaitUnseen(t) && om.in.state.reachable() {
		om.in.state.order.forget(om.in.tick())
	}
	if isQtBuffer(t) && (len(values) == 0 || !isQtBuffer(values[0].Type)) {
		return om.in.graphics.newQtBuffer(at)
	}
	return nil
}

func (om *objectModel) constructContainer(t *sema.Type, values []Arg, parens bool, at syntax.Node) Value {
	if len(values) == 2 && values[0].Type.IsAddress() && t.Name == "vector" && (parens || !t.Elem.IsAddress()) {
		om.in.library.accessRange(values[0].Pointer, values[0].Expr, false)
	}
	if t.Elem.Kind != sema.Floating && !t.Elem.IsInteger() {
		om.in.inliner.escapeArgs(values)
	}
	container := om.in.library.newContainer(t, initialCount(t, values, parens), at)
	if catalog.UnclearedContainers.Has(t.Name) && len(values) > 0 && values[0].Type.IsInteger() {
		elementsOf(container).Uncleared = true
	}
	const withResource = 3 // a size, a stream and a memory resource
	if len(values) >= withResource {
		forgetSpace(t, container)
	}
	return container
}

func dim3(x, y, z Value) record {
	all := record{{field: ".x", value: x}, {field: ".y", value: y}, {field: ".z", value: z}}
	return slices.DeleteFunc(all, func(c cell) bool { return c.value == nil })
}

func (om *objectModel) constructDim3(args []syntax.Expr) Value {
	parts := [3]Value{constant(1), constant(1), constant(1)}
	for i, arg := range args[:min(len(args), len(parts))] {
		parts[i] = om.in.eval(arg)
		if om.in.instance.TypeOf(arg).Kind == sema.Vector {
			return parts[i]
		}
		if _, ok := parts[i].(Int); !ok && om.in.state.reachable() {
			parts[i] = om.in.unknown(arg, Unknown{})
		}
		if i == 0 && len(args) == 1 && !om.in.instance.TypeOf(arg).IsInteger() && number(parts[0]).Symbol() != nil {
			return nil // it may be a dim3 itself
		}
	}
	return dim3(parts[0], parts[1], parts[2])
}

// arrayElements returns the pointers in an array's initialiser, each with its index as its offset.
func (om *objectModel) arrayElements(t *sema.Type, args []syntax.Expr) Value {
	var elements record
	for i, arg := range args {
		if _, plain := arg.(*syntax.Literal); plain {
			continue
		}
		v := om.construct(t.Elem, arg, arg)
		if _, isPointer := v.(Pointer); t.Elem.Kind == sema.Array || !isPointer && t.Elem.Kind != sema.Pointer {
			om.in.memory.loseTrack([]Value{v})
		} else if v != nil {
			elements = append(elements, cell{offset: poly.Const(int64(i)), value: v})
		}
	}
	return elements
}

func (om *objectModel) aggregate(r *sema.Record, args []syntax.Expr) Value {
	var members record
	inStep := true // an array takes any number of the values
	for i, arg := range args {
		inStep = inStep && i < len(r.Fields) && om.in.instance.ObjectType(r.Fields[i]).Kind != sema.Array &&
			om.in.instance.ObjectType(r.Fields[i]).Kind != sema.Struct
		if !inStep {
			om.in.memory.escape(om.in.eval(arg))
			continue
		}
		om.in.notes(om.in.program.storage(r.Fields[i])).Mixed = true
		switch v := om.construct(om.in.instance.ObjectType(r.Fields[i]), arg, arg).(type) {
		case nil:
		case record:
			om.in.memory.escape(v)
			if om.in.instance.ObjectType(r.Fields[i]).Name == "dim3" {
				members = append(members, membersAt("."+r.Fields[i].Name, v)...)
			}
		default:
			om.in.memory.escapeUntracked(v)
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
func (om *objectModel) hasDestructor(t *sema.Type) bool {
	for t.Kind == sema.Array {
		t = t.Elem
	}
	return t.Kind == sema.Struct && !t.Record.IsPlain() || t.Kind == sema.Opaque && !isHandle(t) ||
		t.Kind == sema.Generic
}

// mayWaitUnseen reports whether making or destroying a t may run code that waits for the device.
func (om *objectModel) mayWaitUnseen(t *sema.Type) bool {
	if t.IsSmartPointer() {
		t = t.Element()
	}
	return om.hasDestructor(t) && t.Kind != sema.Generic && t.Namespace != "std" &&
		(!t.IsContainer() || catalog.ThrustContainers.Has(t.Name)) &&
		t.Name != "string" && !strings.HasSuffix(t.Name, "_t") && !strings.HasPrefix(t.Name, "time")
}

func (om *objectModel) newExpr(x *syntax.New) Value {
	t, key := om.in.instance.TypeOf(x.Type), "new"
	bytes := om.in.operators.sizeOf(t)
	if x.Count != nil {
		key, bytes = "new[]", bytes.Mul(number(om.in.eval(x.Count)))
	}
	args := om.in.inliner.arguments(slices.Concat(x.Placement, x.Args), true)
	om.in.inliner.escapeArgs(args)
	// A class can have its own operator new, which often gives managed memory.
	if x.Placement != nil || t.Kind == sema.Opaque && !isQtBuffer(t) && !isHandle(t) ||
		t.Kind == sema.Struct && !t.Record.IsPlain() {
		om.in.runUnknown()
		return nil
	}
	p := Pointer{Block: om.in.runtime.acquire(catalog.ResourceNamed(key), bytes, x, nil)}
	if isQtBuffer(t) {
		om.in.memory.store(p, om.in.graphics.newQtBuffer(x), nil)
	}
	return p
}

// deleteExpr treats delete as a call of a function that frees.
func (om *objectModel) deleteExpr(x *syntax.Unary) {
	args := om.in.inliner.arguments([]syntax.Expr{x.X}, false)
	if !om.in.state.reachable() {
		return
	}
	resource := catalog.ResourceNamed("new" + strings.TrimPrefix(x.Op, "delete"))
	call := om.in.inliner.record(om.in.heap.madeCall(x.Range, x, x.X), args)
	call.Node, call.Name = x, x.Op
	call.API = releaser(x.Op, resource)
	t := args[0].Type.Element()
	if isQtBuffer(t) {
		om.in.graphics.qtMethod(call, args[0].Pointer, "destroy")
	} else if om.hasDestructor(t) {
		om.in.runUnknown()
	}
	om.in.runtime.release(call, args[0].Pointer)
}
