package unlisted

import (
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/cudaerror"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

const (
	// maxUnlisted is the most causes of unknown wording that a log gets.
	maxUnlisted = 50
	// maxUnlistedLength is the length of the longest line that is judged by its shape.
	maxUnlistedLength = 1 << 10
)

var (
	exception = lazy.New(`^[\w.]+Error: \S`)

	marks    = sync.OnceValue(func() *prefilter.Set { return prefilter.New(markWords()) })
	subjects = sync.OnceValue(func() *prefilter.Set { return prefilter.New(subjectWords()) })
)

// mayBeUnlisted reports whether the raw line in extent is worth cleaning for read. Most lines with the word
// "error" are not.
func mayBeUnlisted(w *logtext.Window, extent lint.Span) bool {
	line, marked := w.Raw(extent), false
	for at := range marks().All(line, 0, len(line)) {
		marked = marked || !isMeasure(line[at:])
	}
	if marked && subjects().IsIn(line) {
		return true
	}
	const framesReach = 600
	above := lint.Span{Start: max(extent.Start-framesReach, w.Base), End: extent.Start}
	return marked && strings.Contains(line, "Error") && familyOfFrame(w.Raw(above)) != nil
}

// raisedInPackage returns the failure on a line that ends a Python traceback whose innermost frame is in a GPU package.
func raisedInPackage(line logtext.Line) (Failure, bool) {
	if exception.MatchString(line.S) {
		for _, above := range logtext.Take(line.Above(), 3) {
			if strings.HasPrefix(above.S, `File "`) {
				f := familyOfFrame(above.S)
				return Failure{Family: f, Start: line.Lead()}, f != nil
			}
		}
	}
	return Failure{}, false
}

// isMeasure reports whether text starts with a name and a fraction, as "error: 0.25" does.
func isMeasure(text string) bool {
	end := strings.IndexAny(text, " :=")
	value := strings.TrimLeft(text[max(end, 0):], " :=")
	fraction := strings.TrimLeft(value, "0123456789")
	return len(fraction) < len(value) && len(fraction) > 1 && fraction[0] == '.' && '0' <= fraction[1] &&
		fraction[1] <= '9'
}

// Reader reads failures whose wording no other reader knows.
var Reader = scan.Reader{Phrases: markWords(), Read: read, Screen: mayBeUnlisted}

// read takes a line that is plainly a failure of a GPU tool or library, in words that no other reader knows.
func read(s *scan.Scanner, line logtext.Line) bool {
	text := line.Full.S
	if len(text) > maxUnlistedLength || s.Record.Unlisted >= maxUnlisted {
		return false
	}
	lower, lead := logtext.Lower(text), line.Lead()
	f, ok := judge(text, lower, lead)
	if !ok {
		f, ok = raisedInPackage(line)
	}
	if !ok {
		return false
	}
	err, named := cudaerror.Find(text)
	if named && !slices.Contains(cudaerror.Everyday, lower[err.Start:err.End]) {
		return false // package cudaerror has judged it to be prose
	}
	start := max(f.Start, lead)
	if logtext.IsRemark(text[lead:], start-lead) || !logtext.IsOutput(text[lead:], start-lead, len(text)-lead) {
		return false
	}
	said, severity := line.S, lint.Info
	if f.Labelled {
		severity = lint.Warning
	}
	end := lead + len(line.S)
	if f.Labelled && start < end {
		said = text[start:min(end, len(text))]
	}
	c := s.Fault(rules.Named(f.Family.Rule), logtext.WithoutNumbers(said), line.Origin, line.Whole())
	if c != nil {
		s.Record.Unlisted++
		c.Severity, c.Role = severity, record.Echo
		c.Say("%s seems to have failed: %s", f.Family.Name, logtext.Clip(said))
		c.Caveat = "warplint does not know this wording."
		c.Detail = Guess(logtext.Lower(said))
		c.Advise(f.Family.Advice)
	}
	return true
}
