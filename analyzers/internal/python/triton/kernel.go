// Package triton runs each Triton kernel of a file once, on symbols, into a list of its accesses and reductions, and
// binds it to the file's launches.
//
// Integers and addresses are polynomials in the parameters, the program ids and the lanes of each arange. Both arms
// of a branch are run, and a loop's body once. What cannot be followed is marked Unknown, and is never guessed.
package triton

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A File holds the kernels of one file.
type File struct {
	*sema.Info
	Kernels []*Kernel

	isJit map[*sema.Func]bool
	// tested returns the code of each size that the file tests, with true if that is for its remainder or its exact
	// value, and false if it is only compared with 1.
	tested func() map[string]bool
}

// A Kernel is a jit function that is launched, or that reads a program id and is not called.
type Kernel struct {
	*File
	table
	Func *sema.Func
	// Params has a symbol for each parameter.
	Params     []*Symbol
	Accesses   []*Access
	Reductions []Reduction
	Launches   []*Launch
	// Limits lists the bounds that it tests, in a mask or not, and those that it wraps an index at.
	Limits []Bound
	// Ranges holds the call that each Counter runs over.
	Ranges map[*Symbol]*syntax.Call
	// Autotune is the call of that decorator, or nil.
	Autotune *syntax.Call
	// Programs holds the program id of each axis, or nil if it is not read.
	Programs [3]*Symbol
	// Widened lists the products of an index and a size that have 64 bits.
	Widened []*Product
	// ReadsGrid is true if it asks for the number of programs, and Truncated if it was too large to run to its end.
	ReadsGrid, Truncated bool
	// Unfollowed lists the calls of functions whose code was not found.
	Unfollowed []*syntax.Call

	extents []poly.Poly
}

// An Access is a load, a store or an atomic operation.
type Access struct {
	Call *syntax.Call
	// Op is the function's name, such as "load" or "atomic_add".
	Op string
	// Base is the parameter that the address starts from, or nil. Offset is the rest of it, in elements.
	Base   *Symbol
	Offset poly.Poly
	// Mask varies as the mask does, and Bounds lists those of its conjuncts that are understood.
	Mask   poly.Poly
	Bounds []Bound
	// MaskCode and Other are those arguments, or nil.
	MaskCode, Other syntax.Expr
	// Result stands for what a load gives.
	Result *Symbol
	// Stored says what the written value depends on.
	Stored Deps
	Path   []Condition
	// Products lists the offset's products that may have 32 bits.
	Products []*Product
	// Strays lists the masked lanes of earlier loads that the address is made from, on axes that the mask leaves open.
	Strays []Fill
	// Wide is true if some part of the offset has 64 bits.
	Wide bool
	// Block is true for a block pointer, whose boundary checks are its mask.
	Block bool
	// Unchecked lists the bounds of a block pointer's shape that it does not check.
	Unchecked []Bound

	// scope holds the variables that are visible at an access that leaves an axis unmasked.
	scope map[string]*value
	rank  int
}

// A Bound is the test Index < Limit, where Index is Start plus Lane. Inclusive makes that <=.
type Bound struct {
	Node                syntax.Node
	Lane                *Symbol
	Start, Index, Limit poly.Poly
	Inclusive           bool
}

// Tile returns a bound on start plus a lane, which has no limit yet.
func Tile(start poly.Poly, lane *Symbol) Bound {
	return Bound{Lane: lane, Start: start, Index: start.Add(lane.Poly())}
}

