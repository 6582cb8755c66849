package devflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// builtin runs a function of CUDA's own. It returns false, having done nothing, for any other.
func (m *machine) builtin(x *syntax.Call, name string) (value, bool) {
	switch api := m.Table.Function(name); {
	case catalog.BlockBarriers.Has(name):
		vote := m.blend(name, x)
		m.barrier(x, name)
		if len(x.Args) == 0 {
			return value{term: vote, typ: intType}, true
		}
		return value{term: m.Symbol(name, term.UniformLoad, 0, maxThreads), typ: intType}, true
	case catalog.WarpSyncs.Has(name):
		return m.warpSync(x, name), true
	case catalog.Atomics.Has(name) && len(x.Args) > 1:
		return m.atomic(x, name), true
	case catalog.Fences.Has(name):
		m.trace.Fenced = true
	case api.Is(catalog.NoReturn) || catalog.Traps.Has(name):
		m.leave("exit")
	case len(x.Args) > 0 && (api.Is(catalog.Asserts) || catalog.Assumptions.Has(name)):
		m.assume(x.Args[0])
	default:
		if v, ok := m.libraryFunction(x, name); ok {
			return v, true
		}
		return m.computation(x, name)
	}
	return m.unknown(unknownType), true
}

func (m *machine) barrier(n syntax.Node, name string) {
	e := m.emit(simt.Event{Kind: simt.Barrier, Node: n, Name: name})
	for _, j := range slices.Backward(m.jumps) {
		if j.keyword == "continue" {
			e.Bypass = j.guard
			break
		}
	}
}

// assume notes an assertion. Threads for which it fails end the kernel, so no witness may rest on them.
func (m *machine) assume(x syntax.Expr) {
	cond := m.test(x)
	switch {
	case cond.Has(term.Opaque | term.DataTest):
	case cond.Has(term.Varying | term.Blocks):
		entry := m.guard
		m.guard = m.Both(entry, m.Not(cond))
		m.leave("exit")
		m.guard = m.Both(entry, cond)
	case cond.Is(0):
		m.leave("exit")
	case !cond.Is(1):
		m.trace.Assumed = append(m.trace.Assumed, cond)
	}
}

// sourceLanes holds, for the shuffles that are followed, how a lane finds the one that it reads.
var sourceLanes = map[string]term.Op{"__shfl_down_sync": term.Add, "__shfl_xor_sync": term.Xor}

func (m *machine) warpSync(x *syntax.Call, name string) value {
	e, result := simt.Event{Kind: simt.WarpSync, Node: x, Name: name}, value{typ: uintType}
	var input, lane *term.Term
	for i, arg := range x.Args {
		switch v := m.eval(arg); {
		case i == 0 && strings.Contains(name, "sync"):
			e.Mask = v.term
		case input == nil:
			input = m.whole(v)
			if catalog.Shuffles.Has(name) {
				result.typ = v.typ
			}
		case len(x.Args) == 3 || len(x.Args) == 4 && i == 2:
			lane = v.term
		case !v.term.Is(term.WarpSize):
			lane = nil
		}
	}
	if name == "__syncwarp" && e.Mask == nil {
		e.Mask = m.Const(1<<term.WarpSize - 1)
	}
	m.emit(e)
	result.term = m.Exchange(sourceLanes[name], input, lane)
	return result
}

func (m *machine) atomic(x *syntax.Call, name string) value {
	target := m.eval(x.Args[0])
	var operand *term.Term
	for _, arg := range x.Args[1:] {
		operand = m.number(arg)
	}
	p := m.deref(target)
	p.node = x.Args[0]
	if address, ok := syntax.Uncast(x.Args[0]).(*syntax.Unary); ok && address.Op == "&" {
		p.node = address.X
	}
	swaps := catalog.SwappingAtomics.Has(name)
	m.trace.Fenced = m.trace.Fenced || catalog.OrderingAtomics.Has(name)
	result := m.Unknown(term.Exchanged, nil)
	if p.array == nil {
		m.accessLoaded(simt.Atomic, p)
		p.loaded = nil
		m.store(p, m.unknown(p.typ), x)
	} else {
		p.array.Swapped = p.array.Swapped || swaps
		e := m.access(simt.Atomic, p, operand)
		e.Name, e.Result = name, result
	}
	return value{term: result, typ: p.typ}
}

