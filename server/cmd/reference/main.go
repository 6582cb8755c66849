// Reference writes the rule reference and the configuration's JSON schema into
// docs, from the rules themselves. Run it at the top of the repository:
//
//	go run ./server/cmd/reference
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

const (
	rulesDir = "rules"
	notice   = "<!-- Written by `go run ./server/cmd/reference`, from the page beside each rule's code. -->\n"
)

func main() {
	err := write("docs")
	if err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func write(docs string) error {
	files, err := generate()
	err = errors.Join(err, os.RemoveAll(filepath.Join(docs, rulesDir)), os.Mkdir(filepath.Join(docs, rulesDir), 0o777))
	if err != nil {
		return err
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(docs, name), []byte(text), 0o666))
	}
	return err
}

// generate returns the text of each file, by its path below docs.
func generate() (map[string]string, error) {
	schema, err := config.Schema()
	files := map[string]string{"warplint.schema.json": string(schema) + "\n", rulesDir + "/README.md": index()}
	for _, rule := range analyzers.Rules() {
		_, body, _ := strings.Cut(rule.LabelledPage(), "\n")
		files[rulesDir+"/"+rule.ID+
			".md"] = fmt.Sprintf("%s# %s\n\nRule `%s`, in the category [%s](README.md#%[4]s). "+
			"Its default severity is %s.\n%s",
			notice, rule.Title(), rule.ID, rule.Category, rule.Severity, body)
	}
	return files, err
}

func index() string {
	var b strings.Builder
	b.WriteString(notice + "# Rules\n\n`warplint explain RULE` prints a rule's page. A finding may be more or less " +
		"severe than its rule's\n" +
		"default, and [the configuration](../configuration.md) changes either.\n")
	for _, category := range analyzers.Categories() {
		fmt.Fprintf(&b, "\n## %s\n\n| Rule | Severity | Finds |\n|---|---|---|\n", category)
		for _, rule := range analyzers.Rules() {
			if rule.Category == category {
				fmt.Fprintf(&b, "| [%s](%[1]s.md) | %s | %s |\n", rule.ID, rule.Severity,
					strings.ReplaceAll(rule.Title(), "|", `\|`))
			}
		}
	}
	return b.String()
}
