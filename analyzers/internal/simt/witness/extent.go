package witness

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An Extent is a size that the grid was rounded up from, on one axis.
type Extent struct {
	Axis int
	Size *term.Term
	// Name is the parameter that holds the size, or "".
	Name string
	// Sure is false if the size may only happen to fit, or the host may have checked that it is a multiple.
	Sure bool
}

func (k *Kernel) findExtents() []Extent {
	if !k.Trace.Launched {
		return nil
	}
	var extents []Extent
	v := k.uneven()
	for axis, blocks := range k.grid(v) {
		grid, threads := k.Trace.Grid[axis], k.Shape[axis]
		if grid.Has(term.UnknownGrid) || threads == 1 {
			continue
		}
		candidates := make([]Extent, 0, len(k.Trace.Args)+1)
		for _, arg := range k.Trace.Args {
			candidates = append(candidates, Extent{Size: arg.Value, Name: arg.Name})
		}
		if sizes := unknownArgs(grid); len(sizes) == 1 {
			candidates = append(candidates, Extent{Size: sizes[0]})
		}
		i := slices.IndexFunc(candidates, func(x Extent) bool {
			n := Thread{View: v}.Value(x.Size)
			return (blocks-1)*threads < n && n < blocks*threads && sameSet(unknownArgs(x.Size), unknownArgs(grid))
		})
		if i >= 0 && !k.takesPaddedSize(v, blocks*threads) {
			x := candidates[i]
			x.Axis, x.Sure = axis, blocks > 1 && (!x.Size.Has(term.UnknownArg) || !k.Trace.MayBeMultiple())
			extents = append(extents, x)
		}
	}
	return extents
}

// takesPaddedSize reports whether an argument is the size rounded up to whole blocks, as it is for a padded array.
func (k *Kernel) takesPaddedSize(v *term.View, threads int64) bool {
	return slices.ContainsFunc(k.Trace.Args, func(arg simt.Arg) bool {
		return Thread{View: v}.Value(arg.Value) == threads && arg.Value.Has(term.UnknownArg)
	})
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

// position returns t's global index on one axis.
func (t Thread) position(axis int) int64 {
	return t.View.Block[axis]*t.View.Shape[axis] + t.Index()[axis]
}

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

// gridIndexIn returns the subterm of t that is the global thread index on an axis, or nil.
func gridIndexIn(t *term.Term, axis int) (index *term.Term) {
	t.Walk(func(part *term.Term) bool {
		if part.Op == term.Add && GridIndex(part) == axis {
			index = part
		}
		return index == nil && part.Op != term.Load
	})
	return index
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

// isCount reports whether a parameter's name says that it counts elements, and so is one more than the last index.
func isCount(name string) bool {
	name = strings.ToLower(name)
	return name == "n" || slices.ContainsFunc([]string{
		"num", "size", "count", "len", "total", "elem", "rows", "cols", "columns", "width", "height",
	}, func(word string) bool { return strings.Contains(name, word) })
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

// ExtentOf returns the size that the grid was rounded up from on an axis, or nil.
func (k *Kernel) ExtentOf(axis int) *Extent {
	if i := slices.IndexFunc(k.extents, func(x Extent) bool { return x.Axis == axis }); i >= 0 {
		return &k.extents[i]
	}
	return nil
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
