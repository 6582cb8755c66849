package cudaerror

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
)

var (
	errorName     = lazy.New(`^(cudaError[A-Z]\w+|CUDA_ERROR_\w+)`)
	unknownNumber = lazy.New(`^UNKNOWN ERROR \((\d+)\)`)
	// ownWords gives the errors behind the wordings that PyCUDA and Blender have of their own.
	ownWords = []struct {
		words  string
		number int
	}{
		{"launch failed", 719}, {"launch out of resources", 701}, {"launch exceeded resources", 701},
		{"launch timeout", 702}, {"launch exceeded timeout", 702},
		{"illegal address", 700}, {"illegal instruction", 715}, {"no binary for gpu", 209}, {"invalid value", 1},
		{"invalid context", 201},
		{"invalid handle", 400}, {"not initialized", 3}, {"os call", 304}, {"no device", 100},
	}
	ownWordsLead = lazy.New(`(?:\bcu\w+ failed|cuda error(?: at cu\w+)?): $`)
	managedName  = lazy.New(`CudaException\W+(Error[A-Z]\w+)`)
	wordBreak    = lazy.New(`([a-z])([A-Z])`)
)

// A Mention is a CUDA error as one line gives it.
type Mention struct {
	Code       *catalog.ErrorCode
	Start, End int
	// numbered is true if the line has only the error's number.
	numbered bool
}

// Numbered reports whether the line has only a number, which may be another library's.
func (m Mention) Numbered() bool { return m.numbered }

// errorMessages holds every error's messages in lower case.
var errorMessages = sync.OnceValue(func() (all []string) {
	for _, code := range catalog.Errors()[1:] {
		for _, message := range code.Messages {
			all = append(all, logtext.Lower(strings.TrimSuffix(message, ".")))
		}
	}
	return all
})

var errorMessageSet = sync.OnceValue(func() *prefilter.Set { return prefilter.New(errorMessages()) })

// Find returns the error that line gives by its name, its message or its number.
func Find(line string) (Mention, bool) {
	for _, prefix := range []string{"cudaError", "CUDA_ERROR_"} {
		for at := strings.Index(line, prefix); at >= 0; at = indexFrom(line, prefix, at+1) {
			name := errorName.FindString(line[at:min(at+80, len(line))])
			// MXNet prints its condition.
			code := catalog.ErrorByName(name)
			if code != nil && !strings.HasSuffix(line[:at], "|| e == ") {
				return Mention{Code: code, Start: at, End: at + len(name)}, true
			}
		}
	}
	found, ok := findManagedError(line)
	if ok {
		return found, true
	}
	messages, longest := errorMessages(), ""
	for _, i := range errorMessageSet().All(line, 0, len(line)) {
		if len(messages[i]) > len(longest) {
			longest = messages[i]
		}
	}
	at := strings.Index(logtext.Lower(line), longest)
	if longest != "" && at >= 0 {
		found := Mention{Code: catalog.ErrorByMessage(longest), Start: at, End: at + len(longest)}
		// TensorFlow's words for a number that it has no name for.
		m := unknownNumber.FindStringSubmatch(line[at:])
		if m != nil {
			number, _ := strconv.Atoi(m[1])
			found.Code, found.numbered = cmp.Or(catalog.ErrorByNumber(number), found.Code), true
		}
		return found, true
	}
	found, ok = findOwnWords(logtext.Lower(line))
	if ok {
		return found, true
	}
	return findErrorNumber(line)
}

func findOwnWords(lower string) (Mention, bool) {
	if !logtext.HasAny(lower, "failed", "error", "cuda queue") {
		return Mention{}, false
	}
	for _, own := range ownWords {
		before, after, ok := strings.Cut(lower, own.words)
		if ok && (strings.HasPrefix(after, " in cuda queue") ||
			ownWordsLead.MatchString(before[max(len(before)-64, 0):])) {
			return Mention{
				Code: catalog.ErrorByNumber(own.number), Start: len(before), End: len(before) + len(own.words),
			}, true
		}
	}
	return Mention{}, false
}

// findManagedError reads ManagedCuda's names, which are the driver's in camel case.
func findManagedError(line string) (Mention, bool) {
	if !strings.Contains(line, "CudaException") {
		return Mention{}, false
	}
	m := managedName.FindStringSubmatchIndex(line)
	if m == nil {
		return Mention{}, false
	}
	code := catalog.ErrorByName("CUDA_" + strings.ToUpper(wordBreak.ReplaceAllString(line[m[2]:m[3]], "${1}_$2")))
	return Mention{Code: code, Start: m[2], End: m[3]}, code != nil
}

func indexFrom(s, sought string, from int) int {
	i := strings.Index(s[from:], sought)
	if i >= 0 {
		return from + i
	}
	return -1
}
