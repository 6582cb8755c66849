package devflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/ptx"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An assembly is one asm statement while it runs.
type assembly struct {
	m    *machine
	stmt *syntax.Asm
	// registers holds the values that are known, by their names in the text, such as "%0".
	registers map[string]value
	// branches is true after a bra, when it is no longer known which threads run an instruction.
	branches bool
}

// asm runs inline PTX. It follows addresses and predicates as far as the accesses to shared memory and the waits.
func (lib *libraryModel) asm(s *syntax.Asm) {
	a := assembly{m: lib.m, stmt: s, registers: lib.m.spareRegisters}
	lib.m.spareRegisters = nil // an operand may call a function with asm of its own
	if a.registers == nil {
		a.registers = map[string]value{}
	}
	text := recall(lib.m.file.outlines.listings, lib.m.file.Program, s, readListing)
	var inputs *term.Term
	const usual = 4 // outputs, which fit on the stack
	outputs := make([]place, 0, usual)
	for i, operand := range s.Operands {
		name, constraint := operandName(i), text.constraints[i]
		if !strings.ContainsAny(constraint, "=+") {
			a.registers[name] = lib.m.eval(operand)
			inputs = lib.m.terms.Uninterpreted("", inputs, a.registers[name].term)
			continue
		}
		p := lib.m.memory.place(operand)
		outputs = append(outputs, p)
		if strings.Contains(constraint, "+") && p.cell != nil {
			a.registers[name] = lib.m.memory.load(p)
		}
	}
	for _, in := range text.instructions {
		a.run(in)
	}
	if text.readsBlockIdx {
		lib.m.trace.Uses |= term.Blocks
	}
	if text.fences {
		lib.m.trace.Fenced, lib.m.trace.Flushed = true, true
	}
	for i, p := range outputs {
		v, known := a.registers[operandName(i)]
		if !known {
			v = value{term: lib.m.terms.Unknown(term.Exchanged, inputs), typ: p.typ}
		}
		lib.m.memory.store(p, lib.m.convert(v, p.typ), p.node)
	}
	clear(a.registers)
	lib.m.spareRegisters = a.registers
}

// operandName returns what the text calls the operand at an index.
func operandName(i int) string {
	if i < len(commonOperands) {
		return commonOperands[i]
	}
	return "%" + strconv.Itoa(i)
}

var commonOperands = strings.Fields("%0 %1 %2 %3 %4 %5 %6 %7 %8 %9 %10 %11 %12 %13 %14 %15")

// constraintOf returns the string before an operand of inline PTX.
func constraintOf(tokens []token.Token, operand syntax.Expr) string {
	i := operand.Tokens().First - 1
	for i > 0 && tokens[i].Text == "(" {
		i--
	}
	return strings.Clone(tokens[i].Text) // it must not keep this version's text alive
}

func (a *assembly) run(in ptx.Instruction) {
	entry, runs := a.m.guard, a.predicate(in)
	a.m.guard = a.m.terms.Both(entry, runs)
	defer func() { a.m.guard = entry }()
	if in.Is("elect") {
		_, elected, _ := strings.Cut(in.Operand(0), "|")
		a.registers[elected] = a.m.library.elect(a.stmt)
		return
	}
	result, computes := a.compute(in)
	if !computes && !a.access(in) {
		a.wait(in)
		a.presume(in)
		for _, name := range ptx.Registers(strings.Join(in.Operands, ",")) {
			if v, known := a.registers[name]; known {
				a.m.inliner.escape(v, a.stmt)
			}
		}
	}
	a.branches = a.branches || in.Is("bra")
	target := in.Operand(0)
	old, had := a.registers[target]
	switch {
	case computes && runs.Is(1):
		a.registers[target] = result
	case computes && had:
		a.registers[target] = a.m.memory.choose(runs, result, old)
	case !strings.HasPrefix(target, "["):
		for _, name := range ptx.Registers(target) {
			delete(a.registers, name)
		}
	}
}

