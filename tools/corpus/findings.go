package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// totals counts what the newer build did.
type totals struct {
	files, lines, statements, skipped int
	findings                          map[string]int
}

// findings prints the findings of builds[0] or, given a second build, those that it gained and lost.
func findings(w io.Writer, clones string, builds []string) error {
	pinned, err := rows(pins, 2)
	if err != nil {
		return err
	}
	sum := totals{findings: map[string]int{}}
	for _, pin := range pinned {
		dir, err := export(clones, pin[0], pin[1], ".")
		if err == nil {
			err = compare(w, pin[0], dir, builds, &sum)
		}
		err = errors.Join(err, os.RemoveAll(dir))
		if err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(sum.findings)) {
		fmt.Fprintf(w, "%6d %s\n", sum.findings[key], key)
	}
	fmt.Fprintf(w, "%d files with CUDA, %d lines, %d statements, %d skipped\n", sum.files, sum.lines, sum.statements,
		sum.skipped)
	return nil
}

func compare(w io.Writer, repository, dir string, builds []string, sum *totals) error {
	var reports [2]report
	for i, build := range builds {
		var err error
		reports[i], err = analyse(build, dir, ".")
		if err != nil {
			return err
		}
	}
	for i, sign := range [...]string{"+", "-"} {
		for _, f := range without(reports[i].Findings, reports[1-i].Findings, finding.String) {
			fmt.Fprintln(w, sign, repository, f)
		}
	}
	for _, f := range reports[0].Findings {
		sum.findings[f.Severity+" "+f.Rule]++
	}
	for _, file := range reports[0].Stats {
		if file.Kind != "source" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, file.Path))
		if err != nil {
			return err
		}
		sum.files, sum.lines = sum.files+1, sum.lines+bytes.Count(text, []byte("\n"))
		sum.statements, sum.skipped = sum.statements+file.Statements, sum.skipped+file.Skipped
	}
	return nil
}
