package hostflow

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A runtimeModel applies what the catalog says of a CUDA call, and orders the work on streams.
type runtimeModel struct{ in *interpreter }

// apiCall applies a row of the table.
func (rt *runtimeModel) apiCall(x *syntax.Call, api *catalog.Function) Value {
	if api.Is(catalog.Asserts) && len(x.Args) > 0 {
		forks := rt.in.state.forks
		rt.in.state, _ = rt.in.conditions.branch(x.Args[0])
		rt.in.state.forks = forks
		return nil
	}
	failed := rt.failedAlready(x)
	if failed != nil {
		return Status{Calls: []*Call{failed}}
	}
	call := rt.in.inliner.record(x, rt.apiArguments(x, api))
	call.API = api
	if !rt.in.state.reachable() || api.Is(catalog.NoReturn) {
		rt.in.state = State{}
		return nil
	}
	call.Stream = rt.streamOf(call.Arg(catalog.Stream))
	if api.Takes(catalog.Grid) || api.Takes(catalog.LaunchConfig) {
		rt.apiLaunch(call)
	} else {
		rt.orderCall(call)
		for arg, param := range call.Params {
			rt.applyRole(call, arg, param)
		}
		rt.in.graphics.graphicsCall(call)
	}
	if api.Is(catalog.Resets) {
		rt.reset(call)
	}
	switch {
	case api.Returns != nil:
		call.Acquired = rt.acquire(api.Returns, call.Bytes(), x, call)
		return Pointer{Block: call.Acquired}
	case api.Library != nil:
		return Status{Calls: []*Call{call}}
	case api.Is(catalog.Input):
		return rt.in.unknown(x, Unknown{Source: Input})
	case api.Is(catalog.Clock):
		return rt.in.unknown(x, Unknown{})
	}
	return nil
}

// reset ends what the device holds. That is certain only for what the runtime API made, with one device in use.
func (rt *runtimeModel) reset(call *Call) {
	selected := 0
	for _, c := range rt.in.trace.Calls {
		if c.API.Is(catalog.SelectsDevice) || c.Opaque {
			selected = c.Seq
		}
	}
	for _, b := range rt.in.acquired {
		ends := call.API.Library == catalog.Runtime() && call.Iteration == nil && endsWithContext(b) &&
			b.Acquirer.Seq > selected
		rt.in.state.update(b, func(f *Facts) {
			f.escaped = f.escaped || b.Space != catalog.Host
			if ends && f.Life == Live {
				f.Life, f.Release, f.Use = Released, call, nil
			}
		})
	}
}

// endsWithContext reports whether b lies in the runtime's context. A pool's memory outlives that.
func endsWithContext(b *Block) bool {
	return b.Acquirer != nil && b.Acquirer.Arg(catalog.Stream) == nil &&
		(b.Acquirer.API.Library == catalog.Runtime() || b.Resource.IsDeviceHandle())
}

// failedAlready returns the call that x repeats, if a check macro evaluates its
// argument again to report its failure. The repeat is taken to fail in the same way.
func (rt *runtimeModel) failedAlready(x *syntax.Call) *Call {
	if !rt.in.state.failed || len(rt.in.tested) == 0 {
		return nil
	}
	last := rt.in.tested[len(rt.in.tested)-1]
	a, b := &rt.in.program.Unit.Tokens[x.First], &rt.in.program.Unit.Tokens[last.Expr.First]
	if x != last.Expr && a.Has(token.InArgument) && a.Start == b.Start && a.File == b.File && a.Text == b.Text {
		return last
	}
	return nil
}

