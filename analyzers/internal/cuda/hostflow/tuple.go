package hostflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file follows numbers, such as a grid and a block, through pairs, tuples, vectors and structured bindings.

// numbers evaluates the parts of a pair, a tuple or a vector of type t. It keeps the numbers, and lets all else escape.
func (om *objectModel) numbers(t *sema.Type, args []syntax.Expr) Value {
	var numbers record
	for i, arg := range args {
		v := om.in.eval(arg)
		om.in.memory.escape(v)
		name, _ := t.Part(i)
		numbers = append(numbers, membersAt("."+cmp.Or(name, sema.TupleElement(i)), v)...)
	}
	numbers = slices.DeleteFunc(numbers, func(c cell) bool { return !number(c.value).Known() })
	if len(numbers) == 0 {
		return nil
	}
	return numbers
}

// membersAt returns the cells of a struct whose member at path holds v.
func membersAt(path string, v Value) (members record) {
	parts, isRecord := v.(record)
	if !isRecord && v != nil {
		parts = record{{value: v}}
	}
	for _, part := range parts {
		part.field = path + part.field
		members = append(members, part)
	}
	return members
}

// numbersIn returns the number, or the struct of numbers, that whole holds in a member. It may be nil.
func numbersIn(whole Value, member string) Value {
	cells, _ := whole.(record)
	var numbers record
	for _, c := range cells {
		rest, isInside := strings.CutPrefix(c.field, "."+member)
		switch {
		case !isInside || !number(c.value).Known() || !c.offset.Is(0):
		case rest == "":
			return c.value
		case rest[0] == '.':
			numbers = append(numbers, cell{field: rest, value: c.value})
		}
	}
	if numbers == nil {
		return nil
	}
	return numbers
}

// bind runs the structured binding of names to the parts of whole.
func (sr *statements) bind(whole *syntax.Var, names []*syntax.Var) {
	init := unwrap(whole.Init)
	v := sr.in.eval(init)
	sr.in.memory.escape(v)
	if _, isTemporary := init.(*syntax.Call); sema.IsReference(whole.Type) && !isTemporary {
		v = nil // either side may change the other
	}
	for i, name := range names {
		member, _ := sr.in.instance.TypeOf(init).Part(i)
		o := sr.in.program.Object(name.Name)
		if o != nil {
			sr.in.memory.store(sr.renew(o, name), numbersIn(v, cmp.Or(member, sema.TupleElement(i))), name)
		}
	}
}

// assignTied runs "std::tie(a, b) = y", and reports whether x is of that form.
func (in *interpreter) assignTied(x *syntax.Assign) bool {
	tie, _ := x.X.(*syntax.Call)
	if tie == nil || tie.Ident() != "tie" || tie.Callee() == nil || in.program.Object(tie.Callee()) != nil {
		return false
	}
	v := in.eval(x.Y)
	in.memory.escape(v)
	for i, arg := range tie.Args {
		part := in.operators.convert(numbersIn(v, sema.TupleElement(i)), in.instance.TypeOf(arg))
		if isSize(in.instance.TypeOf(arg)) {
			in.write(in.place(arg), arg, part, x)
		} else {
			in.inliner.escapeArgs([]Arg{in.inliner.argument(arg, true)})
		}
	}
	return true
}
