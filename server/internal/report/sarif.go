package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/fix"
	"github.com/warplint/warplint/server/internal/plaintext"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// maxResults is the most that GitHub takes in one run. It rejects a log with more.
	maxResults = 25_000
)

var (
	sarifLevels = map[analyzers.Severity]string{
		analyzers.Error: "error", analyzers.Warning: "warning", analyzers.Info: "note", analyzers.Hint: "note",
	}
	// sarifText keeps text from being read as a placeholder or a link.
	sarifText = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")
)

type sarifWriter struct {
	opts Options
	out  io.Writer
	// rules lists those that have results.
	rules      []*analyzers.Rule
	results    []sarifResult
	invocation *sarif.Invocation
}

type sarifResult struct {
	result   *sarif.Result
	severity analyzers.Severity
}

// NewSARIF returns a writer of a SARIF 2.1.0 log.
func NewSARIF(out io.Writer, opts Options) Writer {
	return &sarifWriter{opts: opts, out: out, invocation: sarif.NewInvocation().WithExecutionSuccessful(true)}
}

func (w *sarifWriter) Add(file *File) {
	for _, f := range file.Findings {
		if w.opts.shows(f) {
			w.results = append(w.results, sarifResult{w.result(file, f), f.Severity})
		}
	}
	for _, g := range file.gaps() {
		where := sarif.NewPhysicalLocation().WithArtifactLocation(sarifArtifact(g.Path))
		notification := w.notify(g.Reason).AddLocation(sarif.NewLocation().WithPhysicalLocation(where))
		if g.Fatal {
			notification.WithLevel("error")
			w.invocation.WithExecutionSuccessful(false)
		}
	}
}

// notify adds a warning about the run itself.
func (w *sarifWriter) notify(text string) *sarif.Notification {
	notification := sarif.NewNotification().WithLevel("warning").WithMessage(sarifMessage(text))
	w.invocation.AddToolExecutionNotification(notification)
	return notification
}

func (w *sarifWriter) result(file *File, f Finding) *sarif.Result {
	if !slices.Contains(w.rules, f.Rule) {
		w.rules = append(w.rules, f.Rule)
	}
	result := sarif.NewResult().
		WithRuleID(f.Rule.ID).
		WithRuleIndex(slices.Index(w.rules, f.Rule)).
		WithKind("fail").
		WithLevel(sarifLevels[f.Severity]).
		WithMessage(sarifMessage(f.Message)).
		WithPartialFingerprints(map[string]string{"warplint/v1": f.Fingerprint}).
		AddLocation(sarifLocation(w.opts.place(file, file.doc, f.Span)))
	for i, r := range f.Related {
		at := sarifLocation(w.opts.place(file, r.Doc, r.Span))
		result.AddRelatedLocation(at.WithID(i + 1).WithMessage(sarifMessage(r.Message)))
	}
	for _, repair := range fix.Sendable(f.Fixes) {
		if len(repair.Edits) > 0 {
			result.AddFixe(w.fix(file, repair))
		}
	}
	return result
}

func (w *sarifWriter) fix(file *File, repair analyzers.Fix) *sarif.Fix {
	out := sarif.NewFix().WithDescription(sarifMessage(repair.Title))
	var batch analyzers.Batch
	batch.Add(repair.Edits)
	for _, edits := range batch.Files() {
		change := sarif.NewArtifactChange()
		for _, edit := range edits {
			at := w.opts.place(file, edit.Doc, edit.Span)
			text := sarif.NewArtifactContent().WithText(edit.NewText)
			change.WithArtifactLocation(sarifArtifact(at.Path))
			change.AddReplacement(sarif.NewReplacement().WithDeletedRegion(sarifRegion(at)).WithInsertedContent(text))
		}
		out.AddArtifactChange(change)
	}
	return out
}

func (w *sarifWriter) Close() error {
	if len(w.results) > maxResults {
		w.notify(fmt.Sprintf("Of %d findings, only the %d most severe are reported.", len(w.results), maxResults))
		slices.SortStableFunc(w.results, func(a, b sarifResult) int { return cmp.Compare(b.severity, a.severity) })
		w.results = w.results[:maxResults]
	}
	driver := sarif.NewToolComponent().WithName("warplint").WithVersion(w.opts.Version)
	for _, rule := range w.rules {
		driver.AddRule(sarifRule(rule))
	}
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).WithColumnKind("unicodeCodePoints")
	run.AddInvocation(w.invocation)
	run.NewlineSequences = []string{"\r\n", "\n"}
	for _, r := range w.results {
		run.Results = append(run.Results, r.result)
	}
	log := sarif.NewReport()
	log.Schema = sarifSchema
	log.AddRun(run)
	return writeJSON(w.out, log)
}

func sarifRule(rule *analyzers.Rule) *sarif.ReportingDescriptor {
	plain := func(markdown string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(plaintext.Render(markdown, 0))
	}
	out := sarif.NewReportingDescriptor().
		WithID(rule.ID).
		WithShortDescription(plain(rule.Title())).
		WithFullDescription(plain(rule.Title() + ". " + rule.Summary())).
		WithHelp(plain(rule.LabelledPage()).WithMarkdown(rule.LabelledPage())).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(sarifLevels[rule.Severity])).
		WithProperties(&sarif.PropertyBag{Tags: []string{string(rule.Category)}})
	if rule.Link() != "" {
		out.WithHelpURI(rule.Link())
	}
	return out
}

func sarifMessage(text string) *sarif.Message {
	return sarif.NewMessage().WithText(sarifText.Replace(text))
}

func sarifLocation(at place) *sarif.Location {
	where := sarif.NewPhysicalLocation().WithArtifactLocation(sarifArtifact(at.Path)).WithRegion(sarifRegion(at))
	return sarif.NewLocation().WithPhysicalLocation(where)
}

func sarifRegion(at place) *sarif.Region {
	start := sarif.NewRegion().WithStartLine(at.Line).WithStartColumn(at.Column)
	return start.WithEndLine(at.EndLine).WithEndColumn(at.EndColumn)
}

func sarifArtifact(path string) *sarif.ArtifactLocation {
	u := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return sarif.NewArtifactLocation().WithURI(u.String())
}