// apiArguments evaluates x's arguments. One that names a device symbol stands for its address.
func (rt *runtimeModel) apiArguments(x *syntax.Call, api *catalog.Function) []Arg {
	statement := rt.in.statement
	args := make([]Arg, len(x.Args))
	for i, expr := range x.Args {
		o := rt.in.instance.ObjectOf(expr)
		if api.Param(i).Space == catalog.Symbol && o.IsVariable() && o.Kind == sema.Global {
			args[i] = Arg{
				Expr: expr, Type: rt.in.instance.TypeOf(expr), Pointer: rt.in.memory.variable(o),
				Value: rt.in.memory.variable(o),
			}
			if args[i].Type.Kind != sema.Array {
				args[i].Type = sema.PointerTo(args[i].Type)
			}
		} else {
			// A reference may stand for a device variable, which is then named and not read.
			isSymbol := api.Param(i).Space == catalog.Symbol && o.IsVariable() && o.IsReference()
			args[i] = rt.in.inliner.argument(expr, isSymbol)
		}
	}
	rt.in.statement = statement
	last := len(args) - 1
	if api.Takes(catalog.LaunchConfig) && last >= 0 {
		pack, ok := rt.in.inliner.expansion(x.Args[last])
		if ok {
			return append(args[:last], pack...)
		}
	}
	return args
}

func (rt *runtimeModel) applyRole(call *Call, arg *Arg, param catalog.Param) {
	switch param.Role {
	case catalog.New:
		call.Acquired = rt.acquire(param.Resource, call.Bytes(), call.Expr, call)
		rt.output(call, arg, Pointer{Block: call.Acquired})
	case catalog.Pitch:
		if call.Acquired != nil {
			pitch := rt.in.unknown(syntax.Addressed(arg.Expr), Unknown{interval: poly.AtLeast(1)})
			call.Acquired.Pitch = pitch.Symbol()
			height := call.Arg(catalog.Height)
			if height != nil {
				call.Acquired.Size = pitch.Mul(height.Int())
			}
			rt.output(call, arg, pitch)
		}
	case catalog.Free:
		rt.release(call, arg.Pointer)
	case catalog.Dst:
		rt.overwrite(call, arg)
	case catalog.CopyParams:
		dst, _ := rt.in.state.Member(arg.Pointer, "dstPtr", "ptr").(Pointer)
		rt.in.memory.forget(dst)
	case catalog.KernelNode:
		rt.describeNode(call, arg)
	case catalog.Pin:
		rt.in.state.update(arg.Pointer.Block, func(f *Facts) { f.Locked, f.Pin = true, call })
	case catalog.Alias:
		var alias Value
		if len(call.Args) > 1 && call.Args[1].Space() == catalog.Pinned {
			alias = call.Args[1].Pointer
		}
		rt.in.memory.noteExposed(syntax.Addressed(arg.Expr))
		rt.in.memory.store(arg.Pointer, alias, nil)
	case catalog.Lent:
		rt.lendTo(cmp.Or(call.Acquired, call.Args[0].Pointer.Block), arg.Pointer.Block)
	case catalog.Keep:
		rt.in.inliner.escapeArgs([]Arg{*arg})
	case catalog.Unlisted:
		if p, ok := arg.Value.(Pointer); ok {
			object := syntax.Addressed(arg.Expr)
			if object != nil {
				rt.in.memory.noteExposed(object)
			}
			rt.in.memory.forget(p)
			if call.API.Library == nil && object != nil && rt.in.instance.TypeOf(object).IsInteger() {
				// Scanf and its kin.
				rt.in.memory.store(p, rt.in.unknown(object, Unknown{Source: Input}), nil)
			}
		}
	default:
	}
}

// lendTo notes that user needs b, and what b points to.
func (rt *runtimeModel) lendTo(user, b *Block) {
	if b == nil {
		return
	}
	lend := func(f *Facts) { f.user, f.kept = user, f.kept || user == nil }
	for _, inner := range rt.in.state.Stored(b) {
		rt.in.state.update(inner.Block, lend)
	}
	if b.Resource != nil {
		rt.in.state.update(b, lend)
	}
}

