package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/xeipuuv/gojsonschema"

	"github.com/warplint/warplint/server/internal/config"
)

var docs = os.DirFS("../../../docs")

func TestReferenceIsCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := fs.Glob(docs, rulesDir+"/*")
	for _, name := range pages {
		if want[name] == "" {
			t.Errorf("docs/%s belongs to no rule; run go run ./server/cmd/reference", name)
		}
	}
	for name, text := range want {
		got, _ := fs.ReadFile(docs, name)
		if string(got) != text {
			t.Errorf("docs/%s is stale; run go run ./server/cmd/reference", name)
		}
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := config.Schema()
	if err != nil {
		t.Fatal(err)
	}
	manual, _ := fs.ReadFile(docs, "configuration.md")
	_, example, _ := strings.Cut(string(manual), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	for text, valid := range map[string]bool{
		example:                                 example != "",
		"toolkit = 12\narchitectures = [86]":    true,
		`toolkti = "12"`:                        false,
		`toolkit = "new"`:                       false,
		`platform = "mac"`:                      false,
		`architectures = ["ampere"]`:            false,
		`defines = ["-DA"]`:                     false,
		`exclude = "build"`:                     false,
		`rules.log = "warn"`:                    false,
		`rules.no-such-rule = "off"`:            false,
		`per-path-ignores.a = ["no-such-rule"]`: false,
		`per-path-ignores."*.cu" = ["command"]`: true,
	} {
		var value map[string]any
		err := toml.Unmarshal([]byte(text), &value)
		if err != nil {
			t.Fatal(err)
		}
		result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(schema), gojsonschema.NewGoLoader(value))
		if err != nil {
			t.Fatal(err)
		}
		problems := config.Parse(config.FileName, text).Problems
		if result.Valid() != valid || (len(problems) == 0) != valid {
			t.Errorf("%s\nthe schema says %v and the parser %v; want valid = %t", text, result.Errors(), problems,
				valid)
		}
	}
}
