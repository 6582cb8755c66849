package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A LastTile is an access in a loop over tiles that runs past the end of the data in the last iteration.
type LastTile struct {
	Event *simt.Event
	// Size is what the loop covers, in tiles of Tile elements, one for each thread along an axis.
	Size *term.Term
	Tile int64
}

// LastTiles returns the first such access in each loop, if the kernel shows that it is meant for any size.
func LastTiles(k *Kernel) (found []LastTile) {
	if !k.Known || !k.Trace.Launched || k.Trace.Incomplete {
		return nil
	}
	k.begin()
	done := map[node.Node]bool{}
	for _, e := range k.Trace.Events {
		l := lastIterated(e)
		if l == nil || done[l.Stmt] || !e.IsAccess() || e.Array.Shared || !e.Offset.Has(term.Threads) ||
			indexedByData(e) || guardedByData(e) || hasFlag(e) || mayPad(e) || !k.charge(pairCost) {
			continue
		}
		sizes := k.sizes().rootsOf(l.Bound)
		if len(sizes) != 1 || k.NameOf(sizes[0]) == "" {
			continue
		}
		tile, ok := k.overrunsTile(e, sizes[0])
		if ok && k.isForAnySize(l) && !k.Trace.MayBeMultiple() {
			found, done[l.Stmt] = append(found, LastTile{e, sizes[0], tile}), true
		}
	}
	return found
}

// lastIterated returns the innermost loop whose last iteration e lies in, if all threads count alike in it, or nil.
func lastIterated(e *simt.Event) *simt.Loop {
	for in := e.Iteration; in != nil; in = in.Outer {
		l := in.Loop
		if in.Last && l.Bound != nil && (l.Start.Deps|l.Bound.Deps)&(term.Threads|term.Blocks) == 0 {
			return l
		}
	}
	return nil
}

// overrunsTile reports whether, for one element more than whole tiles, e's second thread takes the one after that.
func (k *Kernel) overrunsTile(e *simt.Event, size *term.Term) (tile int64, ok bool) {
	const tiles = 16 // more than the iterations that are run before the last
	z := k.sizes().sizing(barelyTwo)
	if z == nil {
		return 0, false
	}
	defer z.set(size, z.first().Value(size))
	start := func(n int64) int64 {
		z.set(size, n)
		return z.first().Value(e.Offset)
	}
	for axis, tile := range k.Shape {
		whole, further, ragged := start(tiles*tile), start((tiles+1)*tile+1), start(tiles*tile+1)
		element := z.At(term.Point{}, along(axis, 1)).Value(e.Offset) - ragged
		if tile > 1 && element > 0 && ragged-whole == tile*element && further-ragged == tile*element {
			return tile, z.passes(e.Guard) && !slices.ContainsFunc(k.sizes().required, z.fails)
		}
	}
	return 0, false
}

// isForAnySize reports whether l's count is rounded up, or the kernel checks some index against the end of the data.
// Otherwise it may well be written for whole tiles.
func (k *Kernel) isForAnySize(l *simt.Loop) bool {
	return mentions(l.Bound, term.Div) || slices.ContainsFunc(k.Trace.Tests, func(t simt.Test) bool {
		return t.X.Has(term.Threads) && t.Y.Has(term.UnknownArg) && !t.Y.Has(term.Threads|term.Blocks)
	})
}
