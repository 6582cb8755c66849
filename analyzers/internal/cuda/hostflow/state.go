package hostflow

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/trie"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A State is what holds on every path to one point. It never changes, and is
// cheap to copy. The zero State is that of a point that cannot be reached.
type State struct {
	symbols *symbols
	memory  trie.Map[*contents] // by block
	facts   trie.Map[*Facts]    // by block
	bounds  trie.Map[bound]     // by symbol
	order   order
	// epoch changes whenever unknown code runs. What was learnt in an earlier
	// one about things within its reach no longer counts.
	epoch int
	// forks counts the undecided conditions that lead here.
	forks int
	// tests identifies the latest condition that could be related to an earlier one.
	tests int
	// failed is true after a test has found that some call failed.
	failed bool
	// refused is the call that a test has found to fail. It has changed nothing.
	refused *Call
}

func (s State) reachable() bool { return s.symbols != nil }

// Failing reports whether the state lies on the error path of a failed call.
func (s State) Failing() bool { return s.failed }

// A bound is what conditions say of a symbol.
type bound struct {
	poly.Interval
	tested bool
}

// A Life is a stage in the life of a resource.
type Life uint8

// The stages.
const (
	// Uncertain means that paths disagree, or that the block came from elsewhere.
	Uncertain Life = iota
	Live
	Released
	// absent means that the acquisition or the release failed. Where such a path
	// meets another, the other counts.
	absent
)

// A Fact is a claim that is known to be true or false, or not known.
type Fact uint8

// The values of a Fact.
const (
	Maybe Fact = iota
	Yes
	No
)

// Facts is what is known of one block in one state.
type Facts struct {
	Life Life
	// Release is the call that released the block.
	Release *Call
	// Locked is true if host memory may have been page-locked.
	Locked bool
	// Pin is the call that page-locked it on every path, or nil.
	Pin *Call
	// Use is the latest asynchronous work on the block. It may be done by now.
	Use *Use
	// Record is the latest record of an event.
	Record   *Call
	Graphics GraphicsFacts
	// Binding is the call that gave a library's handle its stream, or else created it.
	Binding *Call

	// escaped is true if unknown code may use or release the block.
	escaped bool
	// kept is true if it was stored where it can outlive the function.
	kept bool
	// user is a handle that needs the block.
	user *Block
	// doubt is a release on only some paths, and doubted is the number of conditions tested when the paths joined.
	doubt   *Call
	doubted int
	// holders counts the places that are known to point to it.
	holders int
	// waited is the sequence number up to which a stream's work may be done.
	waited int
	epoch  int
}

// GraphicsFacts says what is known of a GL buffer, or of the graphics resource that it is registered as.
type GraphicsFacts struct {
	// Mapped says whether a graphics resource is mapped, and Unmap is the call that unmapped it.
	Mapped Fact
	Unmap  *Call
	// Map is the latest call that mapped it.
	Map *Call
	// Created and Stored say whether a GL buffer has a name and storage.
	Created, Stored Fact
	// Registration is the graphics resource that a GL buffer was registered as.
	Registration *Block
}

// Facts returns what is known of b, which may be nil.
func (s State) Facts(b *Block) Facts {
	if b == nil || s.facts.Get(b.id) == nil {
		return Facts{}
	}
	f := *s.facts.Get(b.id)
	if f.epoch != s.epoch && (b.foreign || f.escaped || f.kept) {
		f.Graphics, f.Record, f.Binding, f.Locked = GraphicsFacts{}, nil, nil, true
	}
	if s.refused != nil {
		f.undo(s.refused)
	}
	return f
}

// undo drops the facts that rest on call.
func (f *Facts) undo(call *Call) {
	if f.Release == call && f.Life == Released {
		f.Life = absent
	}
	if f.Graphics.Map == call || f.Graphics.Unmap == call {
		f.Graphics.Mapped = Maybe
	}
	if f.Pin == call {
		f.Pin = nil
	}
	if f.Record == call {
		f.Record = nil
	}
}

// SometimesReleased returns a call that released b on one of the paths to s, if
// no condition since could have set that path apart. Otherwise it returns nil.
func (s State) SometimesReleased(b *Block) *Call {
	f := s.Facts(b)
	if f.doubt == nil || f.Life != Uncertain || f.doubted != s.tests || f.escaped || f.doubt.Speculative ||
		f.doubt.Iteration != nil {
		return nil
	}
	return f.doubt
}

