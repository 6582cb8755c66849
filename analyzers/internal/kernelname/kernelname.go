// Package kernelname reads the names of kernels and the places in source that logs give.
//
// It takes names as tools print them: mangled, cut short, or with a return type,
// template arguments and parameters. It opens no file.
package kernelname

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxMangled bounds the length of a name that is demangled, and so the depth of the recursion.
const maxMangled = 4 << 10

// Signature returns a mangled name as C++ writes it, and any other name unchanged.
func Signature(printed string) string { return demangled(printed) }

func demangled(printed string, options ...demangle.Option) string {
	if len(printed) > maxMangled || !strings.HasPrefix(printed, "_Z") {
		return printed
	}
	return demangle.Filter(printed, append(options, demangle.MaxLength(12))...)
}

// Name returns a kernel's name with its namespaces, and nothing else.
func Name(printed string) string {
	signature := demangled(printed, demangle.NoParams)
	for _, anonymous := range []string{"(anonymous namespace)::", "<unnamed>::"} {
		signature = strings.ReplaceAll(signature, anonymous, "")
	}
	name := make([]byte, 0, 64)
	depth := 0
	for _, c := range []byte(signature) {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth = max(depth-1, 0)
		case depth > 0:
		case c == '(' || c == '+' || c == '[':
			return strings.TrimSpace(string(name))
		case len(name) > 0 && name[len(name)-1] == ' ':
			name = append(name[:0], c) // what came before was the return type
		default:
			name = append(name, c)
		}
	}
	return strings.TrimSpace(string(name))
}

const (
	path      = `(?:\b[A-Za-z]:[\\/](?:[\w.+-]+(?: [\w.()+-]+){0,3}[\\/])*)?[\w./\\~+@-]*\w\.`
	extension = `(?:cuh?|cpp|cxx|cc|hpp|inl|[ch]|py)`
)

var location = lazy.New(`File "([^"]+)", line (\d+)|(` + path + extension + `)` +
	`(?::|\(| ?\( ?|['"]?,? (?:at |in |on )?[Ll]ine[ :=]+|:line )(\d{1,7})\b|(` + path + `cuh?) (\d{1,7})$`)

// A Location is a file and a line, and the part of a text that names them.
type Location struct {
	lint.Place
	Start, End int
}

// Locations returns the files and lines that text names.
func Locations(text string) (all []Location) {
	for _, m := range location.FindAllStringSubmatchIndex(text, -1) {
		i := 2
		for m[i] < 0 {
			i += 4
		}
		line, _ := strconv.Atoi(text[m[i+2]:m[i+3]])
		if line > 0 {
			all = append(all, Location{lint.Place{File: text[m[i]:m[i+1]], Line: line}, m[i], m[i+3]})
		}
	}
	return all
}

// At reads a frame such as "void k<int>(int *)+0xb0 in k.cu:17", in the layout of any sanitizer or debugger.
func At(frame string) lint.Place {
	var place lint.Place
	address, rest, ok := strings.Cut(frame, " in ")
	if ok && strings.HasPrefix(address, "0x") {
		frame = rest
	}
	// Older tools put the file first, and a colon after its line.
	name, where, _ := strings.Cut(frame, " in ")
	for _, text := range []string{where, name} {
		for at := strings.IndexByte(text, ':'); at > 0 && place.File == ""; at = nextColon(text, at) {
			rest := strings.TrimLeft(text[at+1:], "0123456789")
			line, err := strconv.Atoi(text[at+1 : len(text)-len(rest)])
			if err == nil && strings.Contains(text[:at], ".") {
				place.File, place.Line = text[:at], line
				if text == name {
					name = strings.TrimPrefix(rest, ":")
				}
			}
		}
	}
	place.Kernel = Name(name)
	return place
}

func nextColon(text string, after int) int {
	i := strings.IndexByte(text[after+1:], ':')
	if i >= 0 {
		return after + 1 + i
	}
	return -1
}
