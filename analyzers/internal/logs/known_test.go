package logs

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
)

var hole = regexp.MustCompile(`\{([^}]*)\}`)

// TestKnownMessages fills in each template, and checks that its own entry takes the line.
func TestKnownMessages(t *testing.T) {
	for _, entry := range known.Entries() {
		if entry.Advice != "" && advisers[entry.Advice] == nil ||
			entry.Rule != known.Fact && (entry.Say == "" || entry.Why == "") {
			t.Errorf("%s: no such advice, or no words", entry.Lines[0])
		}
		for _, template := range entry.Lines {
			line := hole.ReplaceAllString(strings.ReplaceAll(template.String(), "{text...}", "odd"), "7")
			m, ok := template.Find(line, strings.ToLower(line))
			for _, used := range hole.FindAllStringSubmatch(entry.Say+entry.Why, -1) {
				ok = ok && m.Holes[used[1]] != ""
			}
			if !ok {
				t.Errorf("%s does not match itself, or lacks a hole that its entry uses", template)
			}
			if !takes(t, entry, slices.Concat([]string{line}, entry.Holding[:min(len(entry.Holding), 1)]), entry.Near) {
				t.Errorf("%s is not taken by its entry", template)
			}
		}
	}
}

// TestKnownMessagesFitAHover checks that each "why" is short, and does not repeat its "say".
func TestKnownMessagesFitAHover(t *testing.T) {
	const mostWords, longestEcho = 55, 5
	for _, entry := range known.Entries() {
		why := plainWords(entry.Why)
		if n := len(strings.Fields(entry.Why)); n > mostWords {
			t.Errorf("%s: why has %d words", entry.Lines[0], n)
		}
		say := plainWords(entry.Say)
		for end := longestEcho; end <= len(say); end++ {
			if echo := strings.Join(say[end-longestEcho:end], " "); strings.Contains(strings.Join(why, " "), echo) {
				t.Errorf("%s: why repeats %q", entry.Lines[0], echo)
			}
		}
	}
}

var wordPattern = regexp.MustCompile(`[\w'-]+`)

func plainWords(text string) []string { return wordPattern.FindAllString(strings.ToLower(text), -1) }

func takes(t *testing.T, entry *known.Entry, line, near []string) bool {
	t.Helper()
	l := Scan(t.Context(), &lint.Document{Text: "tool: " + strings.Join(line, " ") + "\n" + strings.Join(near, " ")},
		nil)
	switch {
	case l.failure != nil:
		t.Fatal(l.failure.Cause)
	case entry.Rule == known.Fact:
		return len(l.facts) > 0
	case entry.Rule == known.Benign:
		return len(l.notes) > 0 && strings.Contains(l.notes[0].Markdown(), entry.Say)
	}
	start, _, _ := strings.Cut(entry.Why, "{")
	return len(l.causes) > 0 && l.causes[0].rule.ID == entry.Rule && strings.HasPrefix(l.causes[0].detail, start)
}

// TestPatternsCompile covers the commands' patterns too, as this package imports them all.
func TestPatternsCompile(t *testing.T) {
	if err := lazy.Check(); err != nil {
		t.Error(err)
	}
}
