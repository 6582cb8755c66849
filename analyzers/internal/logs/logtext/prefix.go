package logtext

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
)

const (
	clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC| [AP]M)?`
	date  = `(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d?[./]\d\d?[./]\d{4} )`
)

// A prefix is something that gets put before a line.
type prefix struct {
	// first lists the bytes that it can start with, and sign is part of it. Both are cheaper to test than the pattern.
	first, sign string
	// pattern captures the name of the process that printed the line, if the prefix has one.
	pattern *lazy.Regexp
}

func newPrefix(first, sign, pattern string) prefix {
	return prefix{first, sign, lazy.New(`^` + pattern)}
}

const (
	digits    = "0123456789"
	nameBytes = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.-"
	// maxPrefix bounds the length of one prefix.
	maxPrefix = 128
)

var prefixes = []prefix{
	newPrefix(">", "", `> ?`),                                               // mail, and Visual Studio's current frame
	newPrefix(digits, ":", date+`?`+clock+`:? (?:[-|] )?`),                  // CI and loggers
	newPrefix("ADFJMNOS", ":", `[A-Z][a-z]{2} \d\d? `+clock+` \S+ (\S+): `), // syslog
	newPrefix("IWED", "", `(?:INFO|WARNING|WARN|ERROR|DEBUG) (?:[-|] )?`),
	newPrefix("s", "std", `std(?:out|err) [FP] `),            // Kubernetes
	newPrefix("[", "<std", `(\[\d+,\d+\])<std\w+>: ?`),       // Open MPI
	newPrefix("[", "]", `(\[(?:rank|default) ?\d+\]):? ?`),   // PyTorch
	newPrefix("[", "]", `(\[\d+\])(?: |$)`),                  // MPICH
	newPrefix(digits, ":", `(\d+):(?: |$)`),                  // srun
	newPrefix(digits, ">", `(\d+)>`),                         // MSBuild
	newPrefix(nameBytes, " |", `([\w.-]+[-_]\d+) \|(?: |$)`), // Docker Compose
	newPrefix("#", "", `(#\d+) \d+\.\d+(?: |$)`),             // BuildKit
	newPrefix("(", "pid=", `(\(\w+ pid=\d+[^)]*\)) `),        // Ray
	newPrefix("[", "]", `\[[^\]@]{1,60}\]:? `),               // any other tag, or a time in brackets
}

// prefixesFrom holds the prefixes that can start with each byte.
var prefixesFrom = func() (from [256][]*prefix) {
	for i, p := range prefixes {
		for _, c := range []byte(p.first) {
			from[c] = append(from[c], &prefixes[i])
		}
	}
	return from
}()

// stampOnly matches a line that was blank before it got its prefix.
var stampOnly = lazy.New(`^(?:\[?(?:` + date + `?` + clock + `| ?\d+\.\d+\])\]?:?|[\w.-]+[-_]\d+)$`)

func stripPrefixes(t sourcemap.Text) (_ sourcemap.Text, origin string) {
	const mostPrefixes = 12
	for range mostPrefixes {
		m := findPrefix(t.S)
		if m == nil {
			break
		}
		origin += strings.Join(m[1:], "")
		t = t.From(len(m[0])).Trim(" ")
	}
	if len(t.S) < maxPrefix && strings.Count(t.S, " ") <= 2 && strings.ContainsAny(t.S, digits) &&
		stampOnly.MatchString(t.S) {
		return t.Slice(0, 0), origin
	}
	return t, origin
}

func findPrefix(line string) []string {
	if line == "" {
		return nil
	}
	line = line[:min(len(line), maxPrefix)]
	for _, p := range prefixesFrom[line[0]] {
		if !strings.Contains(line, p.sign) {
			continue
		}
		m := p.pattern.FindStringSubmatch(line)
		if m != nil {
			return m
		}
	}
	return nil
}
