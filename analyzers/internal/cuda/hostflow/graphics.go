package hostflow

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A graphicsModel tracks OpenGL buffers, and the CUDA resources that they are registered as.
type graphicsModel struct {
	in      *interpreter
	buffers []*Block
	// bindings stands for the GL context's bound buffers, one member for each target.
	bindings *Block
}

// A GLChange is a call that replaces or deletes the storage of a GL buffer.
type GLChange struct {
	Buffer *Block
	// Name is the code that names the buffer.
	Name    syntax.Expr
	Deleted bool
}

// graphicsCall applies what a call does to registered resources.
func (gl *graphicsModel) graphicsCall(call *Call) {
	buffer := call.Arg(catalog.GLBuffer)
	if buffer != nil {
		gl.in.state.update(buffer.Pointer.Block, func(f *Facts) { f.Graphics.Registration = call.Acquired })
	}
	if strings.Contains(call.Name, "EGL") { // its images need no mapping
		gl.in.state.update(call.Acquired, func(f *Facts) { f.Graphics.Mapped = Maybe })
	}
	resource := call.Arg(catalog.Graphics)
	if resource != nil && resource.Pointer.Block != nil {
		call.Graphics = []*Block{resource.Pointer.Block}
	}
	list := call.Arg(catalog.GraphicsList)
	if list != nil {
		gl.mapResources(call, list)
	}
	out := call.Arg(catalog.Mapped)
	if out != nil {
		b := gl.in.memory.newBlock(Block{Size: poly.Unknown(), Origin: call.Expr, Acquirer: call})
		if strings.HasSuffix(call.Name, "Pointer") {
			b.Space = catalog.Device
		}
		if len(call.Graphics) > 0 {
			b.MappedFrom = call.Graphics[0]
		}
		gl.in.runtime.output(call, out, Pointer{Block: b})
	}
}

func (gl *graphicsModel) mapResources(call *Call, list *Arg) {
	const handleSize, most = 8, 16
	count, ok := call.Arg(catalog.Count).Int().Const()
	known := ok && count <= most && list.Pointer.Block != nil
	for i := int64(0); known && i < count; i++ {
		p := list.Pointer.plus(poly.Const(i * handleSize))
		v := gl.in.state.Load(p)
		object := syntax.Addressed(list.Expr)
		if v == nil && count == 1 {
			v = gl.in.memory.load(p, object)
		}
		b := gl.in.memory.pointer(v).Block
		known = b != nil && (b.Resource != nil || count == 1)
		if known {
			call.Graphics = append(call.Graphics, b)
		}
	}
	if !known { // any resource may be among them
		call.Graphics = nil
		gl.in.memory.escape(list.Pointer)
		for _, b := range gl.in.acquired {
			gl.in.state.update(b, func(f *Facts) { f.Graphics.Mapped, f.Graphics.Unmap = Maybe, nil })
		}
		gl.in.runUnknown()
	}
	for _, b := range call.Graphics {
		gl.in.state.update(b, func(f *Facts) {
			if call.API.Is(catalog.Unmaps) {
				f.Graphics.Mapped, f.Graphics.Unmap = No, call
			} else {
				f.Graphics.Mapped, f.Graphics.Unmap, f.Graphics.Map = Yes, nil, call
			}
		})
	}
}

// glCall runs call if it is one of OpenGL's, which never touch CUDA's state.
func (gl *graphicsModel) glCall(call *Call) bool {
	if !catalog.GLFunctions.Has(call.Name) {
		return false
	}
	if gl.bindings == nil {
		gl.bindings = gl.in.memory.newBlock(Block{Size: poly.Unknown(), foreign: true})
	}
	args := call.Args
	name := strings.TrimSuffix(strings.TrimSuffix(call.Name, "ARB"), "EXT")
	switch {
	case len(args) < 2:
	case catalog.GLCreates.Has(name) && args[0].Int().Is(1):
		gl.in.runtime.output(call, &args[1], Pointer{Block: gl.newGLBuffer(call.Expr, Yes)})
		return true
	case catalog.GLBinds.Has(name) && gl.in.state.Named(args[0].Value) != "":
		binding := Pointer{Block: gl.bindings}.member(gl.in.state.Named(args[0].Value))
		gl.in.state.setCells(gl.bindings,
			withCell(gl.in.state.cells(gl.bindings), cell{field: binding.Field, value: args[1].Value}))
		return true
	case catalog.GLStoresBound.Has(name):
		bound := gl.in.state.Load(Pointer{Block: gl.bindings}.member(gl.in.state.Named(args[0].Value)))
		gl.changeGLBuffer(call, gl.in.memory.pointer(bound).Block, nil, false)
		return true
	case catalog.GLStoresNamed.Has(name):
		gl.changeGLBuffer(call, args[0].Pointer.Block, args[0].Expr, false)
		return true
	case catalog.GLDeletes.Has(name) && args[0].Int().Is(1) && syntax.Addressed(args[1].Expr) != nil:
		buffer := syntax.Addressed(args[1].Expr)
		gl.changeGLBuffer(call, gl.in.memory.pointer(gl.in.memory.load(args[1].Pointer, buffer)).Block, buffer, true)
		return true
	case catalog.GLBinds.Has(name) || catalog.GLOtherBinds.Has(name):
		gl.in.memory.forget(Pointer{Block: gl.bindings})
	}
	call.Graphics = gl.boundResources(name, args)
	for i := range args {
		gl.in.runtime.applyRole(&Call{API: &catalog.Function{Library: catalog.Runtime()}}, &args[i], catalog.Param{})
	}
	return true
}

