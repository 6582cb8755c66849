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
	if c == nil || c.epoch != s.epoch && s.exposed(b) {
		return nil
	}
	return c.cells
}

func (s *State) setCells(b *Block, cells []cell) {
	if s.reachable() && (len(cells) > 0 || s.memory.Get(b.id) != nil) {
		s.memory = s.memory.Set(b.id, &contents{s.epoch, cells})
	}
}

// Load returns the value that is known to be stored at p, or nil.
func (s State) Load(p Pointer) Value {
	if p.Block == nil || !p.Offset.Known() {
		return nil
	}
	cells := s.cells(p.Block)
	if i := slices.IndexFunc(cells, cell{field: p.Field, offset: p.Offset}.samePlace); i >= 0 {
		return cells[i].value
	}
	var members record
	for _, c := range cells {
		if rest, ok := strings.CutPrefix(c.field, p.path()); ok && strings.HasPrefix(rest, ".") {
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
			if p, ok := c.pointer(); ok && !yield(lastMember(c.field), p) {
				return
			}
		}
	}
}

// load reads p, which x denotes. What was never stored becomes a symbol, so
// that reading it again gives the same value.
func (in *interpreter) load(p Pointer, x syntax.Expr) Value {
	if v := in.state.Load(p); v != nil {
		if status, ok := v.(Status); ok {
			for _, call := range status.Calls {
				use := in.statusUse(call.Expr)
				use.Read, use.loaded = true, true
			}
		}
		return v
	}
	t := in.TypeOf(x)
	if !in.state.reachable() || t.Kind == sema.Floating || t.Kind == sema.Struct || t.Kind == sema.Vector {
		return nil
	}
	u := Unknown{}
	if t.Unsigned || t.Kind == sema.Bool {
		u.interval = poly.AtLeast(0)
	}
	u.home, u.own = in.storageAt(p, x)
	v := in.unknown(x, u)
	in.remember(p, v)
	return v
}

// remember notes that p already held v.
func (in *interpreter) remember(p Pointer, v Value) {
	if p.Block == nil || !p.Offset.Known() {
		return
	}
	if cells := in.state.cells(p.Block); len(cells) < maxCells {
		in.state.setCells(p.Block, append(slices.Clip(cells), cell{p.Field, p.Offset, v}))
	}
}

// store writes v to p. The write is made by the code at.
func (in *interpreter) store(p Pointer, v Value, at syntax.Node) {
	if p.Block == nil || !p.Offset.Known() {
		in.escape(v)
		v = nil
	}
	if p.Block == nil || !in.state.reachable() {
		return
	}
	in.hold(v, p.Block)

	old := in.state.cells(p.Block)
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
		in.drop(v, at)
	}
	in.state.setCells(p.Block, cells)
	in.loseTrack(doubtful)
}

// loseTrack gives up on values that are no longer remembered where they were stored.
func (in *interpreter) loseTrack(values []Value) {
	for _, v := range values {
		if _, ok := v.(Int); !ok {
			in.escape(v)
		}
	}
}

// forget drops what is known of the memory at and after p, because something wrote there.
func (in *interpreter) forget(p Pointer) {
	in.forgetIf(p.Block, func(c cell) bool { return strings.HasPrefix(c.field, p.Field) })
}

// forgetNumbers drops the numbers stored in b, and keeps the pointers.
func (in *interpreter) forgetNumbers(b *Block) {
	in.forgetIf(b, func(c cell) bool {
		_, isPointer := c.value.(Pointer)
		return !isPointer
	})
}

