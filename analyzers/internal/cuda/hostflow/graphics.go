package hostflow

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A GLChange is a call that replaces or deletes the storage of a GL buffer.
type GLChange struct {
	Buffer *Block
	// Name is the code that names the buffer.
	Name    syntax.Expr
	Deleted bool
}

// graphicsCall applies what a call does to registered resources.
func (in *interpreter) graphicsCall(call *Call) {
	if buffer := call.Arg(catalog.GLBuffer); buffer != nil {
		in.state.update(buffer.Pointer.Block, func(f *Facts) { f.Registration = call.Acquired })
	}
	if strings.Contains(call.Name, "EGL") { // its images need no mapping
		in.state.update(call.Acquired, func(f *Facts) { f.Mapped = Maybe })
	}
	if resource := call.Arg(catalog.Graphics); resource != nil && resource.Pointer.Block != nil {
		call.Graphics = []*Block{resource.Pointer.Block}
	}
	if list := call.Arg(catalog.GraphicsList); list != nil {
		in.mapResources(call, list)
	}
	if out := call.Arg(catalog.Mapped); out != nil {
		b := in.newBlock(Block{Size: poly.Unknown(), Origin: call.Expr, Acquirer: call})
		if strings.HasSuffix(call.Name, "Pointer") {
			b.Space = catalog.Device
		}
		if len(call.Graphics) > 0 {
			b.MappedFrom = call.Graphics[0]
		}
		in.output(call, out, Pointer{Block: b})
	}
}

func (in *interpreter) mapResources(call *Call, list *Arg) {
	const handleSize, most = 8, 16
	count, ok := call.Arg(catalog.Count).Int().Const()
	known := ok && count <= most && list.Pointer.Block != nil
	for i := int64(0); known && i < count; i++ {
		p := list.Pointer.plus(poly.Const(i * handleSize))
		v := in.state.Load(p)
		if object := addressed(list.Expr); v == nil && count == 1 {
			v = in.load(p, object)
		}
		b := in.pointer(v).Block
		known = b != nil && (b.Resource != nil || count == 1)
		if known {
			call.Graphics = append(call.Graphics, b)
		}
	}
	if !known { // any resource may be among them
		call.Graphics = nil
		in.escape(list.Pointer)
		for _, b := range in.acquired {
			in.state.update(b, func(f *Facts) { f.Mapped, f.Unmap = Maybe, nil })
		}
		in.runUnknown()
	}
	for _, b := range call.Graphics {
		in.state.update(b, func(f *Facts) {
			if call.API.Is(catalog.Unmaps) {
				f.Mapped, f.Unmap = No, call
			} else {
				f.Mapped, f.Unmap, f.Map = Yes, nil, call
			}
		})
	}
}

// glCall runs call if it is one of OpenGL's, which never touch CUDA's state.
func (in *interpreter) glCall(call *Call) bool {
	if !catalog.GLFunctions.Has(call.Name) {
		return false
	}
	if in.bindings == nil {
		in.bindings = in.newBlock(Block{Size: poly.Unknown(), foreign: true})
	}
	args := call.Args
	name := strings.TrimSuffix(strings.TrimSuffix(call.Name, "ARB"), "EXT")
	switch {
	case len(args) < 2:
	case catalog.GLCreates.Has(name) && args[0].Int().Is(1):
		in.output(call, &args[1], Pointer{Block: in.newGLBuffer(call.Expr, Yes)})
		return true
	case catalog.GLBinds.Has(name) && in.state.Named(args[0].Value) != "":
		binding := Pointer{Block: in.bindings}.member(in.state.Named(args[0].Value))
		in.state.setCells(in.bindings,
			withCell(in.state.cells(in.bindings), cell{field: binding.Field, value: args[1].Value}))
		return true
	case catalog.GLStoresBound.Has(name):
		bound := in.state.Load(Pointer{Block: in.bindings}.member(in.state.Named(args[0].Value)))
		in.changeGLBuffer(call, in.pointer(bound).Block, nil, false)
		return true
	case catalog.GLStoresNamed.Has(name):
		in.changeGLBuffer(call, args[0].Pointer.Block, args[0].Expr, false)
		return true
	case catalog.GLDeletes.Has(name) && args[0].Int().Is(1) && addressed(args[1].Expr) != nil:
		buffer := addressed(args[1].Expr)
		in.changeGLBuffer(call, in.pointer(in.load(args[1].Pointer, buffer)).Block, buffer, true)
		return true
	case catalog.GLBinds.Has(name) || catalog.GLOtherBinds.Has(name):
		in.forget(Pointer{Block: in.bindings})
	}
	call.Graphics = in.boundResources(name, args)
	for i := range args {
		in.applyRole(&Call{API: &catalog.Function{Library: catalog.Runtime()}}, &args[i], catalog.Param{})
	}
	return true
}

