package main

import (
	"errors"
	"fmt"
)

// checkPython compares checking a tree of Python with ruff's default rules.
func (b *bench) checkPython() error {
	if b.pythonTree == "" {
		return errors.New("it needs -python-tree")
	}
	const runs = 7
	ours, ourErr := typical(runs, b.warplint, "check", "--no-cache", b.pythonTree)
	theirs, theirErr := typical(runs, "ruff", "check", "--no-cache", "--isolated", b.pythonTree)
	err := errors.Join(ourErr, theirErr)
	if err != nil {
		return err
	}
	row("`check` on a tree of Python",
		fmt.Sprintf("%s, on %.1f cores", ms(ours.wall), ratio(ours.cpu, ours.wall)),
		fmt.Sprintf("ruff: %s, on %.1f cores", ms(theirs.wall), ratio(theirs.cpu, theirs.wall)),
		fmt.Sprintf("%.1f times the time", ratio(ours.wall, theirs.wall)))
	return nil
}
