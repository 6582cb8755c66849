package devflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A libraryModel stands in for intrinsics, inline PTX, cooperative groups and CUB.
type libraryModel struct{ m *machine }

// builtin runs a function of CUDA's own. It returns false, having done nothing, for any other.
func (lib *libraryModel) builtin(x *syntax.Call, name string) (value, bool) {
	switch api := lib.m.file.Table.Function(name); {
	case catalog.BlockBarriers.Has(name):
		vote := lib.blend(name, x)
		lib.barrier(x, name)
		if len(x.Args) == 0 {
			return value{term: vote, typ: intType}, true
		}
		return value{term: lib.m.terms.Symbol(name, term.UniformLoad, 0, maxThreads), typ: intType}, true
	case catalog.WarpSyncs.Has(name):
		return lib.warpSync(x, name), true
	case catalog.Fences.Has(name):
		lib.m.trace.Fenced, lib.m.trace.Flushed = true, true
	case catalog.Atomics.Has(name) && len(x.Args) > 1:
		return lib.atomic(x, name), true
	case catalog.MatrixTransfers.Has(name) && len(x.Args) > 2:
		lib.transferMatrix(x, name)
	case catalog.MatrixOperations.Has(name):
		lib.m.inliner.unseenCall(x, lib.m.inliner.places(x.Args), false)
		lib.m.emit(simt.Event{Kind: simt.WarpSync, Node: x})
	case catalog.ByteCopies.Has(name):
		lib.m.inliner.unseenCall(x, lib.m.inliner.places(x.Args), false)
	case catalog.Swaps.Has(name) && len(x.Args) == 2 && x.Callee() != nil:
		lib.swap(x)
	case api.Is(catalog.NoReturn) || catalog.Traps.Has(name):
		lib.m.leave("exit")
	case len(x.Args) > 0 && (api.Is(catalog.Asserts) || catalog.Assumptions.Has(name)):
		lib.assume(x.Args[0])
	default:
		v, ok := lib.asyncFunction(x, name)
		if ok {
			return v, true
		}
		v, ok = lib.libraryFunction(x, name)
		if ok {
			return v, true
		}
		return lib.computation(x, name)
	}
	return lib.m.memory.unknown(unknownType), true
}

func (lib *libraryModel) swap(x *syntax.Call) {
	mem := &lib.m.memory
	p, q := mem.place(x.Args[0]), mem.place(x.Args[1])
	first := &cell{}
	mem.set(first, mem.load(p))
	mem.store(p, mem.load(q), x)
	mem.store(q, mem.load(place{cell: first, typ: first.typ()}), x)
}

func (lib *libraryModel) barrier(n syntax.Node, name string) {
	e := lib.m.emit(simt.Event{Kind: simt.Barrier, Node: n, Name: name})
	for _, j := range slices.Backward(lib.m.jumps) {
		if j.keyword == "continue" {
			e.Bypass = j.guard
			break
		}
	}
}

// assume notes an assertion. Threads for which it fails end the kernel, so no witness may rest on them.
func (lib *libraryModel) assume(x syntax.Expr) {
	cond := lib.m.test(x)
	switch {
	case cond.Has(term.Opaque | term.DataTest):
	case cond.Has(term.Varying|term.Blocks) && lib.m.iteration != nil: // it would make all later guards unknown
	case cond.Has(term.Varying | term.Blocks):
		entry := lib.m.guard
		lib.m.guard = lib.m.terms.Both(entry, lib.m.terms.Not(cond))
		lib.m.leave("exit")
		lib.m.guard = lib.m.terms.Both(entry, cond)
	case cond.Is(0):
		lib.m.leave("exit")
	case !cond.Is(1):
		lib.m.trace.Assumed = append(lib.m.trace.Assumed, cond)
	}
}

// sourceLanes holds, for the shuffles that are followed, how a lane finds the one that it reads.
var sourceLanes = map[string]term.Op{"__shfl_down_sync": term.Add, "__shfl_xor_sync": term.Xor}

func (lib *libraryModel) warpSync(x *syntax.Call, name string) value {
	e, result := simt.Event{Kind: simt.WarpSync, Node: x, Name: name}, value{typ: uintType}
	var input, lane *term.Term
	for i, arg := range x.Args {
		switch v := lib.m.eval(arg); {
		case i == 0 && strings.Contains(name, "sync"):
			e.Mask = v.term
		case input == nil:
			input = lib.m.memory.whole(v)
			if catalog.Shuffles.Has(name) {
				result.typ = v.typ
			}
		case len(x.Args) == 3 || len(x.Args) == 4 && i == 2:
			lane = v.term
		case name == "__shfl_xor_sync" && lane != nil && lane.Hi < v.term.Lo: // it stays within the width anyway
		case !v.term.Is(term.WarpSize):
			lane = nil
		}
	}
	if name == "__syncwarp" && e.Mask == nil {
		e.Mask = lib.m.terms.Const(1<<term.WarpSize - 1)
	}
	if name == "__shfl_sync" && isComputed(input) && lane != nil && lane.Lo == lane.Hi {
		// As for a warp's number, which the compiler cannot see is uniform.
		result.term = lib.m.terms.OfLane(input, lane.Lo)
	} else {
		result.term = lib.m.terms.Exchange(sourceLanes[name], input, lane)
	}
	e.Value = result.term
	lib.noteLadder(lib.m.emit(e))
	return result
}

