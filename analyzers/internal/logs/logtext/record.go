package logtext

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// sentenceWords is the number of words from which a string of any key is a message.
const sentenceWords = 5

var (
	recordStart = lazy.New(`^\{ ?"[^"]+" ?:`)
	recordRank  = lazy.New(`"(?:global_)?rank" ?: ?"?(\d+)`)

	// messageKeys are those under which loggers and container engines keep what was printed.
	messageKeys = strings.Fields("msg message log text textpayload error err exception exc_info stack traceback")
)

// A field is a string value of a JSON record, still escaped, with the key that came last before it.
type field struct {
	key, value string
	// start is the value's offset in the line.
	start int
}

// recordPieces returns the lines of text in a JSON-lines record, which may follow a logger's prefix
// and may be cut off. It returns nil for any other line, and for a record of data with no message.
func recordPieces(line string, base int) []piece {
	start := strings.IndexByte(line[:min(len(line), maxPrefix)], '{')
	if start < 0 || !recordStart.MatchString(line[start:min(len(line), start+maxPrefix)]) {
		return nil
	}
	rest, origin := stripPrefixes(clean(sourcemap.At(line[:start+1], 0)))
	if rest.S != "{" {
		return nil
	}
	fields := fieldsOf(line, start)
	if !slices.ContainsFunc(fields, field.isMessage) {
		return nil
	}
	origin = strings.Clone(origin) // it may be a part of the window
	rank := recordRank.FindStringSubmatch(line)
	if rank != nil {
		origin = "[rank" + rank[1] + "]"
	}
	var pieces []piece
	for _, f := range fields {
		if f.isMessage() || f.mayNameError() {
			pieces = append(pieces, stringPieces(f.value, base+f.start)...)
		}
	}
	for i := range pieces {
		pieces[i].origin = origin
	}
	return pieces
}

func (f field) isMessage() bool {
	return slices.Contains(messageKeys, strings.ToLower(f.key)) || strings.Contains(f.value, `\n`) ||
		strings.Count(f.value, " ")+1 >= sentenceWords
}

// mayNameError tells a status, such as "cudaErrorAssert", from the level, the time and the like,
// which would part the lines of a report that takes several records.
func (f field) mayNameError() bool {
	lower := strings.ToLower(f.value)
	return strings.HasPrefix(lower, "cu") || strings.HasPrefix(lower, "nccl") || strings.Contains(lower, " error")
}

// fieldsOf returns the string values from offset at on, however deeply they are nested.
func fieldsOf(line string, at int) []field {
	var fields []field
	key := ""
	for {
		quote := strings.IndexByte(line[at:], '"')
		if quote < 0 {
			return fields
		}
		start := at + quote + 1
		end := stringEnd(line, start)
		at = min(end+1, len(line))
		if strings.HasPrefix(strings.TrimLeft(line[at:], " "), ":") {
			key = line[start:end]
		} else {
			fields = append(fields, field{key, line[start:end], start})
		}
	}
}

// stringEnd returns the offset of the quote that closes the string at start, or the line's length.
func stringEnd(line string, start int) int {
	for i := start; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(line)
}

// stringPieces splits the inside of a JSON string, which starts at offset base, at its escaped line ends and
// backspaces.
func stringPieces(value string, base int) []piece {
	var pieces []piece
	start := 0
	add := func(end int) {
		pieces = append(pieces, piece{own: lint.Span{Start: base + start, End: base + end}, escaped: true})
	}
	for i := 0; i+1 < len(value); i++ {
		if value[i] != '\\' {
			continue
		}
		if strings.IndexByte("nrb", value[i+1]) >= 0 {
			add(i)
			start = i + len(`\n`)
		}
		i++
	}
	add(len(value))
	return pieces
}
