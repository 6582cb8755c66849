package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

// holdSignals keeps a signal from ending the process halfway through a file. It ends the context instead.
func holdSignals(ctx context.Context) (_ context.Context, release func()) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// write saves a repair. After a signal, it finishes the file in hand and stops.
func (c *checker) write(ctx context.Context, r repair) error {
	ctx, release := holdSignals(ctx)
	defer release()
	for _, path := range r.paths() {
		err := workspace.Rewrite(path, r.before[path], r.after[path])
		if err != nil {
			c.fail(c.name(path), fmt.Errorf("not fixed: %w", workspace.Cause(err)))
		} else {
			say(c.stderr, "fixed %s", c.name(path))
		}
		if ctx.Err() != nil {
			return errors.New("interrupted; only the files named above were fixed")
		}
	}
	return nil
}

// diff prints a repair. If exact is set, it is for patch, which takes a file's own bytes and follows no link.
func (c *checker) diff(out io.Writer, opts report.Options, r repair, exact bool) error {
	changed := 0
	for _, path := range r.paths() {
		before, after := r.before[path], r.after[path]
		old, revised, err := workspace.Revise(path, before, after)
		if err != nil {
			c.fail(c.name(path), fmt.Errorf("cannot be fixed: %w", workspace.Cause(err)))
			continue
		}
		if exact {
			before, after = string(old), string(revised)
		}
		name := c.name(path)
		if isLink(path) {
			name = workspace.Name(workspace.RealPath(c.dir), workspace.RealPath(path))
		}
		err = report.Diff(out, opts, name, before, after, exact)
		if err != nil {
			return err
		}
		changed++
	}
	say(c.stderr, "--fix would change %s", report.Count(changed, "file"))
	return nil
}
