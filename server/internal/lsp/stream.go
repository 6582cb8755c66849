package lsp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"
)

// maxFrameSize is the largest message that is read, in bytes.
const maxFrameSize = 1 << 30

var errBadHeader = jsonrpc2.NewError(jsonrpc2.ParseError, "a message has no valid Content-Length header")

// A stream writes as the library does, but reads on after a broken message,
// which the library's own reader takes for the end of the connection.
type stream struct {
	jsonrpc2.Stream

	in  *bufio.Reader
	log *zap.Logger
}

// writeOnly is a connection that its owner closes.
type writeOnly struct{ io.Writer }

func (writeOnly) Read([]byte) (int, error) { return 0, io.EOF }
func (writeOnly) Close() error             { return nil }

func newStream(in io.Reader, out io.Writer, log *zap.Logger) *stream {
	return &stream{Stream: jsonrpc2.NewHeaderStream(writeOnly{out}), in: bufio.NewReaderSize(in, 64<<10), log: log}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, size, err := s.readMessage()
		_, broken := errors.AsType[*jsonrpc2.Error](err)
		if !broken {
			return message, size, err
		}
		s.log.Warn("skipped a broken message", zap.Error(err))
		_, err = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err))
		if err != nil {
			return nil, 0, err
		}
	}
}

func (s *stream) readMessage() (jsonrpc2.Message, int64, error) {
	size, err := s.readHeader()
	if err != nil {
		return nil, 0, err
	}
	var body bytes.Buffer // grows with what arrives, not with what the header claims
	_, err = io.CopyN(&body, s.in, size)
	if err != nil {
		return nil, 0, err
	}
	if !json.Valid(body.Bytes()) {
		return nil, 0, jsonrpc2.ErrParse
	}
	message, err := jsonrpc2.DecodeMessage(body.Bytes())
	if err != nil {
		return nil, 0, jsonrpc2.ErrInvalidRequest
	}
	return message, size, nil
}

// readHeader returns the size of the next body. It looks for the field anywhere
// in a line, because what is left of a broken message runs into the next header.
func (s *stream) readHeader() (int64, error) {
	const field = "content-length:"
	size, started := int64(-1), false
	for {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return 0, err
		}
		line = strings.ToLower(strings.TrimSpace(line))
		switch i := strings.LastIndex(line, field); {
		case i >= 0:
			size, err = strconv.ParseInt(strings.TrimSpace(line[i+len(field):]), 10, 64)
			if err != nil {
				size = -1
			}
		case line == "" && 0 <= size && size <= maxFrameSize:
			return size, nil
		case line == "" && started:
			return 0, errBadHeader
		}
		started = started || line != ""
	}
}

// codec is the protocol package's own, which it does not export.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
