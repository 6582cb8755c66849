package devflow

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// fewestRows is the least number of rows or columns that a WMMA fragment has.
const fewestRows = 4

// transferMatrix runs load_matrix_sync(fragment, pointer, stride) or store_matrix_sync(pointer, fragment, stride).
// Which lane moves which element is not specified, so the first lanes are taken to move the starts of the first rows.
func (lib *libraryModel) transferMatrix(x *syntax.Call, name string) {
	m, args := lib.m, lib.m.inliner.places(x.Args)
	kind, pointer := simt.Read, 1
	if strings.HasPrefix(name, "store") {
		kind, pointer = simt.Write, 0
	}
	matrix, stride := m.memory.load(args[pointer]), m.memory.load(args[2])
	sync, entry := simt.Event{Kind: simt.WarpSync, Node: x}, m.guard
	m.emit(sync)
	m.inliner.unseenCall(x, args, false)
	if matrix.array != nil && matrix.array.Shared {
		lane := lib.lane()
		start := value{term: m.terms.Binary(term.Mul, term.Type{}, lane, stride.term), typ: intType}
		row := m.memory.deref(m.memory.offset(matrix, term.Add, start))
		row.node = x.Args[pointer]
		m.guard = m.terms.Both(entry, m.compare("<", term.Type{}, lane, m.terms.Const(fewestRows)))
		m.memory.access(kind, row, m.terms.Unknown(term.Exchanged, nil)).Partial = true
		m.guard = entry
	}
	m.emit(sync)
}
