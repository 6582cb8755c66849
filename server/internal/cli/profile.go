package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

const failSlower = "fail-slower"

func profileCommand() *cobra.Command {
	var threshold float64
	cmd := &cobra.Command{
		Use:   "profile [flags] FILE | BEFORE AFTER",
		Short: "Say where a profiled run's time went, or compare two runs",
		Long: `Say where a profiled run's time went, or compare two runs.

A profile is a PyTorch trace, a folder with one for each rank, the SQLite export
of nsys, an .ncu-rep, or the tables and pages that nsys, ncu and nvprof print.

The exit code is 0, or 1 if --fail-slower applies, or 2 if a profile cannot be read.`,
		Example: `  warplint profile train.pt.trace.json.gz
  warplint profile --fail-slower 5 main.ncu-rep branch.ncu-rep`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			gated := cmd.Flags().Changed(failSlower)
			switch {
			case len(args) == 0 || len(args) > 2:
				return usageError(cmd, errors.New("profile takes one profile, or two to compare"))
			case gated && len(args) != 2:
				return usageError(cmd, errors.New("--fail-slower needs two profiles"))
			case math.IsNaN(threshold) || threshold < 0:
				return usageError(cmd, errors.New("--fail-slower takes a percentage of 0 or more"))
			case !gated:
				threshold = math.Inf(1)
			}
			profiles, err := readProfiles(cmd, args)
			if err != nil {
				return err
			}
			if len(profiles) == 2 {
				return compare(cmd, profiles[0], profiles[1], threshold)
			}
			_, text := profiles[0].Profile()
			return printLines(cmd.OutOrStdout(), text)
		},
	}
	cmd.Flags().Float64Var(&threshold, failSlower, 0,
		"exit with 1 if AFTER is slower than BEFORE by over this `percent`")
	return cmd
}

func readProfiles(cmd *cobra.Command, names []string) (profiles []*analyzers.Analysis, _ error) {
	runner := &batch.Runner{Engine: new(analyzers.Engine), Files: workspace.NewSnapshot(nil)}
	for _, name := range names {
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		a, err := runner.Profile(cmd.Context(), path, analyzers.Options{FindingsOnly: true})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, workspace.Cause(err))
		}
		for _, limit := range a.Stats().Limits {
			say(cmd.ErrOrStderr(), "%s: %s", name, limit)
		}
		profiles = append(profiles, a)
	}
	return profiles, nil
}

func compare(cmd *cobra.Command, before, after *analyzers.Analysis, threshold float64) error {
	c, err := analyzers.CompareProfiles(before, after)
	if err != nil {
		return err
	}
	err = printLines(cmd.OutOrStdout(), analyzers.ComparisonText(c))
	if err == nil && c.Overall.Percent() > threshold {
		say(cmd.ErrOrStderr(), "slower by %.1f%%, which is over the %g%% that --fail-slower allows",
			c.Overall.Percent(), threshold)
		return errFindings
	}
	return err
}

// printLines keeps the control codes in a profile's names from the terminal.
func printLines(out io.Writer, text string) error {
	w := bufio.NewWriter(out)
	for line := range strings.Lines(text) {
		fmt.Fprintln(w, report.Printable(strings.TrimSuffix(line, "\n")))
	}
	return w.Flush()
}
