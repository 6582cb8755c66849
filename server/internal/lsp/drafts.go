package lsp

import (
	"context"
	"path/filepath"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A draft is the text of a configuration file in a buffer that the server is
// not told about. It holds until the file is opened, or changes on disk.
type draft struct {
	text, onDisk string
}

// onConfig makes the handler of a command that takes a configuration file's URI and text.
func onConfig(handle func(path, text string) error) func(context.Context, *invocation) (any, error) {
	return func(_ context.Context, call *invocation) (any, error) {
		u, err := uri.Parse(call.args[0])
		if err != nil || filepath.Base(pathOf(u)) != config.FileName {
			return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s is not a %s", call.args[0], config.FileName)
		}
		return nil, handle(pathOf(u), call.args[1])
	}
}

func (s *syncer) createConfig(path, text string) error {
	err := workspace.Create(path, text)
	if err != nil {
		return requestFailed("cannot create %s: %v", path, workspace.Cause(err))
	}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.checker.invalidate(change{path: path})
	s.scanner.rescan(change{path: path})
	return nil
}

func (s *syncer) configEdited(path, text string) error {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if s.store.documentAt(path) == nil {
		s.store.drafts[path] = draft{text: text, onDisk: onDisk(path)}
		s.checker.invalidate(change{path: path})
		s.scanner.rescan(change{path: path})
	}
	return nil
}

// liveDrafts drops the drafts whose files have changed on disk, and returns the texts
// of the rest. The caller holds store.mu.
func (s *store) liveDrafts() map[string]string {
	texts := map[string]string{}
	for path, d := range s.drafts {
		if d.onDisk == d.text || onDisk(path) != d.onDisk {
			delete(s.drafts, path)
		} else {
			texts[path] = d.text
		}
	}
	return texts
}

// onDisk returns the text of a file, or "" if it is missing.
func onDisk(path string) string {
	text, _ := workspace.NewSnapshot(nil).ReadOnce(path)
	return text
}
