package hostflow

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// apiCall applies a row of the table.
func (in *interpreter) apiCall(x *syntax.Call, api *catalog.Function) Value {
	if api.Is(catalog.Asserts) && len(x.Args) > 0 {
		forks := in.state.forks
		in.state, _ = in.branch(x.Args[0])
		in.state.forks = forks
		return nil
	}
	if failed := in.failedAlready(x); failed != nil {
		return Status{Calls: []*Call{failed}}
	}
	call := in.record(x, in.apiArguments(x, api))
	call.API = api
	if !in.state.reachable() || api.Is(catalog.NoReturn) {
		in.state = State{}
		return nil
	}
	call.Stream = in.streamOf(call.Arg(catalog.Stream))
	if api.Takes(catalog.Grid) || api.Takes(catalog.LaunchConfig) {
		in.apiLaunch(call)
	} else {
		in.orderCall(call)
		for arg, param := range call.Params {
			in.applyRole(call, arg, param)
		}
		in.graphicsCall(call)
	}
	if api.Is(catalog.Resets) {
		in.reset(call)
	}
	switch {
	case api.Returns != nil:
		call.Acquired = in.acquire(api.Returns, call.Bytes(), x, call)
		return Pointer{Block: call.Acquired}
	case api.Library != nil:
		return Status{Calls: []*Call{call}}
	case api.Is(catalog.Input):
		return in.unknown(x, Unknown{Source: Input})
	case api.Is(catalog.Clock):
		return in.unknown(x, Unknown{})
	}
	return nil
}

// reset ends what the device holds. It is sure of that only for what the runtime made on the one device in sight.
func (in *interpreter) reset(call *Call) {
	selected := 0
	for _, c := range in.trace.Calls {
		if c.API.Is(catalog.SelectsDevice) || c.Opaque {
			selected = c.Seq
		}
	}
	for _, b := range in.acquired {
		ends := call.API.Library == catalog.Runtime() && call.Iteration == nil && b.Acquirer != nil &&
			b.Acquirer.Seq > selected &&
			// A pool's memory outlives it.
			b.Acquirer.API.Library == catalog.Runtime() && b.Acquirer.Arg(catalog.Stream) == nil
		in.state.update(b, func(f *Facts) {
			f.escaped = f.escaped || b.Space != catalog.Host
			if ends && f.Life == Live {
				f.Life, f.Release, f.Use = Released, call, nil
			}
		})
	}
}

// failedAlready returns the call that x repeats, if a check macro evaluates its
// argument again to report its failure. The repeat is taken to fail in the same way.
func (in *interpreter) failedAlready(x *syntax.Call) *Call {
	if !in.state.failed || len(in.tested) == 0 {
		return nil
	}
	last := in.tested[len(in.tested)-1]
	a, b := &in.Unit.Tokens[x.First], &in.Unit.Tokens[last.Expr.First]
	if x != last.Expr && a.Has(token.InArgument) && a.Start == b.Start && a.File == b.File && a.Text == b.Text {
		return last
	}
	return nil
}

// apiArguments evaluates x's arguments. One that names a device symbol stands for its address.
func (in *interpreter) apiArguments(x *syntax.Call, api *catalog.Function) []Arg {
	statement := in.statement
	args := make([]Arg, len(x.Args))
	for i, expr := range x.Args {
		o := in.ObjectOf(expr)
		if api.Param(i).Space == catalog.Symbol && o.IsVariable() && o.Kind == sema.Global {
			args[i] = Arg{Expr: expr, Type: in.TypeOf(expr), Pointer: in.variable(o), Value: in.variable(o)}
			if args[i].Type.Kind != sema.Array {
				args[i].Type = sema.PointerTo(args[i].Type)
			}
		} else {
			args[i] = in.argument(expr, false)
		}
	}
	in.statement = statement
	return args
}

func (in *interpreter) applyRole(call *Call, arg *Arg, param catalog.Param) {
	switch param.Role {
	case catalog.New:
		call.Acquired = in.acquire(param.Resource, call.Bytes(), call.Expr, call)
		in.output(call, arg, Pointer{Block: call.Acquired})
	case catalog.Pitch:
		if call.Acquired != nil {
			pitch := in.unknown(addressed(arg.Expr), Unknown{interval: poly.AtLeast(1)})
			call.Acquired.Pitch = pitch.Symbol()
			if height := call.Arg(catalog.Height); height != nil {
				call.Acquired.Size = pitch.Mul(height.Int())
			}
			in.output(call, arg, pitch)
		}
	case catalog.Free:
		in.release(call, arg.Pointer)
	case catalog.Dst:
		in.overwrite(call, arg)
	case catalog.CopyParams:
		dst, _ := in.state.Member(arg.Pointer, "dstPtr", "ptr").(Pointer)
		in.forget(dst)
	case catalog.Pin:
		in.state.update(arg.Pointer.Block, func(f *Facts) { f.Locked, f.Pin = true, call })
	case catalog.Alias:
		var alias Value
		if len(call.Args) > 1 && call.Args[1].Space() == catalog.Pinned {
			alias = call.Args[1].Pointer
		}
		in.noteExposed(addressed(arg.Expr))
		in.store(arg.Pointer, alias, nil)
	case catalog.Lent:
		in.lendTo(cmp.Or(call.Acquired, call.Args[0].Pointer.Block), arg.Pointer.Block)
	case catalog.Keep:
		in.escapeArgs([]Arg{*arg})
	case catalog.Unlisted:
		if p, ok := arg.Value.(Pointer); ok {
			if object := addressed(arg.Expr); object != nil {
				in.noteExposed(object)
			}
			in.forget(p)
			if call.API.Library == nil && addressed(arg.Expr) != nil && in.TypeOf(addressed(arg.Expr)).IsInteger() {
				in.store(p, in.unknown(addressed(arg.Expr), Unknown{Source: Input}), nil) // scanf and its kin
			}
		}
	default:
	}
}

