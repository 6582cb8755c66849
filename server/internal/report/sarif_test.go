package report_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/report"
)

// officialSchema returns the schema of OASIS. The sarif package holds it without
// exporting it, and validates only its own rewriting of a log.
func officialSchema(t *testing.T) gojsonschema.JSONLoader {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewStringLoader(strings.Split(string(source), "`")[1])
}

func TestSARIFMeetsItsSchema(t *testing.T) {
	doc, header := &analyzers.Document{
		Path: "/p/a #1.cu", Text: "one\né two\n",
	}, &analyzers.Document{Path: "/sdk/a.h", Text: "x"}
	var findings []*analyzers.Finding
	for _, rule := range analyzers.Rules() {
		findings = append(findings, &analyzers.Finding{
			Rule: rule, Severity: rule.Severity, Span: analyzers.Span{Start: 7, End: 10}, Message: "{0} [a](http://b)",
			Related: []analyzers.Related{{Doc: header, Message: "here"}, {Doc: header, Message: "here"}},
			Fixes: []analyzers.Fix{
				{Title: "Copy", Level: analyzers.Shown, Text: "text"},
				{
					Title: "Edit", Level: analyzers.Safe,
					Edits: []analyzers.Edit{{Doc: doc, NewText: "a"}, {Doc: header, NewText: "b"}},
				},
			},
		})
	}
	var out bytes.Buffer
	w := report.NewSARIF(&out,
		report.Options{Name: func(path string) string { return path }, Version: "1.2.3", Hints: true})
	w.Add(report.NewFile("./a #1.cu", "", doc, findings, report.Stats{}))
	w.Add(report.Unread("b.cu", errors.New("is unreadable")))
	err := w.Close()
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(out.String()), " ")

	result, err := gojsonschema.Validate(officialSchema(t), gojsonschema.NewStringLoader(text))
	if err != nil || !result.Valid() {
		t.Fatal(err, result)
	}
	log, err := sarif.FromString(text)
	if err != nil || len(log.Runs[0].Results) != len(findings) {
		t.Errorf("a reader got %+v, %v", log, err)
	}
	for _, want := range []string{
		`"uri": "a%20%231.cu"`, `"endColumn": 6, "endLine": 2, "startColumn": 3, "startLine": 2 }`, `"fullDescription"`,
		`"executionSuccessful": false`, `"text": "is unreadable"`,
		`"uri": "file:///sdk/a.h"`, `"text": "{{0}} [a] (http://b)"`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the log lacks %s", want)
		}
	}
}
