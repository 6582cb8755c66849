package hostflow

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A Launch is the start of a kernel, however it is spelled.
type Launch struct {
	// Kernel is nil if it is not known which function is launched.
	Kernel *sema.Func
	// Name is the kernel as the launch writes it.
	Name        syntax.Expr
	Grid, Block Shape
	// Shared is the dynamic shared memory in bytes. Its Expr is nil if it is left out.
	Shared Arg
	// Args holds the kernel's arguments, as far as they are known.
	Args []Arg
	// Array gives the addresses of the arguments, for a launch that takes them so. Otherwise it is nil.
	Array *Arg
	// Instance binds Kernel's template parameters. It is nil if Kernel is.
	Instance *sema.Instance

	in *interpreter
	// templateArgs holds the values of the kernel's template parameters, which may be symbolic.
	templateArgs map[*sema.Object]Value
}

// A Shape is the extent of a grid or a block.
type Shape struct {
	// Expr gives the shape, or its x.
	Expr syntax.Expr
	// Dims holds x, y and z. Each may be unknown.
	Dims [3]Int
}

// Count returns the product of the dimensions.
func (s Shape) Count() poly.Poly { return s.Dims[0].Mul(s.Dims[1].Poly).Mul(s.Dims[2].Poly) }

func shapeOf(x syntax.Expr, t *sema.Type, v Value) Shape {
	unknown := Int{Poly: poly.Unknown()}
	shape := Shape{x, [3]Int{unknown, unknown, unknown}}
	if n, ok := v.(Int); ok && (t.IsInteger() || n.Symbol() == nil) {
		v = dim3(n, constant(1), constant(1))
	}
	members, _ := v.(record)
	for _, m := range members {
		if n, ok := m.value.(Int); ok && len(m.field) == 2 && 'x' <= m.field[1] && m.field[1] <= 'z' {
			shape.Dims[m.field[1]-'x'] = n
		}
	}
	return shape
}

func (rt *runtimeModel) shapeOfArg(arg Arg) Shape {
	if rt.in.state.reachable() && rt.in.state.derivation(arg.Int(), "/") != nil { // an integer, whatever its type
		arg.Value = dim3(arg.Value, constant(1), constant(1))
	}
	return shapeOf(arg.Expr, rt.in.instance.TypeOf(arg.Expr), arg.Value)
}

// tripleChevron runs kernel<<<config>>>(args).
func (rt *runtimeModel) tripleChevron(x *syntax.Call) {
	config, kernel := rt.configuration(x), rt.kernelOf(x)
	call := rt.in.inliner.record(x, rt.in.inliner.arguments(x.Args, rt.takesReference(x)))
	if !rt.in.state.reachable() || len(config) < 2 {
		return
	}
	if config[1].Type.IsAddress() { // another vendor's launch, such as Ascend's <<<blocks, nullptr, stream>>>
		rt.in.inliner.opaqueCall(call, false)
		return
	}
	l := &Launch{
		Name: x.Fun, Args: call.Args, Grid: rt.shapeOfArg(config[0]), Block: rt.shapeOfArg(config[1]),
	}
	l.Shared, call.Stream = Arg{Value: constant(0)}, rt.streamOf(nil)
	if len(config) > 2 {
		l.Shared = config[2]
	}
	if len(config) > 3 {
		call.Stream = rt.streamOf(&config[3])
	}
	rt.start(call, l, kernel)
	for i, arg := range l.Args {
		if _, ok := arg.Value.(record); ok && arg.Type.Kind == sema.Struct && !arg.Type.Record.IsPlain() &&
			l.takesByValue(i) {
			rt.in.objects.destroyCopy(&l.Args[i], rt.in.temporary(arg.Value))
		}
	}
}

// configuration evaluates what stands between the chevrons. A braced list there is a dim3.
func (rt *runtimeModel) configuration(x *syntax.Call) (config []Arg) {
	for i, expr := range x.Config {
		list, _ := expr.(*syntax.List)
		if list == nil || list.Designated {
			config = append(config, rt.in.inliner.arguments(x.Config[i:i+1], false)...)
			continue
		}
		shape := rt.in.objects.constructDim3(list.Elems)
		config = append(config, Arg{Expr: expr, Type: rt.in.instance.TypeOf(expr), Value: shape})
	}
	return config
}

// takesByValue reports whether the kernel gets a copy of its i-th argument, of the same type.
func (l *Launch) takesByValue(i int) bool {
	if l.Kernel == nil || i >= len(l.Kernel.Decl.Params) {
		return false
	}
	param := l.Kernel.Decl.Params[i].Type
	return !sema.IsReference(param) && l.Instance.TypeOf(param) == l.Args[i].Type
}

