package library

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var fftPlanMismatch = &check.Rule{
	Rule:    lint.Describe(pages, "fft-plan-mismatch", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkTransform),
}

func checkTransform(p *check.Pass, c clause) {
	if c.kind != catalog.Transform {
		return
	}
	handle := c.args[0].Pointer.Block
	if handle == nil || planner(handle) == nil {
		return
	}
	for _, plan := range clausesOf(p, planner(handle)) {
		planned, _, _ := catalog.TransformOf(plan.call.State.Named(plan.args[0].Value))
		run, in, out := catalog.TransformOf(c.call.Name)
		if planned != "" && planned != run {
			c.report(p, c.args[0], "%s was made for %s transforms, so %s cannot run it", p.Words.Name(c.args[0]),
				planned, c.call.Name).Relate(plan.args[0].Expr, "the plan's type")
			continue
		}
		if len(plan.args) > 1 && !handle.IsInferred() { // another function's sizes have other symbols
			checkSignal(p, c, plan, c.args[1], in, in.Real != out.Real)
			checkSignal(p, c, plan, c.args[2], out, in.Real != out.Real)
		}
	}
}

// planner returns the call that made a plan, or the only one that fills the member or global which holds it. It may be
// nil.
func planner(plan *hostflow.Block) *hostflow.Call {
	if !plan.IsInferred() || plan.Resource == nil {
		return plan.Acquirer
	}
	first := plan.Storage.Blocks[0].Acquirer
	isOther := func(b *hostflow.Block) bool {
		return b.Acquirer == nil || b.Acquirer.InCallee() || b.Acquirer.Node != first.Node
	}
	if first == nil || slices.ContainsFunc(plan.Storage.Blocks, isOther) {
		return nil
	}
	return first
}

// checkSignal compares the size of a transform's input or output with its plan. The spectrum of a real signal has only
// half as many values in its last dimension, and one more.
func checkSignal(p *check.Pass, c, plan clause, buffer *hostflow.Arg, signal catalog.Signal, isRealTransform bool) {
	b, state := buffer.Pointer.Block, c.call.State
	if b == nil || allocationIsAtFault(p, b) {
		return
	}
	last, rows := plan.args[len(plan.args)-1], poly.Const(1)
	for _, arg := range plan.args[1 : len(plan.args)-1] {
		rows = rows.Mul(number(arg))
	}
	if checkCountsBytes(p, plan, last, poly.Const(signal.Size)) {
		return
	}
	one, two, n := poly.Const(1), poly.Const(2), last.Int()
	needed, length := rows.Mul(n), buffer.Pointer.Room().Div(poly.Const(signal.Size))
	if isRealTransform && !signal.Real {
		needed = rows.Mul(half(state, n).Add(one))
	}
	switch {
	case state.Exceeds(needed, length) || lacksFactor(state, needed, length):
		f := c.report(p, buffer, "the plan makes %s use %s values of %s, which holds %s", c.call.Name,
			p.Words.Amount(needed, nil), p.Words.Name(buffer), p.Words.Amount(length, nil)).
			Relate(last.Expr, "the plan's size").Origin(b)
		doubtFactor(f, state, needed, length)
	case isRealTransform && !signal.Real && buffer.Pointer.Room().Equal(rows.Mul(n).Mul(poly.Const(signal.Size/2))):
		c.report(p, buffer, "%s has room for the real signal only, but the spectrum of each row has one value more",
			p.Words.Name(buffer)).Relate(last.Expr, "the plan's size").Origin(b).
			Advise("Pad each row to `2 * (n / 2 + 1)` real values.")
	case signal.Real && length.Equal(rows.Mul(two).Mul(n.Sub(one))) && !mayBePadded(state, n):
		p.ReportAt(&plan.call.Point, last.Expr,
			"%s counts complex values, but a plan takes the length of the real signal, which is %s",
			p.Words.Code(last.Expr), p.Words.Amount(length.Div(rows), nil)).
			Origin(b).Assuming("The evidence is the size of the real buffer.")
	}
}

func half(state hostflow.State, n poly.Poly) poly.Poly {
	value, ok := n.Const()
	if ok {
		return poly.Const(value / 2)
	}
	return state.Quotient(n, poly.Const(2))
}

// mayBePadded reports whether n is so small that 2 * (n - 1) is also the length of a signal padded for work in place.
func mayBePadded(state hostflow.State, n poly.Poly) bool {
	const largest = 4
	return state.Range(n).Hi <= largest
}
