package lsp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience only turns a hang into a failure that can be read. No test waits for it.
const patience = time.Minute

type object = map[string]any

type message struct {
	ID     *int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Code int }
}

func (m message) String() string {
	return fmt.Sprintf("%s%s%s %+v\n", m.Method, m.Params, m.Result, m.Error)
}

// A client speaks to a server process. It shares no code with the server, so
// that the two cannot agree on a mistake.
type client struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	lastID int
	ended  sync.WaitGroup
	news   chan struct{}

	mu sync.Mutex
	// inbox holds the messages that no test has taken yet. A line of the
	// server's log is a message with the method "stderr".
	inbox []message
}

func launch(t *testing.T) *client {
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return spawn(t, path, "serve", "--stdio")
}

func launchRigged(t *testing.T) *client { return spawn(t, os.Args[0], riggedArg) }

func spawn(t *testing.T, name string, args ...string) *client {
	c := &client{t: t, cmd: exec.Command(name, args...), news: make(chan struct{}, 1)}
	c.cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	c.stdin, _ = c.cmd.StdinPipe()
	stdout, _ := c.cmd.StdoutPipe()
	stderr, _ := c.cmd.StderrPipe()
	err := c.cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	c.ended.Go(func() { c.readMessages(bufio.NewReader(stdout)) })
	c.ended.Go(func() {
		for r := bufio.NewReader(stderr); ; {
			line, err := r.ReadBytes('\n')
			if err != nil {
				return
			}
			c.deliver(message{Method: "stderr", Params: line})
		}
	})
	t.Cleanup(func() {
		_ = c.stdin.Close() // a test may have closed it
		c.exitCode()
		log := fmt.Sprint(c.inbox)
		if strings.Contains(log, "DATA RACE") || strings.Contains(log, "internal error\t") {
			t.Errorf("the server misbehaved:\n%s", log)
		}
	})
	return c
}

func (c *client) readMessages(r *bufio.Reader) {
	for {
		header, err := textproto.NewReader(r).ReadMIMEHeader()
		if err != nil {
			return
		}
		size, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, size)
		_, err = io.ReadFull(r, body)
		if err != nil {
			return
		}
		var m message
		err = json.Unmarshal(body, &m)
		if err != nil {
			c.t.Errorf("the server wrote %q: %v", body, err)
		}
		c.deliver(m)
	}
}

func (c *client) deliver(m message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox = append(c.inbox, m)
	select {
	case c.news <- struct{}{}:
	default:
	}
}

// exitCode waits for the server to end.
func (c *client) exitCode() int {
	c.ended.Wait()
	_ = c.cmd.Wait() // the code says it all
	return c.cmd.ProcessState.ExitCode()
}

// poll takes the oldest message that matches, if one has come.
func (c *client) poll(match func(message) bool) (m message, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.inbox, match)
	if i >= 0 {
		m, c.inbox = c.inbox[i], slices.Concat(c.inbox[:i], c.inbox[i+1:])
	}
	return m, i >= 0
}

// take waits for a message that matches.
func (c *client) take(what string, match func(message) bool) message {
	c.t.Helper()
	for timeout := time.After(patience); ; {
		m, ok := c.poll(match)
		if ok {
			return m
		}
		select {
		case <-c.news:
		case <-timeout:
			c.mu.Lock()
			inbox := fmt.Sprint(c.inbox)
			c.mu.Unlock()
			c.t.Fatalf("no %s among:\n%s", what, inbox)
		}
	}
}

// sent matches a message of a method whose parameters hold text.
func sent(method, text string) func(message) bool {
	return func(m message) bool { return m.Method == method && strings.Contains(string(m.Params), text) }
}

func (c *client) expect(method, text string) message {
	c.t.Helper()
	return c.take(method+" with "+text, sent(method, text))
}

func (c *client) write(raw string) {
	c.t.Helper()
	_, err := io.WriteString(c.stdin, raw)
	if err != nil {
		c.t.Fatal(err)
	}
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func (c *client) send(m object) {
	c.t.Helper()
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	if err != nil {
		c.t.Fatal(err)
	}
	c.write(frame(string(body)))
}

func (c *client) notify(method string, params any) {
	c.send(object{"method": method, "params": params})
}
func (c *client) reply(to message, result any) { c.send(object{"id": to.ID, "result": result}) }

func (c *client) request(method string, params any) (id int) {
	c.lastID++
	c.send(object{"id": c.lastID, "method": method, "params": params})
	return c.lastID
}

func (c *client) response(id int) message {
	c.t.Helper()
	return c.take("response", func(m message) bool { return m.Method == "" && m.ID != nil && *m.ID == id })
}

// call returns the result of a request that must succeed.
func (c *client) call(method string, params any) json.RawMessage {
	c.t.Helper()
	m := c.response(c.request(method, params))
	if m.Error != nil {
		c.t.Fatalf("%s: error %d", method, m.Error.Code)
	}
	return m.Result
}

func (c *client) wantError(id, code int) {
	c.t.Helper()
	m := c.response(id)
	if m.Error == nil || m.Error.Code != code {
		c.t.Errorf("response = %v, want error %d", m, code)
	}
}

func decode[T any](t *testing.T, raw json.RawMessage) (v T) {
	t.Helper()
	err := json.Unmarshal(raw, &v)
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return v
}
