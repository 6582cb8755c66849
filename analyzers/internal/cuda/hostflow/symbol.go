package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/trie"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// An Unknown says what is known about one symbol on every path.
type Unknown struct {
	// Source says where the number comes from.
	Source Source
	// Op, X and Y are set for a Derived symbol, which stands for X Op Y. Op is
	// an operator, "min" or "max".
	Op   string
	X, Y poly.Poly
	// From holds the arguments of the function that gave the number, if they are all integers.
	From []poly.Poly
	// Merged is true if the symbol stands for the different numbers of paths that have met.
	Merged bool
	// Limited is true if the trace compares it with a number above 1, and so does more than test it for being empty.
	Limited bool

	interval poly.Interval
	// outcomes holds, for a truth value, the bounds that hold if it is 0, and if it is 1. It is nil for other symbols.
	outcomes *[2]trie.Map[bound]
	// roundsUp is true for a remainder that decides whether a quotient is rounded up.
	roundsUp bool
	// storage is the global or member that the symbol was read from, and own says
	// that it was a global or a member of *this.
	storage *Storage
	own     bool
	// block is what the symbol points to, once it has been used as a pointer.
	block *Block
}

// A Source is the origin of a symbol.
type Source uint8

// The sources.
const (
	Elsewhere Source = iota
	// Parameter is an argument of the trace's own function.
	Parameter
	// Input is a number that the program's user chose.
	Input
	// Member was read from an object, or is the length of a container.
	Member
	// Named is a constant from a header that was not read, such as an enumerator.
	Named
	// Size is the sizeof of a type whose layout is not known.
	Size
	// Counter is a loop's variable.
	Counter
	Derived
)

// symbols holds the symbols of one trace. It only grows.
type symbols struct {
	all      []*Unknown
	interned map[string]*poly.Symbol
	// derived lists the Derived symbols.
	derived []*poly.Symbol
	// divided holds the keys of the numbers whose remainder was taken.
	divided map[string]bool
}

func (s *symbols) fresh(name string, u Unknown) *poly.Symbol {
	if u.interval == (poly.Interval{}) {
		u.interval = poly.Any()
	}
	s.all = append(s.all, &u)
	return poly.NewSymbol(len(s.all)-1, name)
}

// intern returns the symbol for key, which is the same each time.
func (s *symbols) intern(key, name string, u Unknown) poly.Poly {
	symbol := s.interned[key]
	if symbol == nil {
		symbol = s.fresh(name, u)
		s.interned[key] = symbol
		if u.Source == Derived {
			s.derived = append(s.derived, symbol)
		}
	}
	return poly.Of(symbol)
}

// derive returns a symbol for an operation that a polynomial cannot express.
func (s *symbols) derive(op string, x, y poly.Poly) poly.Poly {
	if !x.Known() || !y.Known() {
		return poly.Unknown()
	}
	name := grouped(x) + " " + op + " " + grouped(y)
	if op == "min" || op == "max" {
		name = op + "(" + x.String() + ", " + y.String() + ")"
	} else {
		name = "(" + name + ")"
	}
	const longestName = 120
	if len(name) > longestName {
		name = "…"
	}
	if op == "%" || op == "&" {
		s.divided[x.Key()] = true
	}
	return s.intern(derivedKey(op, x, y), name, Unknown{Source: Derived, Op: op, X: x, Y: y})
}

func derivedKey(op string, x, y poly.Poly) string { return x.Key() + " " + op + " (" + y.Key() + ")" }

// Quotient returns x / y if that is exact, or if the trace divides them too. Otherwise it is unknown.
func (s State) Quotient(x, y poly.Poly) poly.Poly {
	exact := x.Div(y)
	if exact.Known() || !x.Known() {
		return exact
	}
	symbol := s.symbols.interned[derivedKey("/", x, y)]
	if symbol != nil {
		return poly.Of(symbol)
	}
	return poly.Unknown()
}

func grouped(p poly.Poly) string {
	_, ok := p.Const()
	if ok || p.Symbol() != nil {
		return p.String()
	}
	return "(" + p.String() + ")"
}

