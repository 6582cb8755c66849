package listed

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/messages"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/cudaerror"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var (
	// statusNumber matches a number after a word that introduces a status, after a library's name or one of its
	// calls, or in a failed comparison with success. It captures what is between the name and that word.
	statusNumber = lazy.New(`(?i)^\w*(?:\([^)]*\)+)?(?:\)? ?[:=] ?\(?|(.{0,80}?)\b(error|err|code|status|result|` +
		`returned|failed|failure|rc)(?: code| with| no\.?)?[ :=#!(\[]+| \()(\d{1,3})(?:$|[^\w.%/ ]|\.$|\. | ` +
		`(?:at|in|on|from|for|while|when|during|vs|thrown)\b| [^a-z0-9])`)
	failureWords = []string{"fail", "error", "unable", "could not", "cannot", "exception", "returned", "fnptr"}
	// plainFailure tells a status from a measured error, such as "cuBLAS against the reference: max error 1".
	plainFailure = lazy.New(`(?i)fail|unable|could not|cannot|exception|returned|code|status`)
)

// Statuses returns the reader of a library's status that is given as a number, in any wording. The number is turned
// into its constant, and explained as that would be on the same line.
func Statuses() scan.Reader {
	var phrases []string
	for _, library := range catalog.StatusLibraries() {
		phrases = append(phrases, strings.ToLower(library))
	}
	return scan.Reader{Phrases: phrases, Read: readStatus, Screen: mayFail}
}

var failures = sync.OnceValue(func() *prefilter.Set { return prefilter.New(failureWords) })

func mayFail(w *logtext.Window, line lint.Span) bool { return failures().IsIn(w.Raw(line)) }

func readStatus(s *scan.Scanner, line logtext.Line) bool {
	text := line.Full.S
	if !failures().IsIn(text) || strings.HasSuffix(text, ";") { // quoted source ends so
		return false
	}
	failure := firstFailureWord(logtext.Lower(text))
	err, ok := cudaerror.Find(text)
	if ok && !err.Numbered() {
		return false
	}
	for _, library := range catalog.StatusLibraries() {
		number, m, ok := findStatus(text, library)
		name := catalog.StatusName(library, number)
		// The status may stand alone, or in a message that a test framework quotes.
		whole := messages.Match{Start: min(failure, m.Start), End: len(text)}
		if ok && name != "" && (isOutput(line, line.Full, m) ||
			!logtext.IsRemark(text, whole.Start) && isOutput(line, line.Full, whole)) {
			return recordStatus(s, line, m, name, fmt.Sprintf("%s's status %d is %s", library, number, name))
		}
	}
	return false
}

// firstFailureWord returns the offset of the first of failureWords, or else the text's length.
func firstFailureWord(lower string) int {
	first := len(lower)
	for _, word := range failureWords {
		at := strings.Index(lower, word)
		if at >= 0 {
			first = min(first, at)
		}
	}
	return first
}

// findStatus returns the first number that follows a library's name as its status would.
func findStatus(text, library string) (number int, m messages.Match, ok bool) {
	lower, name := logtext.Lower(text), strings.ToLower(library)
	const mostMentions = 8
	for at, n := 0, 0; n < mostMentions; n++ {
		next := strings.Index(lower[at:], name)
		if next < 0 {
			break
		}
		start := at + next
		at = start + len(name)
		found := statusNumber.FindStringSubmatchIndex(text[start:])
		if found == nil || isFileName(text, start) {
			continue
		}
		between := lower[start+max(found[2], 0) : start+max(found[3], 0)]
		measured := strings.TrimSpace(strings.Trim(between, ":]")) != "" && !plainFailure.MatchString(text)
		another := logtext.HasAny(between, "cuda ", "cudnn", "nccl", "errno", "exit", "signal")
		if !measured && !another {
			number, _ = strconv.Atoi(text[start+found[6] : start+found[7]])
			return number, messages.Match{Start: start, End: start + found[7]}, true
		}
	}
	return 0, m, false
}

// isFileName reports whether the word at an offset is a path or a file's name.
func isFileName(text string, at int) bool {
	word, _, _ := strings.Cut(text[strings.LastIndexByte(text[:at], ' ')+1:], " ")
	return logtext.HasAny(word, "/", `\`, ".c", ".h", ".so", ".py", ".dll", ".o")
}

// recordStatus finds the entry for a constant, which the rest of the line may choose.
func recordStatus(s *scan.Scanner, line logtext.Line, at messages.Match, name, decoded string) bool {
	lower := logtext.Lower(line.Full.S)
	for _, w := range wordings() {
		m, ok := w.Template.Find(name, strings.ToLower(name))
		fits := w.Entry.Holding == nil || logtext.HasAny(lower, w.Entry.Holding...)
		if !ok || !fits || w.Entry.Near != nil || w.Entry.Rule == messages.Fact || w.Entry.Rule == messages.Benign {
			continue
		}
		entry := *w.Entry
		entry.Exact = true // so that a line with another number is not counted as a repeat
		at.Holes = m.Holes
		found := message{holes: m.Holes, nearby: logtext.Nearby{Line: line.Full.S}, decoded: decoded}
		recordMessage(s, line, &entry, found, at)
		return true
	}
	return false
}
