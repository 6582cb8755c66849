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

// shape returns that of the line that is being shown. It is valid until the next call.
func (s *Scanner) shape() []byte {
	s.scratch = appendShape(s.scratch[:0], s.text, s.readers)
	return s.scratch
}

// CountLikeThis caches the current line's shape once its fault is frequent, so that lines like it are only counted.
// The caller guarantees that neither their numbers nor their neighbours matter.
func (s *Scanner) CountLikeThis(key record.CauseID) {
	i, seen := s.Record.ByID[key]
	if seen && s.Record.Causes[i].Count > record.MaxRelated && len(s.familiar) < record.MaxEntries {
		s.familiar[string(s.shape())] = i
	}
}

// countFamiliar reports whether the current line is like a frequent one, and if so counts it.
func (s *Scanner) countFamiliar(origin string) bool {
	if len(s.familiar) == 0 {
		return false
	}
	i, ok := s.familiar[string(s.shape())]
	if ok {
		s.Record.Reports++
		s.countRepeat(i, origin, s.line)
	}
	return ok
}

// ForgetShapes clears the cache of CountLikeThis.
func (s *Scanner) ForgetShapes() { clear(s.familiar) }
