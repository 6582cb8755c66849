package main

import (
	"regexp"
	"slices"
	"strings"
)

var (
	commentOrString = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"`)
	kernelOpening   = regexp.MustCompile(`__global__[^;{]*\{`)
	launchConfig    = regexp.MustCompile(`(?s)<<\s?<(.*?)>>\s?>\s*\(`)
	assignment      = regexp.MustCompile(`(\w+)\s*=([^=;][^;]*);`)
	word            = regexp.MustCompile(`\w+`)
)

// A span is a range of bytes.
type span struct{ start, end int }

// A source is a file in which slips are planted.
type source struct {
	path, text string
	// code is the text with spaces for its comments and strings.
	code string
}

func newSource(path, text string) *source {
	blank := func(s string) string { return strings.Repeat(" ", len(s)) }
	return &source{path, text, commentOrString.ReplaceAllStringFunc(text, blank)}
}

func (s *source) whole() span          { return span{0, len(s.code)} }
func (s *source) at(where span) string { return s.code[where.start:where.end] }
func (s *source) line(offset int) int  { return 1 + strings.Count(s.text[:offset], "\n") }

func (s *source) with(slip slip) string { return s.text[:slip.start] + slip.with + s.text[slip.end:] }

// find returns each match inside a span, with its groups.
func (s *source) find(pattern *regexp.Regexp, within span) (matches [][]span) {
	for _, m := range pattern.FindAllStringSubmatchIndex(s.at(within), -1) {
		var groups []span
		for pair := range slices.Chunk(m, 2) {
			groups = append(groups, span{within.start + pair[0], within.start + pair[1]})
		}
		matches = append(matches, groups)
	}
	return matches
}

func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// inside returns what the bracket at an offset encloses. That is nothing if it is never closed.
func (s *source) inside(open int) span {
	depth := 0
	for i := open; i < len(s.code); i++ {
		depth += nesting(s.code[i])
		if depth == 0 {
			return span{open + 1, i}
		}
	}
	return span{open + 1, open + 1}
}

// split returns the items of a list, without the spaces around them.
func (s *source) split(list span) (items []span) {
	depth, start := 0, list.start
	for i := list.start; i <= list.end; i++ {
		if i < list.end && (depth > 0 || s.code[i] != ',') {
			depth += nesting(s.code[i])
			continue
		}
		item := strings.TrimSpace(s.code[start:i])
		start += strings.Index(s.code[start:i], item)
		items, start = append(items, span{start, start + len(item)}), i+1
	}
	return items
}

// statement returns the statement that holds a span, up to the span's end.
func (s *source) statement(where span) span {
	return span{strings.LastIndexAny(s.code[:where.start], ";{}") + 1, where.end}
}

// kernels returns the body of each kernel.
func (s *source) kernels() (bodies []span) {
	for _, m := range s.find(kernelOpening, s.whole()) {
		bodies = append(bodies, s.inside(m[0].end-1))
	}
	return bodies
}

// launches returns what stands between the chevrons of each launch.
func (s *source) launches() (configs [][]span) {
	for _, m := range s.find(launchConfig, s.whole()) {
		configs = append(configs, s.split(m[1]))
	}
	return configs
}

// indexes returns the variables of a kernel that are computed from blockIdx.
func (s *source) indexes(body span) map[string]bool {
	indexes := map[string]bool{"blockIdx": true}
	for _, m := range s.find(assignment, body) {
		if slices.ContainsFunc(word.FindAllString(s.at(m[2]), -1), func(name string) bool { return indexes[name] }) {
			indexes[s.at(m[1])] = true
		}
	}
	return indexes
}
