// Package trie is a persistent map from small integers to values.
//
// A Map never changes, so copying one is free, and maps that descend from one
// another share the parts that did not change. Merging two of them therefore
// costs in proportion to their difference, not to their size.
package trie

// Each level of the trie consumes this many bits of a key. Narrow nodes keep the copying in Set cheap.
const (
	bits  = 3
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
	for !m.holds(key) {
		m = m.deeper()
	}
	m.root = m.root.set(key, m.levels, value)
	return m
}

func (n node[V]) set(key, level int, value V) node[V] {
	i := slot(key, level)
	if level == 0 {
		values := contents(n.values)
		values[i] = value
		return node[V]{values: &values}
	}
	children := contents(n.children)
	children[i] = children[i].set(key, level-1, value)
	return node[V]{children: &children}
}

// contents returns a copy of an array. A nil one holds zeros.
func contents[T any](array *[width]T) (zeros [width]T) {
	if array == nil {
		return zeros
	}
	return *array
}

// share returns whichever of a and b has the given contents, or else a new array.
func share[T comparable](array [width]T, a, b *[width]T) *[width]T {
	switch array {
	case contents(a):
		return a
	case contents(b):
		return b
	}
	return new(array)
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
		values := contents(a.values)
		for i, other := range contents(b.values) {
			if values[i] != other {
				values[i] = resolve(prefix<<bits|i, values[i], other)
			}
		}
		return node[V]{values: share(values, a.values, b.values)}
	}
	children := contents(a.children)
	for i, other := range contents(b.children) {
		if children[i] != other {
			children[i] = merge(children[i], other, prefix<<bits|i, level-1, resolve)
		}
	}
	return node[V]{children: share(children, a.children, b.children)}
}
