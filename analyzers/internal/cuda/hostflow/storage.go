package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A Storage is a global or a member, with all that the file's functions do to it.
// It carries knowledge from the function that allocates to those that use and free.
type Storage struct {
	Object *sema.Object
	StorageUse

	// initialised is true if its declaration gives it something other than a null pointer.
	initialised bool
}

// StorageUse says what some code does to a Storage.
type StorageUse struct {
	// Blocks lists the resources that were stored here.
	Blocks []*Block
	// Releases lists the calls that released what was here.
	Releases []*Call
	// Mixed is true if anything but a resource or a null pointer was stored here.
	Mixed bool
	// Escaped is true if what was here went where it could not be followed.
	Escaped bool

	// readers lists the blocks that were read from the global, or from *this.
	readers []*Block
	// kind is what the readers were told that they are.
	kind kind
}

func (h *StorageUse) expose() { h.Mixed, h.Escaped = true, true }

func (h *StorageUse) add(more *StorageUse) {
	h.Blocks, h.Releases = append(h.Blocks, more.Blocks...), append(h.Releases, more.Releases...)
	h.Mixed, h.Escaped = h.Mixed || more.Mixed, h.Escaped || more.Escaped
}

type undeclaredName struct {
	record *sema.Record
	name   string
}

// storageNamed returns the global or member that x names or indexes, or nil. It also
// reports whether that is a global or a member of *this. Only those are trusted
// to be used in one way: the fields of other objects often hold host pointers in
// one instance and device pointers in the next.
func (mem *memoryModel) storageNamed(x syntax.Expr) (storage *Storage, own bool) {
	x = syntax.Uncast(x)
	indexed := false
	for index, ok := x.(*syntax.Index); ok; index, ok = x.(*syntax.Index) {
		x, indexed = syntax.Uncast(index.X), true
	}
	var o *sema.Object
	switch x := x.(type) {
	case *syntax.Name:
		o, own = mem.in.object(x), true
	case *syntax.Member:
		this, _ := x.X.(*syntax.Name)
		o, own = mem.in.instance.ObjectOf(x), this != nil && this.Ident == "this"
	}
	if o == nil || o.Kind != sema.Global && o.Kind != sema.Field && !o.Has(syntax.Static) {
		return nil, false
	}
	own = own && (o.Kind != sema.Field || mem.in.frame.hasOwnThis())
	if indexed && mem.in.instance.ObjectType(o).Kind != sema.Array {
		return nil, false
	}
	return mem.in.program.storage(o), own
}

// hasOwnThis reports whether *this is the object of the trace's own function, and not one whose method that calls.
func (a *activation) hasOwnThis() bool {
	root := a
	for root.caller != nil {
		root = root.caller
	}
	return a.this.Block == root.this.Block && a.this.Field == root.this.Field
}

// A location is a variable's storage, or a member in it.
type location struct {
	block *Block
	field string
}

// A lending is the Storage of a location whose address was passed to a callee, where it has no name.
type lending struct {
	storage *Storage
	own     bool
}

// lend remembers the storage of x, whose place p is about to be known by its address alone.
func (mem *memoryModel) lend(p Pointer, x syntax.Expr) {
	storage, own := mem.storageNamed(x)
	if storage != nil && p.Block != nil {
		mem.lent[location{p.Block, p.Field}] = lending{storage, own}
	}
}

// storageAt is like storageNamed for the place p, which x, if it is not nil, denotes.
func (mem *memoryModel) storageAt(p Pointer, x syntax.Expr) (storage *Storage, own bool) {
	storage, own = mem.storageNamed(x)
	if storage != nil || len(mem.lent) == 0 {
		return storage, own
	}
	l := mem.lent[location{p.Block, p.Field}]
	return l.storage, l.own
}

