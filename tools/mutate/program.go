package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var (
	localInclude = regexp.MustCompile(`^\s*#\s*include\s*"([^"]+)"`)
	barrierCall  = regexp.MustCompile(`__syncthreads\s*\(\s*\)`)
	oneSource    = regexp.MustCompile(`(?m)^source\s*=\s*(\S+\.cu)\s*$`)
	runLine      = regexp.MustCompile(`(?m)^\t.*\./\$\(program\)([-\w. ]*)$`)
	repeatArg    = regexp.MustCompile(`(?i)(?:repeat|iter)\w*\s*=\s*ato[il]\(argv\[(\d)\]\)`)
	deviceBody   = regexp.MustCompile(`(?ms)__(?:global|device)__.*?^}`)
	// Without a barrier, a loop that ends on what threads have shared might never end.
	mayHang    = regexp.MustCompile(`\b(?:while|goto|break)\b|for\s*\(\s*;\s*;`)
	cooperates = regexp.MustCompile(`__sync|volatile|atomic|__threadfence`)
)

const largestArg = 1024

// A program is one benchmark, with its own headers written into it.
type program struct {
	name  string
	lines []string
	// barriers holds each barrier's index in lines, and places where it was written.
	barriers []int
	places   []string
	args     []string
}

// load reads the benchmark in dir. It fails for one that does not run on its own.
func load(dir string) (*program, error) {
	makefile, err := os.ReadFile(filepath.Join(dir, "Makefile"))
	if err != nil {
		return nil, err
	}
	source, run := oneSource.FindSubmatch(makefile), runLine.FindSubmatch(makefile)
	if source == nil || run == nil {
		return nil, fmt.Errorf("%s: needs several sources, or input files", dir)
	}
	p := &program{name: filepath.Base(dir), args: strings.Fields(string(run[1]))}
	err = p.include(dir, string(source[1]), map[string]bool{})
	if err != nil {
		return nil, err
	}
	for i, arg := range p.args { // the host's own work must be short too
		n, _ := strconv.Atoi(arg)
		if n > largestArg {
			p.args[i] = strconv.Itoa(largestArg)
		}
	}
	m := repeatArg.FindStringSubmatch(p.text(-1))
	if m != nil {
		i, _ := strconv.Atoi(m[1])
		if 0 < i && i <= len(p.args) {
			p.args[i-1] = "1"
		}
	}
	return p, nil
}

func (p *program) include(dir, name string, seen map[string]bool) error {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil || seen[name] {
		return err
	}
	seen[name] = true
	for i, line := range strings.Split(string(text), "\n") {
		m := localInclude.FindStringSubmatch(line)
		if m != nil && p.include(dir, m[1], seen) == nil {
			continue
		}
		code, _, _ := strings.Cut(line, "//")
		if len(barrierCall.FindAllString(code, 2)) == 1 {
			p.barriers, p.places = append(p.barriers, len(p.lines)), append(p.places, fmt.Sprintf("%s:%d", name, i+1))
		}
		p.lines = append(p.lines, line)
	}
	return nil
}

// safe reports whether no mutant of p can hang a GPU.
func (p *program) safe() bool {
	text := p.text(-1)
	for _, body := range deviceBody.FindAllString(text, -1) {
		if mayHang.MatchString(body) && cooperates.MatchString(body) {
			return false
		}
	}
	return !strings.Contains(text, "Managed") && !strings.Contains(text, "__managed__") &&
		!strings.Contains(text, "this_grid")
}

// rewrite returns p's text with each barrier's call replaced, unless by "".
func (p *program) rewrite(replacement func(barrier int) string) string {
	lines := append([]string(nil), p.lines...)
	for barrier, i := range p.barriers {
		call := replacement(barrier)
		if call != "" {
			lines[i] = barrierCall.ReplaceAllLiteralString(lines[i], call)
		}
	}
	return strings.Join(lines, "\n")
}

// text returns p without one barrier, or whole if deleted is -1.
func (p *program) text(deleted int) string {
	return p.rewrite(func(barrier int) string {
		if barrier == deleted {
			return "(void)0"
		}
		return ""
	})
}
