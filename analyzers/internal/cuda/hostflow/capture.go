package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A DeviceLambda is a lambda that the host makes for a kernel to call.
type DeviceLambda struct {
	Func *sema.Func
	// Instance is that of the host function around it.
	Instance *sema.Instance
	Captures []Capture
}

// A Capture is the copy that a lambda takes of a variable.
type Capture struct {
	Variable *sema.Object
	Arg
}

// DeviceLambda returns the lambda that the argument is, or nil.
func (a *Arg) DeviceLambda() *DeviceLambda {
	closure, _ := a.Value.(Closure)
	return closure.device
}

// IsSame reports whether two arguments are known to have one value.
func (a *Arg) IsSame(other *Arg) bool { return sameValue(a.Value, other.Value) }

// deviceLambda copies the variables that f captures. It returns nil unless f can run on the device.
func (in *interpreter) deviceLambda(f *sema.Func) *DeviceLambda {
	if !f.Specs.Has(syntax.Device) {
		return nil
	}
	lambda := &DeviceLambda{Func: f, Instance: in.instance}
	for _, o := range f.Captured {
		i := slices.IndexFunc(f.Nodes(), func(n syntax.Node) bool {
			name, _ := n.(*syntax.Name)
			return name != nil && in.program.Object(name) == o
		})
		if i >= 0 {
			copied := in.inliner.argument(f.Nodes()[i].(syntax.Expr), false)
			lambda.Captures = append(lambda.Captures, Capture{o, copied})
		}
	}
	return lambda
}

// escapeCaptures lets the variables that c captures escape or, if it holds copies for the device, only those.
func (mem *memoryModel) escapeCaptures(c Closure) {
	if c.device == nil {
		for _, o := range c.Func.Captured {
			mem.escape(mem.variable(o))
		}
		return
	}
	for _, copied := range c.device.Captures {
		mem.escape(copied.Value)
	}
}