func (p *Program) storage(o *sema.Object) *Storage {
	storage := p.storages[o]
	if storage == nil {
		storage = &Storage{Object: o, initialised: o.Decl != nil && o.Decl.Init != nil && !clears(o.Decl.Init)}
		storage.Mixed = storage.initialised
		p.storages[o] = storage
	}
	return storage
}

// clears reports whether an initialiser gives only null pointers.
func clears(x syntax.Expr) bool {
	list, _ := syntax.Uncast(x).(*syntax.List)
	if list == nil {
		return syntax.IsNull(x)
	}
	return !slices.ContainsFunc(list.Elems, func(e syntax.Expr) bool { return !clears(e) })
}

// noteStore records that the code at stored v in a place, which x denotes if it is not nil.
func (mem *memoryModel) noteStore(place Pointer, x syntax.Expr, v Value, at syntax.Node) {
	storage, _ := mem.storageAt(place, x)
	p, _ := v.(Pointer)
	if p.Block != nil && p.Block.Owner == nil && x != nil && mem.in.frame.Site() == nil {
		p.Block.Owner, p.Block.Given = mem.in.instance.ObjectOf(x), at
		if storage != nil {
			p.Block.Owner = storage.Object
		}
	}
	switch {
	case storage == nil || IsNull(v):
	case !p.Whole() || p.Block.Resource == nil:
		mem.in.notes(storage).Mixed = true
	case p.Block.Storage == nil && mem.in.state.Facts(p.Block).kept: // a view of what another lasting place holds
		mem.in.notes(storage).expose()
	case p.Block.Storage != nil && p.Block.Storage != storage:
		mem.in.notes(storage).Mixed, mem.in.notes(p.Block.Storage).Escaped = true, true
	default:
		notes := mem.in.notes(storage)
		if len(notes.Blocks) == 0 {
			mem.in.trace.filled = append(mem.in.trace.filled, storage)
		}
		site := mem.in.frame.Site()
		if p.Block.Given == nil && site != nil && mem.lent[location{place.Block, place.Field}].storage == storage {
			p.Block.Given = site
		}
		p.Block.Storage, notes.Blocks = storage, append(notes.Blocks, p.Block)
	}
}

// noteExposed records that unknown code can change the place that x denotes.
func (mem *memoryModel) noteExposed(x syntax.Expr) {
	storage, _ := mem.storageNamed(x)
	if storage != nil {
		mem.in.notes(storage).expose()
	}
}

func (mem *memoryModel) escapeFromStorage(n Int) {
	symbol := n.Symbol()
	if symbol != nil && mem.in.heap.symbols.all[symbol.ID].storage != nil {
		mem.in.notes(mem.in.heap.symbols.all[symbol.ID].storage).Escaped = true
	}
}

func (mem *memoryModel) escapeStorages(b *Block) {
	if b.Storage != nil && b.Acquirer == nil {
		mem.in.notes(b.Storage).Escaped = true
	}
}

// A kind is what all the resources in a Storage have in common. It is zero if they differ.
type kind struct {
	space    catalog.Space
	resource *catalog.Resource
	origin   syntax.Node
	// size counts bytes, if it is fixed.
	size  int64
	fixed bool
}

func (h *StorageUse) commonKind() kind {
	first := h.Blocks[0]
	if h.Mixed || slices.ContainsFunc(h.Blocks, func(b *Block) bool { return b.Resource != first.Resource }) {
		return kind{}
	}
	size, fixed := first.Size.Const()
	fixed = fixed && !slices.ContainsFunc(h.Blocks, func(b *Block) bool { return !b.Size.Equal(first.Size) })
	return kind{first.Space, first.Resource, first.Origin, size, fixed}
}

// tell gives the blocks that were read from a Storage the kind of the resources that it holds.
func (h *StorageUse) tell(k kind) {
	h.kind = k
	if k.resource == nil {
		return
	}
	for _, b := range h.readers {
		b.Space, b.Resource, b.Origin = k.space, k.resource, k.origin
		if k.fixed {
			b.Size = poly.Const(k.size)
		}
	}
}
