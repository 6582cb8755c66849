package position

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const sample = "é😀x\r\nb\rc\n"

func TestConversions(t *testing.T) {
	m := NewMap(sample)
	for _, tt := range []struct {
		offset int
		unit   Unit
		want   Position
	}{
		{6, Bytes, Position{0, 6}},
		{6, UTF16, Position{0, 3}},
		{6, CodePoints, Position{0, 2}},
		{9, UTF16, Position{1, 0}},
		{11, UTF16, Position{2, 0}},
		{13, UTF16, Position{3, 0}},
	} {
		got := m.Position(tt.offset, tt.unit)
		if got != tt.want {
			t.Errorf("Position(%d, %d) = %v, want %v", tt.offset, tt.unit, got, tt.want)
		}
		offset := m.Offset(tt.want, tt.unit)
		if offset != tt.offset {
			t.Errorf("Offset(%v, %d) = %d, want %d", tt.want, tt.unit, offset, tt.offset)
		}
	}
}

func TestOffsetClamps(t *testing.T) {
	for name, tt := range map[string]struct {
		at   Position
		unit Unit
		want int
	}{
		"past the line's end":     {Position{0, 99}, UTF16, 7},
		"past the last line":      {Position{99, 0}, UTF16, len(sample)},
		"inside a surrogate pair": {Position{0, 2}, UTF16, 2},
		"inside a character":      {Position{0, 1}, Bytes, 0},
		"negative":                {Position{-1, -1}, Bytes, 0},
	} {
		got := NewMap(sample).Offset(tt.at, tt.unit)
		if got != tt.want {
			t.Errorf("%s: offset = %d, want %d", name, got, tt.want)
		}
	}
}

func TestReplaceEqualsAFreshMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "", "a", "\r", "\n", "\r\n", "\n\r", "b\nc"}
	m := NewMap("")
	for range 20000 {
		start := random.IntN(len(m.text) + 1)
		end := min(start+random.IntN(4), len(m.text))
		with := pieces[random.IntN(len(pieces))]
		next := m.Replace(start, end, with)
		want := NewMap(m.text[:start] + with + m.text[end:])
		if next.text != want.text || !slices.Equal(next.starts, want.starts) {
			t.Fatalf("replacing [%d, %d) of %q with %q gives %v, want %v", start, end, m.text, with, next, want)
		}
		m = next
	}
}

func TestColumnsFarAlongALine(t *testing.T) {
	const piece, first = "aé日😀", "one\n"
	m := NewMap(first + strings.Repeat(piece, 1000))
	for unit, size := range map[Unit]int{Bytes: 10, UTF16: 5, CodePoints: 4} {
		for i := range 1001 {
			got, want := m.Position(len(first)+i*len(piece), unit), (Position{1, i * size})
			if got != want {
				t.Fatalf("in unit %d, piece %d is at %v, want %v", unit, i, got, want)
			}
		}
	}
}
