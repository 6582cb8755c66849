// Package lsp is warplint's language server, and the only package that knows
// the Language Server Protocol.
//
// Notifications are handled one at a time, in the order in which they arrive.
// A request takes the state of its document in that same order, and only then
// lets later messages pass. Analyses run in the background, at most one for each
// document; one that an edit has outdated is cancelled, and never published. No
// message, however malformed, and no panic ends the server.
//
// The server is made of parts with one job each, which newServer connects. They
// share two locks: store.mu guards their state, and publisher.mu, which is taken
// first, keeps diagnostics in order.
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

// A server follows the protocol's life cycle, and routes each message to the part that handles it.
type server struct {
	version string
	log     *zap.Logger
	exited  chan struct{}
	exit    func()

	tasks        *tasks
	client       *client
	store        *store
	watcher      *watcher
	syncer       *syncer
	configurator *configurator
	navigator    *navigator
	fixer        *fixer
	commander    *commander

	// phase is guarded by store.mu.
	phase phase
}

// Serve speaks to one client, until it exits or its input ends. It may leave a
// goroutine blocked on reading opts.In.
func Serve(ctx context.Context, opts Options) error {
	s := newServer(ctx, opts)
	defer s.tasks.stop()

	conn := s.client.conn
	conn.Go(ctx, s.guard(protocol.CancelHandler(s.route)))
	select {
	case <-s.exited:
	case <-conn.Done():
		s.log.Info("the connection ended", zap.Error(conn.Err()))
	}

	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if s.phase != stopped {
		return ErrNoShutdown
	}
	return nil
}

// newServer makes the parts. Each depends only on those made before it.
func newServer(ctx context.Context, opts Options) *server {
	engine, clock := opts.Engine, opts.Clock
	if clock == nil {
		clock = realClock
	}
	logLevel := zap.NewAtomicLevelAt(zap.InfoLevel)
	log := newLogger(opts.Log, logLevel)
	conn := jsonrpc2.NewConn(newStream(opts.In, opts.Out, log), jsonrpc2.WithCodec(codec{}))
	life, stop := context.WithCancel(ctx)

	tasks := &tasks{log: log, life: life, stop: stop}
	client := &client{conn: conn, tasks: tasks, log: log}
	store := &store{
		engine: engine, documents: map[uri.URI]*document{}, notebooks: map[uri.URI]*notebook{},
		drafts: map[string]draft{},
	}
	watcher := &watcher{client: client, store: store, watched: map[string]bool{}}
	publisher := &publisher{
		tasks: tasks, client: client, store: store,
		scanned: map[string][]protocol.Diagnostic{}, flaggedConfigs: map[string]string{},
	}
	checker := &checker{
		engine: engine, tasks: tasks, log: log, store: store, publisher: publisher, watcher: watcher,
		indexes: map[string]*projectIndex{}, lanes: newLanes(),
	}
	scanner := &scanner{
		clock: clock, tasks: tasks, log: log, client: client, store: store, publisher: publisher, watcher: watcher,
	}
	syncer := &syncer{
		clock: clock, tasks: tasks, client: client, store: store,
		publisher: publisher, checker: checker, scanner: scanner,
	}
	configurator := &configurator{
		tasks: tasks, log: log, logLevel: logLevel, client: client, store: store, checker: checker, scanner: scanner,
	}
	navigator := &navigator{engine: engine, tasks: tasks, client: client, store: store, checker: checker}
	fixer := &fixer{engine: engine, client: client, store: store, checker: checker}
	digester := &digester{client: client, store: store}
	profiler := &profiler{
		tasks: tasks, client: client, store: store, publisher: publisher, checker: checker, navigator: navigator,
	}
	commander := &commander{client: client}
	commander.handlers = map[string]commandHandler{
		commandShowText:     {1, commander.showText},
		commandApplyAction:  {1, commander.applyAction},
		commandCreateConfig: {2, onConfig(syncer.createConfig)},
		commandConfigEdited: {2, onConfig(syncer.configEdited)},
		commandReveal:       {2, navigator.reveal},
		commandScan:         {0, scanner.scanWorkspace},
		commandAwaitScan:    {0, scanner.awaitScan},
		commandForgetScan:   {0, scanner.forgetScan},
		commandDigest:       {1, digester.digest},
		commandOpenProfile:  {1, profiler.open},
		commandCloseProfile: {1, profiler.close},
		commandDiffProfiles: {2, profiler.compare},
		commandExplain:      {1, explain},
	}

	exited := make(chan struct{})
	return &server{
		version: opts.Version, log: log, exited: exited, exit: sync.OnceFunc(func() { close(exited) }),
		tasks: tasks, client: client, store: store, watcher: watcher, syncer: syncer,
		configurator: configurator, navigator: navigator, fixer: fixer, commander: commander,
	}
}

func newLogger(out io.Writer, level zap.AtomicLevel) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.ISO8601TimeEncoder
	format.EncodeDuration = zapcore.StringDurationEncoder
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.Lock(zapcore.AddSync(out)), level))
}