// boundResources returns the registered buffer that a GL call reads or writes through its binding.
func (gl *graphicsModel) boundResources(name string, args []Arg) []*Block {
	target := "GL_ARRAY_BUFFER"
	switch {
	case catalog.GLReadsPixels.Has(name):
		target = "GL_PIXEL_UNPACK_BUFFER"
	case catalog.GLUsesTarget.Has(name) && len(args) > 0:
		target = gl.in.state.Named(args[0].Value)
	case !catalog.GLReadsVertices.Has(name):
		return nil
	}
	bound := gl.in.memory.pointer(gl.in.state.Load(Pointer{Block: gl.bindings}.member(target)))
	resource := gl.in.state.Facts(bound.Block).Graphics.Registration
	if resource != nil {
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

func (gl *graphicsModel) newGLBuffer(origin syntax.Node, created Fact) *Block {
	b := gl.in.memory.newBlock(Block{Size: poly.Unknown(), Origin: origin})
	gl.in.state.update(b, func(f *Facts) { f.Graphics.Created, f.Graphics.Stored = created, No })
	gl.buffers = append(gl.buffers, b)
	return b
}

// changeGLBuffer notes that the storage of b, which is nil if it is not known, was replaced or deleted.
func (gl *graphicsModel) changeGLBuffer(call *Call, b *Block, name syntax.Expr, deleted bool) {
	if b == nil || b.foreign {
		for _, other := range gl.buffers {
			gl.in.state.update(other, func(f *Facts) { f.Graphics.Stored = agree(f.Graphics.Stored, Yes) })
		}
	}
	if b == nil {
		return
	}
	call.GLChange = &GLChange{b, name, deleted}
	gl.in.state.update(b, func(f *Facts) {
		f.Graphics.Stored, f.Graphics.Registration = Yes, nil
		if deleted {
			f.Graphics.Created, f.Graphics.Stored = No, No
		}
	})
}

// A Qt buffer is modelled as a struct with this one member.
const glNameMember = "(name)"

func isQtBuffer(t *sema.Type) bool {
	return t.Kind == sema.Opaque && catalog.QtBuffers.Has(t.Name)
}

func (gl *graphicsModel) newQtBuffer(at syntax.Node) Value {
	return record{{field: "." + glNameMember, value: Pointer{Block: gl.newGLBuffer(at, No)}}}
}

// qtMethod runs a method of the Qt buffer at p.
func (gl *graphicsModel) qtMethod(call *Call, p Pointer, method string) Value {
	object := call.Receiver.Expr
	if object == nil {
		object = call.Args[0].Expr
	}
	p = p.member(glNameMember)
	b := gl.in.memory.pointer(gl.in.memory.load(p, object)).Block
	if b == nil {
		return nil
	}
	switch method {
	case "bufferId":
		return Pointer{Block: b}
	case "create":
		if gl.in.state.Facts(b).Graphics.Created == No { // an id that was read before stays 0
			gl.in.memory.store(p, Pointer{Block: gl.newGLBuffer(call.Expr, Yes)}, nil)
		}
	case "bind":
		if gl.bindings != nil {
			gl.in.memory.forget(Pointer{Block: gl.bindings})
		}
	case "allocate", "destroy":
		gl.changeGLBuffer(call, b, object, method == "destroy")
	}
	return nil
}