// boundResources returns the registered buffer that a GL call reads or writes through its binding.
func (in *interpreter) boundResources(name string, args []Arg) []*Block {
	target := "GL_ARRAY_BUFFER"
	switch {
	case catalog.GLReadsPixels.Has(name):
		target = "GL_PIXEL_UNPACK_BUFFER"
	case catalog.GLUsesTarget.Has(name) && len(args) > 0:
		target = in.state.Named(args[0].Value)
	case !catalog.GLReadsVertices.Has(name):
		return nil
	}
	bound := in.pointer(in.state.Load(Pointer{Block: in.bindings}.member(target)))
	if resource := in.state.Facts(bound.Block).Registration; resource != nil {
		return []*Block{resource}
	}
	return nil
}

// withCell returns cells with c in the place of any that it replaces.
func withCell(cells []cell, c cell) []cell {
	var result []cell
	for _, d := range cells {
		if !d.samePlace(c) {
			result = append(result, d)
		}
	}
	if c.value == nil {
		return result
	}
	return append(result, c)
}

func (in *interpreter) newGLBuffer(origin syntax.Node, created Fact) *Block {
	b := in.newBlock(Block{Size: poly.Unknown(), Origin: origin})
	in.state.update(b, func(f *Facts) { f.Created, f.Stored = created, No })
	in.glBuffers = append(in.glBuffers, b)
	return b
}

// changeGLBuffer notes that the storage of b, which is nil if it is not known, was replaced or deleted.
func (in *interpreter) changeGLBuffer(call *Call, b *Block, name syntax.Expr, deleted bool) {
	if b == nil || b.foreign {
		for _, other := range in.glBuffers {
			in.state.update(other, func(f *Facts) { f.Stored = agree(f.Stored, Yes) })
		}
	}
	if b == nil {
		return
	}
	call.GLChange = &GLChange{b, name, deleted}
	in.state.update(b, func(f *Facts) {
		f.Stored, f.Registration = Yes, nil
		if deleted {
			f.Created, f.Stored = No, No
		}
	})
}

// A Qt buffer is modelled as a struct with this one member.
const glNameMember = "(name)"

func isQtBuffer(t *sema.Type) bool {
	return t.Kind == sema.Opaque && catalog.QtBuffers.Has(t.Name)
}

func (in *interpreter) newQtBuffer(at syntax.Node) Value {
	return record{{field: "." + glNameMember, value: Pointer{Block: in.newGLBuffer(at, No)}}}
}

// qtMethod runs a method of the Qt buffer at p.
func (in *interpreter) qtMethod(call *Call, p Pointer, method string) Value {
	object := call.Receiver.Expr
	if object == nil {
		object = call.Args[0].Expr
	}
	p = p.member(glNameMember)
	b := in.pointer(in.load(p, object)).Block
	if b == nil {
		return nil
	}
	switch method {
	case "bufferId":
		return Pointer{Block: b}
	case "create":
		if in.state.Facts(b).Created == No { // an id that was read before stays 0
			in.store(p, Pointer{Block: in.newGLBuffer(call.Expr, Yes)}, nil)
		}
	case "bind":
		if in.bindings != nil {
			in.forget(Pointer{Block: in.bindings})
		}
	case "allocate", "destroy":
		in.changeGLBuffer(call, b, object, method == "destroy")
	}
	return nil
}
