package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"
)

// guard keeps a handler's panics, and its errors on notifications, from the
// connection, which would end on either.
func (s *server) guard(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if err != nil && !req.IsCall() {
				s.log.Warn("ignored a notification", zap.String("method", req.Method()), zap.Error(err))
				err = nil
			}
		}()
		defer s.tasks.survive(&err)
		s.log.Debug("received", zap.String("method", req.Method()))
		// The library recycles ctx when this handler returns. A cancellable child
		// of it would have a goroutine that reads it after that, and crashes.
		return next(context.WithoutCancel(ctx), req)
	}
}

// route hands a message to its method. Unlike protocol.ServerHandler, it tells
// wrong parameters from broken JSON, and requests from notifications.
func (s *server) route(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	err := s.admit(req.Method())
	if err != nil {
		return nil, err
	}
	if !req.IsCall() {
		return nil, s.routeNotification(req)
	}
	switch req.Method() {
	case protocol.MethodInitialize:
		return answer(ctx, req, s.initialize)
	case protocol.MethodShutdown:
		s.shutdown()
		return nil, nil
	case protocol.MethodTextDocumentHover:
		return answer(ctx, req, s.navigator.hover)
	case protocol.MethodTextDocumentCodeAction:
		return answer(ctx, req, s.fixer.codeAction)
	case protocol.MethodTextDocumentDocumentLink:
		return answer(ctx, req, s.navigator.documentLinks)
	case protocol.MethodTextDocumentDefinition:
		return answer(ctx, req, s.navigator.definition)
	case protocol.MethodTextDocumentCodeLens:
		return answer(ctx, req, s.navigator.codeLenses)
	case protocol.MethodTextDocumentDocumentSymbol:
		return answer(ctx, req, s.navigator.outline)
	case protocol.MethodWorkspaceExecuteCommand:
		return answer(ctx, req, s.commander.executeCommand)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, req)
}

func (s *server) routeNotification(req *jsonrpc2.Request) error {
	switch req.Method() {
	case protocol.MethodInitialized:
		s.initialized()
	case protocol.MethodExit:
		s.exit()
	case protocol.MethodTextDocumentDidOpen:
		return apply(s, req, s.syncer.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return apply(s, req, s.syncer.didChange)
	case protocol.MethodTextDocumentDidSave:
		return apply(s, req, s.syncer.didSave)
	case protocol.MethodTextDocumentDidClose:
		return apply(s, req, s.syncer.didClose)
	case protocol.MethodNotebookDocumentDidOpen:
		return apply(s, req, s.syncer.didOpenNotebook)
	case protocol.MethodNotebookDocumentDidChange:
		return apply(s, req, s.syncer.didChangeNotebook)
	case protocol.MethodNotebookDocumentDidClose:
		return apply(s, req, s.syncer.didCloseNotebook)
	case protocol.MethodWorkspaceDidChangeConfiguration:
		return apply(s, req, s.configurator.didChangeConfiguration)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return apply(s, req, s.configurator.didChangeWorkspaceFolders)
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		return apply(s, req, s.syncer.didChangeWatchedFiles)
	}
	return nil
}

// answer runs the handler of a request.
func answer[P, R any](
	ctx context.Context, req *jsonrpc2.Request, handle func(context.Context, *P) (R, error),
) (any, error) {
	params, err := decode[P](req)
	if err != nil {
		return nil, err
	}
	return handle(ctx, params)
}

// apply runs the handler of a notification, with store.mu held.
func apply[P any](s *server, req *jsonrpc2.Request, handle func(*P) error) error {
	params, err := decode[P](req)
	if err != nil {
		return err
	}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	return handle(params)
}

func decode[P any](req *jsonrpc2.Request) (*P, error) {
	params := new(P)
	err := protocol.Unmarshal(req.Params(), params)
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters for %s: %v", req.Method(), err)
	}
	return params, nil
}
