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
	// threadPipeline is a cuda::pipeline of one thread, which waits for no other.
	threadPipeline
)

func (lib *libraryModel) groupValue(g group) value {
	return value{term: lib.m.terms.True, typ: unknownType, group: g}
}

// classOf returns the name of t's class, without its template arguments.
func classOf(t *sema.Type) string {
	if t.Record != nil {
		return t.Record.Name
	}
	return t.Name
}

// libraryObject constructs one of the few classes that are known by name.
func (lib *libraryModel) libraryObject(t *sema.Type, args []place, at syntax.Node) (value, bool) {
	name := classOf(t)
	switch {
	case catalog.SharedMemoryClasses.Has(name) && len(args) == 0:
		return lib.dynamicShared(name, lib.elementOf(t, at)), true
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

// dynamicShared returns the extern __shared__ array, as a class gives it to a template.
func (lib *libraryModel) dynamicShared(class string, element *sema.Type) value {
	if lib.m.dynamic.Name == "" {
		declareArray(lib.m.dynamic, class, nil, unknownType)
	}
	v := lib.groupValue(group{kind: sharedMemory})
	v.term, v.array, v.typ = lib.m.terms.False, lib.m.dynamic, sema.PointerTo(element)
	return v
}

// isOfSharedMemoryClass reports whether name is a static member of such a class, as in SharedMemory<T>::get.
func isOfSharedMemoryClass(name *syntax.Name) bool {
	class := name.Qualifier
	return class != nil && len(class.Args) == 1 && catalog.SharedMemoryClasses.Has(class.Ident)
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
		lib.m.trace.Uses |= term.Blocks
		return lib.groupValue(group{kind: gridGroup}), true
	case catalog.LaneGroups.Has(name):
		return lib.groupValue(group{kind: laneGroup}), true
	case catalog.TileGroups.Has(name):
		sizes := slices.Concat(syntax.FinalName(x.Fun).Args, x.Args[min(1, len(x.Args)):])
		if len(sizes) > 0 {
			switch n, known := lib.m.number(sizes[0]).Value(); {
			case known && 0 < n && n <= term.WarpSize:
				return lib.groupValue(group{tileGroup, n}), true
			case known:
				return lib.m.memory.unknown(unknownType), true // it spans several warps
			}
		}
		return lib.groupValue(group{kind: laneGroup}), true
	case catalog.GroupSyncFunctions.Has(name) && len(x.Args) > 0:
		return lib.groupSync(x, lib.m.eval(x.Args[0]).group, name, x.Args[1:]), true
	case x.Callee() != nil && len(x.Args) == 0 && isOfSharedMemoryClass(x.Callee()):
		class := x.Callee().Qualifier
		return lib.dynamicShared(class.Ident, lib.m.instance.TypeArgument(class.Args[0])), true
	case x.Callee() != nil && (catalog.SharedMemoryClasses.Has(name) || catalog.IntegerVectors.Has(name) ||
		catalog.BlockCollectives.Has(name) && len(x.Callee().Args) > 0):
		return lib.m.scope.construct(lib.m.instance.NamedType(x.Callee()), x.Args, x), true
	}
	return value{}, false
}

func (lib *libraryModel) groupSync(x *syntax.Call, g group, name string, args []syntax.Expr) value {
	result := value{typ: unknownType}
	if len(args) > 0 {
		result = lib.m.eval(args[0])
	}
	if g.kind == gridGroup {
		lib.m.trace.Fenced, lib.m.trace.Flushed = true, true
		if lib.m.guard.Is(1) && lib.m.trace.GridBarrier == nil {
			lib.m.trace.GridBarrier = x
		}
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
	case g.kind == threadPipeline:
		return lib.pipelineMethod(name), true
	case g.kind == directCollective:
		return lib.m.memory.load(lib.m.inliner.unseenCall(x, lib.m.inliner.places(x.Args), true)), true
	case g.kind == collective:
		result := lib.m.memory.load(lib.m.inliner.unseenCall(x, lib.m.inliner.places(x.Args), false))
		if catalog.StorageFreeMethods.Has(name) {
			return result, true
		}
		storage := lib.m.memory.deref(this)
		storage.node = x
		e := lib.m.memory.access(simt.Collective, storage, result.term)
		e.Name = this.name
		if this.name == "BlockReduce" { // only the first thread's result is defined
			result.term = lib.varying(nil)
			lib.m.trace.Totals = append(lib.m.trace.Totals, simt.Total{Value: result.term, Event: e})
		}
		return result, true
	case catalog.GroupSyncMethods.Has(name):
		return lib.groupSync(x, g, name, x.Args), true
	case catalog.SplitBarrierMethods.Has(name):
		return value{}, false
	}
	n := lib.groupNumber(g, name)
	if n != nil {
		return value{term: n, typ: uintType}, true
	}
	point := lib.blockPoint(name)
	if point != nil && g.kind == blockGroup {
		return lib.dim3(point), true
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
	case g.kind == gridGroup && size:
		return lib.m.terms.Binary(term.Mul, term.Type{}, lib.product(lib.m.scope.gridDim), lib.blockSize())
	case g.kind == gridGroup && name == "thread_rank":
		before := lib.m.terms.Binary(term.Mul, term.Type{}, lib.rank(lib.m.scope.blockIdx, lib.m.scope.gridDim),
			lib.blockSize())
		return lib.m.terms.Binary(term.Add, term.Type{}, before, lib.threadRank())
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

// An axes gives a built-in variable on each axis.
type axes func(axis int) *term.Term

// blockPoint returns the built-in variable that a method of a block's group stands for, or nil.
func (lib *libraryModel) blockPoint(method string) axes {
	switch method {
	case "thread_index":
		lib.m.trace.Uses |= term.Threads
		return lib.m.scope.threadIdx
	case "group_index":
		lib.m.trace.Uses |= term.Blocks
		return lib.m.scope.blockIdx
	case "group_dim", "dim_threads":
		return lib.m.scope.blockDim
	}
	return nil
}

func (lib *libraryModel) dim3(point axes) value {
	v := lib.m.memory.unknown(unknownType)
	v.cell = lib.m.memory.temporary(v).cell
	for axis, name := range [...]string{"x", "y", "z"} {
		lib.m.memory.set(v.cell.part(name), value{term: point(axis), typ: uintType})
	}
	return v
}

func (lib *libraryModel) blockSize() *term.Term { return lib.product(lib.m.scope.blockDim) }

func (lib *libraryModel) product(extent axes) *term.Term {
	b := lib.m.terms
	return b.Binary(term.Mul, term.Type{}, extent(0), b.Binary(term.Mul, term.Type{}, extent(1), extent(2)))
}

func (lib *libraryModel) threadRank() *term.Term {
	lib.m.trace.Uses |= term.ThreadX
	return lib.rank(lib.m.scope.threadIdx, lib.m.scope.blockDim)
}

// rank numbers the points within some extents, with x running fastest.
func (lib *libraryModel) rank(index, extent axes) *term.Term {
	b, rank := lib.m.terms, index(2)
	for _, axis := range [...]int{1, 0} {
		rank = b.Binary(term.Add, term.Type{}, b.Binary(term.Mul, term.Type{}, rank, extent(axis)), index(axis))
	}
	return rank
}