func (in *interpreter) forgetIf(b *Block, unwanted func(cell) bool) {
	if b == nil {
		return
	}
	var cells []cell
	var lost []Value
	for _, c := range in.state.cells(b) {
		if unwanted(c) {
			lost = append(lost, c.value)
		} else {
			cells = append(cells, c)
		}
	}
	if lost != nil {
		in.state.setCells(b, cells)
		in.loseTrack(lost)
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
func (in *interpreter) hold(v Value, holder *Block) {
	owns := holder.Variable == nil || !holder.Variable.IsReference() && in.hasDestructor(in.ObjectType(holder.Variable))
	outlives := owns || in.state.exposed(holder)
	for p := range pointers(v) {
		in.state.update(p.Block, func(f *Facts) { f.holders++ })
	}
	if outlives {
		in.keep(v)
	}
	if _, isPointer := v.(Pointer); outlives && !isPointer {
		in.escapeUntracked(v)
	}
}

// keep notes that v, and so all that it leads to, can outlive the function.
func (in *interpreter) keep(v Value) {
	for p := range pointers(v) {
		if in.state.Facts(p.Block).kept || !in.state.reachable() {
			continue
		}
		inside := in.state.cells(p.Block)
		in.state.update(p.Block, func(f *Facts) { f.kept = true })
		for _, c := range inside {
			in.keep(c.value)
		}
	}
}

// drop notes that a place no longer holds v, because of the code at.
func (in *interpreter) drop(v Value, at syntax.Node) {
	if status, ok := v.(Status); ok && at != nil {
		for _, call := range status.Calls {
			if use := in.statusUse(call.Expr); use.Overwrite == nil {
				use.Overwrite = at
				use.LostEachPass = !use.loaded && in.iteration != nil && in.iteration.Number == 2 &&
					at.Tokens().Covers(call.Expr.Range)
			}
		}
	}
	for p := range pointers(v) {
		if p.Block.Resource == nil {
			continue
		}
		in.state.update(p.Block, func(f *Facts) { f.holders-- })
		if f := in.state.Facts(p.Block); f.holders == 0 && f.Life == Live && !f.escaped && at != nil {
			in.trace.Leaks = append(in.trace.Leaks, &Leak{in.point(at), p.Block, true})
			in.escape(p) // one report is enough
		}
	}
}

// escape notes that unknown code has v, and so all that v leads to.
func (in *interpreter) escape(v Value) {
	for p := range pointers(v) {
		if in.state.Facts(p.Block).escaped || !in.state.reachable() || in.depth > syntax.MaxDepth {
			continue
		}
		in.escapeStorages(p.Block)
		inside := in.state.cells(p.Block)
		in.state.update(p.Block, func(f *Facts) { f.escaped = true })
		in.depth++
		for _, c := range inside {
			if !p.Block.foreign || p.Block.Variable != nil {
				in.escape(c.value)
			} else {
				in.loseTrack([]Value{c.value})
			}
		}
		in.depth--
	}
	in.escapeUntracked(v)
}

// escapeUntracked handles the values that have no block to carry the mark.
func (in *interpreter) escapeUntracked(v Value) {
	switch v := v.(type) {
	case Int:
		in.escapeFromStorage(v)
	case Status:
		in.markRead(v)
	case Closure:
		for _, o := range v.Func.Captured {
			in.escape(in.variable(o))
		}
	}
}

func (in *interpreter) markRead(v Value) {
	if status, ok := v.(Status); ok {
		for _, call := range status.Calls {
			in.statusUse(call.Expr).Read = true
		}
	}
}

func (in *interpreter) newBlock(b Block) *Block {
	b.id = len(in.blocks)
	in.blocks = append(in.blocks, &b)
	return &b
}

// pointer returns v as an address. A symbol gets a block of its own to point to.
func (in *interpreter) pointer(v Value) Pointer {
	if p, ok := v.(Pointer); ok {
		return p
	}
	symbol := number(v).Symbol()
	if symbol == nil {
		return Pointer{}
	}
	u := in.symbols.all[symbol.ID]
	if u.block == nil {
		u.block = in.newBlock(Block{Size: poly.Unknown(), Storage: u.home, foreign: true})
		if u.own {
			notes := in.notes(u.home)
			notes.readers = append(notes.readers, u.block)
		}
	}
	return Pointer{Block: u.block}
}

// variable returns the address of o's own storage.
func (in *interpreter) variable(o *sema.Object) Pointer {
	b := in.variables[o]
	if b == nil {
		b = in.newBlock(Block{Variable: o, Space: in.spaceOf(o), Size: poly.Unknown()})
		// A lambda that is traced alone shares the variables around it with unknown code.
		b.foreign = o.Kind == sema.Global || o.Has(syntax.Static|syntax.Extern) || o.Func != nil && !in.running(o.Func)
		in.variables[o] = b
		if b.Space == catalog.Managed {
			in.managed = append(in.managed, b)
		}
		if o.Decl != nil {
			b.Origin = o.Decl.Name
			if o.Kind == sema.Global && !o.Has(syntax.Extern) {
				b.Size = in.sizeOf(in.ObjectType(o))
			}
		}
	}
	return Pointer{Block: b}
}

func (in *interpreter) spaceOf(o *sema.Object) catalog.Space {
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