// lendTo notes that user needs b, and what b points to.
func (in *interpreter) lendTo(user, b *Block) {
	if b == nil {
		return
	}
	lend := func(f *Facts) { f.user, f.kept = user, f.kept || user == nil }
	for _, inner := range in.state.Stored(b) {
		in.state.update(inner.Block, lend)
	}
	if b.Resource != nil {
		in.state.update(b, lend)
	}
}

// output stores v through an argument that points to where a result goes.
func (in *interpreter) output(call *Call, arg *Arg, v Value) {
	object := addressed(arg.Expr)
	if arg.Type.Element().Name == "cudaPitchedPtr" {
		in.noteExposed(object)
		in.store(arg.Pointer, record{{field: ".ptr", value: v}}, call.Expr)
		return
	}
	in.noteStore(arg.Pointer, object, v, call.Expr)
	if p, ok := v.(Pointer); ok && object == nil {
		in.noteOutput(arg.Pointer, p.Block)
	}
	in.store(arg.Pointer, v, call.Expr)
}

// noteOutput records the owner of a block that a callee stored through a pointer to its caller's variable.
func (in *interpreter) noteOutput(to Pointer, b *Block) {
	if to.Block == nil || to.Block.Variable == nil {
		return
	}
	if o := to.Block.Variable; o.Func == in.trace.Func && to.Whole() && in.frame.Site() != nil {
		b.Owner, b.Given = o, in.frame.Site()
	}
}

func (in *interpreter) acquire(r *catalog.Resource, bytes poly.Poly, origin syntax.Node, call *Call) *Block {
	b := in.newBlock(Block{Space: r.Space, Size: bytes, Resource: r, Origin: origin, Acquirer: call})
	in.state.update(b, func(f *Facts) { f.Life, f.Mapped = Live, No })
	in.acquired = append(in.acquired, b)
	return b
}

func (in *interpreter) release(call *Call, p Pointer) {
	b := p.Block
	if b == nil {
		return
	}
	if b.Storage != nil {
		notes := in.notes(b.Storage)
		notes.Releases = append(notes.Releases, call)
	}
	if !p.Whole() {
		in.escape(p)
		return
	}
	in.state.update(b, func(f *Facts) { f.Life, f.Release, f.Use = Released, call, nil })
	in.forget(p)
}

// overwrite handles a copy or a fill of the memory at dst.
func (in *interpreter) overwrite(call *Call, dst *Arg) {
	if object := addressed(dst.Expr); object != nil {
		in.noteExposed(object)
	}
	if dst.Pointer.Block == nil {
		if src := call.Arg(catalog.Src); src != nil {
			in.forgetPointersIn(src.Pointer.Block)
		}
		return
	}
	in.forget(dst.Pointer)
	src := call.Arg(catalog.Src)
	if src == nil || src.Pointer.Block == nil {
		return
	}
	// A whole struct keeps its members, which matters when they are pointers.
	if members, ok := in.state.Load(src.Pointer).(record); ok && call.Bytes().Equal(in.sizeOf(src.Type.Element())) {
		in.store(dst.Pointer, members, nil)
		return
	}
	in.forgetPointersIn(src.Pointer.Block)
	// So does a whole array of pointers.
	if src.Pointer.Whole() && dst.Pointer.Whole() && call.Bytes().Equal(src.Pointer.Room()) {
		for _, c := range in.state.cells(src.Pointer.Block) {
			if _, ok := c.value.(Pointer); ok && c.field == "" {
				in.store(dst.Pointer.plus(c.offset), c.value, nil)
			}
		}
	}
}

// forgetPointersIn gives up on the pointers stored in b, which were copied to an unknown place.
func (in *interpreter) forgetPointersIn(b *Block) {
	if b != nil {
		for _, c := range in.state.cells(b) {
			in.loseTrack([]Value{c.value})
		}
	}
}
