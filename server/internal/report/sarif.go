package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/plaintext"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// An object is a part of a SARIF log.
type object = map[string]any

var (
	sarifLevels = map[analyzers.Severity]string{
		analyzers.Error: "error", analyzers.Warning: "warning", analyzers.Info: "note", analyzers.Hint: "note",
	}
	// sarifText keeps text from being read as a placeholder or a link.
	sarifText = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")
)

type sarifWriter struct {
	Options

	out io.Writer
	// rules lists those that have results.
	rules   []*analyzers.Rule
	results []object
}

// NewSARIF returns a writer of a SARIF 2.1.0 log.
func NewSARIF(out io.Writer, opts Options) Writer {
	return &sarifWriter{Options: opts, out: out, results: []object{}}
}

func (w *sarifWriter) Add(file *File) {
	for _, f := range file.Findings {
		if !w.shows(f) {
			continue
		}
		if !slices.Contains(w.rules, f.Rule) {
			w.rules = append(w.rules, f.Rule)
		}
		related := make([]object, len(f.Related))
		for i, r := range f.Related {
			related[i] = object{"id": i + 1, "message": sarifMessage(r.Message), "physicalLocation": sarifLocation(w.place(file, r.Doc, r.Span))}
		}
		w.results = append(w.results, object{
			"ruleId":              f.Rule.ID,
			"ruleIndex":           slices.Index(w.rules, f.Rule),
			"level":               sarifLevels[f.Severity],
			"message":             sarifMessage(f.Message),
			"locations":           []object{{"physicalLocation": sarifLocation(w.place(file, file.doc, f.Span))}},
			"relatedLocations":    related,
			"partialFingerprints": object{"warplint/v1": f.Fingerprint},
			"fixes":               w.fixes(file, f.Fixes),
		})
	}
}

func (w *sarifWriter) fixes(file *File, fixes []analyzers.Fix) []object {
	out := []object{}
	for _, f := range fixes {
		var (
			batch   analyzers.Batch
			changes []object
		)
		batch.Add(f.Edits)
		for _, edits := range batch.Files() {
			var (
				at           place
				replacements []object
			)
			for _, edit := range edits {
				at = w.place(file, edit.Doc, edit.Span)
				replacements = append(replacements, object{"deletedRegion": sarifRegion(at), "insertedContent": object{"text": edit.NewText}})
			}
			changes = append(changes, object{"artifactLocation": sarifArtifact(at.Path), "replacements": replacements})
		}
		if len(changes) > 0 {
			out = append(out, object{"description": sarifMessage(f.Title), "artifactChanges": changes})
		}
	}
	return out
}

func (w *sarifWriter) Close() error {
	rules := make([]object, len(w.rules))
	for i, rule := range w.rules {
		rules[i] = object{
			"id":                   rule.ID,
			"shortDescription":     object{"text": plaintext.Render(rule.Title(), 0)},
			"help":                 object{"text": plaintext.Render(rule.Page, 0), "markdown": rule.Page},
			"defaultConfiguration": object{"level": sarifLevels[rule.Severity]},
			"properties":           object{"tags": []analyzers.Category{rule.Category}},
		}
		if link := rule.Link(); link != "" {
			rules[i]["helpUri"] = link
		}
	}
	return writeJSON(w.out, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool":       object{"driver": object{"name": "warplint", "version": w.Version, "rules": rules}},
		"columnKind": "unicodeCodePoints",
		"results":    w.results,
	}}})
}

func sarifMessage(text string) object { return object{"text": sarifText.Replace(text)} }

func sarifLocation(at place) object {
	return object{"artifactLocation": sarifArtifact(at.Path), "region": sarifRegion(at)}
}

func sarifRegion(at place) object {
	return object{"startLine": at.Line, "startColumn": at.Column, "endLine": at.EndLine, "endColumn": at.EndColumn}
}

func sarifArtifact(path string) object {
	u := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return object{"uri": u.String()}
}
