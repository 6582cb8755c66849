package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file follows indexes through a library's small vector of integers, such as Eigen's or GLM's, whose header was
// not read.

const coordinateNames = "xyzw"

func isCoordinates(t *sema.Type) bool {
	holdsIntegers := t.Elem != nil && t.Elem.IsInteger() && catalog.VectorTemplates.Has(t.Name)
	return t.Kind == sema.Opaque && (holdsIntegers || catalog.IntegerVectors.Has(t.Name))
}

// setCoordinates gives the vector at this its elements, and reports whether it did. One of them must be an index, which
// no constructor takes for a length.
func (mem *memoryModel) setCoordinates(this place, elements []place) bool {
	isOther := func(p place) bool { return p.cell == nil || p.vague || !p.typ.IsInteger() }
	isIndex := func(p place) bool { return mem.get(p.cell, p.typ).term.Has(term.Threads | term.Blocks) }
	if !isCoordinates(this.typ) || len(elements) < 2 || len(elements) > len(coordinateNames) ||
		slices.ContainsFunc(elements, isOther) || !slices.ContainsFunc(elements, isIndex) {
		return false
	}
	for i, p := range elements {
		mem.set(this.cell.part(coordinateNames[i:i+1]), mem.m.convert(mem.load(p), intType))
	}
	return true
}

// coordinate returns the element that vector.x() and its kin name, if that is known.
func coordinate(vector place, name string) (place, bool) {
	if vector.cell == nil || vector.vague || !isCoordinates(vector.typ) || vector.cell.parts[name] == nil {
		return place{}, false
	}
	return place{cell: vector.cell.parts[name], typ: intType}, true
}

// coordinateAt is like coordinate, for vector[index].
func coordinateAt(vector place, index *term.Term) (place, bool) {
	i, isFixed := index.Value()
	if !isFixed || i < 0 || i >= int64(len(coordinateNames)) {
		return place{}, false
	}
	return coordinate(vector, coordinateNames[i:i+1])
}
