package logs

import (
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/messages"
)

var hole = regexp.MustCompile(`\{([^}]*)\}`)

// TestEachMessageIsTakenByItsEntry fills in each template, and checks that its own entry takes the line.
func TestEachMessageIsTakenByItsEntry(t *testing.T) {
	for _, entry := range messages.Entries() {
		if entry.Rule != messages.Fact && (entry.Say == "" || entry.Why == "") {
			t.Errorf("%s: no words", entry.Lines[0])
		}
		for _, template := range entry.Lines {
			line := sample(template)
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

// TestExamples checks that each example gives its entry's finding, and that only the entries in
// testdata/without-examples.txt have none. That file holds digests, so an entry that changes needs an example.
func TestExamples(t *testing.T) {
	excused, err := os.ReadFile("testdata/without-examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range messages.Entries() {
		digest := fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, entry.Lines, entry.Say, entry.Why)))
		if len(entry.Examples) == 0 && !strings.Contains(string(excused), digest) {
			t.Errorf("%s is new or changed (%s), so it needs an example", entry.Lines[0], digest)
		}
		for _, example := range entry.Examples {
			if !gives(t, entry, example) {
				t.Errorf("%q is not taken by its entry", example)
			}
		}
	}
}

// TestMessagesFitAHover checks that each "why" is short, and does not repeat its "say".
func TestMessagesFitAHover(t *testing.T) {
	const mostWords, longestEcho = 55, 5
	for _, entry := range messages.Entries() {
		why := plainWords(entry.Why)
		n := len(strings.Fields(entry.Why))
		if n > mostWords {
			t.Errorf("%s: why has %d words", entry.Lines[0], n)
		}
		say := plainWords(entry.Say)
		for end := longestEcho; end <= len(say); end++ {
			echo := strings.Join(say[end-longestEcho:end], " ")
			if strings.Contains(strings.Join(why, " "), echo) {
				t.Errorf("%s: why repeats %q", entry.Lines[0], echo)
			}
		}
	}
}

var wordPattern = regexp.MustCompile(`[\w'-]+`)

func plainWords(text string) []string { return wordPattern.FindAllString(strings.ToLower(text), -1) }

func takes(t *testing.T, entry *messages.Entry, line, near []string) bool {
	t.Helper()
	return gives(t, entry, "tool: "+strings.Join(line, " ")+"\n"+strings.Join(near, " "))
}

// gives reports whether the first thing that a text gives is an entry's.
func gives(t *testing.T, entry *messages.Entry, text string) bool {
	t.Helper()
	l := Scan(t.Context(), &lint.Document{Text: text}, nil)
	switch {
	case l.Record.Failure != nil:
		t.Fatal(l.Record.Failure.Cause)
	case entry.Rule == messages.Fact:
		return len(l.Record.Facts) > 0
	case entry.Rule == messages.Benign:
		return len(l.Record.Notes) > 0 && strings.Contains(l.Record.Notes[0].Markdown(), entry.Say)
	}
	start, _, _ := strings.Cut(entry.Why, "{")
	return len(l.Record.Causes) > 0 && l.Record.Causes[0].ID.Rule.ID == entry.Rule &&
		strings.HasPrefix(l.Record.Causes[0].Detail, start)
}

// TestPatternsCompile covers the commands' patterns too, as this package imports them all.
func TestPatternsCompile(t *testing.T) {
	err := lazy.Check()
	if err != nil {
		t.Error(err)
	}
}

// TestNoTieMatters checks that no two entries of the same rank match one wording's line.
func TestNoTieMatters(t *testing.T) {
	all := messages.Wordings(messages.Entries())
	for _, w := range all {
		line := sample(*w.Template) + " " + strings.Join(w.Entry.Holding[:min(len(w.Entry.Holding), 1)], "")
		lower := strings.ToLower(line)
		for _, other := range all {
			if other.Entry == w.Entry || w.Entry.Rule == messages.Fact || messages.Compare(w, other) != 0 {
				continue
			}
			_, found := other.Template.Find(line, lower)
			if found && (other.Entry.Holding == nil || logtext.HasAny(lower, other.Entry.Holding...)) {
				t.Errorf("%s and %s tie on %q", w.Template, other.Template, line)
			}
		}
	}
}

func TestTheOrderOfEntriesDoesNotMatter(t *testing.T) {
	reversed := slices.Clone(messages.Entries())
	slices.Reverse(reversed)
	same := func(a, b messages.Wording) bool {
		return a.Entry == b.Entry && a.Template.String() == b.Template.String()
	}
	if !slices.EqualFunc(messages.Wordings(messages.Entries()), messages.Wordings(reversed), same) {
		t.Error("reversing the entries changes the order of the wordings")
	}
}

// TestLinesWithTwoMessages checks which of two entries wins. A benign line has no rule.
func TestLinesWithTwoMessages(t *testing.T) {
	const notFound = ": cannot open shared object file: No such file or directory"
	for _, tt := range []struct{ line, rule, underlined string }{
		{"sudo: nvcc: command not found", "sudo-command-not-found", "sudo: nvcc"},
		{"NCCL INFO NET/Plugin : Plugin load returned 2 : libnccl-net.so" + notFound, "", ""},
		{
			"Could not load dynamic library 'libcuda.so.1'; dlerror: libcuda.so.1" + notFound, "library-not-loaded",
			"Could",
		},
		{"Failed to create CUDAExecutionProvider. libcublasLt.so.11" + notFound, "library-not-loaded", "libcublasLt"},
		{"xFormers can't load C++/CUDA extensions. libcudart.so.11.0" + notFound, "library-not-loaded", "libcudart"},
		{"NvvmSupportError: libNVVM cannot be found: libnvvm.so" + notFound, "toolchain-unusable", "Error: libN"},
		{
			"nvidia-container-cli: initialization error: libnvidia-ml.so.1" + notFound, "container-without-gpu",
			"nvidia-c",
		},
		{"==ERROR== Failed to initialize the profiler: ERR_NVGPUCTRPERM", "counters-denied", "ERR_NV"},
		{"==7== Warning: ERR_NVGPUCTRPERM - The user does not have permission to profile", "counters-denied", "==7=="},
		{
			`a.cu(5): error: calling a __host__ function("f") from a __host__ __device__ function("g") is not allowed`,
			"compile-failed", "error: calling",
		},
	} {
		var rule, underlined string
		for _, c := range Scan(t.Context(), &lint.Document{Text: tt.line}, nil).Record.Causes {
			rule, underlined = c.ID.Rule.ID, tt.line[c.Span.Start:c.Span.End]
		}
		if rule != tt.rule || !strings.HasPrefix(underlined, tt.underlined) {
			t.Errorf("%s: got %s at %q, want %s at %q", tt.line, rule, underlined, tt.rule, tt.underlined)
		}
	}
}

// sample returns a line that a template matches.
func sample(template messages.Template) string {
	return hole.ReplaceAllString(strings.ReplaceAll(template.String(), "{text...}", "odd"), "7")
}
