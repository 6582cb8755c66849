package devflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/ptx"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// Sizes in bytes.
const (
	mbarrierSize = 8
	// matrixRowSize is what one lane's address names in ldmatrix and stmatrix.
	matrixRowSize = 16
	// leastBulkSize stands for the size of a bulk copy that is no constant, or that a tensor map gives.
	leastBulkSize = 16
)

// access runs an instruction that touches shared memory, or waits for a copy. It returns false for any other,
// and for one whose address is not known.
func (a *assembly) access(in ptx.Instruction) bool {
	copies := &a.m.copies
	switch {
	case in.Is("cp.async.commit_group"):
		copies.commit(&copies.plain)
	case in.Is("cp.async.bulk.commit_group"):
		copies.commit(&copies.bulk)
	case in.Is("cp.async.wait_all"):
		copies.commit(&copies.plain)
		copies.wait(&copies.plain, a.m.terms.False)
	case in.Is("cp.async.wait_group"):
		copies.wait(&copies.plain, a.number(in.Operand(0)))
	case in.Is("cp.async.bulk.wait_group"):
		copies.wait(&copies.bulk, a.number(in.Operand(0)))
	case in.Is("cp.async.ca"), in.Is("cp.async.cg"):
		return a.copy(in, simt.Write, 0, a.number(in.Operand(2)), &copies.plain)
	case in.Is("cp.async.bulk"), in.Is("cp.reduce.async.bulk"):
		return a.bulkCopy(in)
	case in.Is("mbarrier"):
		return a.mbarrier(in)
	case in.Is("ldmatrix"):
		return a.matrix(in, simt.Read, 1)
	case in.Is("stmatrix"):
		return a.matrix(in, simt.Write, 0)
	case !in.Has("shared") || in.Has("acquire") || in.Has("release") || in.Has("relaxed") || in.Has("async"):
		return false
	case in.Is("ld"):
		return a.touch(simt.Read, in.Operand(1), accessSize(in))
	case in.Is("st"):
		return a.touch(simt.Write, in.Operand(0), accessSize(in))
	default:
		return false
	}
	return true
}

// number returns the value of an operand, which may be opaque.
func (a *assembly) number(operand string) *term.Term {
	v, known := a.operand(operand)
	if !known {
		return a.m.terms.Unknown(0, nil)
	}
	return v.term
}

// accessSize returns the bytes that a load or a store moves, as 16 for "ld.shared.v4.b32", or 0.
func accessSize(in ptx.Instruction) int64 {
	modifiers := in.Modifiers()
	bits, _ := strconv.ParseInt(strings.TrimLeft(modifiers[len(modifiers)-1], "bsuf"), 10, 16)
	switch {
	case in.Has("v2"):
		bits *= 2
	case in.Has("v4"):
		bits *= 4
	}
	return bits / 8
}

// bytesAt returns the place that an operand names, and whether it is known to lie in shared memory.
func (a *assembly) bytesAt(operand string, size int64) (place, bool) {
	address, _ := a.operand(operand)
	p, known := a.m.memory.sharedBytes(address, size)
	p.node, a.m.terms.At = a.source(operand), a.stmt
	return p, known
}

// source returns the first C++ expression that an operand names, or nil.
func (a *assembly) source(operand string) syntax.Expr {
	for _, name := range ptx.Registers(operand) {
		i, err := strconv.Atoi(strings.TrimPrefix(name, "%"))
		if err == nil && name[0] == '%' && 0 <= i && i < len(a.stmt.Operands) {
			return a.stmt.Operands[i]
		}
	}
	return nil
}

func (a *assembly) touch(kind simt.Kind, operand string, size int64) bool {
	p, known := a.bytesAt(operand, size)
	if known {
		a.m.memory.access(kind, p, a.m.terms.Unknown(0, nil))
	}
	return known
}

// matrix runs ldmatrix or stmatrix, in which eight lanes give the rows of each matrix.
func (a *assembly) matrix(in ptx.Instruction, kind simt.Kind, address int) bool {
	const rows = 8
	matrices := slices.IndexFunc([]string{"x1", "x2", "x4"}, in.Has)
	if matrices < 0 || !in.Has("m8n8") {
		return false
	}
	sync, entry := simt.Event{Kind: simt.WarpSync, Node: a.stmt, Name: "asm"}, a.m.guard
	a.m.emit(sync)
	givesRow := a.m.compare("<", term.Type{}, a.m.library.lane(), a.m.terms.Const(rows<<matrices))
	a.m.guard = a.m.terms.Both(entry, givesRow)
	known := a.touch(kind, in.Operand(address), matrixRowSize)
	a.m.guard = entry
	a.m.emit(sync)
	return known
}

// copy starts an asynchronous copy, whose operand at one index lies in shared memory. The other one escapes.
func (a *assembly) copy(in ptx.Instruction, kind simt.Kind, index int, size *term.Term, queue *copyQueue) bool {
	bytes, _ := size.Value()
	p, known := a.bytesAt(in.Operand(index), bytes)
	if !known {
		return false
	}
	other, ok := a.operand(in.Operand(1 - index))
	if ok {
		a.m.inliner.escape(other, a.stmt)
	}
	a.m.copies.start(queue, kind, p)
	return true
}

// bulkCopy runs a copy between global memory and the block's own shared memory.
func (a *assembly) bulkCopy(in ptx.Instruction) bool {
	size := a.number(in.Operand(2))
	if in.Has("tensor") || size.Lo != size.Hi {
		size = a.m.terms.Const(leastBulkSize)
	}
	shared, global := slices.Index(in.Modifiers(), "shared"), slices.Index(in.Modifiers(), "global")
	switch {
	case shared < 0 || global < 0 || in.Has("multicast"):
		return false
	case shared < global:
		return a.copy(in, simt.Write, 0, size, &a.m.copies.signalled)
	}
	return a.copy(in, simt.Read, 1, size, &a.m.copies.bulk)
}

// mbarrier runs an operation on an mbarrier. Those that wait or arrive may order anything, so they end an interval.
func (a *assembly) mbarrier(in ptx.Instruction) bool {
	i := slices.IndexFunc(in.Operands, func(operand string) bool { return strings.HasPrefix(operand, "[") })
	if i < 0 {
		return false
	}
	if in.Is("mbarrier.init") {
		return a.touch(simt.Write, in.Operand(i), mbarrierSize)
	}
	a.touch(simt.Atomic, in.Operand(i), mbarrierSize)
	return in.Has("expect_tx") // the thread that starts a bulk copy announces its bytes, and waits for nobody
}