// Private reports whether b is known to the traced code alone.
func (s State) Private(b *Block) bool { return b != nil && !s.exposed(b) }

// Escaped reports whether code that was not followed may have been given b.
func (s State) Escaped(b *Block) bool { return s.Facts(b).escaped }

// update changes what is known of b, which may be nil.
func (s *State) update(b *Block, change func(*Facts)) {
	if b == nil || !s.reachable() {
		return
	}
	f := s.Facts(b)
	change(&f)
	f.epoch = s.epoch
	s.facts = s.facts.Set(b.id, &f)
}

// agree returns a if b is the same, and otherwise the zero value.
func agree[T comparable](a, b T) (agreed T) {
	if a == b {
		return a
	}
	return agreed
}

// either returns a if both are set: the claim holds on both paths, for different reasons.
func either[T any](a, b *T) *T {
	if b == nil {
		return nil
	}
	return a
}

func joinFacts(a, b Facts) Facts {
	switch {
	case a.Life == absent:
		return b
	case b.Life == absent:
		return a
	}
	return Facts{
		Life: agree(a.Life, b.Life), Release: either(a.Release, b.Release),
		Pin: agree(a.Pin, b.Pin), Locked: a.Locked || b.Locked,
		Use: either(a.Use, b.Use), Record: agree(a.Record, b.Record), Binding: agree(a.Binding, b.Binding),
		Graphics: a.Graphics.join(b.Graphics),
		escaped:  a.escaped || b.escaped, kept: a.kept || b.kept,
		user: cmp.Or(a.user, b.user), doubt: agree(a.doubt, b.doubt), doubted: a.doubted,
		holders: max(a.holders, b.holders), waited: max(a.waited, b.waited),
	}
}

func (a GraphicsFacts) join(b GraphicsFacts) GraphicsFacts {
	return GraphicsFacts{
		Mapped: agree(a.Mapped, b.Mapped), Map: agree(a.Map, b.Map), Unmap: either(a.Unmap, b.Unmap),
		Created: agree(a.Created, b.Created), Stored: agree(a.Stored, b.Stored),
		Registration: agree(a.Registration, b.Registration),
	}
}

// join returns the state after two paths meet.
func (in *interpreter) join(a, b State) State {
	switch {
	case !a.reachable():
		return b
	case !b.reachable():
		return a
	}
	j := joiner{in: in, a: a, b: b}
	s := State{
		symbols: a.symbols, order: a.order.join(b.order),
		tests: max(a.tests, b.tests), epoch: max(a.epoch, b.epoch), forks: min(a.forks, b.forks),
		failed: a.failed && b.failed, refused: agree(a.refused, b.refused),
	}
	s.facts = trie.Merge(a.facts, b.facts, func(id int, inA, inB *Facts) *Facts {
		x, y := a.Facts(in.heap.blocks[id]), b.Facts(in.heap.blocks[id])
		f := joinFacts(x, y)
		if x.Life == Live && b.justReleased(y) || y.Life == Live && a.justReleased(x) {
			f.doubt, f.doubted = cmp.Or(x.Release, y.Release), s.tests
		}
		f.epoch = s.epoch
		return reuse(f, inA, inB)
	})
	s.bounds = joinBounds(a.bounds, b.bounds)
	s.memory = trie.Merge(a.memory, b.memory, func(id int, _, _ *contents) *contents {
		block := in.heap.blocks[id]
		return s.contentsOf(j.cells(a.cells(block), b.cells(block)))
	})
	return j.finish(s)
}

// reuse returns the first of known that equals f, or else a copy of f. States that share facts are quicker to join.
func reuse(f Facts, known ...*Facts) *Facts {
	for _, g := range known {
		if g != nil && *g == f {
			return g
		}
	}
	return new(f)
}

func joinBounds(a, b trie.Map[bound]) trie.Map[bound] {
	return trie.Merge(a, b, func(_ int, x, y bound) bound {
		if x.tested && y.tested {
			return bound{x.Hull(y.Interval), true}
		}
		return bound{poly.Any(), true}
	})
}

// justReleased reports whether f is of a released block, and no unknown code has run since, which may not return.
func (s State) justReleased(f Facts) bool {
	return f.Life == Released && f.Release != nil && f.Release.State.epoch == s.epoch
}

// A joiner joins the values of two states, and collects those that it loses track of.
type joiner struct {
	in   *interpreter
	a, b State
	lost []Value
}

