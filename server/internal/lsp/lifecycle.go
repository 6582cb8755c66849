package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"github.com/warplint/warplint/server/internal/position"
)

// A phase is a stage in the server's life.
type phase int

const (
	starting phase = iota
	running
	stopped
)

// admit returns the error for a method that the current phase does not allow.
func (s *server) admit(method string) error {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	switch {
	case method == protocol.MethodExit:
	case s.phase == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server has not been initialized")
	case s.phase == running && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case s.phase == stopped:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	return nil
}

func (s *server) initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.phase = running
	s.client.caps = readCapabilities(&params.Capabilities)
	s.store.settings.initial, _ = readSection(params.InitializationOptions)
	s.store.settings.folders = initialFolders(params)
	s.configurator.resolveSettings()
	s.log.Info("started", zap.String("version", s.version), zap.String("client", params.ClientInfo.Name))

	encoding := protocol.PositionEncodingKindUTF16
	if s.client.caps.unit == position.Bytes {
		encoding = protocol.PositionEncodingKindUTF8
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "warplint", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: encoding,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
				Save:      protocol.Boolean(true),
			},
			NotebookDocumentSync:   notebookSync(),
			HoverProvider:          protocol.Boolean(true),
			DefinitionProvider:     protocol.Boolean(true),
			DocumentSymbolProvider: protocol.Boolean(true),
			DocumentLinkProvider:   &protocol.DocumentLinkOptions{},
			CodeLensProvider:       &protocol.CodeLensOptions{},
			CodeActionProvider:     s.client.caps.codeActionProvider(),
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{
				WorkDoneProgressOptions: protocol.WorkDoneProgressOptions{WorkDoneProgress: new(true)},
				Commands:                slices.Sorted(maps.Keys(s.commander.handlers)),
			},
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
					Supported:           new(true),
					ChangeNotifications: protocol.Boolean(true),
				},
			},
		},
	}, nil
}

func initialFolders(params *protocol.InitializeParams) []folder {
	folders, _ := params.WorkspaceFolders.Get()
	if len(folders) > 0 {
		return addFolders(nil, folders...)
	}
	if root := params.RootURI; root != nil { //nolint:staticcheck // all that a single-root client sends
		return addFolders(nil, protocol.WorkspaceFolder{URI: *root})
	}
	return nil
}

func (s *server) initialized() {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if s.client.caps.registerConfiguration {
		options := map[string]string{"section": section}
		s.client.register("settings", protocol.MethodWorkspaceDidChangeConfiguration, options)
	}
	s.watcher.watchWorkspace()
	s.configurator.pullSettings()
	s.configurator.reportSettings()
}

func (s *server) shutdown() {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.phase = stopped
	s.tasks.stop()
}
