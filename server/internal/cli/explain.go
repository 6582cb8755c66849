package cli

import (
	"errors"
	"fmt"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/plaintext"
	"github.com/warplint/warplint/server/internal/spell"
)

// proseWidth is the widest that a page stays easy to read.
const proseWidth = 100

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain RULE|ERROR-NAME|NUMBER",
		Short: "Explain a rule or a CUDA error",
		Example: `  warplint explain memcpy-direction
  warplint explain cudaErrorUnknown
  warplint explain 700`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return analyzers.Topics(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("explain takes one rule id, error name or error number"))
			}
			page, ok := analyzers.Explain(args[0])
			if !ok {
				return unknownTopic(args[0])
			}
			out := cmd.OutOrStdout()
			_, err := fmt.Fprintln(out, plaintext.Render(page, min(screenOf(out).width, proseWidth)))
			return err
		},
	}
}

func unknownTopic(topic string) error {
	_, err := strconv.Atoi(topic)
	if err == nil {
		return fmt.Errorf("no CUDA error that warplint knows has the number %s", topic)
	}
	return spell.Unknown("rule or error", topic, analyzers.Topics())
}

func rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules",
		Short: "List the rules",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, errors.New(`rules takes no argument; "warplint explain RULE" shows one rule`))
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "RULE\tCATEGORY\tSEVERITY\tFINDS")
			for _, rule := range analyzers.Rules() {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", rule.ID, rule.Category, rule.Severity,
					plaintext.Render(rule.Title(), 0))
			}
			return table.Flush()
		},
	}
}
