package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.uber.org/zap"
)

// tasks runs the work that must not hold up the reader of messages, and keeps its panics from ending the server.
type tasks struct {
	log *zap.Logger
	// life bounds all background work. It ends at shutdown.
	life context.Context
	stop context.CancelFunc
}

// background runs work in a goroutine of its own.
func (t *tasks) background(work func()) {
	go func() {
		defer t.survive(nil)
		work()
	}()
}

// survive, when deferred, turns a panic into a log entry, and into *err if err is not nil.
func (t *tasks) survive(err *error) {
	cause := recover()
	if cause != nil {
		t.log.Error("internal error", zap.Any("cause", cause), zap.Stack("stack"))
		if err != nil {
			*err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error: %v", cause)
		}
	}
}
