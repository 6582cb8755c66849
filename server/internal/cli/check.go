package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/baseline"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [flags] PATH...",
		Short: "Check files, folders, or standard input (-)",
		Long: `Check files, folders, or standard input (-).

A file that is named is always checked. In a folder, source files, scripts and
logs are checked, less those that .warplint.toml excludes or git ignores.

The exit code is 0 with no error or warning, 1 with some, and 2 when the check
could not be done in full.`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.validate(args)
			if err != nil {
				return usageError(cmd, err)
			}
			c, err := newChecker(cmd, &f)
			if err != nil {
				return err
			}
			return c.run(cmd, &f, args)
		},
	}
	f.register(cmd)
	return cmd
}

func newChecker(cmd *cobra.Command, f *checkFlags) (_ *checker, err error) {
	c := &checker{
		gitignore: !f.noGitignore, honorExcludes: f.honorExcludes, failOn: thresholds[f.failOn],
		stdin: cmd.InOrStdin(), progress: &progress{terminal: io.Discard},
	}
	if screenOf(cmd.ErrOrStderr()).isTerminal {
		c.progress.terminal = cmd.ErrOrStderr()
	}
	c.stderr = c.progress.beside(cmd.ErrOrStderr())
	if f.toolkit != "" {
		c.overrides.Target.Toolkit, err = analyzers.ParseVersion(f.toolkit)
		if err != nil {
			return nil, fmt.Errorf("--toolkit: %w", err)
		}
	}
	if f.baseline != "" {
		text, err := workspace.NewSnapshot(nil).ReadOnce(f.baseline)
		if err == nil {
			c.baseline, err = baseline.Parse(text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; --write-baseline makes one", f.baseline, workspace.Cause(err))
		}
	}
	c.dir, err = os.Getwd()
	return c, err
}

func (c *checker) run(cmd *cobra.Command, f *checkFlags, args []string) error {
	inputs, ok := c.collect(args)
	if !ok {
		return errTrouble
	}
	i := slices.IndexFunc(inputs, func(in batch.Input) bool {
		return in.Stream != nil
	})
	if i >= 0 && (f.fix || f.diff) {
		return fmt.Errorf("%s is a stream, and only files can be fixed", inputs[i].Name)
	}
	allowHeap(checkHeap)

	ctx, out, screen := cmd.Context(), c.progress.beside(cmd.OutOrStdout()), screenOf(cmd.OutOrStdout())
	opts := report.Options{
		Name: c.name, Version: cmd.Root().Version,
		Stats: f.stats, Hints: f.hints || c.failOn == analyzers.Hint, Explain: f.explain, Context: int(f.context),
		Color: f.color == "always" || f.color == "auto" && screen.color, Width: screen.width,
	}
	levels := []analyzers.FixLevel{analyzers.Safe}
	if f.review {
		levels = append(levels, analyzers.Review)
	}
	if f.diff {
		c.check(ctx, inputs, func(*report.File) {})
		return c.status(c.diff(out, opts, c.repair(ctx, args, inputs, levels), !screen.isTerminal && !opts.Color))
	}
	if f.fix {
		err := c.write(ctx, c.repair(ctx, args, inputs, levels))
		if err != nil {
			return err
		}
	}
	if f.writeBaseline != "" {
		return c.writeBaseline(ctx, inputs, f.writeBaseline)
	}
	w := formats[f.format](out, opts)
	c.listsFix = listedFixes(f.format, opts.Hints)
	hasSource := slices.ContainsFunc(inputs, func(in batch.Input) bool {
		return analyzers.IsSource(in.Path) || analyzers.IsPython(in.Path)
	})
	if hasSource && !f.noCache {
		store := openCache(fmt.Sprint(f.format, opts.Hints))
		if store != nil {
			c.results = &analyzers.Cache{Store: store}
			defer store.Close()
		}
	}
	c.check(ctx, inputs, w.Add)
	return c.status(w.Close())
}

// listedFixes returns a test of whether a report lists a fix. Each costs an analysis to verify, so
// text leaves out those that no flag applies.
func listedFixes(format string, hints bool) func(*analyzers.Finding, analyzers.Fix) bool {
	return func(f *analyzers.Finding, offered analyzers.Fix) bool {
		if format == "text" {
			return !offered.Silences && (hints || f.Severity > analyzers.Hint)
		}
		return format != "github" || offered.Level == analyzers.Shown
	}
}
