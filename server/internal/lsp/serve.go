// Package lsp is warplint's language server, and the only package that knows
// the Language Server Protocol.
//
// Notifications are handled one at a time, in the order in which they arrive.
// A request takes the state of its document in that same order, and only then
// lets later messages pass. Analyses run in the background, at most one for each
// document; one that an edit has outdated is cancelled, and never published. No
// message, however malformed, and no panic ends the server.
//
// The JSON-RPC framing of incoming messages is our own, because the library's
// reader ends the connection at the first broken header or body.
package lsp

import (
	"context"
	"errors"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/workspace"
)

// ErrNoShutdown means that the client left without asking the server to shut down.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

// Options holds all that a server needs.
type Options struct {
	// In and Out carry the protocol, and Log takes the server's log.
	In       io.Reader
	Out, Log io.Writer
	Version  string
	Engine   batch.Engine
	// Clock times the pauses in typing. If it is nil, they are real.
	Clock Clock
}

type server struct {
	version  string
	engine   batch.Engine
	clock    Clock
	cache    workspace.Cache
	conn     jsonrpc2.Conn
	log      *zap.Logger
	logLevel zap.AtomicLevel

	// life bounds all background work. It ends at shutdown.
	life   context.Context
	stop   context.CancelFunc
	exited chan struct{}
	exit   func()

	// client is set by initialize, before any work that reads it starts.
	client capabilities

	// publishing is held from the check that diagnostics are current until they
	// are sent. It is taken before mu, and never by the reader of messages, so a
	// client that is slow to read cannot stop the server from reading.
	publishing sync.Mutex

	mu        sync.Mutex
	phase     phase
	documents map[uri.URI]*document
	settings  settings
	// drafts holds edits to configuration files that the client made and does
	// not synchronise, by path.
	drafts map[string]draft
	// flaggedConfigs holds the text of each configuration file that has
	// diagnostics without being open, by path.
	flaggedConfigs map[string]string
	// closing is nil, or is closed once the last document to be closed has been cleared.
	closing chan struct{}
	// editing is nil unless the user has just edited a document.
	editing *editing
	// scan is nil unless the whole workspace is followed, and scanned holds its diagnostics by path.
	scan    *scan
	scanned map[string][]protocol.Diagnostic
	// watched holds the folders outside the workspace that the client watches.
	watched map[string]bool
}

// Serve speaks to one client, until it exits or its input ends. It may leave a
// goroutine blocked on reading opts.In.
func Serve(ctx context.Context, opts Options) error {
	s := &server{
		version:        opts.Version,
		engine:         opts.Engine,
		clock:          opts.Clock,
		logLevel:       zap.NewAtomicLevelAt(zap.InfoLevel),
		exited:         make(chan struct{}),
		documents:      map[uri.URI]*document{},
		drafts:         map[string]draft{},
		flaggedConfigs: map[string]string{},
		scanned:        map[string][]protocol.Diagnostic{},
		watched:        map[string]bool{},
	}
	if s.clock == nil {
		s.clock = realClock
	}
	s.log = newLogger(opts.Log, s.logLevel)
	s.exit = sync.OnceFunc(func() { close(s.exited) })
	s.life, s.stop = context.WithCancel(ctx)
	defer s.stop()

	s.conn = jsonrpc2.NewConn(newStream(opts.In, opts.Out, s.log), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(ctx, s.guard(protocol.CancelHandler(s.route)))
	select {
	case <-s.exited:
	case <-s.conn.Done():
		s.log.Info("the connection ended", zap.Error(s.conn.Err()))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase != stopped {
		return ErrNoShutdown
	}
	return nil
}

func newLogger(out io.Writer, level zap.AtomicLevel) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.ISO8601TimeEncoder
	format.EncodeDuration = zapcore.StringDurationEncoder
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.Lock(zapcore.AddSync(out)), level))
}

// background runs work that must not hold up the reader of messages.
func (s *server) background(work func()) {
	go func() {
		defer s.survive(nil)
		work()
	}()
}

// survive, when deferred, turns a panic into a log entry, and into *err if err is not nil.
func (s *server) survive(err *error) {
	if cause := recover(); cause != nil {
		s.log.Error("internal error", zap.Any("cause", cause), zap.Stack("stack"))
		if err != nil {
			*err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error: %v", cause)
		}
	}
}

func (s *server) notify(method string, params any) {
	if err := s.conn.Notify(s.life, method, params); err != nil && s.life.Err() == nil {
		s.log.Warn("cannot notify the client", zap.String("method", method), zap.Error(err))
	}
}

// call must run in the background, since the answer comes through the reader of messages.
func (s *server) call(method string, params, result any) bool {
	_, err := s.conn.Call(s.life, method, params, result)
	if err != nil && s.life.Err() == nil {
		s.log.Warn("the client refused a request", zap.String("method", method), zap.Error(err))
	}
	return err == nil
}

func (s *server) showMessage(kind protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: message})
}