// A Condition is a branch or a loop that code depends on. N is the value of a branch's test, and Holds
// says which arm it is in.
type Condition struct {
	Test  syntax.Expr
	N     poly.Poly
	Deps  Deps
	Holds bool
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

// Loads returns the bit that stands for a's tensor in [Deps.Loads], or 0.
func (a *Access) Loads() uint64 {
	if a.Base == nil {
		return 0
	}
	return a.Base.Deps.Params
}

// Uses reports whether b's index, times some stride, is part of the offset.
func (a *Access) Uses(b Bound) bool {
	if b.Start.Is(0) {
		return a.Offset.Has(&b.Lane.Symbol)
	}
	return a.Offset.Contains(b.Index.Mul(Stride(a.Offset, b.Lane)))
}

// Excludes reports whether a and b lie in different arms of one branch.
func (a *Access) Excludes(b *Access) bool {
	return slices.ContainsFunc(a.Path, func(c Condition) bool {
		return slices.ContainsFunc(b.Path, func(d Condition) bool { return c.Test == d.Test && c.Holds != d.Holds })
	})
}

// Read finds and runs the kernels of a file.
func Read(info *sema.Info) *File {
	f := &File{Info: info, isJit: map[*sema.Func]bool{}}
	f.tested = sync.OnceValue(f.testedSizes)
	funcs := slices.Clip(info.Funcs)
	for _, module := range info.Modules {
		funcs = append(funcs, module.Funcs...)
	}
	for _, fn := range funcs {
		if info.IsTriton(fn) {
			f.isJit[fn] = true
		}
	}
	for _, call := range info.Calls {
		if len(call.Args) == 1 && strings.HasSuffix(info.File.Source(call.Fun), "jit") &&
			info.Path(call.Fun) == "triton.jit" && f.launched(call) != nil {
			f.isJit[f.launched(call)] = true
		}
	}
	if len(f.isJit) == 0 {
		return f
	}
	launches, called, readsID := map[*sema.Func][]*syntax.Call{}, map[*sema.Func]bool{}, map[*sema.Func]bool{}
	for _, call := range info.Calls {
		switch fun := call.Fun.(type) {
		case *syntax.Subscript:
			kernel := f.launched(fun.X)
			launches[kernel] = append(launches[kernel], call)
		case *syntax.Name:
			called[info.FuncOf(fun)] = true
		}
		if strings.HasSuffix(info.File.Source(call.Fun), "program_id") {
			readsID[info.FuncAt(call)] = true
		}
	}
	for _, fn := range funcs {
		if f.isJit[fn] && (launches[fn] != nil || readsID[fn] && !called[fn]) {
			f.Kernels = append(f.Kernels, &Kernel{File: f, Func: fn})
		}
	}
	f.runAll(launches)
	return f
}

// runAll runs the kernels side by side, and passes on a panic to its caller.
func (f *File) runAll(launches map[*sema.Func][]*syntax.Call) {
	var group sync.WaitGroup
	panics := make([]any, min(runtime.GOMAXPROCS(0), len(f.Kernels)))
	for worker := range panics {
		group.Go(func() {
			defer func() { panics[worker] = recover() }()
			for i := worker; i < len(f.Kernels); i += len(panics) {
				f.Kernels[i].run(launches[f.Kernels[i].Func])
			}
		})
	}
	group.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
}

func (k *Kernel) run(launches []*syntax.Call) {
	k.interned, k.moved = map[symbolKey]*Symbol{}, map[movedLane]*Symbol{}
	k.Autotune, k.Ranges = cmp.Or(k.decorator("autotune"), k.decorator("libtuner")), map[*Symbol]*syntax.Call{}
	r := &runner{Kernel: k, vars: make(map[string]*value, 2*len(k.Func.Decl.Params))}
	for i, param := range k.Func.Decl.Params {
		s := k.fresh(Param, param.Name.Ident, i)
		s.Deps.Params = 1 << i
		k.Params = append(k.Params, s)
		r.vars[s.Name] = &value{n: s.Poly(), base: s}
		if strings.Contains(k.annotation(s), "64") {
			r.vars[s.Name].width = wide
		}
	}
	r.block(k.Func.Decl.Body)
	for _, call := range launches {
		k.Launches = append(k.Launches, k.launch(call))
	}
}

// decorator returns the call of Triton's decorator with a name, or of a project's wrapper that ends in that name.
func (k *Kernel) decorator(name string) *syntax.Call {
	for _, d := range k.Func.Decl.Decorators {
		call, _ := k.Value(d).(*syntax.Call)
		if call != nil && strings.HasSuffix(k.Path(call.Fun), name) {
			return call
		}
	}
	return nil
}

func (k *Kernel) annotation(param *Symbol) string {
	x := k.Func.Decl.Params[param.Index].Annotation
	if x == nil {
		return ""
	}
	return k.Info.File.Source(x)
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

// Spell returns a mask that holds b and can be written in a, or "".
func (k *Kernel) Spell(a *Access, b Bound) string {
	var masks, indexes, limits []string
	flat := k.Along(b, 0).Index
	for name, v := range a.scope {
		switch {
		case v.conditional || v.rank > a.rank:
		case len(v.bounds) == 1 && v.exact && v.bounds[0].Index.Equal(b.Index) && v.bounds[0].Limit.Equal(b.Limit):
			masks = append(masks, name)
		case v.n.Equal(b.Index):
			indexes = append(indexes, name)
		case v.rank == 1 && b.Lane.Index == 1 && v.n.Equal(flat):
			indexes = append(indexes, name+"[:, None]")
		case v.n.Equal(b.Limit):
			limits = append(limits, name)
		}
	}
	switch {
	case masks != nil:
		return slices.Min(masks)
	case indexes != nil && limits != nil:
		return slices.Min(indexes) + " < " + slices.Min(limits)
	}
	return ""
}