// About returns what is known of symbol on every path.
func (s State) About(symbol *poly.Symbol) *Unknown { return s.symbols.all[symbol.ID] }

// Named returns the name of the unread constant that v is, or "".
func (s State) Named(v Value) string {
	symbol := number(v).Symbol()
	if symbol != nil && s.About(symbol).Source == Named {
		return symbol.Name
	}
	return ""
}

// derivedDepth bounds how far a question is followed into derived symbols.
const derivedDepth = 3

// Range returns an interval that holds p, given the conditions that lead to s.
func (s State) Range(p poly.Poly) poly.Interval { return s.rangeOf(p, derivedDepth) }

func (s State) rangeOf(p poly.Poly, depth int) poly.Interval {
	return p.Range(func(symbol *poly.Symbol) poly.Interval {
		u := s.About(symbol)
		interval := u.interval
		b := s.bounds.Get(symbol.ID)
		if b.tested {
			interval = interval.Meet(b.Interval)
		}
		if u.Source == Derived && depth > 0 {
			interval = interval.Meet(operationRange(u.Op, s.rangeOf(u.X, depth-1), s.rangeOf(u.Y, depth-1)))
		}
		return interval
	})
}

func operationRange(op string, x, y poly.Interval) poly.Interval {
	switch {
	case op == "min":
		return poly.Interval{Lo: min(x.Lo, y.Lo), Hi: min(x.Hi, y.Hi)}
	case op == "max":
		return poly.Interval{Lo: max(x.Lo, y.Lo), Hi: max(x.Hi, y.Hi)}
	case op == "&" && y.Lo >= 0:
		return poly.Interval{Hi: y.Hi}
	case op == "%" && y.Lo > 0 && y.Bounded() && x.Lo >= 0:
		return poly.Interval{Hi: y.Hi - 1}
	case op == "/" && y.Lo > 0 && x.Lo >= 0 && x.Bounded():
		return poly.Interval{Lo: x.Lo / y.Hi, Hi: x.Hi / y.Lo}
	case op == "/" && y.Lo > 0 && x.Lo >= 0:
		return poly.AtLeast(0)
	}
	return poly.Any()
}

// Roots yields the symbols that p is made of, looking through derived ones.
func (s State) Roots(p poly.Poly) func(yield func(*poly.Symbol) bool) {
	return func(yield func(*poly.Symbol) bool) { s.roots(p, derivedDepth, yield) }
}

func (s State) roots(p poly.Poly, depth int, yield func(*poly.Symbol) bool) bool {
	for symbol := range p.Symbols {
		u := s.About(symbol)
		if u.Source != Derived || depth == 0 {
			if !yield(symbol) {
				return false
			}
		} else if !s.roots(u.X, depth-1, yield) || !s.roots(u.Y, depth-1, yield) {
			return false
		}
	}
	return true
}

// Initially returns p as it is in the first iteration of each loop whose counter it has.
func (s State) Initially(p poly.Poly) poly.Poly {
	return p.Substitute(func(symbol *poly.Symbol) poly.Poly {
		u := s.About(symbol)
		if u.Source == Counter {
			return u.X
		}
		return poly.Of(symbol)
	})
}

// RemainderTaken reports whether the trace, anywhere, takes a remainder of n or of one of its symbols.
func (s State) RemainderTaken(n poly.Poly) bool {
	for symbol := range s.Roots(n) {
		if s.symbols.divided[poly.Of(symbol).Key()] {
			return true
		}
	}
	return s.symbols.divided[n.Key()]
}

// Tested reports whether a condition on the way to s involved symbol.
func (s State) Tested(symbol *poly.Symbol) bool { return s.bounds.Get(symbol.ID).tested }

// unknown returns a new symbol, named after the code that gave it.
func (in *interpreter) unknown(n syntax.Node, u Unknown) Int {
	return Int{Poly: poly.Of(in.state.symbols.fresh(in.describe(n), u))}
}

// describe returns short code as it was written.
func (in *interpreter) describe(n syntax.Node) string {
	const longest = 12
	if name, ok := n.(*syntax.Name); ok {
		return name.Ident
	}
	if n == nil || size(n) > longest {
		return "…"
	}
	return in.program.Written(n).Text()
}
