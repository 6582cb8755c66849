// Package lines finds the line around a byte offset. A line ends with LF, CRLF
// or a bare CR.
package lines

import "strings"

// Start returns the offset at which the line holding offset starts.
func Start(text string, offset int) int {
	for offset > 0 && text[offset-1] != '\n' && text[offset-1] != '\r' {
		offset--
	}
	return offset
}

// End returns the offset of the line end that follows offset, or the text's length.
func End(text string, offset int) int {
	// IndexByte is far faster than IndexAny. Searching in chunks keeps a text with only CRs from being scanned to its
	// end for each line.
	const chunk = 512 // longer than nearly every line
	if offset < len(text) && text[offset] == '\n' {
		return offset
	}
	for ; offset < len(text); offset += chunk {
		piece := text[offset:min(offset+chunk, len(text))]
		lf := strings.IndexByte(piece, '\n')
		cr := strings.IndexByte(piece[:max(lf, 0)], '\r')
		if cr >= 0 {
			return offset + cr
		}
		if lf >= 0 {
			return offset + lf
		}
		first := strings.IndexByte(piece, '\r')
		if first >= 0 {
			return offset + first
		}
	}
	return len(text)
}

// Next returns the offset at which the following line starts, or the text's length.
func Next(text string, offset int) int {
	end := End(text, offset)
	if strings.HasPrefix(text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(text))
}

// Previous returns the line before the one that holds offset, as its start and
// end. It returns false on the first line.
func Previous(text string, offset int) (start, end int, ok bool) {
	end = Start(text, offset) - 1
	if end < 0 {
		return 0, 0, false
	}
	if end > 0 && text[end-1:end+1] == "\r\n" {
		end--
	}
	return Start(text, end), end, true
}

// Indent returns the spaces and tabs that open the line holding offset.
func Indent(text string, offset int) string {
	line := text[Start(text, offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Ending returns the line end that text uses first, or LF if it has none.
func Ending(text string) string {
	end := End(text, 0)
	if end < len(text) {
		return text[end:Next(text, end)]
	}
	return "\n"
}
