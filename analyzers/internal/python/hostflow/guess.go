package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// Guess runs a function again, or the module if f is nil, and gives the code no benefit of the doubt. What an operation
// takes is a tensor on the GPU, a stream from elsewhere is a side stream, and code that is not seen queues work and
// waits only if its name says so.
func Guess(info *sema.Info, f *sema.Func) *Trace {
	t := &Trace{Func: f, IsGuess: true}
	if f == nil {
		return run(newInterpreter(info), t, info.File.Range, info.File.Body)
	}
	return run(newInterpreter(info), t, f.Decl.Range, f.Decl.Body)
}

// An opaque is a value from code that was not seen, with the array that it is if an operation takes it. Only a guess
// has them.
type opaque struct{ array *Array }

// asTensor returns a value with an array in the place of each opaque.
func asTensor(v value) value {
	switch v := v.(type) {
	case opaque:
		return v.array
	case tuple:
		var elems tuple
		for _, elem := range v {
			elems = append(elems, asTensor(elem))
		}
		return elems
	}
	return v
}

func guessedArray() *Array { return &Array{Place: OnGPU, Library: "torch", isGuessed: true} }

// unseenWork records code that may queue work on some values, and returns its result.
func (in *interpreter) unseenWork(n syntax.Node, inputs ...value) opaque {
	return opaque{in.queue(Event{Node: n, Reads: arraysIn(asTensor(tuple(inputs))), Guessed: true}, guessedArray())}
}

// input returns a value that the callers' work may still be writing.
func (in *interpreter) input(n syntax.Node) opaque {
	array, callers := guessedArray(), in.trace.Events[0]
	array.Input, callers.Writes = n, append(callers.Writes, array)
	in.spend(len(callers.Writes) / valuesPerExpression)
	return opaque{array}
}

// parts returns n of those that an opaque holds.
func (o opaque) parts(n int) (parts tuple) {
	for range n {
		parts = append(parts, opaque{o.array.part(false)})
	}
	return parts
}

// mayBeTensor reports whether neither a parameter's default nor its annotation shows that it holds no tensors.
func (in *interpreter) mayBeTensor(param syntax.Param) bool {
	if param.Annotation == nil || param.Stars != "" {
		return param.Default == nil
	}
	annotation := in.File.Source(param.Annotation)
	return strings.Contains(annotation, "Tensor") || strings.Contains(annotation, "Module")
}

// speaksOfWait reports whether a guess takes some code that is not followed for a wait.
func (in *interpreter) speaksOfWait(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Call:
		return catalog.PyOrderings.Has(in.Callee(n)) || in.FuncOf(n.Fun) != nil
	case *syntax.With, *syntax.Bad:
		return true
	}
	return false
}

// foreignStream returns a side stream for some code, or nil if that may name the current one.
func (in *interpreter) foreignStream(name syntax.Expr) *Stream {
	if name == nil || syntax.IsNone(name) {
		return nil
	}
	value := in.Value(name)
	_, isChoice := value.(*syntax.Choice) // of which one arm is there for a side stream
	code := in.File.Source(name)
	if !isChoice {
		code += in.File.Source(value)
	}
	if strings.Contains(code, "current") || strings.Contains(code, "default") {
		return nil
	}
	return &Stream{IsForeign: true}
}

