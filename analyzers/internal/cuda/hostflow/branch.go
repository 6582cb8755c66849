package hostflow

import (
	"math"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// branch evaluates a condition, and returns the states in which it holds and
// fails. Either may be unreachable. The current state is spent.
func (in *interpreter) branch(cond syntax.Expr) (yes, no State) {
	switch x := syntax.Unparen(cond).(type) {
	case *syntax.Unary:
		if x.Op == "!" {
			no, yes = in.branch(x.X)
			return yes, no
		}
	case *syntax.Binary:
		switch x.Op {
		case "&&":
			in.state, no = in.branch(x.X)
			yes, rest := in.branch(x.Y)
			return yes, in.join(no, rest)
		case "||":
			yes, in.state = in.branch(x.X)
			rest, no := in.branch(x.Y)
			return in.join(yes, rest), no
		case "==", "!=", "<", ">", "<=", ">=":
			a, b := in.eval(x.X), in.eval(x.Y)
			return in.compare(x.Op, a, b)
		}
	}
	return in.compare("!=", in.eval(cond), constant(0))
}

// compare splits the current state on a op b.
func (in *interpreter) compare(op string, a, b Value) (yes, no State) {
	if !in.state.reachable() {
		return yes, no
	}
	switch op {
	case "==":
		no, yes = in.compare("!=", a, b)
		return yes, no
	case ">":
		return in.compare("<", b, a)
	case ">=":
		no, yes = in.compare("<", a, b)
		return yes, no
	case "<=":
		no, yes = in.compare("<", b, a)
		return yes, no
	}
	if op == "!=" && number(a).Is(0) {
		a, b = b, a
	}
	if status, ok := a.(Status); ok && op == "!=" && number(b).Is(0) && !status.Vague {
		return in.splitOnStatus(status)
	}
	if p, ok := a.(Pointer); ok && op == "!=" && number(b).Is(0) && p.Block.Resource != nil {
		yes, no = in.state, in.state
		no.failed, no.forks = true, no.forks+1
		no.update(p.Block, func(f *Facts) { f.Life = absent })
		return yes, no
	}
	if p, ok := a.(Pointer); ok && op == "!=" && number(b).Is(0) && p.Block.Variable != nil {
		return in.state, no
	}
	if status, ok := vagueStatus(a, b).(Status); ok {
		in.doubt(status)
	}
	return in.splitOnNumbers(op, number(a), number(b))
}

// splitOnStatus returns the states in which status is not zero, and zero.
func (in *interpreter) splitOnStatus(status Status) (nonZero, zero State) {
	if !in.justReturned(status.Calls[0]) {
		in.state.tests = in.tick()
	}
	in.tested = append(in.tested, status.Calls...)
	failure, success := in.state, in.state
	failure.failed, failure.forks = true, failure.forks+1
	failure.update(status.Calls[0].Acquired, func(f *Facts) { f.Life = absent })
	if released := status.Calls[0].Arg(catalog.Free); released != nil {
		failure.update(released.Pointer.Block, func(f *Facts) { f.Life = absent })
	}
	if status.Inverted {
		return success, failure
	}
	return failure, success
}

// doubt notes that a status was tested in a way that leaves open whether its calls succeeded.
func (in *interpreter) doubt(status Status) {
	in.tested = append(in.tested, status.Calls...)
	for _, call := range status.Calls {
		in.state.update(call.Acquired, func(f *Facts) { f.escaped = true })
	}
}

// splitOnNumbers handles x < y and x != y.
func (in *interpreter) splitOnNumbers(op string, x, y poly.Poly) (yes, no State) {
	difference := x.Sub(y)
	r := in.state.Range(difference)
	switch {
	case op == "<" && r.Hi < 0, op == "!=" && (r.Lo > 0 || r.Hi < 0):
		return in.state, no
	case op == "<" && r.Lo >= 0, op == "!=" && r.Lo == 0 && r.Hi == 0:
		return yes, in.state
	}
	both := in.state.noteTested(x).noteTested(y)
	both.forks, both.tests = both.forks+1, in.tick()
	switch {
	case op == "<":
		return both.assume(difference, poly.AtMost(-1)), both.assume(difference, poly.AtLeast(0))
	case r.Lo == 0:
		return both.assume(difference, poly.AtLeast(1)), both.assume(difference, poly.Interval{})
	}
	return both, both.assume(difference, poly.Interval{})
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

// assume returns s with p confined to the interval, where p is ±symbol + constant.
func (s State) assume(p poly.Poly, interval poly.Interval) State {
	offset, terms := p.Parts()
	if len(terms) != 1 || len(terms[0].Factors) != 1 || offset == math.MinInt64 {
		return s
	}
	symbol, sign := terms[0].Factors[0], terms[0].Coefficient
	if sign != 1 && sign != -1 {
		return s
	}
	// With p in the interval, the symbol is sign * (p - offset).
	allowed := poly.Of(symbol).Sub(poly.Const(offset)).Mul(poly.Const(sign)).
		Range(func(*poly.Symbol) poly.Interval { return interval })
	s.bounds = s.bounds.Set(symbol.ID, bound{s.Range(poly.Of(symbol)).Meet(allowed), true})
	return s
}

// truth evaluates a condition as a value.
func (in *interpreter) truth(cond syntax.Expr) Value {
	if status, ok := in.statusTest(cond); ok {
		return status
	}
	forks, first := in.state.forks, len(in.tested)
	yes, no := in.branch(cond)
	in.state = in.join(yes, no)
	in.state.forks = forks
	switch {
	case !no.reachable():
		return constant(1)
	case !yes.reachable():
		return constant(0)
	case len(in.tested) > first:
		return vagueStatus(Status{Calls: in.tested[first:]})
	case yes.failed != no.failed: // a null test, whose outcome the caller may act on
		in.abandonLatest()
	}
	return in.unknown(cond, Unknown{interval: poly.Interval{Hi: 1}})
}

// statusTest recognises "call(...) == cudaSuccess" and its opposite.
func (in *interpreter) statusTest(cond syntax.Expr) (Value, bool) {
	x, ok := cond.(*syntax.Binary)
	if !ok || x.Op != "==" && x.Op != "!=" {
		return nil, false
	}
	call, isCall := syntax.Unparen(x.X).(*syntax.Call)
	name, isName := x.Y.(*syntax.Name)
	if !isCall || !isName || !isSuccess(name.Ident) || in.API(call) == nil {
		return nil, false
	}
	status, ok := in.eval(call).(Status)
	if !ok {
		return nil, true
	}
	status.Inverted = x.Op == "=="
	return status, true
}

// abandonLatest gives up on the resources acquired last.
func (in *interpreter) abandonLatest() {
	const latest = 8
	for _, b := range in.acquired[max(0, len(in.acquired)-latest):] {
		in.state.update(b, func(f *Facts) { f.escaped = true })
	}
}

func (in *interpreter) choice(x *syntax.Choice) Value {
	forks := in.state.forks
	yes, no := in.branch(x.Cond)
	in.state = yes
	a := in.eval(x.Then)
	yes, in.state = in.state, no
	b := in.eval(x.Else)
	var v Value
	in.state, v = in.joinResults(yes, a, in.state, b)
	in.state.forks = forks
	return v
}

// justReturned reports whether call is the latest one, and has not been tested yet.
func (in *interpreter) justReturned(call *Call) bool {
	isLast := func(calls []*Call) bool { return len(calls) > 0 && calls[len(calls)-1] == call }
	return isLast(in.trace.Calls) && !isLast(in.tested)
}
