package hostflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// visibleDevices is the environment variable that chooses the GPUs.
const visibleDevices = "CUDA_VISIBLE_DEVICES"

// variableOf returns the variable that x names, if it is one.
func (in *interpreter) variableOf(x syntax.Expr) (variable, bool) {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		o := in.ObjectOf(x)
		return variable{owner: o}, o != nil
	case *syntax.Attribute:
		owner, ok := in.eval(x.X).(*instance)
		return variable{owner, x.Name}, ok
	case *syntax.Subscript:
		owner, ok := in.eval(x.X).(*dictionary)
		key, isText := in.Text(x.Index)
		return variable{owner, key}, ok && isText
	}
	return variable{}, false
}

// set gives x a value, if it is a variable, and records no event.
func (in *interpreter) set(x syntax.Expr, v value) {
	name, ok := in.variableOf(x)
	if ok {
		in.variables[name] = v
	}
}

func (in *interpreter) load(x *syntax.Name) value {
	o := in.ObjectOf(x)
	v := in.loadFrom(variable{owner: o}, o)
	if v == nil && in.FuncOf(x) != nil {
		return in.closure(in.FuncOf(x))
	}
	if v == nil && o.Sole().Import != "" { // as a module that is passed on
		return &function{path: o.Sole().Import}
	}
	return v
}

// loadFrom returns a variable's value. If the trace has not set it, the code that binds o may say what kind it is.
func (in *interpreter) loadFrom(v variable, o *sema.Object) value {
	const longestChain = 32
	known, ok := in.variables[v]
	code, param := o.Value(), o.Sole().Param
	if param != nil && param.Default != nil && strings.Contains(in.File.Source(param.Default), "cuda") &&
		in.Given(o) == nil {
		code = param.Default
	}
	if ok || code == nil || len(in.File.Source(code)) >= longestCode || in.loads == longestChain {
		return known
	}
	in.variables[v] = nil // for a circle
	self := variable{owner: in.Lookup(code, "self")}
	if v.name != "" && in.variables[self] == nil { // that of the method which sets the attribute
		in.variables[self] = v.owner
	}
	events, stream := len(in.trace.Events), in.stream
	in.loads, in.stream = in.loads+1, nil // another stream may have been current then
	made := in.eval(code)
	in.loads, in.stream, in.trace.Events = in.loads-1, stream, in.trace.Events[:events]
	_, isMarker := made.(*marker)
	if isMarker { // its record lies before the trace
		made = &marker{}
	}
	switch array := made.(type) {
	case Place, model, *Graph:
		in.variables[v] = made
	case *Stream, *marker: // which several names, or all objects of a class, may share
		shared := variable{owner: code}
		in.variables[shared] = cmp.Or(in.variables[shared], made)
		in.variables[v] = in.variables[shared]
	case *Array:
		// Other code may have moved an attribute, as a module's to() does. Pinned memory is made to stay.
		if v.name == "" || array.Place == Pinned {
			in.variables[v] = made
			if o.Func == nil {
				array.Keeper = o
			}
		}
	}
	return in.variables[v]
}

func (in *interpreter) assignment(s *syntax.Assign) {
	if s.Value == nil {
		return
	}
	v := in.eval(s.Value)
	if s.Op == "" {
		for _, target := range s.Targets {
			in.assign(target, v, s)
		}
		return
	}
	old := in.eval(s.Targets[0])
	since, _ := old.(*Event)
	until, _ := v.(*Event)
	switch {
	case until != nil && s.Op == "-": // as in spent -= clock(), which spent += clock() follows
		in.set(s.Targets[0], until)
	case until != nil && since != nil && s.Op == "+":
		in.emit(Event{Kind: Interval, Node: s, Since: since, Until: until})
		in.set(s.Targets[0], nil)
	case isList(old) || isList(v):
		in.forget(s.Targets[0], old)
	case arraysIn(old) != nil:
		in.write(s, arraysIn(old)[0], v)
	default:
		in.assign(s.Targets[0], in.compute(s, old, v), nil)
	}
}

// forget drops what is known of x, whose elements change. A list may have other names too.
func (in *interpreter) forget(x syntax.Expr, changed value) {
	in.set(x, nil)
	if !isList(changed) {
		return
	}
	in.spend(len(in.variables) / valuesPerExpression)
	for name, v := range in.variables {
		if isList(merge(changed, v)) {
			in.variables[name] = nil
		}
	}
}

