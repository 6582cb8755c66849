package witness

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An Extent is a size that the grid was rounded up from, on one axis.
type Extent struct {
	Axis int
	// Size counts the items, and Step those of one block.
	Size, Step *term.Term
	// Name is the parameter that holds the size, or "".
	Name string
	// Shown is false if the size may only happen to fit the grid. Sure is false then too, and also if the host may
	// have checked that the size is a multiple.
	Shown, Sure bool
	// Spare is true if the grid would cover one more item for any size.
	Spare bool
}

// blocksFor returns the grid's extent for given values of Size and Step.
func (x *Extent) blocksFor(size, step int64) int64 {
	if x.Spare {
		return size/step + 1
	}
	return (size + step - 1) / step
}

func (k *Kernel) findExtents() (extents []Extent) {
	for axis, r := range k.Trace.Sizes.Rounded {
		x, ok := k.argumentWithin(axis)
		if r != nil && (!ok || x.Size == r.Size) {
			x = Extent{Axis: axis, Size: r.Size, Step: r.Step, Name: k.NameOf(r.Size), Shown: true, Spare: r.Spare}
			ok = true
		}
		if ok && !k.takesPaddedSize(axis) && !k.isPowerOfTwo(x.Size) {
			x.Sure = x.Shown && (r == nil || !r.Guessed) &&
				(!x.Size.Has(term.UnknownArg) || !k.Trace.MayBeMultiple())
			extents = append(extents, x)
		}
	}
	return extents
}

// argumentWithin returns a constant argument that ends within the last block of a constant grid.
func (k *Kernel) argumentWithin(axis int) (Extent, bool) {
	blocks, fixed := k.Trace.Grid[axis].Value()
	threads := k.Shape[axis]
	for _, arg := range k.Trace.Args {
		n, known := arg.Value.Value()
		if fixed && known && (blocks-1)*threads < n && n < blocks*threads {
			step := k.Trace.Block[axis]
			return Extent{Axis: axis, Size: arg.Value, Step: step, Name: arg.Name, Shown: blocks > 1}, true
		}
	}
	return Extent{}, false
}

// isPowerOfTwo reports whether a size is 1 << n for an unknown n, and so fills the usual blocks.
func (k *Kernel) isPowerOfTwo(size *term.Term) bool {
	size = cmp.Or(k.Trace.Sizes.Defined[size.Bare()], size).Bare()
	return size.Op == term.Shl && size.X.Is(1)
}

// takesPaddedSize reports whether an argument is a multiple of the grid's extent, as the size of a padded array is.
func (k *Kernel) takesPaddedSize(axis int) bool {
	blocks := k.Trace.Grid[axis]
	return blocks.Lo != blocks.Hi && slices.ContainsFunc(k.Trace.Args, func(arg simt.Arg) bool {
		return arg.Value != blocks && arg.Value.Contains(blocks)
	})
}

// AxisOf returns the one axis of blockIdx that t is computed from, or -1.
func AxisOf(t *term.Term) int {
	found := -1
	for axis := range len(term.Point{}) {
		switch {
		case !t.HasBlockIdx(axis):
		case found < 0 || t.Deps&term.Blocks == term.BlockX<<axis:
			found = axis
		case t.Deps&term.Blocks != term.BlockX<<found:
			return -1
		}
	}
	return found
}

// unknownArgs lists the unknown arguments and constants in the terms.
func unknownArgs(terms ...*term.Term) []*term.Term {
	var found []*term.Term
	for _, t := range terms {
		if !t.Has(term.UnknownArg) {
			continue
		}
		for _, unknown := range t.Unknowns() {
			if unknown.Has(term.UnknownArg) {
				found = append(found, unknown)
			}
		}
	}
	return found
}

func subset(a, b []*term.Term) bool {
	return !slices.ContainsFunc(a, func(t *term.Term) bool { return !slices.Contains(b, t) })
}

func sameSet(a, b []*term.Term) bool { return subset(a, b) && subset(b, a) }

// GridIndex returns the axis on which t is blockIdx * blockDim + threadIdx, or -1.
func GridIndex(t *term.Term) int {
	t = t.Bare()
	if t.Op != term.Add {
		return -1
	}
	thread, product := t.X.Bare(), t.Y.Bare()
	if thread.Op != term.Thread {
		thread, product = product, thread
	}
	if thread.Op != term.Thread || product.Op != term.Mul {
		return -1
	}
	block, width := product.X.Bare(), product.Y.Bare()
	if block.Op != term.Block {
		block, width = width, block
	}
	if block.Op == term.Block && block.N == thread.N &&
		(width.Op == term.BlockDim && width.N == thread.N || width.Is(thread.Hi+1)) {
		return int(thread.N)
	}
	return -1
}

// Limit decomposes a bounds check: index < bound, or index <= bound. It returns nil for any other test.
func Limit(test *term.Term) (index, bound *term.Term, inclusive bool) {
	switch {
	case test.Op == term.Less:
		index, bound = test.X, test.Y
	case test.Op == term.Not && test.X.Op == term.Less:
		index, bound, inclusive = test.X.Y, test.X.X, true
	}
	if index == nil || !index.Has(term.Threads|term.Blocks) || bound.Has(term.Threads|term.Blocks) {
		return nil, nil, false
	}
	return index.Bare(), bound.Bare(), inclusive
}

// NameOf returns the parameter whose value is t, or "".
func (k *Kernel) NameOf(t *term.Term) string {
	for _, arg := range k.Trace.Args {
		if arg.Value.Bare() == t {
			return arg.Name
		}
	}
	return ""
}

// Spelling returns a name for t: a parameter's, or else the one that it has where it comes from. It may be "".
func (k *Kernel) Spelling(t *term.Term) string {
	name := k.NameOf(t)
	if name != "" || t.Name == term.Unnamed {
		return name
	}
	return t.Name
}

// ExtentOf returns the size that the grid was rounded up from on an axis, or nil.
func (k *Kernel) ExtentOf(axis int) *Extent {
	i := slices.IndexFunc(k.extents, func(x Extent) bool { return x.Axis == axis })
	if i >= 0 {
		return &k.extents[i]
	}
	return nil
}

// IsRoundedFrom reports whether the grid was rounded up from the value of a parameter.
func (k *Kernel) IsRoundedFrom(param string) bool {
	return slices.ContainsFunc(k.extents, func(x Extent) bool { return x.Name == param && x.Shown })
}

// sameUnknownArg reports whether a and b depend on exactly one unknown size, the same in both.
func sameUnknownArg(a, b *term.Term) bool {
	sizes := unknownArgs(a)
	return len(sizes) == 1 && sameSet(sizes, unknownArgs(b))
}

// rankStep returns the difference in rank between neighbouring threads on an axis.
func (k *Kernel) rankStep(axis int) int {
	return int([...]int64{1, k.Shape[0], k.Shape[0] * k.Shape[1]}[axis])
}

// elementOf returns e's offset in elements, where it has that form, and otherwise in bytes.
func elementOf(e *simt.Event) *term.Term {
	offset := e.Offset.Bare()
	if offset.Op == term.Mul && offset.Y.Is(e.Size) {
		return offset.X.Bare()
	}
	return offset
}
