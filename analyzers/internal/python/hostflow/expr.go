package hostflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// eval runs x, which may be nil.
func (in *interpreter) eval(x syntax.Expr) value {
	if in.trace.Truncated {
		return nil
	}
	v := in.valueOf(x)
	in.spend(1 + sizeOf(v)/valuesPerExpression)
	return v
}

func (in *interpreter) valueOf(x syntax.Expr) value {
	switch x := x.(type) {
	case nil, *syntax.Literal:
	case *syntax.Func:
		if len(x.Body) > 0 {
			return in.closure(in.FuncAt(x.Body[0]))
		}
	case *syntax.Slice:
		bounds := tuple{in.eval(x.Low), in.eval(x.High), in.eval(x.Step)}
		if areAllOnGPU(bounds) {
			in.read(x, bounds)
		} else {
			in.mayRead(x, bounds)
		}
	case *syntax.Dict:
		made := &dictionary{}
		for i, key := range x.Keys {
			text, isWhole := in.Text(key)
			if !isWhole {
				text = fmt.Sprint("#", i)
			}
			made.keys = append(made.keys, text)
			in.variables[variable{made, text}] = in.eval(x.Values[i])
		}
		return made
	case *syntax.Comprehension:
		return in.comprehension(x)
	case *syntax.Paren:
		return in.eval(x.X)
	case *syntax.Name:
		return in.load(x)
	case *syntax.Attribute:
		return in.attribute(x)
	case *syntax.Subscript:
		return in.subscript(x)
	case *syntax.Call:
		return in.call(x)
	case *syntax.String:
		syntax.Children(x, func(field syntax.Node) { in.read(field, in.eval(field)) })
		return in.device(x)
	case *syntax.Sequence:
		return in.evalAll(x.Elems)
	case *syntax.Binary:
		return in.binary(x)
	case *syntax.Compare:
		switch operands := in.evalAll(x.Operands); {
		case strings.HasSuffix(x.Ops[0], "in") || slices.ContainsFunc(operands, isList):
			in.mayRead(x, operands)
		case !strings.HasPrefix(x.Ops[0], "is"):
			mask, _ := in.compute(x, operands...).(*Array)
			if mask != nil {
				mask.isMask = true
				return mask
			}
		}
	case *syntax.Unary:
		return in.unary(x)
	case *syntax.Choice:
		in.test(x.Cond)
		if in.IsAlwaysTrue(x.Cond) {
			return in.eval(x.Then)
		}
		in.perhaps(x)
	default:
		in.perhaps(x)
	}
	return nil
}

func (in *interpreter) evalAll(list []syntax.Expr) (values tuple) {
	for _, x := range list {
		values = append(values, in.eval(x))
	}
	return values
}

// comprehension runs one with a single loop and no test as that loop.
func (in *interpreter) comprehension(x *syntax.Comprehension) value {
	if len(x.Loops) != 1 || x.Conds != nil {
		in.perhaps(x)
		return nil
	}
	var elems tuple
	in.loop(x.Loops[0], func() {
		in.mayRead(x, in.eval(x.Key))
		elems = append(elems, in.eval(x.Elem))
	})
	in.assign(x.Loops[0].Target, nil, nil)
	if x.Key != nil {
		return &dictionary{values: elems}
	}
	return elems
}

// perhaps runs the parts of x, of which any may be skipped. What they give is no longer followed.
func (in *interpreter) perhaps(x syntax.Expr) {
	outer := in.block
	in.block = &Block{Outer: outer}
	syntax.Children(x, func(part syntax.Node) { in.mayRead(x, in.eval(part)) })
	in.block = outer
}

func (in *interpreter) unary(x *syntax.Unary) value {
	if x.Op == "not" {
		in.test(x.X)
		return nil
	}
	v := in.eval(x.X)
	switch {
	case x.Op == "-" || x.Op == "+" || x.Op == "~":
		return in.compute(x, v)
	case x.Op == "yield" && in.frame.yield != nil:
		in.frame.yield()
	default:
		in.unknown(x, v)
	}
	return nil
}

func (in *interpreter) binary(x *syntax.Binary) value {
	switch x.Op {
	case "and", "or":
		in.perhaps(x)
		return nil
	case ":=":
		v := in.eval(x.Y)
		in.assign(x.X, v, nil)
		return v
	}
	a, b := in.eval(x.X), in.eval(x.Y)
	until, _ := a.(*Event)
	since, _ := b.(*Event)
	if x.Op == "-" && until != nil && since != nil {
		in.emit(Event{Kind: Interval, Node: x, Since: since, Until: until})
		return nil
	}
	if _, formats := x.X.(*syntax.String); formats {
		in.read(x, b)
		return nil
	}
	if isList(a) || isList(b) {
		return nil
	}
	if x.Op == "@" {
		a, b = asTensor(a), asTensor(b)
	}
	return in.compute(x, a, b)
}

// compute runs an operation on some values, of which any may be arrays.
func (in *interpreter) compute(n syntax.Node, values ...value) value {
	arrays := arraysIn(values...)
	i := slices.IndexFunc(arrays, (*Array).isOnGPU)
	switch {
	case i >= 0:
		return in.queue(Event{Node: n, Reads: arrays}, &Array{Place: OnGPU, Library: arrays[i].Library})
	case len(arrays) > 0:
		in.emit(Event{Kind: Touch, Node: n, Reads: arrays})
	case slices.ContainsFunc(values, isOpaque):
		return in.unseenWork(n)
	}
	return nil
}

