// Package cli is warplint's command line.
//
// Results go to standard output, and everything else to standard error. The
// exit code is 0 for a clean run, 1 for errors or warnings in the checked
// files, and 2 when warplint could not do its job.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warplint/warplint/server/internal/report"
)

// An exitError sets the exit code of a command that has already printed its messages.
type exitError int

const (
	errFindings exitError = 1
	errTrouble  exitError = 2
)

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Main runs the command that the process's arguments name, and returns its exit
// code. Version may be empty.
func Main(version string) int {
	root := &cobra.Command{
		Use:   "warplint",
		Short: "Find pitfalls in CUDA source, in GPU and profiler logs, and in the commands that run them",
		Example: `  warplint check .
  ./train 2>&1 | warplint check --explain -
  warplint explain cudaErrorUnknown`,
		Version:       cmp.Or(version, buildVersion()),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("warplint {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(checkCommand(), profileCommand(), explainCommand(), rulesCommand(), serveCommand())

	err := profiled(root.Execute)
	code, ok := errors.AsType[exitError](err)
	if ok || err == nil {
		return int(code)
	}
	say(root.ErrOrStderr(), "%v", err)
	return int(errTrouble)
}

// buildVersion returns the version that the go command stamped on the binary.
func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	if ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-devel"
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nFor usage, run \"%s --help\"", err, cmd.CommandPath())
}

// say writes a message that is not part of the results.
func say(stderr io.Writer, format string, args ...any) {
	for line := range strings.Lines("warplint: " + fmt.Sprintf(format, args...)) {
		fmt.Fprintln(stderr, report.Printable(strings.TrimSuffix(line, "\n")))
	}
}