// assign gives v to a target, which may be nil. The statement is nil unless it is a plain assignment.
func (in *interpreter) assign(target syntax.Expr, v value, s *syntax.Assign) {
	switch x := syntax.Unparen(target).(type) {
	case *syntax.Sequence:
		values, _ := v.(tuple)
		switch whole := v.(type) {
		case opaque:
			values = whole.parts(len(x.Elems))
		case *Array: // its rows, or the several results of an operation
			for range x.Elems {
				values = append(values, whole.part(false))
			}
		}
		for i, elem := range x.Elems {
			if len(values) == len(x.Elems) && !syntax.IsStarred(elem) {
				in.assign(elem, values[i], s)
			} else {
				in.assign(elem, nil, nil)
			}
		}
	case *syntax.Subscript:
		in.storeItem(x, v, s)
	case *syntax.Name, *syntax.Attribute:
		in.store(x, v, s)
	}
}

func (in *interpreter) storeItem(x *syntax.Subscript, v value, s *syntax.Assign) {
	key, _ := in.Text(x.Index)
	if key == visibleDevices && in.Path(x.X) == "os.environ" {
		in.emit(Event{Kind: SetDevices, Node: x})
		return
	}
	target := in.eval(x.X)
	arrays := arraysIn(target)
	entries, isDictionary := target.(*dictionary)
	switch {
	case isDictionary && key != "" && arrays == nil:
		if !slices.Contains(entries.keys, key) {
			entries.keys = append(entries.keys, key)
		}
		in.store(x, v, s)
	case len(arrays) == 1 && !isList(target) && !isDictionary:
		in.write(x, in.partOf(arrays[0], x), v, in.eval(x.Index))
	default:
		in.forget(x.X, target)
		in.unknown(x, v)
	}
}

func (in *interpreter) store(x syntax.Expr, v value, s *syntax.Assign) {
	name, ok := in.variableOf(x)
	if !ok {
		in.mayRead(x, v)
		owner := syntax.Owner(x, "data")
		if owner != nil { // the tensor gets other memory, perhaps on another device
			in.rebind(x, in.eval(owner), v)
			in.set(owner, nil)
		}
		return
	}
	_, wasArray := in.variables[name].(*Array)
	if wasArray && v == nil && (s != nil && in.isInput(s.Value) || in.isLoopTarget(x) && in.hasCaptured) {
		v = &Array{}
	}
	if s != nil || in.isLoopTarget(x) {
		in.rebind(x, in.variables[name], v)
	}
	array, _ := v.(*Array)
	if in.trace.IsGuess && name.name != "" && array != nil {
		in.emit(Event{Kind: Keep, Node: x, Writes: []*Array{array}})
	}
	in.variables[name] = v
}

// rebind records that x gets another array than it had, if both values are arrays.
func (in *interpreter) rebind(x syntax.Expr, before, after value) {
	old, _ := before.(*Array)
	array, _ := after.(*Array)
	if old != nil && array != nil && !array.In([]*Array{old}) {
		in.emit(Event{Kind: Rebind, Node: x, Reads: []*Array{old}, Writes: []*Array{array}})
	}
}

// isLoopTarget reports whether x is a variable of the for statement that is running.
func (in *interpreter) isLoopTarget(x syntax.Expr) bool {
	loop, _ := in.stmt.(*syntax.Loop)
	return loop != nil && loop.Target != nil && loop.Target.Span().Contains(x.Span().Start)
}

// isInput reports whether x is a name that takes a new value in each iteration of the loop around it, or in each call.
func (in *interpreter) isInput(x syntax.Expr) bool {
	loop, b := in.block.Loop, in.ObjectOf(x).Sole()
	return b.Param != nil ||
		loop != nil && loop.Target != nil && b.At != nil && loop.Target.Span().Contains(b.At.Span().Start)
}

// write changes an array's elements, from some values.
func (in *interpreter) write(n syntax.Node, to *Array, from ...value) {
	reads := arraysIn(from...)
	switch {
	case to.Place == OnGPU:
		in.queue(Event{Node: n, Reads: reads}, to)
		if !areAll(reads, OnGPU) || len(reads) > 1 { // an upload, or a mask
			in.unknown(n)
		}
	case len(reads) == 0 || areAll(reads, OnHost):
		in.emit(Event{Kind: Touch, Node: n, Reads: reads, Writes: []*Array{to}})
	default:
		in.unknown(n, from...)
	}
}

func areAll(arrays []*Array, place Place) bool {
	return !slices.ContainsFunc(arrays, func(a *Array) bool { return a.Place != place })
}
