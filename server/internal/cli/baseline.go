package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/warplint/warplint/server/internal/baseline"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

// writeBaseline leaves an old baseline as it is unless the whole check succeeds.
func (c *checker) writeBaseline(ctx context.Context, inputs []batch.Input, path string) error {
	old, err := workspace.NewSnapshot(nil).ReadOnce(path)
	_, notOurs := baseline.Parse(old)
	if err == nil && strings.TrimSpace(old) != "" && notOurs != nil {
		return fmt.Errorf("%s exists and is not a baseline, so it is left alone", path)
	}
	c.uncapped = true
	var text strings.Builder
	w := baseline.NewWriter(&text)
	c.check(ctx, inputs, w.Add)
	if c.troubled || w.Close() != nil {
		return fmt.Errorf("%s was not written, since the check was not done in full", path)
	}
	_, release := holdSignals(ctx)
	defer release()
	err = workspace.Write(path, []byte(text.String()))
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, workspace.Cause(err))
	}
	say(c.stderr, "wrote %s to %s", report.Count(w.Count(), "finding"), path)
	return nil
}
