package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/lsp"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if screenOf(cmd.OutOrStdout()).isTerminal {
				say(cmd.ErrOrStderr(), `waiting for an editor to speak the Language Server Protocol; to check `+
					`files, run "warplint check"`)
			}
			allowHeap(serverHeap)
			err := lsp.Serve(cmd.Context(), lsp.Options{
				In:      cmd.InOrStdin(),
				Out:     cmd.OutOrStdout(),
				Log:     cmd.ErrOrStderr(),
				Version: cmd.Root().Version,
				Engine:  new(analyzers.Engine),
			})
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitError(1) // as the protocol prescribes
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "use standard input and output, which is the only transport")
	return cmd
}
