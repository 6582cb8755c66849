package compat_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A client speaks the protocol without the server's own types, which may change with it.
type client struct {
	t   *testing.T
	in  io.Writer
	out *textproto.Reader
}

type message struct {
	ID             any
	Method         string
	Params, Result json.RawMessage
	Error          any
}

func (c client) send(format string, args ...any) {
	body := `{"jsonrpc": "2.0", ` + fmt.Sprintf(format, args...) + "}"
	fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

// await returns the next notification of a method, or the next response if method is empty.
func (c client) await(method string) message {
	for {
		header, err := c.out.ReadMIMEHeader()
		check(c.t, err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		check(c.t, err)
		body := make([]byte, length)
		_, err = io.ReadFull(c.out.R, body)
		check(c.t, err)
		m := decode[message](c.t, string(body))
		if m.Method == method {
			return m
		}
	}
}

func (c client) call(method, format string, args ...any) string {
	c.send(`"id": 1, "method": %q, "params": %s`, method, fmt.Sprintf(format, args...))
	response := c.await("")
	if response.Error != nil {
		c.t.Fatalf("%s: %v", method, response.Error)
	}
	return string(response.Result)
}

// open returns the diagnostics and the status of a new document.
func (c client) open(uri, text string) (diagnostics, status string) {
	c.send(`"method": "textDocument/didOpen",
		"params": {"textDocument": {"uri": %q, "languageId": "", "version": 1, "text": %q}}`, uri, text)
	diagnostics = string(c.await("textDocument/publishDiagnostics").Params)
	return diagnostics, string(c.await("warplint/status").Params)
}

const initializeParams = `{
	"processId": null, "rootUri": %q,
	"capabilities": {
		"experimental": {"warplint": {"status": true, "copyCommand": true}},
		"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}
	},
	"initializationOptions": {
		"enable": true, "toolkit": "12.4", "architectures": ["sm_52"], "platform": "windows", "logLevel": "error",
		"defines": ["LEGACY", "BYTES=4096"], "includePaths": ["${workspaceFolder}/../configured/third_party/helpers"],
		"rules": {"error-handling": "off", "removed-api": "hint"}
	}
}`

func (p product) probeProtocol(t *testing.T) []string {
	dir := extract(t, "project.txtar")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.binary, "serve", "--stdio")
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	c := client{t: t, in: in, out: textproto.NewReader(bufio.NewReader(out))}

	path := "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/plain"
	root := (&url.URL{Scheme: "file", Path: path}).String()
	facts := c.initialize(root)
	facts = append(facts, c.checkSource(root+"/new.cu", read(t, filepath.Join(dir, "configured/src/keys.cu")))...)
	facts = append(facts, c.listActions(root+"/new.log", read(t, filepath.Join(dir, "plain/run.log")))...)
	for _, command := range [][2]string{
		{"warplint.digest", strconv.Quote(root + "/run.log")},
		{"warplint.scanWorkspace", ""},
		{"warplint.forgetScan", ""},
		{"warplint.showText", `"text"`},
	} {
		answer := c.call("workspace/executeCommand", `{"command": %q, "arguments": [%s]}`, command[0], command[1])
		facts = append(facts, shape(command[0], decode[any](t, answer))...)
	}
	c.call("shutdown", "null")
	c.send(`"method": "exit"`)
	check(t, cmd.Wait())
	return facts
}

func (c client) initialize(root string) (facts []string) {
	answer := c.call("initialize", initializeParams, root)
	c.send(`"method": "initialized", "params": {}`)
	for name := range decode[struct{ Capabilities map[string]any }](c.t, answer).Capabilities {
		facts = append(facts, "capability "+name)
	}
	offer := decode[struct {
		Capabilities struct {
			ExecuteCommandProvider struct{ Commands []string }
			CodeActionProvider     struct{ CodeActionKinds []string }
		}
	}](c.t, answer).Capabilities
	for _, command := range offer.ExecuteCommandProvider.Commands {
		facts = append(facts, "command "+command)
	}
	for _, kind := range offer.CodeActionProvider.CodeActionKinds {
		facts = append(facts, "action kind "+kind)
	}
	return facts
}

// checkSource shows the effect of the settings.
func (c client) checkSource(uri, text string) []string {
	diagnostics, status := c.open(uri, text)
	published := decode[struct {
		Diagnostics []struct {
			Source, Code string
			Severity     int
		}
	}](c.t, diagnostics)
	target := decode[struct {
		Kind, Toolkit   string
		MissingIncludes []string
	}](c.t, status)
	return append(shape("status", decode[any](c.t, status)),
		fmt.Sprint("diagnostics ", published.Diagnostics), fmt.Sprint("target ", target))
}

func (c client) listActions(uri, text string) (facts []string) {
	c.open(uri, text)
	answer := c.call("textDocument/codeAction", `{"textDocument": {"uri": %q}, "context": {"diagnostics": []},
		"range": {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}}`, uri)
	type command struct {
		Command   string
		Arguments []string
	}
	for _, action := range decode[[]struct{ Command *command }](c.t, answer) {
		if run := action.Command; run != nil {
			facts = append(facts, fmt.Sprintf("an action runs %s with %d strings", run.Command, len(run.Arguments)))
		}
	}
	return facts
}