// predicate returns which threads run an instruction.
func (a *assembly) predicate(in ptx.Instruction) *term.Term {
	p, known := a.registers[in.Predicate]
	switch {
	case a.branches, in.Predicate != "" && !known:
		return a.m.terms.Truth(a.m.terms.Unknown(0, nil))
	case in.Predicate == "":
		return a.m.terms.True
	case in.Negated:
		return a.m.terms.Not(a.m.truth(p))
	}
	return a.m.truth(p)
}

// operand returns the value of a register, a number, or a sum of them in brackets.
func (a *assembly) operand(text string) (sum value, known bool) {
	for i, name := range ptx.Registers(text) {
		v, ok := a.registers[name]
		n, _, isNumber := token.Integer(name)
		switch {
		case i > 0 && !strings.Contains(text, "+"): // a vector
			return sum, false
		case isNumber:
			v = value{term: a.m.terms.Const(n), typ: intType}
		case strings.HasSuffix(name, "%laneid"):
			v = value{term: a.m.library.lane(), typ: uintType}
		case !ok:
			return sum, false
		}
		if i > 0 {
			v = a.m.arithmetic(nil, "+", a.m.library.sharedAddress(sum), v)
		}
		sum, known = v, true
	}
	return sum, known
}

// comparisons holds the operator for each of setp's tests of integers.
var comparisons = map[string]string{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

// compute returns the result of an instruction that moves, compares or selects integers or addresses.
func (a *assembly) compute(in ptx.Instruction) (value, bool) {
	x, hasX := a.operand(in.Operand(1))
	y, hasY := a.operand(in.Operand(2))
	inShared := x.array != nil && x.array.Shared
	switch {
	case !hasX || len(ptx.Registers(in.Operand(0))) != 1:
	case inShared && (in.Is("cvta.to.shared") || in.Is("cvt") || in.Is("mov")):
		return a.m.library.sharedAddress(x), true
	case inShared && in.Is("add") && hasY:
		return a.m.arithmetic(nil, "+", a.m.library.sharedAddress(x), y), true
	case !x.typ.IsInteger() || slices.ContainsFunc(in.Modifiers(), isFloatType):
	case in.Is("mov"):
		return x, true
	case in.Is("setp") && hasY && len(in.Operands) == 3 && len(in.Modifiers()) == 3:
		operator := comparisons[in.Modifiers()[1]]
		if operator != "" {
			return value{term: a.m.compare(operator, term.Type{}, x.term, y.term), typ: boolType}, true
		}
	case in.Is("selp") && hasY:
		p, known := a.operand(in.Operand(3))
		if known {
			return a.m.memory.choose(a.m.truth(p), x, y), true
		}
	}
	return value{}, false
}

func isFloatType(modifier string) bool {
	return strings.HasPrefix(modifier, "f") || strings.HasPrefix(modifier, "bf")
}

// wait records an instruction that may make threads wait for each other.
func (a *assembly) wait(in ptx.Instruction) {
	switch {
	case catalog.PTXBarriers.OccursIn(in.Opcode) && slices.Equal(in.Operands, []string{"0"}):
		a.m.library.barrier(a.stmt, in.Opcode)
	case in.Is("fence"), in.Is("griddepcontrol"):
	case catalog.PTXWarpSyncs.OccursIn(in.Opcode) && !catalog.PTXBlockWaits.OccursIn(in.Opcode):
		a.m.emit(simt.Event{Kind: simt.WarpSync, Node: a.stmt, Name: "asm"})
	case catalog.PTXWaits.OccursIn(in.Opcode):
		a.m.unseen(a.stmt)
	}
}

// sharedAddressType is the type of the integer that PTX takes for an address in shared memory. It stays a pointer
// here, whichever integer type the code keeps it in.
var sharedAddressType = sema.PointerTo(&sema.Type{Kind: sema.Integer, Name: "char", Size: 1})

// sharedAddress returns the address of what p points to, if that lies in shared memory, and otherwise p.
func (lib *libraryModel) sharedAddress(p value) value {
	if p.array != nil && p.array.Shared {
		p.typ = sharedAddressType
	}
	return p
}
