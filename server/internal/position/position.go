// Package position converts between byte offsets and lines and columns.
//
// Lines and columns count from 0. A line ends with LF, CRLF or a bare CR. No
// conversion fails: what lies outside the text is moved to its nearest edge,
// and an offset that is returned never splits a character or a CRLF.
package position

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// A Unit is what a column counts.
type Unit int

// The units.
const (
	UTF16 Unit = iota
	Bytes
	CodePoints
)

// A Position is a place between two characters.
type Position struct {
	Line, Column int
}

// A Map indexes the lines of one text. It never changes.
type Map struct {
	text   string
	starts []int
	// milestones is made when a column far along a line is first asked for.
	milestones func() []milestone
}

// milestoneGap is the distance between milestones, in bytes.
const milestoneGap = 1024

// A milestone holds the length of a prefix of the text in each unit, so that a
// long line with many findings is not counted again for each.
type milestone [3]int

func newMap(text string, starts []int) *Map {
	return &Map{text, starts, sync.OnceValue(func() []milestone {
		all := []milestone{{}}
		for last := all[0]; last[Bytes]+milestoneGap < len(text); all = append(all, last) {
			end := last[Bytes] + milestoneGap
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			piece := text[last[Bytes]:end]
			for unit := range last {
				last[unit] += Unit(unit).count(piece)
			}
		}
		return all
	})}
}

// NewMap indexes text.
func NewMap(text string) *Map {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	return newMap(text, appendStarts(starts, text, 0, len(text)))
}

// appendStarts appends the start of each line that follows a line end in text[from:to].
func appendStarts(starts []int, text string, from, to int) []int {
	if strings.IndexByte(text[from:to], '\r') < 0 { // nearly always, and much quicker
		for line := range strings.Lines(text[from:to]) {
			from += len(line)
			if line[len(line)-1] == '\n' {
				starts = append(starts, from)
			}
		}
		return starts
	}
	for i := from; i < to; i++ {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// ByLineFeeds returns the map of the same text in which a bare CR ends no line.
func (m *Map) ByLineFeeds() *Map {
	afterCR := func(start int) bool { return start > 0 && m.text[start-1] == '\r' }
	return newMap(m.text, slices.DeleteFunc(slices.Clone(m.starts), afterCR))
}

// Text returns the text that m indexes.
func (m *Map) Text() string { return m.text }

// Replace returns the map of m's text with the bytes from start to end replaced.
// It scans only the new bytes.
func (m *Map) Replace(start, end int, with string) *Map {
	text := m.text[:start] + with + m.text[end:]
	from := max(start-1, 0) // a CR before the change may gain or lose its LF
	kept, _ := slices.BinarySearch(m.starts, from+1)
	moved, _ := slices.BinarySearch(m.starts, end+1)

	starts := append(make([]int, 0, len(m.starts)+1), m.starts[:kept]...)
	starts = appendStarts(starts, text, from, start+len(with))
	for _, offset := range m.starts[moved:] {
		starts = append(starts, offset+len(text)-len(m.text))
	}
	return newMap(text, starts)
}

// Line returns the offsets at which a line starts and ends, without its line end.
func (m *Map) Line(line int) (start, end int) {
	if line >= len(m.starts) {
		return len(m.text), len(m.text)
	}
	start, end = m.starts[line], len(m.text)
	if line+1 < len(m.starts) {
		end = m.starts[line+1]
	}
	return start, start + len(strings.TrimRight(m.text[start:end], "\r\n"))
}

// Position returns the position of offset.
func (m *Map) Position(offset int, unit Unit) Position {
	offset = min(max(offset, 0), len(m.text))
	line, isStart := slices.BinarySearch(m.starts, offset)
	if !isStart {
		line--
	}
	start, end := m.Line(line)
	end = min(offset, end)
	if end-start > 2*milestoneGap {
		return Position{Line: line, Column: m.prefix(end, unit) - m.prefix(start, unit)}
	}
	return Position{Line: line, Column: unit.count(m.text[start:end])}
}

// prefix returns the length of the text before offset.
func (m *Map) prefix(offset int, unit Unit) int {
	all := m.milestones()
	next, _ := slices.BinarySearchFunc(all, offset+1, func(s milestone, offset int) int { return s[Bytes] - offset })
	return all[next-1][unit] + unit.count(m.text[all[next-1][Bytes]:offset])
}

// Offset returns the offset of p.
func (m *Map) Offset(p Position, unit Unit) int {
	offset, end := m.Line(max(p.Line, 0))
	for left := p.Column; offset < end; {
		_, size := utf8.DecodeRuneInString(m.text[offset:])
		left -= unit.count(m.text[offset : offset+size])
		if left < 0 {
			break
		}
		offset += size
	}
	return offset
}

func (u Unit) count(s string) int {
	switch u {
	case Bytes:
		return len(s)
	case CodePoints:
		return utf8.RuneCountInString(s)
	default:
		n := 0
		for _, r := range s {
			n += utf16.RuneLen(r)
		}
		return n
	}
}

// Original returns the line of a file that a line of an excerpt stands for.
// Numbers has the file's number, from 1, for each line; it is nil for a whole text.
func Original(line int, numbers []int) int {
	if len(numbers) == 0 {
		return line
	}
	known := min(line, len(numbers)-1)
	return numbers[known] - 1 + line - known
}
