package lsp

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"
)

// A client is the other end of the connection.
type client struct {
	conn  jsonrpc2.Conn
	tasks *tasks
	log   *zap.Logger
	// caps is set by initialize, before any work that reads it starts.
	caps capabilities
}

func (c *client) notify(method string, params any) {
	err := c.conn.Notify(c.tasks.life, method, params)
	if err != nil && c.tasks.life.Err() == nil {
		c.log.Warn("cannot notify the client", zap.String("method", method), zap.Error(err))
	}
}

// call must run in the background, since the answer comes through the reader of messages.
func (c *client) call(method string, params, result any) bool {
	_, err := c.conn.Call(c.tasks.life, method, params, result)
	if err != nil && c.tasks.life.Err() == nil {
		c.log.Warn("the client refused a request", zap.String("method", method), zap.Error(err))
	}
	return err == nil
}

func (c *client) showMessage(kind protocol.MessageType, message string) {
	c.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: message})
}

// register asks the client to send the notifications of a method.
func (c *client) register(id, method string, options any) {
	c.tasks.background(func() {
		registration := protocol.Registration{ID: id, Method: method, RegisterOptions: marshal(options)}
		c.call(protocol.MethodClientRegisterCapability,
			&protocol.RegistrationParams{Registrations: []protocol.Registration{registration}}, nil)
	})
}

// marshal encodes a value of the server's own making, which cannot fail.
func marshal(v any) protocol.LSPAny {
	data, err := protocol.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