// computation runs a function that only computes, or loads.
func (m *machine) computation(x *syntax.Call, name string) (value, bool) {
	operator := catalog.Operator(name)
	switch {
	case operator != "" && len(x.Args) == 2:
		a := m.eval(x.Args[0])
		return m.arithmetic(x, operator, a, m.eval(x.Args[1])), true
	case len(x.Args) == 1 && catalog.CachedLoads.Has(name):
		p := m.deref(m.eval(x.Args[0]))
		p.node = x
		return m.load(p), true
	case catalog.BranchHints.Has(name) && len(x.Args) == 2:
		return m.eval(x.Args[0]), true
	case strings.HasPrefix(name, "make_"):
		if t := m.NamedType(&syntax.Name{Ident: name[len("make_"):], At: x.Last}); t.Kind == sema.Vector {
			return m.construct(t, x.Args, x), true
		}
	case catalog.VaryingSources.Has(name):
		m.versions++
		return value{
			term: m.Load(m.versions, m.Uninterpreted(name, m.blend(name, x), m.threadIdx(0)), nil, false),
			typ:  unknownType,
		}, true
	}
	makesFunctor := len(x.Args) == 0 && catalog.Functors.Has(name)
	if !catalog.IsPure(name) && !makesFunctor {
		return value{}, false
	}
	v := value{term: m.blend(name, x), typ: unknownType}
	if strings.HasSuffix(name, "f") {
		v.typ = floatType
	}
	return v, true
}

// blend evaluates x's arguments, and returns one term for them all.
func (m *machine) blend(name string, x *syntax.Call) *term.Term {
	result := m.Uninterpreted(name, nil, nil)
	for _, arg := range x.Args {
		v := m.eval(arg)
		m.escape(v, x)
		result = m.Uninterpreted(name, result, m.whole(v))
	}
	return result
}

// asm runs inline PTX.
func (m *machine) asm(s *syntax.Asm) {
	words := strings.FieldsFunc(s.Text, func(r rune) bool { return strings.ContainsRune(" \t\";", r) })
	var inputs *term.Term
	var outputs []place
	for _, operand := range s.Operands {
		if containsAny(m.constraint(operand), "=", "+") {
			outputs = append(outputs, m.place(operand))
		} else {
			v := m.eval(operand)
			m.escape(v, s)
			inputs = m.Uninterpreted("", inputs, v.term)
		}
	}
	switch {
	case len(words) > 1 && catalog.PTXBarriers.Has(words[0]) && words[1] == "0" && len(s.Operands) == 0:
		m.barrier(s, words[0])
	case catalog.PTXWarpSyncs.OccursIn(s.Text) && !catalog.PTXBlockWaits.OccursIn(s.Text):
		m.emit(simt.Event{Kind: simt.WarpSync, Node: s, Name: "asm"})
	case catalog.PTXWaits.OccursIn(s.Text):
		m.unseen(s)
	}
	if catalog.PTXBlockIndexes.OccursIn(s.Text) {
		m.trace.Uses |= term.Blocks
	}
	m.trace.Fenced = m.trace.Fenced || catalog.PTXFences.OccursIn(s.Text)
	for _, p := range outputs {
		v := value{term: m.Unknown(term.Exchanged, inputs), typ: p.typ}
		if len(outputs) == 1 && strings.Contains(s.Text, "%laneid") {
			v.term = m.Binary(term.Rem, term.Type{}, m.threadRank(), m.Const(term.WarpSize))
		}
		m.store(p, v, p.node)
	}
}

// constraint returns the string before an operand of inline PTX.
func (m *machine) constraint(operand syntax.Expr) string {
	i := operand.Tokens().First - 1
	for i > 0 && m.Unit.Tokens[i].Text == "(" {
		i--
	}
	return m.Unit.Tokens[i].Text
}