func (j *joiner) finish(s State) State {
	current := j.in.state
	j.in.state = s
	for _, v := range j.lost {
		j.in.memory.escape(v)
	}
	s, j.in.state = j.in.state, current
	return s
}

func (j *joiner) cells(a, b []cell) []cell {
	var joined []cell
	for _, x := range a {
		i := slices.IndexFunc(b, x.samePlace)
		if i < 0 {
			j.lose(x.value)
		} else {
			x.value = j.values(x.value, b[i].value)
			if x.value != nil {
				joined = append(joined, x)
			}
		}
	}
	for _, y := range b {
		if !slices.ContainsFunc(a, y.samePlace) {
			j.lose(y.value)
		}
	}
	return joined
}

func (j *joiner) lose(values ...Value) {
	for _, v := range values {
		if _, ok := v.(Int); !ok {
			j.lost = append(j.lost, v)
		}
	}
}

func (j *joiner) values(a, b Value) Value {
	if sameValue(a, b) {
		return a
	}
	if _, ok := b.(Pointer); ok || IsNull(a) && isKernel(Arg{Value: b}) {
		a, b = b, a
	}
	switch x := a.(type) {
	case Pointer:
		return j.pointers(x, b)
	case Closure:
		if x.Func.IsKernel() {
			return j.kernels(x, b)
		}
	case record:
		if y, ok := b.(record); ok {
			return record(j.cells(x, y))
		}
	case Int:
		if y, ok := b.(Int); ok {
			return j.numbers(x, y)
		}
	}
	j.lose(a, b)
	return vagueStatus(a, b)
}

func (j *joiner) numbers(x, y Int) Int {
	j.in.memory.escapeFromStorage(x)
	j.in.memory.escapeFromStorage(y)
	rounded := j.in.operators.byRemainder(j.a, x.Poly, j.b, y.Poly)
	if rounded.Known() {
		return Int{Poly: rounded}
	}
	extreme := j.extreme(x.Poly, y.Poly)
	if extreme.Known() && x.Sizeof == nil && y.Sizeof == nil {
		return Int{Poly: extreme}
	}
	u := Unknown{Merged: true, interval: j.a.Range(x.Poly).Hull(j.b.Range(y.Poly))}
	return Int{Poly: poly.Of(j.a.symbols.fresh("…", u)), Sizeof: joinSizeofs(x.Sizeof, y.Sizeof)}
}

// extreme returns min(x, y) or max(x, y), if the paths have compared them so that each keeps the lesser, or the
// greater. Otherwise it is unknown.
func (j *joiner) extreme(x, y poly.Poly) poly.Poly {
	inA, inB := j.a.difference(x, y), j.b.difference(x, y)
	switch {
	case inA.Hi <= 0 && inB.Lo >= 0:
		return j.a.symbols.derive("min", x, y)
	case inA.Lo >= 0 && inB.Hi <= 0:
		return j.a.symbols.derive("max", x, y)
	}
	return poly.Unknown()
}

func (j *joiner) pointers(x Pointer, other Value) Value {
	y, ok := other.(Pointer)
	if ok && x.Block == y.Block && x.Field == y.Field {
		x.Offset = poly.Unknown()
		return x
	}
	j.lose(x, other)
	switch {
	case IsNull(other) && j.a.Facts(x.Block).Life == Released && j.b.Facts(x.Block).Life == Released:
		return nil // a later condition may reset it on the other path
	case IsNull(other) && x.Block.Resource != nil:
		return x // if it is used at all, it is x
	case ok && x.Whole() && y.Whole() && x.Block.Resource != nil && x.Block.Resource == y.Block.Resource:
		b := j.in.memory.newBlock(Block{
			Space: x.Block.Space, Resource: x.Block.Resource, Origin: x.Block.Origin, Size: poly.Unknown(),
			foreign: true,
		})
		if x.Block.Size.Equal(y.Block.Size) {
			b.Size = x.Block.Size
		}
		return Pointer{Block: b}
	}
	return nil
}

// vagueStatus returns a status that depends on those among values, or nil if there are none.
func vagueStatus(values ...Value) Value {
	const most = 16
	var calls []*Call
	for _, v := range values {
		if status, ok := v.(Status); ok {
			for _, call := range status.Calls {
				if !slices.Contains(calls, call) {
					calls = append(calls, call)
				}
			}
		}
	}
	if calls == nil {
		return nil
	}
	return Status{Calls: calls[max(0, len(calls)-most):], Vague: true}
}