// guessCall is dispatch for a guess.
func (in *interpreter) guessCall(c *call, path string, receiver value) value {
	name := in.Callee(c.Call)
	source, isUnseen := receiver.(opaque)
	isUnknown := isUnseen || receiver == nil
	switch {
	case catalog.PyStreamFunctions.Has(name) && isUnknown && !in.Imported("cupy") && !in.Imported("numba"):
		return in.function(c, "torch.cuda."+name)
	case isUnseen && catalog.PyViews.Has(name):
		return receiver
	case catalog.PyQueries.Has(name) && isUnknown:
		return nil
	case isUnseen && catalog.PyAccessors.Has(name):
		return source.parts(1)[0]
	case isUnknown && path == "" && catalog.PyAccessors.Has(name):
		return in.input(c.Call)
	case path == "" && in.destination(c, name) == OnHost && isUnseen:
		return in.arrayMethod(c, source.array, name)
	case path == "" && (name == "cuda" || name == "to") && in.destination(c, name) != OnHost && isGuessed(receiver):
		return in.guessMove(c, receiver)
	}
	operands, result := in.operation(c, path, receiver)
	if operands != nil && areAll(operands, OnGPU) {
		return in.queue(Event{Node: c.Call, Reads: operands}, result)
	}
	before := in.unknowns
	v := in.dispatch(c, path, receiver)
	if v == nil && in.unknowns > before && !in.speaksOfWait(c.Call) {
		if sema.Within(path, "torch") {
			return in.unseenWork(c.Call)
		}
		return in.unseenWork(c.Call, c.args)
	}
	return v
}

// isGuessed reports whether nothing shows where a value lies.
func isGuessed(v value) bool {
	array, _ := v.(*Array)
	return v == nil || isOpaque(v) || array != nil && array.isGuessed
}

// guessMove runs to() or cuda() on a value of unknown place. An upload shows that it may have been the host's.
func (in *interpreter) guessMove(c *call, from value) value {
	isQueued := in.IsTrue(c.Keyword("non_blocking"))
	if !isQueued && in.destination(c, in.Callee(c.Call)) != OnGPU && !strings.Contains(in.File.Source(c), "device") {
		return from // it gets another type
	}
	for _, array := range arraysIn(asTensor(from)) {
		array.Place = OnHost
	}
	if isQueued {
		return in.queue(Event{Node: c.Call}, guessedArray())
	}
	return opaque{guessedArray()}
}

// operation returns the tensors that a call computes with, and its result. It returns none unless the call is a
// collective, a layer's or one of PyTorch's operations.
func (in *interpreter) operation(c *call, path string, receiver value) (operands []*Array, result *Array) {
	name, isInPlace := strings.CutSuffix(in.Callee(c.Call), "_")
	args, isOperation := c.positional, catalog.PyOperations.Has(name)
	switch {
	case in.isLayer(c):
		return arraysIn(asTensor(args)), guessedArray()
	case catalog.PyCollectives.Has(path):
		isInPlace = true
	case isOperation && sema.Within(path, "torch"):
	case isOperation && isInPlace && path == "":
		args = append(tuple{receiver}, args...)
	default:
		return nil, nil
	}
	inputs := args[:min(1, len(args))]
	switch {
	case name == "copy":
		inputs = copiedTensors(c, receiver)
	case catalog.PyProducts.Has(name):
		inputs = args[:min(2, len(args))]
	}
	if !slices.ContainsFunc(inputs, isOpaque) {
		return nil, nil
	}
	operands = append(arraysIn(asTensor(inputs)), arraysIn(c.args)...)
	target, _ := asTensor(args[0]).(*Array)
	if isInPlace && target != nil {
		return operands, target
	}
	return operands, guessedArray()
}

// copiedTensors returns the source of a copy, unless that may well be the host's.
func copiedTensors(c *call, to value) tuple {
	if c.Keyword("non_blocking") != nil && !isOpaque(to) && (arraysIn(to) == nil || areAll(arraysIn(to), OnGPU)) {
		return nil
	}
	return tuple{c.arg(0, "src")}
}

func isOpaque(v value) bool {
	_, is := v.(opaque)
	return is
}

// isLayer reports whether a parameter or an attribute of self is called in a forward pass, or on a tensor.
func (in *interpreter) isLayer(c *call) bool {
	o, f := in.ObjectOf(c.Fun), in.frame.fn
	if o == nil || in.FuncOf(c.Fun) != nil || in.ClassOf(c.Fun) != nil || in.Path(c.Fun) != "" || f == nil {
		return false
	}
	return strings.HasPrefix(f.Name, "forward") || arraysIn(c.args) != nil
}
