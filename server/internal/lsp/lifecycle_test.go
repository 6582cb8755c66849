package lsp_test

import (
	"encoding/json"
	"strings"
	"testing"
)

const (
	parseError       = -32700
	invalidRequest   = -32600
	methodNotFound   = -32601
	invalidParams    = -32602
	notInitialized   = -32002
	requestCancelled = -32800
	requestFailed    = -32803
	contentModified  = -32801
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	c := launch(t)
	c.wantError(c.request("textDocument/hover", object{}), notInitialized)
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:early", "text": failedProfile}})

	result := string(c.call("initialize", object{"capabilities": json.RawMessage(bare)}))
	for _, want := range []string{
		`"version":"1.2.3"`, `"positionEncoding":"utf-16"`, `"change":2`, "source.fixAll.warplint",
	} {
		if !strings.Contains(result, want) {
			t.Errorf("the result lacks %s: %s", want, result)
		}
	}
	c.wantError(c.request("initialize", object{"capabilities": object{}}), invalidRequest)
	hover := c.call("textDocument/hover",
		object{"textDocument": object{"uri": "untitled:early"}, "position": position{1, 20}})
	if string(hover) != "null" {
		t.Errorf("a document was opened before initialize: %s", hover)
	}

	answer := c.call("shutdown", nil)
	if string(answer) != "null" {
		t.Errorf("shutdown = %s", answer)
	}
	c.wantError(c.request("textDocument/hover", object{}), invalidRequest)
	c.notify("exit", nil)
	code := c.exitCode()
	if code != 0 {
		t.Errorf("exit code = %d", code)
	}
}

func TestExitWithoutShutdown(t *testing.T) {
	for name, leave := range map[string]func(*client){
		"exit before initialize": func(c *client) { c.notify("exit", nil) },
		"exit":                   func(c *client) { newEditor(c, bare, nil).notify("exit", nil) },
		"the client vanishes": func(c *client) {
			newEditor(c, pulling, nil).write("Content-Length: 100\r\n\r\n{")
			_ = c.stdin.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := launch(t)
			leave(c)
			code := c.exitCode()
			if code != 1 {
				t.Errorf("exit code = %d", code)
			}
		})
	}
}

func TestBrokenMessagesAreAnsweredAndSurvived(t *testing.T) {
	e := start(t, bare)
	for raw, code := range map[string]int{
		frame(`{"jsonrpc": "2.0", "id": 1, "method": `):       parseError,
		frame(`{"jsonrpc": "2.0", "method": "a", "x": [1,]}`): parseError,
		frame(""):                            parseError,
		frame(`[1, 2]`):                      invalidRequest,
		frame(`{"jsonrpc": "2.0"}`):          invalidRequest,
		"Content-Length: many\r\n\r\n{}":     parseError,
		"Content-Type: text\r\n\r\n{}":       parseError,
		"Content-Length: 3\r\n\r\n{\"a\":1}": parseError,
	} {
		e.write(raw)
		m := e.take("an error", func(m message) bool {
			return m.Error != nil
		})
		if m.ID != nil || m.Error.Code != code {
			t.Errorf("%q: answer = %v, want error %d", raw, m, code)
		}
		e.wantError(e.request("no/such/method", nil), methodNotFound)
	}

	e.wantError(e.request("textDocument/hover", object{"position": "here"}), invalidParams)
	e.wantError(e.request("textDocument/didOpen", object{}), methodNotFound)
	e.wantError(e.request("workspace/executeCommand",
		object{"command": "warplint.createConfig", "arguments": []string{e.uri("a.cu"), ""}}), invalidParams)
	e.notify("no/such/notification", nil)
	e.notify("textDocument/didOpen", object{"textDocument": 7})
	e.notify("textDocument/didOpen", nil)
	e.notify("$/cancelRequest", object{"id": []int{}})
	e.set(e.uri("closed.cu"), "")
	e.close(e.uri("closed.cu"))
	e.wantCodes(e.open("a.cu", removedCall), "removed-api")
}

func TestStaleAnalysisIsNeverPublished(t *testing.T) {
	t.Parallel()
	e := newEditor(launchRigged(t), bare, nil)
	uri := e.open("a.cu", removedCall+"// STALL")
	e.expect("stderr", "stalled")
	hover := e.request("textDocument/hover", e.hoverParams(uri, removedName))
	e.wantCodes(e.open("other.cu", removedCall), "removed-api")

	e.set(uri, "")
	e.wantError(hover, contentModified)
	first := e.published(uri)
	if *first.Version != 2 || len(first.Diagnostics) > 0 {
		t.Errorf("published %+v", first)
	}

	e.set(uri, removedCall+"// STALL")
	e.expect("stderr", "stalled")
	e.close(uri)
	cleared := e.published(uri)
	if len(cleared.Diagnostics) > 0 {
		t.Errorf("published %+v for a closed document", cleared)
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	e := newEditor(launchRigged(t), bare, nil)
	uri := e.open("a.cu", removedCall+"// STALL")
	for range 100 {
		id := e.request("textDocument/hover", e.hoverParams(uri, removedName))
		e.notify("$/cancelRequest", object{"id": id})
		e.wantError(id, requestCancelled)
	}
	pending := e.request("textDocument/hover", e.hoverParams(uri, removedName))
	e.call("shutdown", nil)
	m := e.response(pending)
	if m.Error == nil {
		t.Errorf("a request that shutdown cut short got %v", m)
	}
}

func TestPanicsAreLoggedAndSurvived(t *testing.T) {
	t.Parallel()
	e := newEditor(launchRigged(t), rich, nil)
	uri := e.open("a.cu", removedCall)
	e.status(uri)
	for word, logged := range map[string]string{"PANIC-INSIDE": "staged inside", "PANIC-OUTSIDE": "staged outside"} {
		e.set(uri, "#include \"a.h\" // "+word+"\n"+removedCall)
		e.wantCodes(uri)
		s := e.status(uri)
		if len(s.Limits) != 1 || !strings.Contains(s.Limits[0], "internal error") {
			t.Errorf("%s: status = %+v", word, s)
		}
		e.expect("stderr", logged)
	}
	e.set(uri, removedCall)
	e.wantCodes(uri, "removed-api")
}
