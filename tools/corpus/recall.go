package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
)

// recall prints, for each commit of a table, whether it ends a finding of the rule that its bug belongs to.
func recall(w io.Writer, clones, build, table string) error {
	fixes, err := rows(table, 4)
	if err != nil {
		return err
	}
	found := 0
	for _, fix := range fixes {
		repository, commit, file, rule := fix[0], fix[1], fix[2], fix[3]
		var versions [2][]finding
		for i, revision := range [...]string{commit + "^", commit} {
			dir, err := export(clones, repository, revision, path.Dir(file), path.Ext(file))
			var r report
			if err == nil {
				r, err = analyse(build, dir, file)
			}
			err = errors.Join(err, os.RemoveAll(dir))
			if err != nil {
				return err
			}
			versions[i] = r.Findings
		}
		cured := slices.DeleteFunc(without(versions[0], versions[1], func(f finding) string { return f.Fingerprint }),
			func(f finding) bool {
				return f.Rule != rule || f.Severity == "hint"
			})
		// A finding whose line was merely edited has a new fingerprint, but is not cured.
		fewer := without(versions[0], versions[1], func(f finding) string { return f.Rule })
		if len(cured) == 0 || !slices.ContainsFunc(fewer, func(f finding) bool { return f.Rule == rule }) {
			fmt.Fprintf(w, "missed %s %.10s %s [%s]\n", repository, commit, file, rule)
			continue
		}
		found++
		fmt.Fprintf(w, "found  %s %.10s %s\n", repository, commit, cured[0])
	}
	fmt.Fprintf(w, "flagged before the fix and not after: %d of %d\n", found, len(fixes))
	return nil
}
