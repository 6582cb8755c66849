package analyzers_test

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/warplint/warplint/analyzers"
)

var update = flag.Bool("update", false, "rewrite the fix sections of the fixtures")

// TestFixtures runs every archive under testdata/rules. testdata/README.md
// describes their format.
func TestFixtures(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/rules/*/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"),
			func(t *testing.T) {
				t.Parallel()
				fx := loadFixture(t, path)
				var fixes []txtar.File
				for _, name := range fx.names {
					a := fx.analyze(t, fx.files, name)
					fx.checkFindings(t, a)
					fx.checkHovers(t, a)
					checkBriefs(t, a)
					fixes = append(fixes, fx.applyFixes(t, a)...)
				}
				fx.checkGoldens(t, fixes)
			})
	}
}

type fixture struct {
	path    string
	archive *txtar.Archive // without its fix sections
	goldens []txtar.File
	names   []string
	files   memFiles
	target  analyzers.Target
	wants   []expectation
	hovers  []expectation
}

// An expectation is one "want" or "hover" entry.
type expectation struct {
	file  string
	line  int
	words []string // a rule id, and perhaps a severity
	texts []string // quoted; a leading ! means "must not appear"
}

var (
	inlineWant = regexp.MustCompile(`[ \t]*(?://|#) want (.*)`)
	wantToken  = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[^\\s;]+|;")
)

func loadFixture(t *testing.T, path string) *fixture {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	fx := &fixture{path: path, archive: &txtar.Archive{Comment: archive.Comment}, files: memFiles{}}
	for _, section := range archive.Files {
		if strings.HasPrefix(section.Name, "fix ") {
			fx.goldens = append(fx.goldens, section)
			continue
		}
		fx.archive.Files = append(fx.archive.Files, section)
		switch text := string(section.Data); section.Name {
		case "target":
			fx.target = parseTarget(t, text)
		case "want":
			fx.wants = append(fx.wants, fx.parseSection(t, text)...)
		case "hover":
			fx.hovers = fx.parseSection(t, text)
		default:
			fx.addFile(t, filepath.FromSlash(section.Name), text)
		}
	}
	return fx
}

// addFile takes the inline expectations out of text, so that no rule sees them.
func (fx *fixture) addFile(t *testing.T, name, text string) {
	t.Helper()
	for i, line := range strings.Split(text, "\n") {
		m := inlineWant.FindStringSubmatch(line)
		if m != nil {
			fx.wants = append(fx.wants, parseExpectations(t, name, i+1, m[1])...)
		}
	}
	fx.names = append(fx.names, name)
	fx.files[name] = inlineWant.ReplaceAllString(text, "")
}

func (fx *fixture) parseSection(t *testing.T, text string) (all []expectation) {
	t.Helper()
	for entry := range strings.Lines(text) {
		place, rest, _ := strings.Cut(strings.TrimSpace(entry), " ")
		if place == "" {
			continue
		}
		file, number, _ := strings.Cut(filepath.FromSlash(place), ":")
		line, err := strconv.Atoi(number)
		if _, ok := fx.files[file]; err != nil || !ok {
			t.Fatalf("%q does not start with FILE:LINE of a file above it", entry)
		}
		all = append(all, parseExpectations(t, file, line, rest)...)
	}
	return all
}

func parseExpectations(t *testing.T, file string, line int, text string) []expectation {
	t.Helper()
	all := []expectation{{file: file, line: line}}
	for _, token := range wantToken.FindAllString(text, -1) {
		last := &all[len(all)-1]
		quoted, err := strconv.Unquote(token)
		switch {
		case token == ";":
			all = append(all, expectation{file: file, line: line})
		case err == nil:
			last.texts = append(last.texts, quoted)
		default:
			last.words = append(last.words, token)
		}
	}
	return all
}

func parseTarget(t *testing.T, text string) (target analyzers.Target) {
	t.Helper()
	for line := range strings.Lines(text) {
		var err error
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "toolkit":
			target.Toolkit, err = analyzers.ParseVersion(value)
		case "arch":
			var arch int
			arch, err = strconv.Atoi(value)
			target.Architectures = append(target.Architectures, arch)
		case "platform":
			target.Platform = analyzers.Platform(value)
		case "define":
			target.Defines = append(target.Defines, value)
		case "function":
			target.Functions = append(target.Functions, value)
		case "include":
			target.IncludePaths = append(target.IncludePaths, value)
		default:
			t.Fatalf("unknown target key %q", key)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return target
}

func (fx *fixture) analyze(t *testing.T, files memFiles, name string) *analyzers.Analysis {
	t.Helper()
	var index func() *analyzers.Index
	if strings.Contains(filepath.Base(fx.path), "project") { // the files of other fixtures stand alone
		index = files.index
	}
	return analyze(t, &analyzers.Document{Path: name, Text: files[name]},
		analyzers.Options{Target: fx.target, Files: files, Workspace: files, Index: index})
}

func (fx *fixture) checkFindings(t *testing.T, a *analyzers.Analysis) {
	t.Helper()
	doc := a.Document()
	left := slices.Clone(a.Findings())
	for _, want := range fx.wants {
		if want.file != doc.Path {
			continue
		}
		i := slices.IndexFunc(left, func(f *analyzers.Finding) bool {
			return lineOf(doc.Text, f.Span.Start) == want.line && f.Rule.ID == want.words[0]
		})
		if i < 0 {
			t.Errorf("%s:%d: no %s finding", doc.Path, want.line, want.words[0])
			continue
		}
		f := left[i]
		left = slices.Delete(left, i, i+1)
		if len(want.words) > 1 && f.Severity.String() != want.words[1] {
			t.Errorf("%s:%d: severity is %s, want %s", doc.Path, want.line, f.Severity, want.words[1])
		}
		said := []string{"«" + doc.Text[f.Span.Start:f.Span.End] + "»", f.Message, f.Explanation()}
		for _, r := range f.Related {
			said = append(said, fmt.Sprintf("%s:%d: %s", filepath.ToSlash(r.Doc.Path), lineOf(r.Doc.Text, r.Span.Start),
				r.Message))
		}
		want.checkTexts(t, want.texts, strings.Join(said, "\n"))
	}
	for _, f := range left {
		t.Errorf("%s:%d: unexpected %s: %s", doc.Path, lineOf(doc.Text, f.Span.Start), f.Rule.ID, f.Message)
	}
}

func (fx *fixture) checkHovers(t *testing.T, a *analyzers.Analysis) {
	t.Helper()
	doc := a.Document()
	for _, want := range fx.hovers {
		if want.file != doc.Path {
			continue
		}
		lines := strings.SplitAfter(doc.Text, "\n")
		column := strings.Index(lines[want.line-1], want.texts[0])
		if column < 0 {
			t.Fatalf("%s:%d: the line has no %q", doc.Path, want.line, want.texts[0])
		}
		hover, ok := a.Hover(len(strings.Join(lines[:want.line-1], "")) + column)
		if ok != (len(want.texts) > 1) {
			t.Errorf("%s:%d: hover on %q = %q", doc.Path, want.line, want.texts[0], hover.Markdown)
		}
		want.checkTexts(t, want.texts[1:], hover.Markdown)
	}
}

func (e expectation) checkTexts(t *testing.T, texts []string, said string) {
	t.Helper()
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		if strings.Contains(said, text) == absent {
			t.Errorf("%s:%d: has %q = %t, in:\n%s", e.file, e.line, text, absent, said)
		}
	}
}

// applyFixes applies each fix alone, and returns the changes as golden sections.
func (fx *fixture) applyFixes(t *testing.T, a *analyzers.Analysis) (sections []txtar.File) {
	t.Helper()
	doc := a.Document()
	for _, f := range verified(t, a) {
		for _, fix := range f.Fixes {
			name := fmt.Sprintf("fix %s:%d %s: %s", filepath.ToSlash(doc.Path), lineOf(doc.Text, f.Span.Start),
				fix.Level, fix.Title)
			if fix.Level == analyzers.Shown {
				sections = append(sections, txtar.File{Name: name, Data: []byte(fix.Text + "\n")})
				continue
			}
			fixed := applyEdits(t, fx.files, fix.Edits)
			sections = append(sections, txtar.File{Name: name, Data: changes(fx.files, fixed, doc.Path)})
			if f.Rule.Category != "log" { // a log still records the failure once its command is fixed
				checkCured(t, name, f.Rule, a, fx.analyze(t, fixed, doc.Path))
			} else {
				checkNoNewClaim(t, name, f, fx.analyze(t, fixed, doc.Path))
			}
		}
	}
	return sections
}

// verified returns a's findings with the fixes that users are offered.
func verified(t *testing.T, a *analyzers.Analysis) []*analyzers.Finding {
	t.Helper()
	return new(analyzers.Engine).Verify(t.Context(), analyzers.FixScope{Analysis: a}, a.Findings())
}

// checkCured verifies that a fix ends a finding of its rule and starts no other.
func checkCured(t *testing.T, fix string, rule *analyzers.Rule, before, after *analyzers.Analysis) {
	t.Helper()
	gained := map[*analyzers.Rule]int{rule: 1}
	for _, f := range before.Findings() {
		gained[f.Rule]--
	}
	for _, f := range after.Findings() {
		gained[f.Rule]++
		if gained[f.Rule] > 0 {
			t.Errorf("after %s: %s: %s", fix, f.Rule.ID, f.Message)
		}
	}
	if after.Stats().Skipped > before.Stats().Skipped {
		t.Errorf("after %s: the file no longer parses", fix)
	}
}

func (fx *fixture) checkGoldens(t *testing.T, fixes []txtar.File) {
	t.Helper()
	got, want := txtar.Format(&txtar.Archive{Files: fixes}), txtar.Format(&txtar.Archive{Files: fx.goldens})
	switch {
	case slices.Equal(got, want):
	case *update:
		err := os.WriteFile(fx.path, append(txtar.Format(fx.archive), got...), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("fixes differ (-update rewrites them):\n%s", udiff.Unified("want", "got", string(want), string(got)))
	}
}

// changes shows the edited lines of each file, with one line of context.
func changes(before, after memFiles, own string) []byte {
	var out []byte
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if before[name] == after[name] {
			continue
		}
		if name != own {
			out = fmt.Appendf(out, "in %s:\n", filepath.ToSlash(name))
		}
		diff, _ := udiff.ToUnified("", "", before[name], udiff.Lines(before[name], after[name]), 1)
		for _, line := range strings.SplitAfter(diff, "\n")[2:] {
			if !strings.HasPrefix(line, "@@") {
				out = append(out, line...)
			}
		}
	}
	return out
}

func analyze(t testing.TB, doc *analyzers.Document, opts analyzers.Options) *analyzers.Analysis {
	t.Helper()
	a, err := new(analyzers.Engine).Analyze(t.Context(), doc, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range a.Failures() {
		t.Fatalf("panic: %s\n%s\nin:\n%s", failure.Cause, failure.Stack, doc.Text)
	}
	return a
}

func applyEdits(t *testing.T, files memFiles, edits []analyzers.Edit) memFiles {
	t.Helper()
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b analyzers.Edit) int {
		return cmp.Or(cmp.Compare(a.Doc.Path, b.Doc.Path), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	fixed := maps.Clone(files)
	for i, e := range slices.Backward(edits) {
		if i > 0 && edits[i-1].Doc.Path == e.Doc.Path && edits[i-1].Span.End > e.Span.Start {
			t.Fatalf("edits overlap: %v and %v", edits[i-1].Span, e.Span)
		}
		text := fixed[e.Doc.Path]
		fixed[e.Doc.Path] = text[:e.Span.Start] + e.NewText + text[e.Span.End:]
	}
	return fixed
}

func lineOf(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// memFiles maps paths to texts.
type memFiles map[string]string

func (m memFiles) index() *analyzers.Index {
	facts := map[string]*analyzers.FileFacts{}
	for path, text := range m {
		facts[path] = analyzers.FactsOf(text)
	}
	return analyzers.NewIndex(facts)
}

func (m memFiles) Named(name string) []string {
	paths := slices.Collect(maps.Keys(m))
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) != name })
}

func (m memFiles) ReadFile(path string) (string, error) {
	text, ok := m[filepath.Clean(path)]
	if ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

func (m memFiles) ReadDir(dir string) (names []string, _ error) {
	for _, path := range slices.Sorted(maps.Keys(m)) {
		if filepath.Dir(path) == filepath.Clean(dir) {
			names = append(names, filepath.Base(path))
		}
	}
	return names, nil
}
