package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

// rulesIn returns the rule of each finding in text.
func rulesIn(ctx context.Context, text string) ([]string, error) {
	analysis, err := new(analyzers.Engine).
		Analyze(ctx, &analyzers.Document{Path: "main.cu", Text: text}, analyzers.Options{})
	if err != nil {
		return nil, err
	}
	var rules []string
	for _, f := range analysis.Findings() {
		rules = append(rules, f.Rule.ID)
	}
	return rules, nil
}

// flagged reports whether deleting a barrier adds a finding about a race in shared memory.
func (p *program) flagged(ctx context.Context, barrier int) (bool, error) {
	var races [2]int
	for i, deleted := range [...]int{-1, barrier} {
		rules, err := rulesIn(ctx, p.text(deleted))
		if err != nil {
			return false, err
		}
		for _, rule := range rules {
			if rule == "shared-race" || rule == "warp-lockstep" || rule == "cub-storage-reuse" {
				races[i]++
			}
		}
	}
	return races[1] > races[0], nil
}

// score lists the mutants on which warplint and racecheck disagree, and then the totals.
func score(ctx context.Context, out io.Writer, src, verdictsPath string) error {
	verdicts, err := os.ReadFile(verdictsPath)
	if err != nil {
		return err
	}
	var mutants, hazards, findings, both int
	programs := map[string]bool{}
	for line := range strings.Lines(string(verdicts)) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "#" {
			continue
		}
		p, err := load(filepath.Join(src, fields[0]))
		if err != nil {
			return err
		}
		if len(fields) != 3 || !slices.Contains(p.places, fields[1]) {
			return fmt.Errorf("%s: %q names no barrier; is the clone at the pinned commit?", verdictsPath, line)
		}
		ours, err := p.flagged(ctx, slices.Index(p.places, fields[1]))
		if err != nil {
			return err
		}
		mutants, programs[p.name] = mutants+1, true
		switch theirs := fields[2] == hazard; {
		case ours && theirs:
			hazards, findings, both = hazards+1, findings+1, both+1
		case theirs:
			hazards++
			fmt.Fprintf(out, "missed       %s/%s\n", p.name, fields[1])
		case ours:
			findings++
			fmt.Fprintf(out, "unconfirmed  %s/%s\n", p.name, fields[1])
		}
	}
	fmt.Fprintf(out, "%d mutants of %d programs: warplint flags %d of racecheck's %d hazards, "+
		"and racecheck confirms %[3]d of warplint's %[5]d\n",
		mutants, len(programs), both, hazards, findings)
	return nil
}
