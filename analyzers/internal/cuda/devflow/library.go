package devflow

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A group is a cooperative group, or an object that acts for the whole block.
type group struct {
	kind groupKind
	// size is the number of threads in a tile.
	size int64
}

type groupKind uint8

const (
	noGroup groupKind = iota
	blockGroup
	// tileGroup is a fixed part of a warp, and laneGroup any other.
	tileGroup
	laneGroup
	gridGroup
	// collective is one of CUB's block-wide algorithms. Its value points to its storage.
	collective
	// directCollective is a load or a store that is not known to use its storage.
	directCollective
	// sharedMemory is the class through which templates name their extern __shared__ array.
	sharedMemory
)

func (lib *libraryModel) groupValue(g group) value {
	return value{term: lib.m.terms.True, typ: unknownType, group: g}
}

// libraryObject constructs one of the few classes that are known by name.
func (lib *libraryModel) libraryObject(t *sema.Type, args []place, at syntax.Node) (value, bool) {
	name := t.Name
	if t.Record != nil {
		name = t.Record.Name
	}
	switch {
	case catalog.SharedMemoryClasses.Has(name) && len(args) == 0:
		if lib.m.dynamic.Name == "" {
			declareArray(lib.m.dynamic, "shared memory", nil, unknownType)
		}
		v := lib.groupValue(group{kind: sharedMemory})
		v.term, v.array, v.typ = lib.m.terms.False, lib.m.dynamic, sema.PointerTo(lib.elementOf(t, at))
		return v, true
	case t.Kind == sema.Opaque && catalog.BlockCollectives.Has(name) && len(args) == 1 && args[0].array != nil &&
		args[0].array.Shared:
		v := lib.m.memory.address(args[0])
		v.group.kind, v.name = collective, name
		if catalog.DirectCollectives.Has(name) &&
			!slices.ContainsFunc(slices.Collect(t.ArgumentNames), catalog.TransposingAlgorithms.Has) {
			v.group.kind = directCollective
		}
		return v, true
	case t.Kind == sema.Opaque && len(args) == 1 && args[0].cell != nil:
		v := lib.m.memory.load(args[0])
		return v, v.group.kind != noGroup
	}
	return value{}, false
}

// elementOf returns the argument of the class template t, as the code that constructs one spells it.
func (lib *libraryModel) elementOf(t *sema.Type, at syntax.Node) *sema.Type {
	call, _ := at.(*syntax.Call)
	if call != nil && call.Callee() != nil && len(call.Callee().Args) > 0 {
		return lib.m.instance.TypeArgument(call.Callee().Args[0])
	}
	return cmp.Or(t.Elem, unknownType)
}

// libraryFunction runs a function of the cooperative groups library, or a constructor that looks like one.
func (lib *libraryModel) libraryFunction(x *syntax.Call, name string) (value, bool) {
	switch {
	case catalog.BlockGroups.Has(name):
		return lib.groupValue(group{kind: blockGroup}), true
	case catalog.GridGroups.Has(name):
		lib.m.trace.Fenced, lib.m.trace.Uses = true, lib.m.trace.Uses|term.Blocks
		return lib.groupValue(group{kind: gridGroup}), true
	case catalog.LaneGroups.Has(name):
		return lib.groupValue(group{kind: laneGroup}), true
	case catalog.TileGroups.Has(name):
		sizes := slices.Concat(syntax.FinalName(x.Fun).Args, x.Args[min(1, len(x.Args)):])
		if len(sizes) > 0 {
			if n, ok := lib.m.number(sizes[0]).Value(); ok && 0 < n && n <= term.WarpSize {
				return lib.groupValue(group{tileGroup, n}), true
			}
		}
		return lib.m.memory.unknown(unknownType), true
	case catalog.GroupSyncFunctions.Has(name) && len(x.Args) > 0:
		return lib.groupSync(x, lib.m.eval(x.Args[0]).group, name, x.Args[1:]), true
	case x.Callee() != nil &&
		(catalog.SharedMemoryClasses.Has(name) || catalog.BlockCollectives.Has(name) && len(x.Callee().Args) > 0):
		return lib.m.scope.construct(lib.m.instance.NamedType(x.Callee()), x.Args, x), true
	}
	return value{}, false
}