// test runs a condition. That of a list or a dictionary asks only for its length.
func (in *interpreter) test(x syntax.Expr) {
	v := in.eval(x)
	_, isDictionary := v.(*dictionary)
	if !isList(v) && !isDictionary {
		in.read(x, v)
	}
}

// read brings a value to the host, as a test or a format does.
func (in *interpreter) read(n syntax.Node, v value) {
	for _, array := range arraysIn(v) {
		if array.Place == OnGPU {
			in.wait(n, array)
		} else {
			in.emit(Event{Kind: Touch, Node: n, Reads: []*Array{array}})
		}
	}
	// A value that is not known may be a tensor. A plain name in a test or a format mostly is none.
	if v == nil && in.mayComputeTensor(n) {
		in.unknown(n)
	}
}

// mayRead records code that may wait for the arrays among some values, as Python does to make a number of one.
func (in *interpreter) mayRead(n syntax.Node, values ...value) {
	if arraysIn(values...) != nil {
		in.unknown(n, values...)
	}
}

// mayComputeTensor reports whether an expression whose value is not known has a subscript, or names a call's result.
func (in *interpreter) mayComputeTensor(x syntax.Node) (found bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subscript:
			found = true
		case *syntax.Name:
			o := in.ObjectOf(n)
			if o != nil && !in.trace.Truncated {
				in.spend(len(o.Bindings) / valuesPerExpression)
				found = found || slices.ContainsFunc(o.Bindings, in.mayGiveTensor)
			}
		}
		return !found
	})
	return found
}

func (in *interpreter) mayGiveTensor(b sema.Binding) bool {
	call, _ := b.Value.(*syntax.Call)
	return call != nil && !catalog.PyHarmless.Has(in.Path(call.Fun)) && !catalog.PyClocks.Has(in.Path(call.Fun)) &&
		!catalog.PyDriverStarts.Has(in.Path(call.Fun))
}

// device returns the Place that a string names, or nil.
func (in *interpreter) device(x *syntax.String) value {
	const longest = len(`f"cuda:{torch.distributed.get_rank() % torch.cuda.device_count()}"`)
	if int(x.End-x.Start) > longest {
		return nil
	}
	switch text, whole := in.Text(x); {
	case text == "cuda" && whole || strings.HasPrefix(text, "cuda:"):
		return OnGPU
	case text == "cpu":
		return OnHost
	}
	return nil
}

func (in *interpreter) attribute(x *syntax.Attribute) value {
	path := in.Path(x)
	if path != "" {
		return &function{path: path}
	}
	switch owner := in.eval(x.X).(type) {
	case *instance:
		member := owner.class.Member(x.Name)
		method := member.Sole().Func
		if method != nil && method.Decl.Decorators != nil { // a property
			in.unknown(x)
		} else if method != nil {
			return in.closure(method, owner)
		}
		_, isSet := in.variables[variable{owner, x.Name}]
		if in.trace.IsGuess && !isSet {
			in.emit(Event{Kind: Fetch, Node: x})
		}
		return in.loadFrom(variable{owner, x.Name}, member)
	case opaque:
		if !catalog.PyQueries.Has(x.Name) && x.Name != "device" {
			return opaque{owner.array.part(false)}
		}
	case *Array:
		switch {
		case x.Name == "device" && owner.Place == OnGPU:
			return OnGPU
		case catalog.PyViews.Has(x.Name):
			return owner
		}
	}
	return nil
}

func (in *interpreter) subscript(x *syntax.Subscript) value {
	v, index := in.eval(x.X), in.eval(x.Index)
	i, isCount := index.(count)
	mask, _ := index.(*Array)
	switch v := v.(type) {
	case *dictionary:
		key, isText := in.Text(x.Index)
		if isText {
			return in.variables[variable{v, key}]
		}
	case tuple:
		if isCount {
			return v.at(i)
		}
		if in.Is(x.Index, -1) && len(v) > 0 {
			return v[len(v)-1]
		}
		if in.Is(x.Index, 0) && len(v) > 0 {
			return v[0]
		}
		in.mayRead(x, index)
	case numpyView:
		if _, isSlice := x.Index.(*syntax.Slice); isSlice {
			return numpyView{in.partOf(v.array, x)}
		}
		in.read(x, numpyView{in.partOf(v.array, x)})
	case *Array:
		switch {
		case len(arraysIn(index)) == 0 && !in.mayComputeTensor(x.Index):
			return in.partOf(v, x)
		case mask != nil && mask.isMask: // the host waits for the result's size
			in.wait(x, mask)
		default:
			in.unknown(x, v, index)
		}
		return &Array{Place: v.Place, Library: v.Library}
	case opaque:
		return opaque{in.partOf(v.array, x)}
	case *instance:
		in.unknown(x, index)
	default:
		in.mayRead(x, index)
	}
	return nil
}

// partOf returns the elements of an array that a subscript takes.
func (in *interpreter) partOf(array *Array, x *syntax.Subscript) *Array {
	slice, _ := x.Index.(*syntax.Slice)
	if slice != nil && slice.Low == nil && slice.High == nil && slice.Step == nil {
		return array
	}
	_, isName := x.Index.(*syntax.Name)
	isFirst := in.Is(x.Index, 0) || isName && in.eval(x.Index) == count(0)
	return array.part(isFirst || slice != nil && slice.Low == nil)
}
