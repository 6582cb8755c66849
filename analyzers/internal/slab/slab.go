// Package slab allocates many small values of one type a few dozen at a time, which is faster than one by one.
//
// One value keeps its neighbours alive, so it suits those that die together, such as the nodes of a tree.
package slab

// chunk is the number of values that are allocated together.
const chunk = 32

// An Of hands out values of type T. Its zero value is ready for use.
type Of[T any] struct {
	chunks []*[chunk]T
	used   int
}

// New returns a pointer to a new zero value.
func (s *Of[T]) New() *T {
	i := s.used
	if i/chunk == len(s.chunks) {
		s.chunks = append(s.chunks, new([chunk]T))
	}
	s.used++
	return &s.chunks[i/chunk][i%chunk]
}

// Put returns a pointer to a new copy of v.
func (s *Of[T]) Put(v T) *T {
	p := s.New()
	*p = v
	return p
}

// Reset takes back all the values, to hand them out again. None may be used after that.
func (s *Of[T]) Reset() {
	for _, values := range s.chunks[:(s.used+chunk-1)/chunk] {
		clear(values[:])
	}
	s.used = 0
}
