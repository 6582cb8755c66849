package devflow

import (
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
	// sharedMemory is the class through which templates name their extern __shared__ array.
	sharedMemory
)

func (m *machine) groupValue(g group) value { return value{term: m.True, typ: unknownType, group: g} }

// libraryObject constructs one of the few classes that are known by name.
func (m *machine) libraryObject(t *sema.Type, args []place) (value, bool) {
	name := t.Name
	if t.Record != nil {
		name = t.Record.Name
	}
	switch {
	case catalog.SharedMemoryClasses.Has(name) && len(args) == 0:
		if m.dynamic.Name == "" {
			declareArray(m.dynamic, "shared memory", nil, unknownType)
		}
		v := m.groupValue(group{kind: sharedMemory})
		v.term, v.array, v.typ = m.False, m.dynamic, sema.PointerTo(unknownType)
		if t.Elem != nil {
			v.typ = sema.PointerTo(t.Elem)
		}
		return v, true
	case t.Kind == sema.Opaque && catalog.BlockCollectives.Has(name) && len(args) == 1 && args[0].array != nil &&
		args[0].array.Shared:
		v := m.address(args[0])
		v.group.kind, v.name = collective, name
		return v, true
	case t.Kind == sema.Opaque && len(args) == 1 && args[0].cell != nil:
		v := m.load(args[0])
		return v, v.group.kind != noGroup
	}
	return value{}, false
}

// libraryFunction runs a function of the cooperative groups library, or a constructor that looks like one.
func (m *machine) libraryFunction(x *syntax.Call, name string) (value, bool) {
	switch {
	case catalog.BlockGroups.Has(name):
		return m.groupValue(group{kind: blockGroup}), true
	case catalog.GridGroups.Has(name):
		m.trace.Fenced, m.trace.Uses = true, m.trace.Uses|term.Blocks
		return m.groupValue(group{kind: gridGroup}), true
	case catalog.LaneGroups.Has(name):
		return m.groupValue(group{kind: laneGroup}), true
	case catalog.TileGroups.Has(name):
		sizes := slices.Concat(syntax.FinalName(x.Fun).Args, x.Args[min(1, len(x.Args)):])
		if len(sizes) > 0 {
			if n, ok := m.number(sizes[0]).Value(); ok && 0 < n && n <= term.WarpSize {
				return m.groupValue(group{tileGroup, n}), true
			}
		}
		return m.unknown(unknownType), true
	case catalog.GroupSyncFunctions.Has(name) && len(x.Args) > 0:
		return m.groupSync(x, m.eval(x.Args[0]).group, name, x.Args[1:]), true
	case x.Callee() != nil &&
		(catalog.SharedMemoryClasses.Has(name) || catalog.BlockCollectives.Has(name) && len(x.Callee().Args) > 0):
		return m.construct(m.NamedType(x.Callee()), x.Args, x), true
	}
	return value{}, false
}

func (m *machine) groupSync(x *syntax.Call, g group, name string, args []syntax.Expr) value {
	result := value{typ: unknownType}
	if len(args) > 0 {
		result = m.eval(args[0])
	}
	switch {
	case g.kind == blockGroup && !catalog.GroupReductions.Has(name), g.kind == gridGroup:
		m.barrier(x, name)
	case g.kind == tileGroup || g.kind == laneGroup:
		m.emit(simt.Event{Kind: simt.WarpSync, Node: x, Name: name})
	default:
		m.unseen(x)
	}
	return value{term: m.Unknown(term.Exchanged, result.term), typ: result.typ}
}

// libraryMethod runs a method of a group. It returns false, having done nothing, for any other object.
func (m *machine) libraryMethod(x *syntax.Call, this value) (value, bool) {
	name, g := x.Ident(), this.group
	switch {
	case g.kind == noGroup:
		return value{}, false
	case g.kind == sharedMemory:
		return this, true
	case g.kind == collective:
		result := m.load(m.unseenCall(x, m.places(x.Args), false))
		storage := m.deref(this)
		storage.node = x
		m.access(simt.Collective, storage, result.term).Name = this.name
		return result, true
	case catalog.GroupSyncMethods.Has(name):
		return m.groupSync(x, g, name, x.Args), true
	case catalog.SplitBarrierMethods.Has(name):
		return value{}, false
	}
	if n := m.groupNumber(g, name); n != nil {
		return value{term: n, typ: uintType}, true
	}
	m.trace.Uses |= term.Blocks
	return m.unknown(unknownType), true
}

// groupNumber returns a group's size or a rank in it, or nil.
func (m *machine) groupNumber(g group, name string) *term.Term {
	size := catalog.GroupSizes.Has(name)
	switch {
	case g.kind == blockGroup && size:
		return m.blockSize()
	case g.kind == blockGroup && name == "thread_rank":
		return m.threadRank()
	case g.kind != tileGroup:
		return nil
	case size:
		return m.Const(g.size)
	case name == "thread_rank":
		return m.Binary(term.Rem, term.Type{}, m.threadRank(), m.Const(g.size))
	case name == "meta_group_rank":
		return m.Binary(term.Div, term.Type{}, m.threadRank(), m.Const(g.size))
	case name == "meta_group_size":
		return m.Binary(term.Div, term.Type{}, m.blockSize(), m.Const(g.size))
	}
	return nil
}

func (m *machine) blockSize() *term.Term {
	return m.Binary(term.Mul, term.Type{}, m.blockDim(0), m.Binary(term.Mul, term.Type{}, m.blockDim(1), m.blockDim(2)))
}

func (m *machine) threadRank() *term.Term {
	m.trace.Uses |= term.ThreadX
	rank := m.threadIdx(2)
	for _, axis := range [...]int{1, 0} {
		rank = m.Binary(term.Add, term.Type{}, m.Binary(term.Mul, term.Type{}, rank, m.blockDim(axis)),
			m.threadIdx(axis))
	}
	return rank
}
