package witness

import "github.com/warplint/warplint/analyzers/internal/simt/term"

// An OpenAxis is a global thread index with no check against the size that the grid was rounded up from.
type OpenAxis struct {
	Position *term.Term
	Extent   *Extent
}

// OtherOpenAxes returns the open axes on which o's access depends, apart from o's own.
func (k *Kernel) OtherOpenAxes(o *Overrun) (open []OpenAxis) {
	for axis := range k.Shape {
		position, extent := gridIndexIn(o.Event.Offset, axis), k.ExtentOf(axis)
		if position == nil || extent == nil || extent.Name == "" || axis == GridIndex(o.Position) {
			continue
		}
		guarded := anyConjunct(o.Event.Guard, func(test *term.Term) bool { return gridIndexIn(test, axis) != nil })
		if !guarded {
			open = append(open, OpenAxis{position, extent})
		}
	}
	return open
}
