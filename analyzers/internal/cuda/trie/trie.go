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
	root *node[V]
	// levels counts the inner nodes above a leaf.
	levels int
}

// A node is a leaf, which uses values, or an inner node, which uses children.
type node[V comparable] struct {
	children [width]*node[V]
	values   [width]V
}

func slot(key, level int) int { return key >> (level * bits) & (width - 1) }

func (m Map[V]) holds(key int) bool { return key>>((m.levels+1)*bits) == 0 }

func (m Map[V]) deeper() Map[V] {
	if m.root != nil {
		m.root = &node[V]{children: [width]*node[V]{m.root}}
	}
	m.levels++
	return m
}

// Get returns the value of key.
func (m Map[V]) Get(key int) (value V) {
	n := m.root
	for level := m.levels; level > 0 && n != nil; level-- {
		n = n.children[slot(key, level)]
	}
	if n == nil || !m.holds(key) {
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

func (n *node[V]) set(key, level int, value V) *node[V] {
	changed := n.copy()
	i := slot(key, level)
	if level == 0 {
		changed.values[i] = value
	} else {
		changed.children[i] = changed.children[i].set(key, level-1, value)
	}
	return changed
}

func (n *node[V]) copy() *node[V] {
	if n == nil {
		return &node[V]{}
	}
	return new(*n)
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
	a.root = merge(a.root, b.root, 0, a.levels, resolve)
	return a
}

func merge[V comparable](a, b *node[V], prefix, level int, resolve func(int, V, V) V) *node[V] {
	if a == b {
		return a
	}
	var x, y node[V]
	if a != nil {
		x = *a
	}
	if b != nil {
		y = *b
	}
	merged := x
	for i := range width {
		key := prefix<<bits | i
		if level > 0 {
			merged.children[i] = merge(x.children[i], y.children[i], key, level-1, resolve)
		} else if x.values[i] != y.values[i] {
			merged.values[i] = resolve(key, x.values[i], y.values[i])
		}
	}
	switch merged { // keep sharing what can be shared
	case x:
		return a
	case y:
		return b
	}
	return new(merged)
}
