// Package triton holds the rules for Triton's kernels and their launches.
package triton

import (
	"embed"
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules that are Triton's own.
func Rules() []*check.Rule {
	return []*check.Rule{
		wrongMask, missingMask, maskedLanesReduced, tileOffsetSlip, programIDIgnored, launchArgumentsSwapped,
		autotuneRepeatsUpdate, autotuneUnknownKey,
	}
}

// borrowed holds the checks for faults that CUDA C has too, by their rules' ids.
var borrowed = map[string]func(*check.Pass, *triton.Kernel){
	"index-overflow":          checkOverflow,
	"wrong-grid-size":         checkGridSize,
	"launch-over-limit":       checkGridLimit,
	"strided-kernel-argument": checkLayouts,
}

// Check lists the file's kernels, and checks them for those of all rules that are not Triton's own.
func Check(p *check.Pass, all []*lint.Rule) {
	if !p.Imported("triton") {
		return
	}
	for _, rule := range all {
		if borrowed[rule.ID] != nil {
			p.Apply(rule, each(borrowed[rule.ID]))
		}
	}
	p.Apply(nil, each(describe))
}

// each returns a check that visits every kernel.
func each(visit func(*check.Pass, *triton.Kernel)) func(*check.Pass) {
	return func(p *check.Pass) {
		for _, k := range check.Shared(p, func(p *check.Pass) *triton.File { return triton.Read(p.Info) }).Kernels {
			visit(p, k)
		}
	}
}

func describe(p *check.Pass, k *triton.Kernel) {
	name := k.Func.Decl.Name.Span()
	p.Out.Kernels = append(p.Out.Kernels,
		lint.Symbol{Name: k.Func.Name, Detail: "Triton", Kernel: true, Span: k.Func.Decl.Span(), NameSpan: name})
	p.Out.Stats.Kernels++

	c := lint.Coverage{Kernel: k.Func.Name, Span: name}
	if k.Launches == nil {
		c.Miss("launch not found", "The grid and the arguments are checked only for a launch in the same file.")
	} else {
		c.Checked = append(c.Checked, count(len(k.Launches), "launch", "launches"))
	}
	if slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool { return l.Grid == nil }) {
		c.Miss("grid not known at the launch", "A tuple, or a function that only returns one, is understood.")
	}
	followed := 0
	for _, a := range k.Accesses {
		if a.Base == nil || k.Deps(a.Offset, a.Mask).Unknown {
			c.Miss("some accesses", "Their address or mask comes from code that was not followed.")
		} else {
			followed++
		}
	}
	if followed > 0 {
		c.Checked = append(c.Checked, "the masks and offsets of "+count(followed, "access", "accesses"))
	}
	for _, call := range k.Unfollowed {
		c.Miss("the code of "+p.Code(call.Fun), "Only jit functions in the same file are followed.")
	}
	if k.Truncated {
		c.Miss("the rest of the kernel", "It is too large, or does not parse.")
		p.Out.Limit(k.Func.Name + " is too large or does not parse, and its last part was not analysed.")
	}
	c.Miss("the sizes of its tensors", "compute-sanitizer checks each access when it runs.")
	p.Out.Cover(c)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// nameOf returns what a message calls an access, such as "the load of x".
func nameOf(a *triton.Access) string {
	switch {
	case a.Base == nil:
		return "this " + a.Op
	case a.Op == "load":
		return "the load of " + a.Base.Name
	}
	return "the " + a.Op + " to " + a.Base.Name
}

// isUnderFlag reports whether the arguments alone can turn an access off.
func isUnderFlag(a *triton.Access) bool {
	return slices.ContainsFunc(a.Path, func(c triton.Condition) bool { return c.Deps.Axes == 0 && c.Deps.Params != 0 })
}

// A tiling is an axis of a launch whose programs each take Step elements of a kernel's index.
type tiling struct {
	*triton.Launch
	triton.Extent
	Program *triton.Symbol
	// Step is in the kernel's terms.
	Step poly.Poly
}

// tilings returns the axes on which a grid is a quotient, and a program id times a step is the start of b's index.
func tilings(k *triton.Kernel, b triton.Bound) (all []tiling) {
	for _, l := range k.Launches {
		for axis, extent := range l.Grid {
			program := k.Programs[axis]
			if program == nil || extent.Division == nil {
				continue
			}
			step := triton.Stride(b.Start, program)
			if !step.Is(0) && step.Mul(program.Poly()).Equal(b.Start) {
				all = append(all, tiling{l, extent, program, step})
			}
		}
	}
	return all
}

// openTiles returns each index of the form program * size + lane that an access uses with no mask. It has no limit.
func openTiles(k *triton.Kernel, a *triton.Access) (all []triton.Bound) {
	for _, lane := range k.Lanes(a.Offset) {
		for _, program := range k.Programs {
			if program == nil || !a.Offset.Has(&program.Symbol) || k.Spans(a.Mask, lane.Index) {
				continue
			}
			b := triton.Tile(program.Poly().Mul(lane.Args[0]), lane)
			if a.Uses(b) {
				all = append(all, b)
			}
		}
	}
	return all
}

// isWhole reports whether there is reason to think that the grid's division leaves no remainder.
func (t tiling) isWhole(k *triton.Kernel) bool {
	return k.Divides(t.Division.Step, t.Division.Size) || k.Tests(t.Division.SizeCode)
}

// paramFor returns the parameter to which a launch gives a value, or nil.
func paramFor(k *triton.Kernel, l *triton.Launch, value poly.Poly) *triton.Symbol {
	for i, param := range k.Params {
		if l.Args[i] != nil && l.Bind(param.Poly()).Equal(value) {
			return param
		}
	}
	return nil
}

// callOf returns the call that makes x's value and the name of its method, or nil and "".
func callOf(p *check.Pass, x syntax.Expr) (*syntax.Call, string) {
	call, _ := p.Value(x).(*syntax.Call)
	if call == nil {
		return nil, ""
	}
	_, name := call.Method()
	return call, name
}
