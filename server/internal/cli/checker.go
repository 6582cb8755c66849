package cli

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/baseline"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A checker is one run of the check command.
type checker struct {
	engine    analyzers.Engine
	cache     workspace.Cache
	dir       string // the working directory
	overrides config.Settings
	// gitignore applies to folders, and honorExcludes to the files that are named.
	gitignore, honorExcludes bool
	baseline                 baseline.Baseline
	failOn                   analyzers.Severity
	stdin                    io.Reader
	stderr                   io.Writer
	progress                 *progress

	// listsFix says which fixes the report lists. It is nil if there is no report.
	listsFix func(*analyzers.Finding, analyzers.Fix) bool
	// results holds those of earlier runs, or is nil.
	results *analyzers.Cache
	// uncapped is true where every finding is needed, as in a baseline.
	uncapped bool
	// unread holds the arguments that gave no input.
	unread []*report.File

	// partlyChecked counts the files so far that met a limit.
	partlyChecked int

	found    bool // a finding that fails the run was reported
	troubled bool // some of the job was not done
}

// check analyses the inputs as they are on disk, and reports each in turn.
func (c *checker) check(ctx context.Context, inputs []batch.Input, add func(*report.File)) {
	for _, file := range c.unread {
		add(file)
	}
	said := map[string]bool{}
	for o := range c.analyze(ctx, nil, inputs) {
		if o.Err != nil {
			c.fail(o.Input.Name, o.Err)
			add(report.Unread(o.Input.Name, workspace.Cause(o.Err)))
			continue
		}
		for _, problem := range o.Plan.Problems {
			if !said[problem] {
				said[problem] = true
				say(c.stderr, "%s", problem)
			}
		}
		add(c.judge(o))
	}
}

// judge returns an outcome as it is reported, and notes what it means for the exit code.
func (c *checker) judge(o *batch.Outcome) *report.File {
	file := o.File(c.name)
	c.baseline.Hide(file, o.FormerKeys)
	if !c.uncapped {
		file.Cap()
	}
	c.found = c.found || o.Analysis.Stats().Dropped >= c.failOn
	for _, f := range file.Findings {
		c.found = c.found || f.Severity >= c.failOn
	}
	c.troubled = c.troubled || file.Fatal
	c.sayLimits(o.Input.Name, file)
	for _, failure := range o.Analysis.Failures() {
		c.fail(o.Input.Name, errors.New("please report this internal error: "+failure.Cause+"\n"+failure.Stack))
	}
	return file
}

// maxPartlyChecked bounds the files whose limits are printed, so that they do not bury the findings.
const maxPartlyChecked = 10

// sayLimits prints what kept a file from being checked in full. The report's summary counts all such files.
func (c *checker) sayLimits(name string, file *report.File) {
	if !file.Fatal {
		if len(file.Stats.Limits) == 0 {
			return
		}
		c.partlyChecked++
		if c.partlyChecked == maxPartlyChecked+1 {
			say(c.stderr, "more files were checked only in part; --format json lists them all")
		}
		if c.partlyChecked > maxPartlyChecked {
			return
		}
	}
	for _, limit := range file.Stats.Limits {
		say(c.stderr, "%s: %s", name, limit)
	}
}

// analyze reads the files from disk, but for those whose texts are given by path.
func (c *checker) analyze(ctx context.Context, texts map[string]string, inputs []batch.Input) iter.Seq[*batch.Outcome] {
	return func(yield func(*batch.Outcome) bool) {
		runner := &batch.Runner{Engine: &c.engine, Files: c.cache.Snapshot(texts), Roots: []string{c.dir}}
		runner.ListsFix, runner.Cache = c.listsFix, c.results
		defer c.progress.track(func() string {
			text, _ := runner.Progress(len(inputs))
			return text
		})()
		runner.Run(ctx, inputs)(yield)
	}
}

// name returns path as a user in the working directory would write it.
func (c *checker) name(path string) string { return workspace.Name(c.dir, path) }

// fail reports trouble with one file. The run goes on.
func (c *checker) fail(name string, err error) {
	c.troubled = true
	say(c.stderr, "%s: %v", name, workspace.Cause(err))
}

// skip is like fail, for an argument or a folder that gives no input. The report lists it too.
func (c *checker) skip(name string, err error) {
	c.fail(name, err)
	c.unread = append(c.unread, report.Unread(name, workspace.Cause(err)))
}

// status returns the result of the run, given the error in writing its output.
func (c *checker) status(err error) error {
	switch {
	case err != nil:
		return err
	case c.troubled:
		return errTrouble
	case c.found:
		return errFindings
	}
	return nil
}
