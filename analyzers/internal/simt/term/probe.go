package term

// A Probe evaluates terms for one thread at a time. Unlike a View it ignores their intervals, so the thread may lie in
// a block that the grid does not have.
type Probe struct {
	// Shape is blockDim, and Spare is added to gridDim.
	Shape, Spare Point
	// Symbol gives a symbol's value, and whether it has one. It may call Of.
	Symbol func(*Term) (int64, bool)
	// Work counts the terms that were evaluated.
	Work int

	block, thread Point
	memo          []probed
	// round tells the entries of memo that were made since the last call of At.
	round int32
}

type probed struct {
	value int64
	round int32
	known bool
}

// NewProbe returns a probe for the terms that b has made, at the first thread of the first block.
func (b *Builder) NewProbe() *Probe { return &Probe{memo: make([]probed, b.count+1), round: 1} }

// StandIns returns the quotients and remainders that symbols stand for.
func (b *Builder) StandIns() map[*Term]*Term {
	meanings := map[*Term]*Term{}
	for t, symbol := range b.standIns {
		if (t.Op == Div || t.Op == Rem) && symbol.Op == Symbol {
			meanings[symbol] = t
		}
	}
	return meanings
}

// At moves the probe to a thread. It must be called after any change to the probe's fields or symbols.
func (p *Probe) At(block, thread Point) *Probe {
	p.block, p.thread = block, thread
	p.round++
	return p
}

// Value returns t's value, or 0 if that is not known.
func (p *Probe) Value(t *Term) int64 {
	n, _ := p.Of(t)
	return n
}

// Of returns t's value, and whether it is known. Loaded data is not.
func (p *Probe) Of(t *Term) (int64, bool) {
	if t.Op == Const {
		return t.N, true
	}
	if int(t.id) >= len(p.memo) {
		return p.compute(t)
	}
	if p.memo[t.id].round != p.round {
		p.Work++
		n, known := p.compute(t)
		p.memo[t.id] = probed{n, p.round, known}
	}
	return p.memo[t.id].value, p.memo[t.id].known
}

func (p *Probe) compute(t *Term) (int64, bool) {
	switch t.Op {
	case Symbol:
		return p.Symbol(t)
	case Thread:
		return p.thread[t.N], true
	case Block:
		return p.block[t.N], true
	case BlockDim:
		return p.Shape[t.N], true
	case OfLane:
		return p.ofLane(t)
	case Load, Uninterpreted, Atom:
		return 0, false
	}
	x, known := p.Of(t.X)
	switch {
	case t.Op == Both || t.Op == Either:
		return p.logic(t, x, known)
	case !known:
		return 0, false
	case t.Op == GridDim:
		return x + p.Spare[t.N], true
	case t.Op == Convert:
		return t.Type.wrapUnlessLarge(x), true
	case t.Op == Not:
		return x ^ 1, true
	case t.Op == Select && x != 0:
		return p.Of(t.Y)
	case t.Op == Select:
		return p.Of(t.Z)
	}
	y, known := p.Of(t.Y)
	if !known {
		return 0, false
	}
	if t.Op == Less && t.Type.Unsigned {
		return truth(uint64(x) < uint64(y)), true
	}
	n, known := apply(t.Op, x, y)
	return t.Type.wrapUnlessLarge(n), known
}

// ofLane evaluates t's operand for another lane of the same warp.
func (p *Probe) ofLane(t *Term) (int64, bool) {
	own, width, height := p.thread, max(p.Shape[0], 1), max(p.Shape[1], 1)
	rank := own[0] + width*(own[1]+height*own[2])
	rank += t.N - rank%WarpSize
	defer p.At(p.block, own)
	return p.At(p.block, Point{rank % width, rank / width % height, rank / width / height}).Of(t.X)
}

// logic evaluates && or ||, which one known operand can decide.
func (p *Probe) logic(t *Term, x int64, xKnown bool) (int64, bool) {
	decisive := truth(t.Op == Either)
	if xKnown && x == decisive {
		return x, true
	}
	y, yKnown := p.Of(t.Y)
	if yKnown && (xKnown || y == decisive) {
		return y, true
	}
	return 0, false
}

// wrapUnlessLarge is like wrap, but lets an int grow past its range: a probe far outside the grid would overflow it.
func (t Type) wrapUnlessLarge(n int64) int64 {
	if t.Bits == intBits && n > 0 {
		return n
	}
	return t.wrap(n)
}
