package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// launchConfig evaluates the braced list that initialises a cudaLaunchConfig_t or its kin.
func (om *objectModel) launchConfig(layout *catalog.ConfigLayout, args []syntax.Expr) Value {
	names := layout.Members()
	values := map[string]Value{layout.Shared: constant(0), layout.Stream: constant(0)}
	for i, arg := range args {
		name := om.designator(arg)
		if name == "" && i < len(names) {
			name = names[i]
		}
		values[name] = om.configMember(arg)
	}
	if len(args) == 1 && om.designator(args[0]) == "" {
		if !IsNull(values[names[0]]) {
			return nil // it may be a copy of another
		}
		delete(values, names[0]) // {0} only clears the struct
	}
	var members record
	for _, name := range names {
		switch v := values[name].(type) {
		case nil:
		case record:
			for _, c := range v {
				members = append(members, cell{field: "." + name + c.field, value: c.value})
			}
		default:
			members = append(members, cell{field: "." + name, value: v})
		}
	}
	return members
}

func (om *objectModel) configMember(x syntax.Expr) Value {
	list, ok := x.(*syntax.List)
	if ok {
		return om.constructDim3(list.Elems)
	}
	return om.in.eval(x)
}

// designator returns the name in ".name = x" or ".name{...}", or "" if the element x of a list has none.
func (om *objectModel) designator(x syntax.Expr) string {
	tokens, at := om.in.program.Unit.Tokens, x.Tokens().First-1
	if tokens[at].Text == "=" {
		at--
	}
	if tokens[at-1].Text != "." {
		return ""
	}
	return tokens[at].Text
}

// configure gives a launch the shape, the shared memory and the stream that config points to.
func (rt *runtimeModel) configure(call *Call, l *Launch, config *Arg) {
	layout, integer := call.API.ConfigLayout(), rt.in.instance.TypeOf(&syntax.Literal{Text: "0"})
	load := func(name string) Value { return rt.in.state.Member(config.Pointer, name) }
	shape := func(names []string) Shape {
		if len(names) == 1 {
			return shapeOf(config.Expr, integer, load(names[0]))
		}
		return shapeOf(config.Expr, integer, dim3(load(names[0]), load(names[1]), load(names[2])))
	}
	member := func(name string) Arg {
		return Arg{Expr: config.Expr, Value: load(name), Pointer: rt.in.memory.pointer(load(name))}
	}
	l.Grid, l.Block, l.Shared = shape(layout.Grid), shape(layout.Block), member(layout.Shared)
	call.Stream = rt.streamOf(new(member(layout.Stream)))
}

// describeNode binds the launch that a node of a graph describes. It queues nothing, and the graph keeps the buffers,
// which its other nodes may fill.
func (rt *runtimeModel) describeNode(call *Call, node *Arg) {
	layout := call.API.ConfigLayout()
	kernel, _ := rt.in.state.Member(node.Pointer, layout.Kernel).(Closure)
	if kernel.Func == nil {
		return
	}
	l := &Launch{Name: kernel.name, in: rt.in}
	rt.configure(call, l, node)
	array := rt.in.memory.pointer(rt.in.state.Member(node.Pointer, layout.Args))
	l.Array = &Arg{Expr: node.Expr, Pointer: array}
	l.Args = rt.indirectArgs(l.Array)
	for _, arg := range l.Args {
		rt.in.memory.escape(arg.Value)
	}
	call.Launch, call.Stream, call.State = l, Stream{}, rt.in.state
	rt.bind(call, kernel)
}
