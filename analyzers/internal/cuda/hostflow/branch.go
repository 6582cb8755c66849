package hostflow

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/trie"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// conditions splits the state into the one in which a condition holds, and the one in which it does not.
type conditions struct{ in *interpreter }

// branch evaluates a condition, and returns the states in which it holds and
// fails. Either may be unreachable. The current state is spent.
func (cd *conditions) branch(cond syntax.Expr) (yes, no State) {
	switch x := syntax.Unparen(cond).(type) {
	case *syntax.Unary:
		if x.Op == "!" {
			no, yes = cd.branch(x.X)
			return yes, no
		}
	case *syntax.Binary:
		switch x.Op {
		case "&&":
			cd.in.state, no = cd.branch(x.X)
			yes, rest := cd.branch(x.Y)
			return yes, cd.in.join(no, rest)
		case "||":
			yes, cd.in.state = cd.branch(x.X)
			rest, no := cd.branch(x.Y)
			return cd.in.join(yes, rest), no
		case "==", "!=", "<", ">", "<=", ">=":
			same, other, ok := cd.in.library.compareShape(x)
			if ok {
				return same, other
			}
			a, b := cd.in.eval(x.X), cd.in.eval(x.Y)
			return cd.compare(x.Op, a, b)
		}
	}
	return cd.compare("!=", cd.in.eval(cond), constant(0))
}

// compare splits the current state on a op b.
func (cd *conditions) compare(op string, a, b Value) (yes, no State) {
	if !cd.in.state.reachable() {
		return yes, no
	}
	switch op {
	case "==":
		no, yes = cd.compare("!=", a, b)
		return yes, no
	case ">":
		return cd.compare("<", b, a)
	case ">=":
		no, yes = cd.compare("<", a, b)
		return yes, no
	case "<=":
		no, yes = cd.compare("<", b, a)
		return yes, no
	}
	if op == "!=" && number(a).Is(0) {
		a, b = b, a
	}
	if status, ok := a.(Status); ok && op == "!=" && number(b).Is(0) && !status.Vague {
		return cd.splitOnStatus(status)
	}
	if p, ok := a.(Pointer); ok && op == "!=" && number(b).Is(0) && p.Block.Resource != nil {
		yes, no = cd.in.state, cd.in.state
		no.failed, no.forks = true, no.forks+1
		no.update(p.Block, func(f *Facts) { f.Life = absent })
		return yes, no
	}
	if p, ok := a.(Pointer); ok && op == "!=" && number(b).Is(0) && p.Block.Variable != nil {
		return cd.in.state, no
	}
	if op == "!=" && number(b).Is(0) && isKernel(Arg{Value: a}) {
		return cd.in.state, no
	}
	if p, ok := a.(Pointer); ok && op == "!=" && sameValue(p, b) {
		return yes, cd.in.state
	}
	status, ok := vagueStatus(a, b).(Status)
	if ok {
		cd.doubt(status)
	}
	return cd.splitOnNumbers(op, number(a), number(b))
}

// splitOnStatus returns the states in which status is not zero, and zero.
func (cd *conditions) splitOnStatus(status Status) (nonZero, zero State) {
	if !cd.justReturned(status.Calls[0]) {
		cd.in.state.tests = cd.in.tick()
	}
	cd.in.tested = append(cd.in.tested, status.Calls...)
	failure, success := cd.in.state, cd.in.state
	failure.failed, failure.refused, failure.forks = true, status.Calls[0], failure.forks+1
	failure.update(status.Calls[0].Acquired, func(f *Facts) { f.Life = absent })
	if status.Calls[0].API.Is(catalog.LastError) {
		failure.update(cd.acquiredJustBefore(status.Calls[0]), func(f *Facts) { f.escaped = true })
	}
	released := status.Calls[0].Arg(catalog.Free)
	if released != nil {
		failure.update(released.Pointer.Block, func(f *Facts) { f.Life = absent })
	}
	if status.Inverted {
		return success, failure
	}
	return failure, success
}

// acquiredJustBefore returns what CUDA's last call before call has acquired, or nil. The last error may be that call's.
func (cd *conditions) acquiredJustBefore(call *Call) *Block {
	for _, earlier := range slices.Backward(Before(cd.in.trace.Calls, call.Seq)) {
		if earlier.IsCUDA() {
			return earlier.Acquired
		}
	}
	return nil
}

// doubt notes that a status was tested in a way that leaves open whether its calls succeeded.
func (cd *conditions) doubt(status Status) {
	cd.in.tested = append(cd.in.tested, status.Calls...)
	for _, call := range status.Calls {
		cd.in.state.update(call.Acquired, func(f *Facts) { f.escaped = true })
		released := call.Arg(catalog.Free)
		if released != nil {
			cd.in.state.update(released.Pointer.Block, func(f *Facts) { f.Life = Uncertain })
		}
	}
}

