package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const ellipsis = "…"

// colorCode matches the codes with which tools colour their logs.
var colorCode = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// excerpt fits a line into width columns, keeping the start of its marked part
// in view. It returns the line and the carets to print below it.
func excerpt(before, marked, after string, width int) (line, carets string) {
	// No more than this many bytes of each part can come into view.
	most, short := 16*width, width+1
	if isPlain(before[max(0, len(before)-short):]) && isPlain(marked[:min(len(marked), short)]) &&
		isPlain(after[:min(len(after), short)]) {
		most = short
	}
	left := cells(before[max(0, len(before)-most):])
	middle := cells(marked[:min(len(marked), most)])
	right := cells(after[:min(len(after), most)])

	leftRoom := max(width/3, width-columns(middle)-columns(right))
	if columns(left) > leftRoom {
		slices.Reverse(left)
		left = clip(left, leftRoom)
		slices.Reverse(left)
	}
	room := width - columns(left)
	rest := clip(slices.Concat(middle, right), room)
	underlined := min(columns(middle), columns(rest))
	return strings.Join(slices.Concat(left, rest), ""),
		strings.Repeat(" ", columns(left)) + "^" + strings.Repeat("~", max(underlined-1, 0))
}

// isPlain reports whether each byte of text takes one column.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// cells splits text into the characters that a terminal shows.
func cells(text string) (all []string) {
	text = Printable(colorCode.ReplaceAllString(strings.ReplaceAll(text, "\t", "    "), ""))
	for state := -1; text != ""; {
		var cell string
		cell, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		all = append(all, cell)
	}
	return all
}

func columns(cells []string) (n int) {
	for _, cell := range cells {
		n += uniseg.StringWidth(cell)
	}
	return n
}

// clip cuts cells to width columns, and marks the cut.
func clip(cells []string, width int) []string {
	if columns(cells) <= width {
		return cells
	}
	for i, cell := range cells {
		width -= uniseg.StringWidth(cell)
		if width < 1 {
			return append(cells[:i], ellipsis)
		}
	}
	return cells
}
