package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

// A client drives a language server. After its first error it does nothing, and
// close returns that error.
type client struct {
	cmd *exec.Cmd
	in  io.Writer
	out *textproto.Reader
	err error
}

func connect(root string, options object, program string, args ...string) *client {
	c := &client{cmd: exec.Command(program, args...)}
	in, inErr := c.cmd.StdinPipe()
	out, outErr := c.cmd.StdoutPipe()
	c.in, c.out, c.err = in, textproto.NewReader(bufio.NewReader(out)), errors.Join(inErr, outErr, c.cmd.Start())
	c.send(object{
		"id": 1, "method": "initialize",
		"params": object{"rootUri": uriOf(root), "capabilities": object{}, "initializationOptions": options},
	})
	c.receive()
	c.send(object{"method": "initialized", "params": object{}})
	return c
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func (c *client) open(path, language, text string) {
	c.timed(path, 1, "textDocument/didOpen",
		object{"textDocument": object{"uri": uriOf(path), "languageId": language, "version": 1, "text": text}})
}

// insert returns the time until the diagnostics of the new text arrive.
func (c *client) insert(path string, version, line int, text string) time.Duration {
	at := object{"line": line, "character": 0}
	return c.timed(path, version, "textDocument/didChange", object{
		"textDocument":    object{"uri": uriOf(path), "version": version},
		"contentChanges":  []object{{"range": object{"start": at, "end": at}, "text": text}},
		"wantDiagnostics": true, // turns clangd's debounce off
	})
}

func (c *client) timed(path string, version int, method string, params object) time.Duration {
	start := time.Now()
	for c.send(object{"method": method, "params": params}); c.err == nil; {
		if m := c.receive(); m.Params.URI == uriOf(path) && m.Params.Version == version {
			break
		}
	}
	return time.Since(start)
}

func (c *client) send(m object) {
	if c.err == nil {
		m["jsonrpc"] = "2.0"
		body, _ := json.Marshal(m) // it holds only strings and numbers
		_, c.err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
}

type message struct {
	Params struct {
		URI     string
		Version int
	}
}

func (c *client) receive() (m message) {
	if c.err != nil {
		return m
	}
	header, err := c.out.ReadMIMEHeader()
	size, _ := strconv.Atoi(header.Get("Content-Length"))
	body := make([]byte, size)
	_, bodyErr := io.ReadFull(c.out.R, body)
	c.err = errors.Join(err, bodyErr, json.Unmarshal(body, &m))
	return m
}

// close ends the server, and returns the most memory that it has held.
func (c *client) close() (peakMB float64, _ error) {
	if c.cmd.Process == nil {
		return 0, c.err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, scanErr := fmt.Sscan(peak, &peakMB)
	_ = c.cmd.Process.Kill() // it may have ended already
	_ = c.cmd.Wait()         // it was killed
	return peakMB * 1024 / 1e6, errors.Join(c.err, err, scanErr)
}
