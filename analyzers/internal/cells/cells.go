// Package cells reads tables in CSV by the names of their columns, as a profiler wrote them or as a spreadsheet saved
// them again: with commas, semicolons or tabs, and with columns added or moved.
package cells

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

func newReader(line string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(line))
	r.Comma, r.LazyQuotes = separator, true
	return r
}

// Split reads a line as one record, and trims its cells.
func Split(line string, separator rune) []string {
	record, _ := newReader(line, separator).Read() // with lazy quotes, only an empty line fails
	for i := range record {
		record[i] = strings.TrimSpace(record[i])
	}
	return record
}

// Locate returns the offsets in a line of the cells from one column to another.
func Locate(line string, separator rune, first, last int) (start, end int) {
	r := newReader(line, separator)
	record, _ := r.Read()
	offset := func(column int) int {
		if column < 0 || column >= len(record) {
			return len(line) + 1
		}
		_, at := r.FieldPos(column)
		return at - 1
	}
	start = min(offset(first), len(line))
	return start, max(offset(last+1)-1, start)
}

// A Header is the first record of a table.
type Header struct {
	Names     []string
	Separator rune
}

// ParseHeader reads a line with the separator that gives it the most cells.
func ParseHeader(line string) (best Header) {
	for _, separator := range ",;\t" {
		names := Split(line, separator)
		if len(names) > len(best.Names) {
			best = Header{names, separator}
		}
	}
	return best
}

// Index returns the first column with one of some names, or -1. A column's name may have a unit in brackets after it.
func (h Header) Index(names ...string) int {
	return slices.IndexFunc(h.Names, func(column string) bool {
		bare, _, _ := strings.Cut(column, "(")
		return slices.Contains(names, column) || !strings.Contains(column, "%") &&
			slices.Contains(names, strings.TrimSpace(bare))
	})
}

// Has reports whether the table has a column for each name.
func (h Header) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return h.Index(name) < 0 })
}

// Unit returns what stands in brackets after a column's name, or "".
func (h Header) Unit(column int) string {
	_, unit, _ := strings.Cut(At(h.Names, column), "(")
	return strings.TrimSuffix(unit, ")")
}

// At returns a record's cell in a column, or "" if it has none.
func At(record []string, column int) string {
	if column < 0 || column >= len(record) {
		return ""
	}
	return strings.TrimSpace(record[column])
}

// DecimalMark returns the mark that some numbers of the table show. If they show none, it goes by the separator:
// spreadsheets use semicolons where the comma is the mark.
func (h Header) DecimalMark(numbers ...string) byte {
	mark := figure.DecimalMark(strings.Join(numbers, "|"))
	switch {
	case mark != 0:
		return mark
	case h.Separator == ';':
		return ','
	}
	return '.'
}
