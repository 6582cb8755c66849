package logtext

import (
	"encoding/csv"
	"strings"
)

// Cells reads line as one record of CSV, with commas or a spreadsheet's semicolons.
// It returns nil if that gives fewer than least cells.
func Cells(line string, least int) []string {
	for _, separator := range ",;" {
		if strings.Count(line, string(separator)) < least-1 {
			continue
		}
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes = separator, true
		cells, err := r.Read()
		if err == nil && len(cells) >= least && (separator == ';' || !strings.Contains(cells[0], ";")) {
			return cells
		}
	}
	return nil
}
