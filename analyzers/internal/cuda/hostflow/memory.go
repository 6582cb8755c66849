package hostflow

import (
	"iter"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A memoryModel loads and stores values, and tracks who holds each block.
type memoryModel struct {
	in *interpreter
	// lent holds the globals and members whose addresses were passed to callees.
	lent map[location]lending
}

// maxCells bounds the values remembered for one block. The oldest go first.
const maxCells = 48

// contents holds the known values inside one block.
type contents struct {
	epoch int
	cells []cell
}

// A cell is one known value, and its place in its block.
type cell struct {
	field  string
	offset poly.Poly
	value  Value
}

func (c cell) samePlace(d cell) bool { return c.field == d.field && c.offset.Equal(d.offset) }

// isWithin reports whether c is the object at p, or a part of it.
func (c cell) isWithin(p Pointer) bool { return strings.HasPrefix(c.field, p.Field) }

// pointer returns the address that c holds in the program too, and not just in the model of a std::array.
func (c cell) pointer() (Pointer, bool) {
	p, ok := c.value.(Pointer)
	return p, ok && (!p.Block.inline || lastMember(c.field) != dataMember)
}

// exposed reports whether unknown code can reach b.
func (s State) exposed(b *Block) bool {
	f := s.facts.Get(b.id)
	return b.foreign || f != nil && (f.escaped || f.kept)
}

func (s State) cells(b *Block) []cell {
	c := s.memory.Get(b.id)
	switch {
	case c == nil:
		return nil
	case c.epoch == s.epoch || !s.exposed(b):
		return c.cells
	}
	var steady []cell
	for _, d := range c.cells {
		if s.isSteady(d) && (b.Variable == nil || b.Variable.Kind != sema.Global) {
			steady = append(steady, d)
		}
	}
	return steady
}

// isSteady reports whether c is a size of an object: a number that was read from a member, or a part of an array's
// shape. Unknown code is taken to change those only if it is given the object. It seldom does even then, and a size
// that had one symbol in a launch's grid and another in its arguments would say nothing.
func (s State) isSteady(c cell) bool {
	if p, ok := c.value.(Pointer); ok {
		return p.Block.Container && p.Block.foreign && lastMember(c.field) == dataMember
	}
	symbol := number(c.value).Symbol()
	if symbol != nil && s.About(symbol).Source == Member {
		return c.field != "" && s.Facts(s.About(symbol).block).Life != Released // of unknown type, it may be a pointer
	}
	member := lastMember(c.field)
	return strings.HasPrefix(member, "(") && member != sizeMember && member != dataMember
}

// unsettle drops the sizes of the object at p, which unknown code is given.
func (mem *memoryModel) unsettle(p Pointer) {
	if p.Block == nil {
		return
	}
	isChanged := func(c cell) bool { return c.isWithin(p) && mem.in.state.isSteady(c) }
	cells := mem.in.state.cells(p.Block)
	if slices.ContainsFunc(cells, isChanged) {
		mem.in.state.setCells(p.Block, slices.DeleteFunc(slices.Clone(cells), isChanged))
	}
}

func (s *State) setCells(b *Block, cells []cell) {
	if s.reachable() && (len(cells) > 0 || s.memory.Get(b.id) != nil) {
		s.memory = s.memory.Set(b.id, s.contentsOf(cells))
	}
}

// contentsOf returns nil for no cells, so that states do not differ by the variables that have ended.
func (s *State) contentsOf(cells []cell) *contents {
	if len(cells) == 0 {
		return nil
	}
	return &contents{s.epoch, cells}
}

// Load returns the value that is known to be stored at p, or nil.
func (s State) Load(p Pointer) Value {
	if p.Block == nil || !p.Offset.Known() {
		return nil
	}
	cells := s.cells(p.Block)
	if len(cells) == 0 {
		return nil
	}
	i := slices.IndexFunc(cells, cell{field: p.Field, offset: p.Offset}.samePlace)
	if i >= 0 {
		return cells[i].value
	}
	var members record
	path := p.path()
	for _, c := range cells {
		rest, ok := strings.CutPrefix(c.field, path)
		if ok && strings.HasPrefix(rest, ".") {
			members = append(members, cell{rest, c.offset, c.value})
		}
	}
	if members == nil {
		return nil
	}
	return members
}

// Member returns the known value of a member of the struct at p, such as "a" then "b" for p->a.b.
func (s State) Member(p Pointer, path ...string) Value {
	for _, name := range path {
		p = p.member(name)
	}
	return s.Load(p)
}

// Stored yields the pointers that are known to be stored in b, each with the name of its member or "".
func (s State) Stored(b *Block) iter.Seq2[string, Pointer] {
	return func(yield func(string, Pointer) bool) {
		for _, c := range s.cells(b) {
			p, ok := c.pointer()
			if ok && !yield(lastMember(c.field), p) {
				return
			}
		}
	}
}

// load reads p, which x denotes. What was never stored becomes a symbol, so
// that reading it again gives the same value.
func (mem *memoryModel) load(p Pointer, x syntax.Expr) Value {
	stored := mem.in.state.Load(p)
	if stored != nil {
		if status, ok := stored.(Status); ok {
			for _, call := range status.Calls {
				use := mem.in.statusUse(call.Expr)
				use.Read, use.loaded = true, true
			}
		}
		return stored
	}
	t := mem.in.instance.TypeOf(x)
	if !mem.in.state.reachable() || t.Kind == sema.Floating || t.Kind == sema.Struct || t.Kind == sema.Vector {
		return nil
	}
	u := Unknown{}
	if p.Field != "" && (t.Kind == sema.Integer || t.Kind == sema.Unknown) {
		u.Source = Member
	}
	if t.Unsigned || t.Kind == sema.Bool {
		u.interval = poly.AtLeast(0)
	}
	u.storage, u.own = mem.storageAt(p, x)
	v := mem.in.unknown(x, u)
	mem.remember(p, v)
	return v
}

// remember notes that p already held v.
func (mem *memoryModel) remember(p Pointer, v Value) {
	if p.Block == nil || !p.Offset.Known() {
		return
	}
	cells := mem.in.state.cells(p.Block)
	if len(cells) < maxCells {
		mem.in.state.setCells(p.Block, append(slices.Clip(cells), cell{p.Field, p.Offset, v}))
	}
}

// store writes v to p. The write is made by the code at.
func (mem *memoryModel) store(p Pointer, v Value, at syntax.Node) {
	if p.Block == nil || !p.Offset.Known() {
		mem.escape(v)
		v = nil
	}
	if p.Block == nil || !mem.in.state.reachable() {
		return
	}
	mem.hold(v, p.Block)

	old := mem.in.state.cells(p.Block)
	cells := make([]cell, 0, len(old)+1)
	var replaced, doubtful []Value
	for _, c := range old {
		switch {
		case c.samePlace(cell{field: p.Field, offset: p.Offset}), p.Offset.Known() &&
			len(c.field) > len(p.Field) && strings.HasPrefix(c.field, p.path()+"."):
			replaced = append(replaced, c.value)
		case p.aliases(c.field, c.offset):
			doubtful = append(doubtful, c.value)
		default:
			cells = append(cells, c)
		}
	}
	if members, ok := v.(record); ok {
		for _, m := range members {
			cells = append(cells, cell{p.path() + m.field, m.offset, m.value})
		}
	} else if v != nil {
		cells = append(cells, cell{p.Field, p.Offset, v})
	}
	for ; len(cells) > maxCells; cells = cells[1:] {
		doubtful = append(doubtful, cells[0].value)
	}
	for _, v := range replaced {
		mem.drop(v, at)
	}
	mem.in.state.setCells(p.Block, cells)
	mem.loseTrack(doubtful)
}

// loseTrack gives up on values that are no longer remembered where they were stored.
func (mem *memoryModel) loseTrack(values []Value) {
	for _, v := range values {
		if _, ok := v.(Int); !ok {
			mem.escape(v)
		}
	}
}

// forget drops what is known of the memory at and after p, because something wrote there.
func (mem *memoryModel) forget(p Pointer) {
	mem.forgetIf(p.Block, func(c cell) bool { return c.isWithin(p) })
}

// forgetNumbers drops the numbers stored in b, and keeps the pointers.
func (mem *memoryModel) forgetNumbers(b *Block) {
	mem.forgetIf(b, func(c cell) bool {
		_, isPointer := c.value.(Pointer)
		return !isPointer
	})
}

func (mem *memoryModel) forgetIf(b *Block, unwanted func(cell) bool) {
	if b == nil {
		return
	}
	var cells []cell
	var lost []Value
	for _, c := range mem.in.state.cells(b) {
		if unwanted(c) {
			lost = append(lost, c.value)
		} else {
			cells = append(cells, c)
		}
	}
	if lost != nil {
		mem.in.state.setCells(b, cells)
		mem.loseTrack(lost)
	}
}

// pointers yields the pointers in v, a struct's members included.
func pointers(v Value) func(yield func(Pointer) bool) {
	return func(yield func(Pointer) bool) {
		switch v := v.(type) {
		case Pointer:
			if v.Block != nil {
				yield(v)
			}
		case record:
			for _, c := range v {
				if p, ok := c.value.(Pointer); ok && !yield(p) {
					return
				}
			}
		}
	}
}

// hold notes that v is about to be stored in holder.
func (mem *memoryModel) hold(v Value, holder *Block) {
	owns := holder.Variable == nil ||
		!holder.Variable.IsReference() && mem.in.objects.hasDestructor(mem.in.instance.ObjectType(holder.Variable))
	outlives := owns || mem.in.state.exposed(holder)
	for p := range pointers(v) {
		mem.in.state.update(p.Block, func(f *Facts) { f.holders++ })
	}
	if outlives {
		mem.keep(v)
	}
	if _, isPointer := v.(Pointer); outlives && !isPointer {
		mem.escapeUntracked(v)
	}
}

// keep notes that v, and so all that it leads to, can outlive the function.
func (mem *memoryModel) keep(v Value) {
	for p := range pointers(v) {
		if mem.in.state.Facts(p.Block).kept || !mem.in.state.reachable() {
			continue
		}
		inside := mem.in.state.cells(p.Block)
		mem.in.state.update(p.Block, func(f *Facts) { f.kept = true })
		for _, c := range inside {
			mem.keep(c.value)
		}
	}
}

// drop notes that a place no longer holds v, because of the code at.
func (mem *memoryModel) drop(v Value, at syntax.Node) {
	if status, ok := v.(Status); ok && at != nil {
		for _, call := range status.Calls {
			use := mem.in.statusUse(call.Expr)
			if use.Overwrite == nil {
				use.Overwrite = at
				use.LostEachIteration = !use.loaded && mem.in.iteration != nil && mem.in.iteration.Number == 2 &&
					at.Tokens().Covers(call.Expr.Range)
			}
		}
	}
	for p := range pointers(v) {
		if p.Block.Resource == nil {
			continue
		}
		mem.in.state.update(p.Block, func(f *Facts) { f.holders-- })
		f := mem.in.state.Facts(p.Block)
		if f.holders == 0 && f.Life == Live && !f.escaped && at != nil {
			mem.in.trace.Leaks = append(mem.in.trace.Leaks, &Leak{mem.in.point(at), p.Block, true})
			mem.escape(p) // one report is enough
		}
	}
}

// escape notes that unknown code has v, and so all that v leads to.
func (mem *memoryModel) escape(v Value) {
	for p := range pointers(v) {
		if mem.in.state.Facts(p.Block).escaped || !mem.in.state.reachable() || mem.in.depth > syntax.MaxDepth {
			continue
		}
		mem.escapeStorages(p.Block)
		inside := mem.in.state.cells(p.Block)
		mem.in.state.update(p.Block, func(f *Facts) { f.escaped = true })
		mem.in.depth++
		for _, c := range inside {
			if !p.Block.foreign || p.Block.Variable != nil {
				mem.escape(c.value)
			} else {
				mem.loseTrack([]Value{c.value})
			}
		}
		mem.in.depth--
	}
	mem.escapeUntracked(v)
}

// escapeUntracked handles the values that have no block to carry the mark.
func (mem *memoryModel) escapeUntracked(v Value) {
	switch v := v.(type) {
	case Int:
		mem.escapeFromStorage(v)
	case Status:
		mem.markRead(v)
	case Closure:
		mem.in.lambdaEscaped = mem.in.lambdaEscaped || v.Func.Outer != nil && v.Func.OnHost()
		mem.escapeCaptures(v)
	}
}

func (mem *memoryModel) markRead(v Value) {
	if status, ok := v.(Status); ok {
		for _, call := range status.Calls {
			mem.in.statusUse(call.Expr).Read = true
		}
	}
}

func (mem *memoryModel) newBlock(b Block) *Block {
	b.id = len(mem.in.heap.blocks)
	mem.in.heap.blocks = append(mem.in.heap.blocks, &b)
	return &b
}

// pointer returns v as an address. A symbol gets a block of its own to point to.
func (mem *memoryModel) pointer(v Value) Pointer {
	if p, ok := v.(Pointer); ok {
		return p
	}
	symbol := number(v).Symbol()
	if symbol == nil {
		return Pointer{}
	}
	u := mem.in.heap.symbols.all[symbol.ID]
	if u.block == nil {
		u.block = mem.newBlock(Block{Size: poly.Unknown(), Storage: u.storage, foreign: true})
		if u.own {
			notes := mem.in.notes(u.storage)
			notes.readers = append(notes.readers, u.block)
		}
	}
	return Pointer{Block: u.block}
}

// variable returns the address of o's own storage.
func (mem *memoryModel) variable(o *sema.Object) Pointer {
	b := mem.in.heap.variables[o]
	if b == nil {
		b = mem.newBlock(Block{Variable: o, Space: mem.spaceOf(o), Size: poly.Unknown()})
		// A lambda that is traced alone shares the variables around it with unknown code.
		b.foreign = o.Kind == sema.Global || o.Has(syntax.Static|syntax.Extern) ||
			o.Func != nil && !mem.in.running(o.Func)
		mem.in.heap.variables[o] = b
		if b.Space == catalog.Managed {
			mem.in.heap.managed = append(mem.in.heap.managed, b)
		}
		if o.Decl != nil {
			b.Origin = o.Decl.Name
			if o.Kind == sema.Global && !o.Has(syntax.Extern) {
				b.Size = mem.in.operators.sizeOf(mem.in.instance.ObjectType(o))
			}
		}
	}
	return Pointer{Block: b}
}

func (mem *memoryModel) spaceOf(o *sema.Object) catalog.Space {
	switch {
	case o.Has(syntax.Managed):
		return catalog.Managed
	case o.Has(syntax.Device | syntax.Constant):
		return catalog.Symbol
	case o.Decl == nil || o.Has(syntax.Unread|syntax.Shared):
		return catalog.AnySpace
	}
	return catalog.Host
}
