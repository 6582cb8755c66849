package logs

import (
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/fallback"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
)

const (
	// maxUnlisted is the most causes of unknown wording that a log gets.
	maxUnlisted = 50
	// maxUnlistedLength is the length of the longest line that is judged by its shape.
	maxUnlistedLength = 1 << 10
)

var (
	exception = lazy.New(`^[\w.]+Error: \S`)

	marks    = sync.OnceValue(func() *prefilter.Set { return prefilter.New(fallback.Marks()) })
	subjects = sync.OnceValue(func() *prefilter.Set { return prefilter.New(fallback.Subjects()) })
)

// mayBeUnlisted reports whether the raw line in extent is worth cleaning for readUnlisted. Most lines with the word
// "error" are not.
func (s *scanner) mayBeUnlisted(extent lint.Span) bool {
	text, start := s.window.Text, extent.Start-s.window.Base
	line, marked := text[start:extent.End-s.window.Base], false
	for at := range marks().All(line, 0, len(line)) {
		marked = marked || !isMeasure(line[at:])
	}
	if marked {
		for range subjects().All(line, 0, len(line)) {
			return true
		}
	}
	const framesReach = 600
	return marked && strings.Contains(line, "Error") && fallback.OfFrame(text[max(start-framesReach, 0):start]) != nil
}

// raisedInPackage returns the failure on a line that ends a Python traceback whose innermost frame is in a GPU package.
func raisedInPackage(line logtext.Line) (fallback.Failure, bool) {
	if exception.MatchString(line.S) {
		for _, above := range logtext.Take(line.Above(), 3) {
			if strings.HasPrefix(above.S, `File "`) {
				f := fallback.OfFrame(above.S)
				return fallback.Failure{Family: f, Start: line.Lead()}, f != nil
			}
		}
	}
	return fallback.Failure{}, false
}

// isMeasure reports whether text starts with a name and a fraction, as "error: 0.25" does.
func isMeasure(text string) bool {
	end := strings.IndexAny(text, " :=")
	value := strings.TrimLeft(text[max(end, 0):], " :=")
	fraction := strings.TrimLeft(value, "0123456789")
	return len(fraction) < len(value) && len(fraction) > 1 && fraction[0] == '.' && '0' <= fraction[1] &&
		fraction[1] <= '9'
}

// readUnlisted takes a line that is plainly a failure of a GPU tool or library, in words that no other reader knows.
func (s *scanner) readUnlisted(line logtext.Line) bool {
	text := line.Full.S
	if len(text) > maxUnlistedLength || s.unlisted >= maxUnlisted {
		return false
	}
	lower, lead := logtext.Lower(text), line.Lead()
	f, ok := fallback.Judge(text, lower, lead)
	if !ok {
		f, ok = raisedInPackage(line)
		if !ok {
			return false
		}
	}
	if err, named := findError(text); named && !slices.Contains(everyday, lower[err.start:err.end]) {
		return false // readError has judged it to be prose
	}
	start := max(f.Start, lead)
	if logtext.IsRemark(text[lead:], start-lead) || !logtext.IsOutput(text[lead:], start-lead, len(text)-lead) {
		return false
	}
	said := when(f.Labelled && start < lead+len(line.S), text[start:min(lead+len(line.S), len(text))], line.S)
	if c := s.fault(ruleNamed(f.Rule), withoutNumbers(said), line.Origin, line.Whole()); c != nil {
		s.unlisted++
		c.severity, c.role = when(f.Labelled, lint.Warning, lint.Info), known.Echo
		c.say("%s seems to have failed: %s", f.Name, holeText("", said))
		c.caveat = "warplint does not know this wording."
		c.detail = fallback.Guess(logtext.Lower(said))
		c.advice(f.Advice)
	}
	return true
}

func withoutNumbers(text string) string {
	return strings.Map(func(r rune) rune { return when('0' <= r && r <= '9' || r == '.' || r == ',', -1, r) }, text)
}
