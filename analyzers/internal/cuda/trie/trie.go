// Package trie is a persistent map from small integers to values.
//
// A Map never changes, so copying one is free, and maps that descend from one
// another share the parts that did not change. Merging two of them therefore
// costs in proportion to their difference, not to their size.
package trie

// Each level of the trie consumes this many bits of a key. Narrow nodes keep the copying in Set cheap.
const (
	bits  = 2
	width = 1 << bits
)

// A Map maps non-negative integers to values. The zero Map is empty, and an
// absent key has the zero value.
type Map[V comparable] struct {
	root node[V]
	// levels counts the inner nodes above a leaf.
	levels int
}

// A node is a leaf, which has values, or an inner node, which has children. An empty node has neither.
type node[V comparable] struct {
	children *[width]node[V]
	values   *[width]V
}

func slot(key, level int) int { return key >> (level * bits) & (width - 1) }

func (m Map[V]) holds(key int) bool { return key>>((m.levels+1)*bits) == 0 }

func (m Map[V]) deeper() Map[V] {
	if m.root != (node[V]{}) {
		m.root = node[V]{children: &[width]node[V]{m.root}}
	}
	m.levels++
	return m
}

// Get returns the value of key.
func (m Map[V]) Get(key int) (value V) {
	n := m.root
	for level := m.levels; n.children != nil; level-- {
		n = n.children[slot(key, level)]
	}
	if n.values == nil || !m.holds(key) {
		return value
	}
	return n.values[slot(key, 0)]
}

// Set returns m with key set to value.
func (m Map[V]) Set(key int, value V) Map[V] {
	if m.Get(key) == value {
		return m
	}
	for !m.holds(key) {
		m = m.deeper()
	}
	path := make([][width]node[V], m.levels) // the copies of the inner nodes, in one allocation
	n := &m.root
	for i := range path {
		path[i] = contents(n.children)
		n.children = &path[i]
		n = &path[i][slot(key, m.levels-i)]
	}
	values := contents(n.values)
	values[slot(key, 0)] = value
	n.values = &values
	return m
}

// contents returns a copy of an array. A nil one holds zeros.
func contents[T any](array *[width]T) (zeros [width]T) {
	if array == nil {
		return zeros
	}
	return *array
}

// Merge returns a map that has the value of a and b for each key where they agree, and the result of resolve where they
// differ. It calls resolve in order of key.
func Merge[V comparable](a, b Map[V], resolve func(key int, a, b V) V) Map[V] {
	for a.levels < b.levels {
		a = a.deeper()
	}
	for b.levels < a.levels {
		b = b.deeper()
	}
	if a.root != b.root {
		a.root = merge(a.root, b.root, 0, a.levels, resolve)
	}
	return a
}

func merge[V comparable](a, b node[V], prefix, level int, resolve func(int, V, V) V) node[V] {
	if level == 0 {
		return node[V]{values: mergeArrays(a.values, b.values, func(i int, x, y V) V {
			return resolve(prefix<<bits|i, x, y)
		})}
	}
	return node[V]{children: mergeArrays(a.children, b.children, func(i int, x, y node[V]) node[V] {
		return merge(x, y, prefix<<bits|i, level-1, resolve)
	})}
}

// mergeArrays returns an array with the result of resolve wherever a and b differ. That is a or b itself, if it can be.
func mergeArrays[T comparable](a, b *[width]T, resolve func(i int, x, y T) T) *[width]T {
	merged, isA, isB := contents(a), true, true
	for i := range merged {
		var y T
		if b != nil {
			y = b[i]
		}
		x := merged[i]
		if x != y {
			merged[i] = resolve(i, x, y)
			isA, isB = isA && merged[i] == x, isB && merged[i] == y
		}
	}
	switch {
	case isA:
		return a
	case isB:
		return b
	}
	return new(merged)
}