// splitOnNumbers handles x < y and x != y.
func (cd *conditions) splitOnNumbers(op string, x, y poly.Poly) (yes, no State) {
	difference := x.Sub(y)
	r := cd.in.state.Range(difference)
	switch {
	case op == "<" && r.Hi < 0, op == "!=" && (r.Lo > 0 || r.Hi < 0):
		return cd.in.state, no
	case op == "<" && r.Lo >= 0, op == "!=" && r.Lo == 0 && r.Hi == 0:
		return yes, cd.in.state
	}
	both := cd.in.state.noteTested(x).noteTested(y)
	both.noteLimit(x, y)
	both.noteLimit(y, x)
	both.forks, both.tests = both.forks+1, cd.in.tick()
	switch {
	case op == "<":
		return both.assume(difference, poly.AtMost(-1)), both.assume(difference, poly.AtLeast(0))
	case difference.Symbol() != nil && both.About(difference.Symbol()).outcomes != nil:
		outcomes := both.About(difference.Symbol()).outcomes
		return both.within(outcomes[1]).assume(difference, poly.AtLeast(1)),
			both.within(outcomes[0]).assume(difference, poly.Interval{})
	case r.Lo == 0:
		return both.assume(difference, poly.AtLeast(1)), both.assume(difference, poly.Interval{})
	}
	yes = both
	if both.derivation(difference, "%") != nil {
		yes = both.assume(both.symbols.hasRest(difference), poly.AtLeast(1))
	}
	return yes, both.assume(difference, poly.Interval{})
}

// noteTested returns s with the symbols of p marked as tested.
func (s State) noteTested(p poly.Poly) State {
	for symbol := range s.Roots(p) {
		if !s.Tested(symbol) {
			s.bounds = s.bounds.Set(symbol.ID, bound{poly.Any(), true})
		}
	}
	return s
}

// noteLimit notes that n is compared with limit.
func (s State) noteLimit(n, limit poly.Poly) {
	if limit.Is(0) || limit.Is(1) {
		return
	}
	for symbol := range s.Roots(n) {
		s.About(symbol).Limited = true
	}
}

// assume returns s with p confined to the interval.
func (s State) assume(p poly.Poly, interval poly.Interval) State {
	offset, terms := p.Parts()
	if len(terms) == 0 || offset == math.MinInt64 {
		return s
	}
	symbol, sign := terms[0].Factors[0], terms[0].Coefficient
	if len(terms) > 1 || len(terms[0].Factors) > 1 || sign != 1 && sign != -1 {
		return s.assumeOfSum(p, interval)
	}
	// With p in the interval, the symbol is sign * (p - offset).
	allowed := poly.Of(symbol).Sub(poly.Const(offset)).Mul(poly.Const(sign)).
		Range(func(*poly.Symbol) poly.Interval { return interval })
	s.bounds = s.bounds.Set(symbol.ID, bound{s.Range(poly.Of(symbol)).Meet(allowed), true})
	return s
}

// within returns s with more bounds. Where one contradicts a bound of s, that stays.
func (s State) within(bounds trie.Map[bound]) State {
	s.bounds = trie.Merge(s.bounds, bounds, func(_ int, own, other bound) bound {
		both := own.Meet(other.Interval)
		switch {
		case !own.tested:
			return other
		case !other.tested || both.Lo > both.Hi:
			return own
		}
		return bound{both, true}
	})
	return s
}

// truth evaluates a condition as a value.
func (cd *conditions) truth(cond syntax.Expr) Value {
	status, ok := cd.statusTest(cond)
	if ok {
		return status
	}
	forks, first := cd.in.state.forks, len(cd.in.tested)
	yes, no := cd.branch(cond)
	cd.in.state = cd.in.join(yes, no)
	cd.in.state.forks = forks
	switch {
	case !no.reachable():
		return constant(1)
	case !yes.reachable():
		return constant(0)
	case len(cd.in.tested) > first:
		return vagueStatus(Status{Calls: cd.in.tested[first:]})
	case yes.failed != no.failed: // a null test, whose outcome the caller may act on
		cd.abandonLatest()
	}
	n := cd.in.operators.byRemainder(yes, poly.Const(1), no, poly.Const(0))
	if n.Known() {
		return Int{Poly: n}
	}
	return cd.in.unknown(cond, Unknown{
		interval: poly.Interval{Hi: 1}, outcomes: &[2]trie.Map[bound]{no.bounds, yes.bounds},
	})
}

// statusTest recognises "call(...) == cudaSuccess" and its opposite.
func (cd *conditions) statusTest(cond syntax.Expr) (Value, bool) {
	x, ok := cond.(*syntax.Binary)
	if !ok || x.Op != "==" && x.Op != "!=" {
		return nil, false
	}
	call, isCall := syntax.Unparen(x.X).(*syntax.Call)
	name, isName := x.Y.(*syntax.Name)
	if !isCall || !isName || !isSuccess(name.Ident) || cd.in.program.API(call) == nil {
		return nil, false
	}
	status, ok := cd.in.eval(call).(Status)
	if !ok {
		return nil, true
	}
	status.Inverted = x.Op == "=="
	return status, true
}

// abandonLatest lets the resources that were acquired last escape, since a test may have been about their failure.
func (cd *conditions) abandonLatest() {
	const latest = 8 // a check follows its allocations closely, and the bound keeps the cost constant
	for _, b := range cd.in.acquired[max(0, len(cd.in.acquired)-latest):] {
		cd.in.state.update(b, func(f *Facts) { f.escaped = true })
	}
}

func (cd *conditions) choice(x *syntax.Choice) Value {
	forks := cd.in.state.forks
	yes, no := cd.branch(x.Cond)
	cd.in.state = yes
	a := cd.in.eval(x.Then)
	yes, cd.in.state = cd.in.state, no
	b := cd.in.eval(x.Else)
	var v Value
	cd.in.state, v = cd.in.joinResults(yes, a, cd.in.state, b)
	cd.in.state.forks = forks
	return v
}

// justReturned reports whether call is the latest one, and has not been tested yet.
func (cd *conditions) justReturned(call *Call) bool {
	isLast := func(calls []*Call) bool { return len(calls) > 0 && calls[len(calls)-1] == call }
	return isLast(cd.in.trace.Calls) && !isLast(cd.in.tested)
}
