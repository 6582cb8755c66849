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
	// indexesAtLeisure is true for a server whose idle work can take minutes on a busy machine.
	indexesAtLeisure bool
	// versions holds that of each open file, by path.
	versions map[string]int
}

func connect(root string, options object, program string, args ...string) *client {
	c := &client{cmd: exec.Command(program, args...), versions: map[string]int{}}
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
	c.versions[path] = 1
	c.timed(path, "textDocument/didOpen",
		object{"textDocument": object{"uri": uriOf(path), "languageId": language, "version": 1, "text": text}})
}

// press makes an edit, and returns the cost until the diagnostics of the new text arrive.
func (c *client) press(path string, k key) cost {
	c.versions[path]++
	span := object{"start": k.from, "end": k.to}
	return c.timed(path, "textDocument/didChange", object{
		"textDocument":    object{"uri": uriOf(path), "version": c.versions[path]},
		"contentChanges":  []object{{"range": span, "text": k.text}},
		"wantDiagnostics": true, // turns clangd's debounce off
	})
}

// pressAndRest is like press, but also counts the work that the server begins after its debounce, short of a pause.
func (c *client) pressAndRest(path string, k key) cost {
	const gap = 350 * time.Millisecond
	used := c.cpu()
	c.press(path, k)
	time.Sleep(gap)
	c.settle()
	return cost{cpu: c.cpu() - used}
}

// save ends the typing in a file, and returns the cost until all of it has been checked.
func (c *client) save(path string) cost {
	used := c.cpu()
	c.send(object{"method": "textDocument/didSave", "params": object{"textDocument": object{"uri": uriOf(path)}}})
	c.await([]sourceFile{{path: path}})
	c.settle()
	return cost{cpu: c.cpu() - used}
}

func (c *client) timed(path, method string, params object) cost {
	used, start := c.cpu(), time.Now()
	for c.send(object{"method": method, "params": params}); c.err == nil; {
		m := c.receive()
		about, _ := url.PathUnescape(m.Params.URI) // servers differ in what they escape
		if about == "file://"+path && m.Params.Version == c.versions[path] {
			break
		}
	}
	return cost{wall: time.Since(start), cpu: c.cpu() - used}
}

// await returns once the server has a current analysis of each file, which it needs to answer a hover.
func (c *client) await(files []sourceFile) {
	for i, file := range files {
		id := 2 + i
		c.send(object{"id": id, "method": "textDocument/hover", "params": object{
			"textDocument": object{"uri": uriOf(file.path)}, "position": object{"line": 0, "character": 0},
		}})
		for answered := false; !answered && c.err == nil; {
			answered = c.receive().ID == float64(id)
		}
	}
}

// settle waits until the server has no work left in the background.
func (c *client) settle() {
	const interval = 50 * time.Millisecond
	for last := -interval; c.err == nil && c.cpu()-last > interval/50; time.Sleep(interval) {
		last = c.cpu()
	}
}

// cpu returns the CPU time that the server has used.
func (c *client) cpu() time.Duration {
	if c.cmd.Process == nil {
		return 0
	}
	return cpuOf(c.cmd.Process.Pid)
}

func (c *client) send(m object) {
	if c.err == nil {
		m["jsonrpc"] = "2.0"
		body, _ := json.Marshal(m) // it holds only strings and numbers
		_, c.err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
}

type message struct {
	ID     any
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