// apiLaunch runs cudaLaunchKernel and its kin.
func (rt *runtimeModel) apiLaunch(call *Call) {
	kernel := call.Arg(catalog.Kernel)
	if kernel == nil {
		return
	}
	closure, _ := kernel.Value.(Closure)
	l := &Launch{Name: syntax.Uncast(kernel.Expr)}
	config := call.Arg(catalog.LaunchConfig)
	if config != nil {
		rt.configure(call, l, config)
	} else {
		l.Grid, l.Block, l.Shared = rt.apiShape(call, catalog.Grid), rt.apiShape(call,
			catalog.Block), Arg{Value: constant(0)}
		shared := call.Arg(catalog.Shared)
		if shared != nil {
			l.Shared = *shared
		}
	}
	if call.API.Takes(catalog.KernelArgs) {
		l.Array = call.Arg(catalog.KernelArgs)
		l.Args = rt.indirectArgs(l.Array)
	} else {
		l.Args = call.Args[min(len(call.API.Params), len(call.Args)):]
	}
	if call.API == catalog.LaunchWrapper && closure.choice == nil {
		l.Name = closure.name
	}
	rt.start(call, l, closure)
}

func (rt *runtimeModel) apiShape(call *Call, role catalog.Role) Shape {
	i := call.API.Index(role)
	switch {
	case i >= len(call.Args):
		return shapeOf(call.Expr, rt.in.instance.TypeOf(nil), nil)
	case call.API.Param(i+1).Role == role && i+2 < len(call.Args):
		return shapeOf(call.Args[i].Expr, rt.in.instance.TypeOf(nil),
			dim3(call.Args[i].Value, call.Args[i+1].Value, call.Args[i+2].Value))
	}
	return rt.shapeOfArg(call.Args[i])
}

// pointerSize is the bytes in an address.
const pointerSize = 8

// indirectArgs reads an array of pointers to a kernel's arguments.
func (rt *runtimeModel) indirectArgs(array *Arg) []Arg {
	var args []Arg
	for array != nil {
		p, ok := rt.in.state.Load(array.Pointer.plus(poly.Const(int64(pointerSize * len(args))))).(Pointer)
		if !ok {
			break
		}
		v := rt.in.state.Load(p)
		args = append(args, Arg{
			Expr: array.Expr, Type: rt.in.instance.TypeOf(nil), Value: v, Pointer: rt.in.memory.pointer(v),
		})
	}
	return args
}

// start applies the effects of a launch on the host's state.
func (rt *runtimeModel) start(call *Call, l *Launch, kernel Closure) {
	call.Launch, l.in = l, rt.in
	rt.bind(call, kernel)
	rt.in.state.order.latest = call
	for i := range l.Args {
		arg := &l.Args[i]
		if closure, ok := arg.Value.(Closure); ok {
			rt.in.memory.escape(closure)
		}
		for p := range arg.Pointers {
			rt.use(&Use{Call: call, Arg: arg, Pointer: p, Bytes: poly.Unknown(), Write: !l.readsOnly(i)})
			rt.in.memory.forgetNumbers(p.Block)
		}
	}
	for _, b := range rt.in.heap.managed {
		rt.in.memory.forgetNumbers(b)
	}
}

// instantiate gives a launch its kernel, if that is known, and the instance that its arguments choose.
func (rt *runtimeModel) instantiate(l *Launch, kernel Closure) {
	if kernel.Func == nil || !kernel.Func.IsKernel() {
		return
	}
	kernel = overloadFor(kernel, l.Args)
	kernel.Func.Body()
	var types []*sema.Type
	for _, arg := range l.Args {
		types = append(types, cmp.Or(arg.passed, arg.Type))
	}
	l.Kernel, l.Instance = kernel.Func, kernel.site.Instantiate(kernel.Func, kernel.name, types)
	l.templateArgs = map[*sema.Object]Value{}
	for _, param := range l.Kernel.Decl.Template {
		o := rt.in.program.Object(param.Name)
		if o != nil && o.Kind == sema.ValueParam && l.Instance.Argument(o).IsKnown() {
			l.templateArgs[o] = rt.in.operators.constantValue(o, l.Instance)
		}
	}
}

// Template returns the value that the launch gives to a template parameter of its kernel, or nil.
func (l *Launch) Template(param *sema.Object) Value { return l.templateArgs[param] }

// Variable returns the address of a global variable. Its block is nil if the trace never names the variable.
func (l *Launch) Variable(o *sema.Object) Pointer { return Pointer{Block: l.in.heap.variables[o]} }

// readsOnly reports whether the kernel takes its i-th argument as a pointer to constants.
func (l *Launch) readsOnly(i int) bool {
	if l.Kernel == nil || i >= len(l.Kernel.Decl.Params) {
		return false
	}
	t := l.Kernel.Decl.Params[i].Type
	return t.Const && len(t.Derived) == 1
}

// takesReference reports whether a kernel of the name that x launches has a reference parameter. The host does not read
// what it binds to that.
func (rt *runtimeModel) takesReference(x *syntax.Call) bool {
	o := rt.in.instance.ObjectOf(x.Fun)
	isReference := func(param *syntax.Var) bool { return sema.IsReference(param.Type) }
	return o != nil && slices.ContainsFunc(o.Overloads, func(f *sema.Func) bool {
		return slices.ContainsFunc(f.Decl.Params, isReference)
	})
}
