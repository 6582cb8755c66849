package compat_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (p product) probeAPI(t *testing.T) []string {
	program, err := filepath.Abs("testdata/api/main.go")
	check(t, err)
	return lines(p.goTool(t, "run", program))
}

var flagName = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+)`)

func (p product) probeCommands(t *testing.T) (facts []string) {
	for _, command := range []string{"", "check", "explain", "rules", "serve", "completion bash"} {
		help, _ := p.run(t, "", strings.Fields(command+" --help")...)
		for _, match := range flagName.FindAllStringSubmatch(help, -1) {
			facts = append(facts, strings.TrimSpace(command+" "+match[1]))
		}
	}
	return facts
}

func (p product) probeExitCodes(t *testing.T) (facts []string) {
	for _, args := range []string{
		"--version", "rules", "explain copy-overrun", "explain 700", "explain cudaErrorUnknown", "explain nothing",
		"check plain/clean.cu", "check plain/old.cu", "check -", "check absent.cu", "check faulty",
		"check --nothing plain", "check --format=nothing plain", "check --baseline=plain/clean.cu plain",
		"check --format=text plain", "check --format=json plain", "check --format=sarif plain",
		"check --format=github plain", "check --color=always plain", "check --color=never plain",
		"check --color=auto --context=2 --explain --hints --stats --no-gitignore plain",
		"check --toolkit=12.4 plain/old.cu", "check --toolkit=12.4 --fail-on=info plain/old.cu",
		"check --toolkit=12.4 --fail-on=hint plain/old.cu", "check --fail-on=warning plain",
		"check --fail-on=error comments/run.sh", "check --fail-on=never plain",
		"check configured/build/old.cu", "check --honor-excludes configured/build/old.cu",
		"check --fix plain/old.cu", "check --fix --review plain/old.cu", "check --diff plain/old.cu",
		"check --write-baseline=new.json plain",
	} {
		_, code := p.run(t, extract(t, "project.txtar"), strings.Fields(args)...)
		facts = append(facts, fmt.Sprintf("%s exits with %d", args, code))
	}
	return facts
}

func (p product) probeRules(t *testing.T) (facts []string) {
	out, _ := p.run(t, "", "rules")
	for _, line := range lines(out) {
		idAndCategory := strings.Fields(line)[:2]
		facts = append(facts, strings.Join(idAndCategory, " "))
	}
	return facts
}

func (p product) probeFields(t *testing.T) []string {
	out, _ := p.run(t, extract(t, "project.txtar"), "check", "--format=json", "--stats", "plain", "comments")
	version := decode[struct{ Version int }](t, out).Version
	return append(shape("report", decode[any](t, out)), fmt.Sprint("version ", version))
}

// shape lists the path and the type of each value within a JSON value.
func shape(path string, value any) (facts []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			facts = append(facts, shape(path+"."+key, member)...)
		}
	case []any:
		facts = append(facts, path+" list")
		for _, element := range value {
			facts = append(facts, shape(path+"[]", element)...)
		}
	default:
		facts = append(facts, fmt.Sprintf("%s %T", path, value))
	}
	return facts
}

// probeProject states all that is found in a file as one fact, so that a finding which comes back breaks it.
func (p product) probeProject(t *testing.T) (facts []string) {
	out, _ := p.run(t, extract(t, "project.txtar"), "check", "--format=json", "--stats", "configured", "comments")
	r := decode[report](t, out)
	found := map[string][]string{}
	for _, f := range r.Findings {
		found[f.Path] = append(found[f.Path], fmt.Sprint(f.Line, ":", f.Rule, ":", f.Severity))
	}
	var checked []string
	for _, s := range r.Stats {
		checked = append(checked, s.Path)
		facts = append(facts,
			fmt.Sprintf("%s has %v", s.Path, found[s.Path]),
			fmt.Sprintf("%s is %s, toolkit %q, build %q, missing %v", s.Path, s.Kind, s.Toolkit, s.Build,
				s.MissingIncludes))
	}
	return append(facts, fmt.Sprint("checked ", checked))
}

func (p product) probeExtension(t *testing.T) (facts []string) {
	type setting struct {
		Type    string
		Default any
		Enum    []string
	}
	manifest := decode[struct {
		Name, Publisher string
		Contributes     struct {
			Commands      []struct{ Command string }
			Configuration struct{ Properties map[string]setting }
		}
	}](t, read(t, filepath.Join(p.checkout, "extension", "package.json")))
	for _, c := range manifest.Contributes.Commands {
		facts = append(facts, "command "+c.Command)
	}
	for name, s := range manifest.Contributes.Configuration.Properties {
		facts = append(facts, fmt.Sprintf("setting %s is a %s, by default %q", name, s.Type, fmt.Sprint(s.Default)))
		for _, value := range s.Enum {
			facts = append(facts, fmt.Sprintf("setting %s takes %q", name, value))
		}
	}
	return append(facts, "id "+manifest.Publisher+"."+manifest.Name)
}
