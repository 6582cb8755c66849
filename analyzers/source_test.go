package analyzers_test

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func sourceFixtures() []string {
	host, _ := filepath.Glob("../testdata/rules/cuda/*.txtar")
	kernels, _ := filepath.Glob("../testdata/rules/kernels/*.txtar")
	return slices.Concat(host, kernels)
}

// sources yields each source file among the fixtures.
func sources(t *testing.T, yield func(t *testing.T, fx *fixture, name string)) {
	for _, path := range sourceFixtures() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			fx := loadFixture(t, path)
			for _, name := range fx.names {
				yield(t, fx, name)
			}
		})
	}
}

func verdicts(a *analyzers.Analysis) []string {
	var all []string
	for _, f := range a.Findings() {
		all = append(all, f.Rule.ID+" "+f.Severity.String())
	}
	return all
}

func TestAnyPrefixOfSourceCanBeAnalysed(t *testing.T) {
	sources(t, func(t *testing.T, fx *fixture, name string) {
		random := rand.New(rand.NewPCG(1, 1))
		for range 25 {
			text := fx.files[name][:random.IntN(len(fx.files[name]))]
			checkSpans(t, analyze(t, &analyzers.Document{Path: name, Text: text}, analyzers.Options{}))
		}
	})
}

// respell rewrites text token by token.
func respell(text string, change func(t token.Token, space string) string) string {
	var b strings.Builder
	end := 0
	for _, t := range token.Scan(text).Tokens {
		b.WriteString(change(t, text[end:t.Start]))
		end = int(t.End)
	}
	return b.String() + text[end:]
}

func TestSpellingChangesNoFinding(t *testing.T) {
	local := regexp.MustCompile(`^(d|h|n|i|v|p|bytes|stream|tile|resource)$`)
	changes := map[string]func(token.Token, string) string{
		"renaming": func(t token.Token, space string) string {
			return space + local.ReplaceAllString(t.Text, "${1}_2")
		},
		"comments": func(t token.Token, space string) string {
			return strings.Replace(space, " ", " /* cudaFree(d); */ ", 1) + t.Text
		},
		"layout": func(t token.Token, space string) string {
			return strings.NewReplacer("\n", "\r\n", " ", "\t ").Replace(space) + t.Text
		},
	}
	sources(t, func(t *testing.T, fx *fixture, name string) {
		want := verdicts(fx.analyze(t, fx.files, name))
		for what, change := range changes {
			files := memFiles{}
			for name, text := range fx.files {
				files[name] = strings.ReplaceAll(respell(text, change), ".h_2>", ".h>")
			}
			got := verdicts(fx.analyze(t, files, name))
			if !slices.Equal(got, want) {
				t.Errorf("%s after %s:\n got %q\nwant %q", name, what, got, want)
			}
		}
	})
}

func TestLimitsOnSourceAreStated(t *testing.T) {
	for want, text := range map[string]string{
		"larger than": strings.Repeat(" ", 17<<20),
		"nests":       "void f() " + strings.Repeat("{", 5000) + strings.Repeat("}", 5000),
	} {
		a := analyze(t, &analyzers.Document{Path: "a.cu", Text: text}, analyzers.Options{})
		limits := a.Stats().Limits
		if len(limits) != 1 || !strings.Contains(limits[0], want) {
			t.Errorf("limits = %q, want %q", limits, want)
		}
	}
}

func checkSpans(t *testing.T, a *analyzers.Analysis) {
	t.Helper()
	valid := func(doc *analyzers.Document, span analyzers.Span) {
		if span.Start < 0 || span.End < span.Start || span.End > len(doc.Text) {
			t.Fatalf("span %v lies outside:\n%s", span, doc.Text)
		}
	}
	for _, f := range a.Findings() {
		valid(a.Document(), f.Span)
		for _, related := range f.Related {
			valid(related.Doc, related.Span)
		}
		for _, fix := range f.Fixes {
			for _, edit := range fix.Edits {
				valid(edit.Doc, edit.Span)
			}
			applyEdits(t, memFiles{a.Document().Path: a.Document().Text}, fix.Edits)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, rule := range analyzers.Rules() {
		example := pageExample.FindStringSubmatch(rule.Page)
		if example != nil && example[1] == "cuda" {
			f.Add(example[2])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkSpans(t, analyze(t, &analyzers.Document{Path: "a.cu", Text: text}, analyzers.Options{}))
	})
}

var mangles = flag.Int("mangles", 25, "how many damaged copies of each source fixture to analyse")

// TestDamagedSourceCanBeAnalysed drops and replaces tokens, and whole arguments, as typing does.
func TestDamagedSourceCanBeAnalysed(t *testing.T) {
	argument := regexp.MustCompile(`, [^,()<>]+|[^,()<>]+, `)
	sources(t, func(t *testing.T, fx *fixture, name string) {
		random, tokens := rand.New(rand.NewPCG(3, 3)), token.Scan(fx.files[name]).Tokens
		for range *mangles {
			text := respell(fx.files[name], func(t token.Token, space string) string {
				switch other := tokens[random.IntN(len(tokens))]; {
				case random.IntN(150) == 0:
					return space
				case random.IntN(25) == 0 && other.Kind != token.Punct && t.Kind != token.Punct:
					return space + other.Text
				}
				return space + t.Text
			})
			text = argument.ReplaceAllStringFunc(text, func(arg string) string {
				return strings.Repeat(arg, min(1, random.IntN(20)))
			})
			checkSpans(t, analyze(t, &analyzers.Document{Path: name, Text: text}, analyzers.Options{}))
		}
	})
}
