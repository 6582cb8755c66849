// Package textdiff finds where two versions of a text differ.
package textdiff

// Bounds returns the least replacement that turns one text into the other: the bytes of before from start to oldEnd
// became those of after from start to newEnd.
func Bounds(before, after string) (start, oldEnd, newEnd int) {
	const chunk = 256 // whole strings compare much faster than bytes
	rest := min(len(before), len(after))
	for _, n := range [...]int{chunk, 1} {
		for ; rest >= n && before[start:start+n] == after[start:start+n]; rest -= n {
			start += n
		}
	}
	oldEnd, newEnd = len(before), len(after)
	for _, n := range [...]int{chunk, 1} {
		for ; rest >= n && before[oldEnd-n:oldEnd] == after[newEnd-n:newEnd]; rest -= n {
			oldEnd, newEnd = oldEnd-n, newEnd-n
		}
	}
	return start, oldEnd, newEnd
}