// isComputed reports whether x, which may be nil, comes from the indexes and the arguments alone.
func isComputed(x *term.Term) bool {
	return x != nil && !x.Has(term.Data|term.DataTest|term.Inexact|term.Opaque)
}

func (lib *libraryModel) atomic(x *syntax.Call, name string) value {
	target := lib.m.eval(x.Args[0])
	var operand *term.Term
	for _, arg := range x.Args[1:] {
		operand = lib.m.number(arg)
	}
	return lib.update(x, name, target, operand)
}

// update runs an atomic operation on what target points to. Name is "" for a project's own wrapper.
func (lib *libraryModel) update(x *syntax.Call, name string, target value, operand *term.Term) value {
	p := lib.m.memory.deref(target)
	p.node = pointedTo(x.Args[0])
	swaps := catalog.SwappingAtomics.Has(x.Ident())
	lib.m.trace.Fenced = lib.m.trace.Fenced || catalog.OrderingAtomics.Has(x.Ident())
	result := lib.m.terms.Unknown(term.Exchanged, nil)
	if p.array == nil {
		lib.m.inputs.accessLoaded(simt.Atomic, p)
		p.loaded = nil
		lib.m.memory.store(p, lib.m.memory.unknown(p.typ), x)
	} else {
		p.array.HasCAS = p.array.HasCAS || swaps
		e := lib.m.memory.access(simt.Atomic, p, operand)
		e.Name, e.Result = name, result
	}
	return value{term: result, typ: p.typ}
}

// computation runs a function that only computes, or loads.
func (lib *libraryModel) computation(x *syntax.Call, name string) (value, bool) {
	operator := catalog.Operator(name)
	switch {
	case operator != "" && len(x.Args) == 2:
		a := lib.m.eval(x.Args[0])
		return lib.m.arithmetic(x, operator, a, lib.m.eval(x.Args[1])), true
	case len(x.Args) == 1 && catalog.CachedLoads.Has(name):
		p := lib.m.memory.deref(lib.m.eval(x.Args[0]))
		p.node = x
		return lib.m.memory.load(p), true
	case len(x.Args) == 1 && catalog.Floors.Has(name):
		return lib.floor(x), true
	case catalog.BranchHints.Has(name) && len(x.Args) == 2:
		return lib.m.eval(x.Args[0]), true
	case catalog.IntegralConstants.Has(name) && len(x.Args) == 0 && x.Callee() != nil && len(x.Callee().Args) > 0:
		written := x.Callee().Args
		return lib.m.eval(written[len(written)-1]), true
	case catalog.TupleMakers.Has(name) && len(x.Args) > 1:
		return lib.m.scope.construct(tupleType, x.Args, x), true
	case lib.m.instance.VectorMadeBy(x) != nil:
		return lib.m.scope.construct(lib.m.instance.VectorMadeBy(x), x.Args, x), true
	case catalog.VaryingSources.Has(name):
		return value{term: lib.varying(lib.draw(name, x)), typ: unknownType}, true
	}
	makesFunctor := len(x.Args) == 0 && catalog.Functors.Has(name)
	if !catalog.IsPure(name) && !makesFunctor {
		return value{}, false
	}
	v := value{term: lib.blend(name, x), typ: unknownType}
	if strings.HasSuffix(name, "f") {
		v.typ = floatType
	}
	return v, true
}

// draw is like blend, and also writes the state of a random generator that x is given in global memory. A call that is
// made for its result reads the state first.
func (lib *libraryModel) draw(name string, x *syntax.Call) *term.Term {
	result := lib.m.terms.Uninterpreted(name, nil, nil)
	for _, arg := range x.Args {
		v := lib.m.eval(arg)
		if v.array == nil || v.array.Shared || !catalog.GeneratorStates.Has(v.typ.Element().Name) {
			lib.m.inliner.escape(v, x)
			result = lib.m.terms.Uninterpreted(name, result, lib.m.memory.whole(v))
			continue
		}
		state := lib.m.memory.deref(v)
		state.node, state.array.PerThread = pointedTo(arg), true
		if lib.m.inliner.usesResult(x) {
			result = lib.m.terms.Uninterpreted(name, result, lib.m.memory.load(state).term)
		}
		lib.m.memory.store(state, value{term: result, typ: state.typ}, x)
	}
	return result
}

// pointedTo returns x for &x, and any other pointer as it is.
func pointedTo(pointer syntax.Expr) syntax.Expr { return cmp.Or(syntax.Addressed(pointer), pointer) }

// varying returns data that is computed from some inputs, and differs from thread to thread.
func (lib *libraryModel) varying(inputs *term.Term) *term.Term {
	lib.m.versions++
	return lib.m.terms.Load(lib.m.versions, lib.m.terms.Uninterpreted("", inputs, lib.m.scope.threadIdx(0)), nil, false)
}

// blend evaluates x's arguments, and returns one term for them all.
func (lib *libraryModel) blend(name string, x *syntax.Call) *term.Term {
	result := lib.m.terms.Uninterpreted(name, nil, nil)
	for _, arg := range x.Args {
		v := lib.m.eval(arg)
		lib.m.inliner.escape(v, x)
		result = lib.m.terms.Uninterpreted(name, result, lib.m.memory.whole(v))
	}
	return result
}
