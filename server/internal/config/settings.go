// Package config reads and edits .warplint.toml, and reads an editor's settings.
//
// It touches no file. Reading never fails: a bad entry becomes a problem that
// names its place and the nearest valid spelling, and every other entry holds.
// An edit changes nothing but the entry that it is about.
//
// The editing is our own, on the positions that go-toml's parser gives, because
// the library can only encode a file anew, which loses its comments and layout.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/ospath"
	"github.com/warplint/warplint/server/internal/spell"
)

// Settings is one layer of choices. Its zero value makes none.
type Settings struct {
	Target analyzers.Target
	// Database is the path of a compilation database, or empty to look for one.
	Database string
	// Severities is keyed by rule id or category.
	Severities map[string]analyzers.Severity
}

// Over returns base, with each choice that s makes put in its place.
func (s Settings) Over(base Settings) Settings {
	severities := map[string]analyzers.Severity{}
	maps.Copy(severities, base.Severities)
	// The engine prefers a rule's entry to its category's, so a category that s sets removes base's entries for its
	// rules.
	for _, rule := range analyzers.Rules() {
		_, ok := s.Severities[string(rule.Category)]
		if ok {
			delete(severities, rule.ID)
		}
	}
	maps.Copy(severities, s.Severities)
	return Settings{
		Target: analyzers.Target{
			Toolkit:       cmp.Or(s.Target.Toolkit, base.Target.Toolkit),
			Platform:      cmp.Or(s.Target.Platform, base.Target.Platform),
			Architectures: orInherited(s.Target.Architectures, base.Target.Architectures),
			Defines:       orInherited(s.Target.Defines, base.Target.Defines),
			Functions:     orInherited(s.Target.Functions, base.Target.Functions),
			IncludePaths:  orInherited(s.Target.IncludePaths, base.Target.IncludePaths),
		},
		Database:   cmp.Or(s.Database, base.Database),
		Severities: severities,
	}
}

// orInherited returns list, or inherited if list is unset. An empty list is set.
func orInherited[T any](list, inherited []T) []T {
	if list != nil {
		return list
	}
	return inherited
}

func (s *Settings) setSeverity(name string, severity analyzers.Severity) {
	if s.Severities == nil {
		s.Severities = map[string]analyzers.Severity{}
	}
	s.Severities[name] = severity
}

func parseRuleName(name string) (string, error) {
	names := analyzers.RuleNames()
	if !slices.Contains(names, name) {
		return "", spell.Unknown("rule or category", name, names)
	}
	return name, nil
}

func parseSeverity(name string) (analyzers.Severity, error) {
	var names []string
	for severity := analyzers.Off; severity <= analyzers.Error; severity++ {
		if severity.String() == name {
			return severity, nil
		}
		names = append(names, severity.String())
	}
	return 0, spell.Unknown("severity", name, names)
}

var platforms = []string{string(analyzers.Linux), string(analyzers.Windows), string(analyzers.WSL)}

func parsePlatform(name string) (analyzers.Platform, error) {
	if !slices.Contains(platforms, name) {
		return "", spell.Unknown("platform", name, platforms)
	}
	return analyzers.Platform(name), nil
}

var (
	architecturePattern = regexp.MustCompile(`^(?:sm_|compute_)?([1-9]\d?)\.?(\d)[af]?$`)
	definePattern       = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w\s,.]*\))?(=.*)?$`)
)

// parseArchitecture accepts nvcc's, CMake's and PyTorch's spellings: sm_86, 86 and 8.6.
func parseArchitecture(name string) (int, error) {
	m := architecturePattern.FindStringSubmatch(name)
	if m == nil {
		return 0, fmt.Errorf("%q is not an architecture; write it like sm_86", name)
	}
	return strconv.Atoi(m[1] + m[2])
}

func parseDefine(define string) (string, error) {
	if !definePattern.MatchString(define) {
		return "", fmt.Errorf("%q is not a macro definition; write NAME or NAME=value, without -D", define)
	}
	return define, nil
}

// pathParser returns a parser of paths that may be relative to dir.
func pathParser(dir string) func(string) (string, error) {
	return func(path string) (string, error) { return ospath.Resolve(dir, path), nil }
}
