package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A closure is a function or a lambda as a value.
type closure struct {
	fn *sema.Func
	// copies holds the variables that a lambda has captured by value, or has declared in its list of captures.
	copies map[*sema.Object]place
}

func (m *machine) closureValue(c *closure) value {
	return value{term: m.terms.True, typ: unknownType, closure: c}
}

// capture evaluates a lambda expression.
func (il *inliner) capture(x *syntax.Lambda) value {
	c := &closure{fn: il.m.file.Lambda(x), copies: map[*sema.Object]place{}}
	if c.fn == nil {
		return il.m.memory.unknown(unknownType)
	}
	for _, v := range x.Captures {
		il.m.scope.declare(v)
		o := il.m.file.Object(v.Name)
		c.copies[o] = il.m.variables[o]
	}
	if !x.ByValue {
		return il.m.closureValue(c)
	}
	il.m.reader.bodyOf(c.fn)
	for _, o := range c.fn.Captured {
		p := il.m.variables[o]
		if x.Copies(o.Name) && p.cell != nil && len(p.cell.order) == 0 && p.typ.Kind != sema.Array {
			c.copies[o] = place{cell: newCell(il.m.guard, il.m.memory.load(p)), typ: p.typ}
		}
	}
	return il.m.closureValue(c)
}

// hostLambda returns the value of a lambda that the launch passes, with the copies that it holds.
func (ib *inputBinder) hostLambda(lambda *hostflow.DeviceLambda) value {
	c := &closure{fn: lambda.Func, copies: map[*sema.Object]place{}}
	ib.sites[lambda.Func] = lambda.Instance
	for i := range lambda.Captures {
		o, arg := lambda.Captures[i].Variable, &lambda.Captures[i].Arg
		name := o.Name
		for ib.arguments[name] != nil && !ib.arguments[name].IsSame(arg) {
			name += "'" // the kernel has another input of that name
		}
		v := ib.input(name, o, lambda.Instance.ObjectType(o).Decay(), arg)
		c.copies[o] = place{cell: newCell(ib.m.terms.True, v), typ: v.typ}
	}
	return ib.m.closureValue(c)
}

// callClosure runs c with its own copies in the place of the variables.
func (il *inliner) callClosure(c *closure, args []place, x *syntax.Call) place {
	exchange := func() {
		for o, p := range c.copies {
			c.copies[o], il.m.variables[o] = il.m.variables[o], p
		}
	}
	exchange()
	defer exchange()
	return il.inline(c.fn, il.m.frame.this, args, x.Fun, x)
}

// escapeClosure records that code which is not followed may run c, and so change the variables that c assigns.
func (il *inliner) escapeClosure(c *closure) {
	body := il.m.reader.bodyOf(c.fn)
	if c.fn.Outer == nil || body == nil {
		return
	}
	for _, o := range il.m.instance.Assigned(body) {
		_, isCopy := c.copies[o]
		p := il.m.variables[o]
		if p.cell != nil && !isCopy {
			il.m.memory.havoc(p.cell, term.Exchanged)
		}
	}
}

// function returns the value of a function's name, if it names one plain function with a body.
func (sc *scope) function(o *sema.Object) value {
	if len(o.Overloads) != 1 {
		return sc.m.memory.unknown(unknownType)
	}
	f := o.Overloads[0]
	if !f.Decl.HasBody() || f.Record != nil || len(f.Decl.Template) > 0 {
		return sc.m.memory.unknown(unknownType)
	}
	return sc.m.closureValue(&closure{fn: f})
}
