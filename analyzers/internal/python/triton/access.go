package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// An Access is a load, a store or an atomic operation.
type Access struct {
	Call *syntax.Call
	// Op is the function's name, such as "load" or "atomic_add".
	Op string
	// Base is the parameter that the address starts from, or nil. Offset is the rest of it, in elements.
	Base   *Symbol
	Offset poly.Poly
	// Lanes lists those that the offset varies with.
	Lanes []*Symbol
	// Mask varies as the mask does, and Bounds lists those of its conjuncts that are understood.
	Mask   poly.Poly
	Bounds []Bound
	// Either holds the two bounds of a mask that lets a lane through if it passes one of them.
	Either *[2]Bound
	// MaskCode and Other are those arguments, or nil.
	MaskCode, Other syntax.Expr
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
	// isExact is true if Bounds is all of the mask.
	isExact bool
}

// Loads returns the bit that stands for a's tensor in [Deps.Loads], or 0.
func (a *Access) Loads() uint64 {
	if a.Base == nil {
		return 0
	}
	return a.Base.Deps.Params
}

// Guard returns what a's mask and the conditions on the way to it were computed from.
func (k *Kernel) Guard(a *Access) Deps { return k.Deps(a.Mask).Join(PathDeps(a.Path)) }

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

func (r *runner) blockPointer(c invocation) *value {
	v := r.clone(r.eval(c.arg(0, "base")))
	sizes, strides := r.eval(c.arg(1, "shape")).elems, r.eval(c.arg(2, "strides")).elems
	offsets, extents := r.eval(c.arg(3, "offsets")).elems, r.eval(c.arg(4, "block_shape")).elems
	if sizes == nil || len(strides) != len(sizes) || len(offsets) != len(sizes) || len(extents) != len(sizes) {
		return r.unknown(v)
	}
	pin(offsets...)
	v.axes = nil
	for i, size := range sizes {
		v.axes = append(v.axes, blockAxis{c.Call, size.n, strides[i].n, offsets[i].n, extents[i].n})
	}
	return v
}

func (r *runner) advance(pointer, by *value) *value {
	if len(by.elems) != len(pointer.axes) {
		return r.unknown(pointer)
	}
	pin(by.elems...)
	v := r.clone(pointer)
	v.axes = slices.Clone(v.axes)
	for i, step := range by.elems {
		v.axes[i].offset = v.axes[i].offset.Add(step.n)
	}
	return v
}

// tile returns the addresses of a block pointer, and the mask that its boundary checks amount to.
func (r *runner) tile(a *Access, pointer *value, checks syntax.Expr) (address, mask *value) {
	checked := &value{}
	if checks != nil {
		checked = r.eval(checks)
	}
	n, parts := pointer.n, []*value{pointer}
	var bounds []Bound
	var lanes []*Symbol
	for i, axis := range pointer.axes {
		lane := r.lane(len(pointer.axes)-1-i, axis.extent)
		index := axis.offset.Add(lane.Poly())
		n, parts = n.Add(index.Mul(axis.stride)), append(parts, &value{n: index})
		if slices.ContainsFunc(checked.elems, func(v *value) bool { return v.n.Is(int64(i)) }) {
			bounds = append(bounds, Bound{checks, lane, axis.offset, index, axis.size, false})
			lanes = append(lanes, lane)
		} else {
			a.Unchecked = append(a.Unchecked, Bound{axis.made, lane, axis.offset, index, axis.size, false})
		}
	}
	address = r.exactly(n, parts...)
	address.rank = len(pointer.axes)
	mask = &value{n: r.opaque(Deps{Unknown: checks != nil && checked.elems == nil}, lanes).Poly(), bounds: bounds}
	mask.exact = checks == nil || checked.elems != nil
	return address, mask
}

func (r *runner) access(c invocation) *value {
	pointer, mask := r.eval(c.arg(0, "pointer")), &value{exact: true}
	a := &Access{Call: c.Call, Op: c.name, Base: pointer.base, Products: pointer.products, Block: pointer.axes != nil}
	a.Wide = pointer.width == wide
	if c.name == "load" {
		a.MaskCode, a.Other = c.arg(1, "mask"), c.arg(2, "other")
	} else {
		a.MaskCode = c.arg(2, "mask")
		keyword := "val"
		if c.name == "store" {
			keyword = "value"
		}
		a.Stored = r.Deps(r.eval(c.arg(1, keyword)).n)
	}
	switch checks := c.arg(3, "boundary_check"); {
	case a.Block:
		pointer, mask = r.tile(a, pointer, checks)
	case c.Unpacks():
		mask = r.unknown()
	case a.MaskCode != nil:
		mask = r.eval(a.MaskCode)
	}
	a.Offset, a.Mask, a.Bounds, a.Path, a.rank = pointer.n, mask.n, mask.bounds, r.path, pointer.rank
	a.isExact, a.Either = mask.exact, mask.either
	if a.Base != nil && pointer.n.Has(&a.Base.Symbol) {
		a.Offset = pointer.n.Sub(a.Base.Poly())
	}
	a.Lanes = r.Lanes(a.Offset)
	if slices.ContainsFunc(a.Lanes, func(lane *Symbol) bool { return !r.Spans(a.Mask, lane.Index) }) {
		a.scope = r.cloneVars()
	}
	for _, f := range pointer.fills {
		if !r.Spans(a.Mask, f.Lane.Index) {
			a.Strays = append(a.Strays, f)
		}
	}
	r.Accesses, r.HasMatrices = append(r.Accesses, a), r.HasMatrices || r.IsMatrix(a.Offset)

	v := r.exactly(poly.Unknown(), pointer, mask)
	v.width, v.fills = loaded, r.fillsOf(a)
	result := r.Sole(v.n)
	result.Load, result.Deps.Checks = a, 0
	result.Deps.Loads |= a.Loads()
	if c.name != "load" { // each program gets another result
		v = r.unknown(v)
		v.width = loaded
	}
	return v
}
