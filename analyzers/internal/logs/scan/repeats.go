package scan

import (
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// appendShape appends what a line has in common with its repeats: its readers, and its text with each number reduced to
// 0 or 1.
func appendShape(shape []byte, line string, readers []int) []byte {
	for _, i := range readers {
		shape = append(shape, byte(i), byte(i>>8))
	}
	shape = append(shape, ' ')
	for i := range len(line) {
		switch c, last := line[i], &shape[len(shape)-1]; {
		case c < '0' || c > '9':
			shape = append(shape, c)
		case *last == '0' || *last == '1':
			*last = max(*last, min(c, '1'))
		default:
			shape = append(shape, min(c, '1'))
		}
	}
	return shape
}

// CountLikeThis caches the current line's shape once its fault is frequent, so that lines like it are only counted.
// The caller guarantees that neither their numbers nor their neighbours matter.
func (s *Scanner) CountLikeThis(key record.CauseID) {
	i, seen := s.Record.ByID[key]
	if seen && s.Record.Causes[i].Count > record.MaxRelated && len(s.familiar) < record.MaxEntries {
		s.familiar[string(s.shape)] = i
	}
}

// ForgetShapes clears the cache of CountLikeThis.
func (s *Scanner) ForgetShapes() { clear(s.familiar) }
