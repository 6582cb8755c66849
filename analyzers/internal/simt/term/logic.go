package term

// Compare returns x < y or x == y. A test of data is an atom.
func (b *Builder) Compare(op Op, t Type, x, y *Term) *Term {
	signed := !t.Unsigned || x.Lo >= 0 && y.Lo >= 0
	switch deps := x.Deps | y.Deps; {
	case op == Equal && (x.Hi < y.Lo || y.Hi < x.Lo), op == Less && signed && x.Lo >= y.Hi:
		return b.False
	case op == Equal && x.Lo == x.Hi && y.Is(x.Lo), op == Less && signed && x.Hi < y.Lo:
		return b.True
	case deps&(Data|Inexact) != 0:
		return b.atom(op, x, y)
	}
	return b.intern(&Term{Op: op, Type: Type{Unsigned: !signed}, X: x, Y: y, Hi: 1})
}

// atom returns a comparison that loaded data decides. It is opaque if the thread index may decide it instead, as in
// owner[i] == threadIdx.x.
func (b *Builder) atom(op Op, x, y *Term) *Term {
	computed := func(t *Term) bool { return t.Has(Varying) && !t.Has(Data) }
	deps := x.Deps | y.Deps
	if deps&Data == 0 && deps&Varying != 0 || op == Equal && (computed(x) || computed(y)) {
		return b.intern(&Term{Op: op, X: x, Y: y, Deps: Opaque, Hi: 1})
	}
	t := Term{Op: Atom, N: int64(op), X: x, Y: y, Deps: DataTest, Hi: 1}
	if deps&Varying != 0 {
		t.Deps |= PerThreadDataTest
	}
	return b.intern(&t)
}

// Truth returns x != 0.
func (b *Builder) Truth(x *Term) *Term {
	if x.Lo >= 0 && x.Hi <= 1 && (!x.Has(Data|Inexact) || x.Op >= Less) {
		return x
	}
	return b.Not(b.Compare(Equal, Type{}, x, b.False))
}

// Not returns the opposite of a truth value.
func (b *Builder) Not(x *Term) *Term {
	switch {
	case x.Lo == x.Hi:
		return b.Const(1 - x.Lo)
	case x.Op == Not:
		return x.X
	case x.Op == Either:
		return b.Both(b.Not(x.X), b.Not(x.Y))
	}
	return b.intern(&Term{Op: Not, X: x, Hi: 1})
}

// Both returns x && y. A path condition is extended by Both(path, test).
func (b *Builder) Both(x, y *Term) *Term {
	switch {
	case x.Is(0) || y.Is(0):
		return b.False
	case y.Is(1) || x.Implies(y):
		return x
	case x.Is(1):
		return y
	}
	return b.intern(&Term{Op: Both, X: x, Y: y, Hi: 1})
}

// Implies reports whether other is a prefix or a conjunct of the path condition t. The check is syntactic, so false
// proves nothing.
func (t *Term) Implies(other *Term) bool {
	for ; t.Op == Both && t.id > other.id; t = t.X {
		if t.Y == other {
			return true
		}
	}
	return t == other || other.Is(1)
}

// Excludes reports whether the path condition t has a conjunct whose negation is a conjunct of other.
func (t *Term) Excludes(other *Term) bool {
	if other.Op == Both {
		return t.Excludes(other.X) || t.Excludes(other.Y)
	}
	for ; t.Op == Both; t = t.X {
		if t.Y.opposes(other) {
			return true
		}
	}
	return t.opposes(other)
}

func (t *Term) opposes(other *Term) bool {
	return t.Op == Not && t.X == other || other.Op == Not && other.X == t
}

// Either returns x || y, the join of two path conditions, with their common prefix factored out.
func (b *Builder) Either(x, y *Term) *Term {
	switch {
	case x.Is(0) || x.Implies(y):
		return y
	case y.Is(0) || y.Implies(x):
		return x
	}
	common := b.common(x, y)
	x, y = b.Since(common, x), b.Since(common, y)
	if x == b.Not(y) {
		return common
	}
	return b.Both(common, b.intern(&Term{Op: Either, X: x, Y: y, Hi: 1}))
}

// common returns the longest common prefix of two path conditions.
func (b *Builder) common(x, y *Term) *Term {
	for x != y {
		if x.id < y.id {
			x, y = y, x
		}
		if x.Op != Both {
			return b.True
		}
		x = x.X
	}
	return x
}

// Since returns the conjuncts that the path condition path adds to base.
func (b *Builder) Since(base, path *Term) *Term {
	switch {
	case base.Implies(path):
		return b.True
	case path.Op != Both || base.Is(1):
		return path
	}
	return b.Both(b.Since(base, path.X), path.Y)
}

// Select returns cond ? x : y.
func (b *Builder) Select(cond, x, y *Term) *Term {
	switch {
	case cond.Is(1) || x == y:
		return x
	case cond.Is(0):
		return y
	}
	return b.intern(&Term{Op: Select, X: cond, Y: x, Z: y, Lo: min(x.Lo, y.Lo), Hi: max(x.Hi, y.Hi)})
}