func (lib *libraryModel) groupSync(x *syntax.Call, g group, name string, args []syntax.Expr) value {
	result := value{typ: unknownType}
	if len(args) > 0 {
		result = lib.m.eval(args[0])
	}
	switch {
	case g.kind == blockGroup && !catalog.GroupReductions.Has(name), g.kind == gridGroup:
		lib.barrier(x, name)
	case g.kind == tileGroup || g.kind == laneGroup:
		lib.m.emit(simt.Event{Kind: simt.WarpSync, Node: x, Name: name})
	default:
		lib.m.unseen(x)
	}
	return value{term: lib.m.terms.Unknown(term.Exchanged, result.term), typ: result.typ}
}

// libraryMethod runs a method of a group. It returns false, having done nothing, for any other object.
func (lib *libraryModel) libraryMethod(x *syntax.Call, this value) (value, bool) {
	name, g := x.Ident(), this.group
	switch {
	case g.kind == noGroup:
		return value{}, false
	case g.kind == sharedMemory:
		return this, true
	case g.kind == directCollective:
		return lib.m.memory.load(lib.m.inliner.unseenCall(x, lib.m.inliner.places(x.Args), true)), true
	case g.kind == collective:
		result := lib.m.memory.load(lib.m.inliner.unseenCall(x, lib.m.inliner.places(x.Args), false))
		if catalog.StorageFreeMethods.Has(name) {
			return result, true
		}
		storage := lib.m.memory.deref(this)
		storage.node = x
		lib.m.memory.access(simt.Collective, storage, result.term).Name = this.name
		return result, true
	case catalog.GroupSyncMethods.Has(name):
		return lib.groupSync(x, g, name, x.Args), true
	case catalog.SplitBarrierMethods.Has(name):
		return value{}, false
	}
	if n := lib.groupNumber(g, name); n != nil {
		return value{term: n, typ: uintType}, true
	}
	lib.m.trace.Uses |= term.Blocks
	return lib.m.memory.unknown(unknownType), true
}

// groupNumber returns a group's size or a rank in it, or nil.
func (lib *libraryModel) groupNumber(g group, name string) *term.Term {
	size := catalog.GroupSizes.Has(name)
	switch {
	case g.kind == blockGroup && size:
		return lib.blockSize()
	case g.kind == blockGroup && name == "thread_rank":
		return lib.threadRank()
	case g.kind != tileGroup:
		return nil
	case size:
		return lib.m.terms.Const(g.size)
	case name == "thread_rank":
		return lib.m.terms.Binary(term.Rem, term.Type{}, lib.threadRank(), lib.m.terms.Const(g.size))
	case name == "meta_group_rank":
		return lib.m.terms.Binary(term.Div, term.Type{}, lib.threadRank(), lib.m.terms.Const(g.size))
	case name == "meta_group_size":
		return lib.m.terms.Binary(term.Div, term.Type{}, lib.blockSize(), lib.m.terms.Const(g.size))
	}
	return nil
}

func (lib *libraryModel) blockSize() *term.Term {
	return lib.m.terms.Binary(term.Mul, term.Type{}, lib.m.scope.blockDim(0),
		lib.m.terms.Binary(term.Mul, term.Type{}, lib.m.scope.blockDim(1), lib.m.scope.blockDim(2)))
}

func (lib *libraryModel) threadRank() *term.Term {
	lib.m.trace.Uses |= term.ThreadX
	rank := lib.m.scope.threadIdx(2)
	for _, axis := range [...]int{1, 0} {
		rank = lib.m.terms.Binary(term.Add, term.Type{},
			lib.m.terms.Binary(term.Mul, term.Type{}, rank, lib.m.scope.blockDim(axis)),
			lib.m.scope.threadIdx(axis))
	}
	return rank
}
