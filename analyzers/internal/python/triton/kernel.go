// Package triton runs each Triton kernel of a file once, on symbols, into a list of its accesses and reductions, and
// binds it to the file's launches.
//
// Integers and addresses are polynomials in the parameters, the program ids and the lanes of each arange. Both arms
// of a branch are run, and a loop's body once. What cannot be followed is marked Unknown, and is never guessed.
package triton

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Kernel is a jit function that is launched, or that reads a program id and is not called.
type Kernel struct {
	*File
	*table
	Func *sema.Func
	// Params has a symbol for each parameter.
	Params     []*Symbol
	Accesses   []*Access
	Reductions []Reduction
	Launches   []*Launch
	// Trials are those launches again whose grid is constant under some call of the file's and some configuration.
	Trials []*Launch
	// Limits lists the bounds that it tests, in a mask or not, and those that it wraps an index at.
	Limits []Bound
	// Autotune is the call of that decorator, or nil. HasChoice is false if it is seen to have one configuration.
	Autotune  *syntax.Call
	HasChoice bool
	// Heuristics holds the function with which that decorator computes a parameter, by its name.
	Heuristics map[string]syntax.Expr
	// Programs holds the program id of each axis, or nil if it is not read.
	Programs [3]*Symbol
	// Widened lists the products of an index and a size that have 64 bits.
	Widened []*Product
	// HasMatrices is true if it has a tile with several axes.
	HasMatrices bool
	// ReadsGrid is true if it asks for the number of programs, and Truncated if it was too large to run to its end.
	ReadsGrid, Truncated bool
	// MayLock is true if it has an atomic operation with which its programs can take turns.
	MayLock bool
	// Unfollowed lists the calls of functions whose code was not found.
	Unfollowed []*syntax.Call

	extents []poly.Poly
	// sweeps holds those that were asked for, by a symbol for the tile.
	sweeps map[*Symbol][]Sweep
	// ranges holds the call that each Counter runs over.
	ranges map[*Symbol]*syntax.Call
	// configurations holds what the autotuner's first and last give each parameter, as far as the code shows that.
	configurations [][]*value
	// castsPointers is true if it may count a tensor in elements of another size.
	castsPointers bool
}

// A Condition is a branch or a loop that code depends on. N is the value of a branch's test, or counts a loop's
// iterations from 1. Holds says which arm it is in.
type Condition struct {
	Test  syntax.Expr
	N     poly.Poly
	Deps  Deps
	Holds bool
}

// PathDeps returns what the conditions of a path were computed from.
func PathDeps(path []Condition) (deps Deps) {
	for _, c := range path {
		deps = deps.Join(c.Deps)
	}
	return deps
}

// A Product is a multiplication of an index by a size, in an offset.
type Product struct {
	Node *syntax.Binary
	// Index is the operand that comes from a program id or from memory, and Row is its value. Size is the other's.
	Index        syntax.Expr
	N, Row, Size poly.Poly
	// Loaded is true if the index has the width of a tensor's elements.
	Loaded bool
	// IsTensor is true if the index is sure to be no plain Python number.
	IsTensor bool
	// Cast is a later conversion of the result to 64 bits, or nil.
	Cast syntax.Node
	// Pinned is true if other code may need the result to keep its type.
	Pinned bool
}

func (f *File) run(fn *sema.Func, launches []*syntax.Call) *Kernel {
	k := &Kernel{File: f, Func: fn}
	k.table, _ = tables.Get().(*table)
	k.ranges = map[*Symbol]*syntax.Call{}
	k.sweeps = map[*Symbol][]Sweep{}
	k.Heuristics = k.Entries(cmp.Or(k.decorator("heuristics"), &syntax.Call{}).Arg(0, "values"))
	k.Autotune = cmp.Or(k.decorator("autotune"), k.decorator("libtuner"))
	r := &runner{Kernel: k, Info: k.Info, vars: make(map[string]*value, 2*len(k.Func.Decl.Params))}
	for i, param := range k.Func.Decl.Params {
		s := k.fresh(Param, param.Name.Ident, i)
		s.Deps.Params = 1 << i
		k.Params = append(k.Params, s)
		r.vars[s.Name] = k.values.Put(value{n: s.Poly(), base: s})
		if param.Annotation != nil && strings.Contains(k.Info.File.Source(param.Annotation), "64") {
			r.vars[s.Name].width = wide
		}
	}
	r.block(k.Func.Decl.Body)
	k.readConfigurations()
	for _, call := range launches {
		l := k.launch(call, k.Info, nil)
		k.Launches = append(k.Launches, l)
		l.Measures = make([]arrays.Measure, len(l.Args))
		for i, arg := range l.Args {
			l.Measures[i] = arrays.MeasureOf(k.Info, arg)
		}
		k.addTrials(l)
	}
	return k
}

// decorator returns the call of Triton's decorator with a name, or of a project's wrapper that ends in that name.
func (k *Kernel) decorator(name string) *syntax.Call {
	call, _ := k.DecoratorWhere(k.Func, func(path string) bool { return strings.HasSuffix(path, name) }).(*syntax.Call)
	return call
}

// Param returns the parameter with a name, or nil.
func (k *Kernel) Param(name string) *Symbol {
	i := slices.IndexFunc(k.Params, func(s *Symbol) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	return k.Params[i]
}

// IsExtent reports whether p is the extent of one of the kernel's tiles.
func (k *Kernel) IsExtent(p poly.Poly) bool { return slices.ContainsFunc(k.extents, p.Equal) }