// output stores v through an argument that points to where a result goes.
func (rt *runtimeModel) output(call *Call, arg *Arg, v Value) {
	object := syntax.Addressed(arg.Expr)
	if arg.Type.Element().Name == "cudaPitchedPtr" {
		rt.in.memory.noteExposed(object)
		rt.in.memory.store(arg.Pointer, record{{field: ".ptr", value: v}}, call.Expr)
		return
	}
	rt.in.memory.noteStore(arg.Pointer, object, v, call.Expr)
	if p, ok := v.(Pointer); ok && object == nil {
		rt.noteOutput(arg.Pointer, p.Block)
	}
	rt.in.memory.store(arg.Pointer, v, call.Expr)
}

// noteOutput records the owner of a block that a callee stored through a pointer to its caller's variable.
func (rt *runtimeModel) noteOutput(to Pointer, b *Block) {
	if to.Block == nil || to.Block.Variable == nil {
		return
	}
	if o := to.Block.Variable; o.Func == rt.in.trace.Func && to.Whole() && rt.in.frame.Site() != nil {
		b.Owner, b.Given = o, rt.in.frame.Site()
	}
}

func (rt *runtimeModel) acquire(r *catalog.Resource, bytes poly.Poly, origin syntax.Node, call *Call) *Block {
	b := rt.in.memory.newBlock(Block{Space: r.Space, Size: bytes, Resource: r, Origin: origin, Acquirer: call})
	rt.in.state.update(b, func(f *Facts) { f.Life, f.Graphics.Mapped, f.Binding = Live, No, call })
	rt.in.acquired = append(rt.in.acquired, b)
	return b
}

func (rt *runtimeModel) release(call *Call, p Pointer) {
	b := p.Block
	if b == nil {
		return
	}
	if b.Storage != nil {
		notes := rt.in.notes(b.Storage)
		notes.Releases = append(notes.Releases, call)
	}
	if !p.Whole() {
		rt.in.memory.escape(p)
		return
	}
	rt.in.state.update(b, func(f *Facts) { f.Life, f.Release, f.Use = Released, call, nil })
	rt.in.memory.forget(p)
}

// overwrite handles a copy or a fill of the memory at dst.
func (rt *runtimeModel) overwrite(call *Call, dst *Arg) {
	object := syntax.Addressed(dst.Expr)
	if object != nil {
		rt.in.memory.noteExposed(object)
	}
	if dst.Pointer.Block == nil {
		src := call.Arg(catalog.Src)
		if src != nil {
			rt.forgetPointersIn(src.Pointer.Block)
		}
		return
	}
	rt.in.memory.forget(dst.Pointer)
	src := call.Arg(catalog.Src)
	if src == nil || src.Pointer.Block == nil {
		return
	}
	if call.IsCUDA() && object != nil && dst.Space() == catalog.Host && dst.Type.Element().Kind == sema.Integer &&
		dst.Pointer.Whole() && call.Bytes().Equal(dst.Pointer.Room()) {
		// A number from the device depends on the data, as a count of matches does.
		rt.in.memory.store(dst.Pointer, rt.in.unknown(object, Unknown{Source: Input}), nil)
		return
	}
	// A whole struct keeps its members, which matters when they are pointers.
	members, ok := rt.in.state.Load(src.Pointer).(record)
	if ok && call.Bytes().Equal(rt.in.operators.sizeOf(src.Type.Element())) {
		rt.in.memory.store(dst.Pointer, members, nil)
		return
	}
	rt.forgetPointersIn(src.Pointer.Block)
	// So does a whole array of pointers.
	if src.Pointer.Whole() && dst.Pointer.Whole() && call.Bytes().Equal(src.Pointer.Room()) {
		for _, c := range rt.in.state.cells(src.Pointer.Block) {
			if _, ok := c.value.(Pointer); ok && c.field == "" {
				rt.in.memory.store(dst.Pointer.plus(c.offset), c.value, nil)
			}
		}
	}
}

// forgetPointersIn gives up on the pointers stored in b, which were copied to an unknown place.
func (rt *runtimeModel) forgetPointersIn(b *Block) {
	if b != nil {
		for _, c := range rt.in.state.cells(b) {
			rt.in.memory.loseTrack([]Value{c.value})
		}
	}
}
