package lsp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

const (
	digestWidth   = 110
	digestContext = 2
	// pastedName is what a digest calls a document that has no file.
	pastedName = "<pasted>"
)

// A digester runs commandDigest.
type digester struct {
	client *client
	store  *store
}

// A digest is the answer to commandDigest.
type digest struct {
	Text string `json:"text"`
	// Root is where the text's relative paths start.
	Root string `json:"root"`
}

// digest reports on a log of any size, on the logs in a folder, or on an open document that has no file.
func (d *digester) digest(ctx context.Context, call *invocation) (any, error) {
	jsonrpc2.Async(ctx)
	u, err := uri.Parse(call.args[0])
	if err != nil {
		return nil, requestFailed("%s is not a file or a folder", call.args[0])
	}
	path := pathOf(u)
	d.store.mu.Lock()
	runner, scope := d.store.newRunner(), d.store.settings.folderOf(path).scope()
	d.store.mu.Unlock()

	root := scope.Root
	if root == "" && path != "" {
		root = filepath.Dir(path)
	}
	name := func(path string) string { return workspace.Name(root, path) }
	inputs, err := d.digestInputs(ctx, runner, u)
	if err != nil {
		return nil, err
	}
	for i := range inputs {
		inputs[i].Name, inputs[i].Scope = cmp.Or(inputs[i].Name, name(inputs[i].Path)), scope
	}

	defer d.client.showProgress(call, "Digesting "+filepath.Base(cmp.Or(path, pastedName)), runner, len(inputs))()
	var text strings.Builder
	w := report.NewText(&text, report.Options{
		Name: name, Explain: true, Context: digestContext, Width: digestWidth, NoAdvice: true, EditorLines: true,
	})
	for o := range runner.Run(ctx, inputs) {
		if o.Err != nil {
			fmt.Fprintln(&text, report.Printable(fmt.Sprintf("Cannot read %s: %v", o.Input.Name,
				workspace.Cause(o.Err))))
			w.Add(report.Unread(o.Input.Name, o.Err))
			continue
		}
		file := o.File(name)
		file.Cap()
		w.Add(file)
		for _, limit := range file.Stats.Limits {
			fmt.Fprintln(&text, report.Printable(o.Input.Name+": "+limit))
		}
	}
	err = cmp.Or(cancelled(ctx), w.Close())
	return digest{text.String(), root}, err
}

// digestInputs returns the logs in a folder, a file with the other logs of its job, or an open document's text.
func (d *digester) digestInputs(ctx context.Context, runner *batch.Runner, u uri.URI) ([]batch.Input, error) {
	if !u.IsFile() {
		open := d.store.currentRun(u)
		if open == nil {
			return nil, requestFailed("%s is not a file or a folder", u)
		}
		return []batch.Input{{Name: pastedName, Stream: strings.NewReader(open.buffer.lines.Text())}}, nil
	}
	path := pathOf(u)
	info, err := os.Stat(path)
	if err != nil {
		return nil, requestFailed("cannot read %s: %v", path, workspace.Cause(err))
	}
	var logs []string
	if info.IsDir() {
		logs = logsIn(runner.Files, path)
	} else {
		logs = runner.JobLogs(ctx, path)
	}
	var inputs []batch.Input
	for _, log := range logs {
		inputs = append(inputs, batch.Input{Path: log, Discovered: log != path})
	}
	return inputs, nil
}

// logsIn lists the logs that git ignores too, as it tends to ignore them all. A folder that
// cannot be read fails again when it is checked, and is reported then.
func logsIn(files *workspace.Snapshot, dir string) (logs []string) {
	for log := range files.Discover(dir, false) {
		if mayBeLog(log) {
			logs = append(logs, log)
		}
	}
	return logs
}
