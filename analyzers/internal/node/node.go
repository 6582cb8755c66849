// Package node locates the parts of a syntax tree, in any source language, so that the layers
// which know no language can still point to the code that they are about.
package node

// A Range locates a node by the indexes of its first and last tokens.
type Range struct {
	First, Last int
}

// Tokens returns r. It makes every node that embeds a Range a Node.
func (r Range) Tokens() Range { return r }

// Movable returns r, so that an edit before it can move a node that embeds it.
func (r *Range) Movable() *Range { return r }

// Covers reports whether inner lies within r.
func (r Range) Covers(inner Range) bool { return r.First <= inner.First && inner.Last <= r.Last }

// A Node is any part of a tree.
type Node interface{ Tokens() Range }
