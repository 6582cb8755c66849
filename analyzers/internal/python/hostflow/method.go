package hostflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

func (in *interpreter) method(c *call, receiver value, name string) value {
	object, _ := c.Method()
	switch receiver := receiver.(type) {
	case *Array:
		return in.arrayMethod(c, receiver, name)
	case numpyView:
		if needsElements(name) {
			in.read(c.Call, receiver)
		}
		return nil
	case *Stream, *marker, *Graph:
		return in.runtimeMethod(c, receiver, name)
	case *function:
		if receiver.path != "" && receiver.bound == nil {
			return in.function(c, receiver.path+"."+name)
		}
	case starter:
		return in.processFunction(c, receiver, name)
	case pool:
		receiver.made.Use = cmp.Or(receiver.made.Use, in.useIn(func() { in.callValue(c.with(nil), c.arg(0, "func")) }))
	case *process:
		if name == "start" {
			in.fork(receiver)
		}
	case tuple, *dictionary:
		entries, _ := receiver.(*dictionary)
		if entries != nil && (name == "items" || name == "values") {
			return in.entries(entries, name == "items")
		}
		in.forget(object, receiver)
		if name == "append" {
			list, _ := receiver.(tuple)
			in.set(object, slices.Concat(list, c.positional))
			return nil
		}
	case *instance:
		if name == "start" && in.isProcess(receiver.class) {
			in.fork(&process{call: c.Call, run: func() { in.method(c.with(), receiver, "run") }})
		}
		member := receiver.class.Member(name)
		isOverridden := slices.ContainsFunc(receiver.class.Subclasses, func(sub *sema.Class) bool {
			return sub.Member(name) != nil
		})
		switch f := member.Sole().Func; {
		case isOverridden:
		case f != nil:
			return in.callValue(c, in.closure(f, receiver))
		case member != nil:
			return in.callValue(c, in.loadFrom(variable{receiver, name}, member))
		}
	case model:
		if catalog.PyModuleSettings.Has(name) {
			return receiver
		}
		if name == "step" && len(c.args) == 0 || name == "parameters" {
			return nil
		}
		if name == "cpu" || name == "to" { // which moves a model in place
			in.set(object, nil)
		}
	}
	return in.methodOfUnknown(c, receiver, name)
}

// methodOfUnknown runs a method of something that may be an array, a model, or anything else.
func (in *interpreter) methodOfUnknown(c *call, receiver value, name string) value {
	object, _ := c.Method()
	place := in.destination(c, name)
	if place == OnHost || catalog.PyDownloads.Has(name) || name == "synchronize" {
		in.downloads++
	}
	moved, isModel := receiver.(model)
	own, _ := receiver.(*instance)
	made, _ := in.Value(object).(*syntax.Call)
	switch {
	case in.graph != nil && (name == "item" || name == "cpu"):
		in.emit(Event{Kind: Wait, Node: c.Call, Guessed: true})
		return nil
	case place == OnGPU && made != nil && strings.Contains(in.File.Source(made.Fun), "Pipeline"):
		// That is moved and called as a model is, but returns its results on the host.
	case place == OnGPU && (isModel || own != nil || made != nil && catalog.PyModels.Has(in.Path(made.Fun))):
		in.emit(Event{Kind: Wait, Node: c.Call})
		moved = model{true, cmp.Or(own, moved.object)}
		in.set(object, moved)
		return moved
	case place != Anywhere && in.Imported("torch"):
		return in.move(c, &Array{Library: "torch"}, place)
	case name == "copy_" && areAll(arraysIn(c.args), Pinned) && arraysIn(c.args) != nil &&
		in.IsTrue(c.Keyword("non_blocking")):
		return in.copy(c, &Array{Place: OnGPU, Library: "torch"})
	case name == "pin_memory":
		return &Array{Place: Pinned, Library: "torch"}
	case (name == "append" || name == "zero_grad") && arraysIn(c.args) == nil:
		return nil
	}
	in.unknown(c.Call, c.args)
	return nil
}

// entries returns a dictionary's values, each alone or in a pair with its key.
func (in *interpreter) entries(d *dictionary, arePairs bool) tuple {
	values := slices.Clone(d.values)
	for _, key := range d.keys {
		values = append(values, in.variables[variable{d, key}])
	}
	for i := 0; arePairs && i < len(values); i++ {
		values[i] = tuple{nil, values[i]}
	}
	return values
}
