package lsp_test

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/lsp"
)

// A typist is an editor whose server runs in the test, on a clock that only pause moves.
type typist struct {
	*editor

	timers sync.Mutex
	timer  func()
}

func newTypist(t *testing.T) *typist {
	t.Parallel()
	ty := new(typist)
	serverIn, stdin := io.Pipe()
	stdout, serverOut := io.Pipe()
	c := &client{t: t, stdin: stdin, news: make(chan struct{}, 1)}
	opts := lsp.Options{In: serverIn, Out: serverOut, Log: t.Output(), Engine: new(analyzers.Engine), Clock: ty.after}
	c.ended.Go(func() { c.readMessages(bufio.NewReader(stdout)) })
	c.ended.Go(func() { serverOut.CloseWithError(lsp.Serve(t.Context(), opts)) })
	t.Cleanup(func() {
		_ = stdin.Close() // a pipe's Close cannot fail
		c.ended.Wait()
	})
	ty.editor = newEditor(c, rich, object{"logLevel": "error"})
	return ty
}

// after keeps the latest timer. The server ignores one that it has stopped.
func (ty *typist) after(_ time.Duration, f func()) (stop func() bool) {
	ty.timers.Lock()
	defer ty.timers.Unlock()
	ty.timer = f
	return func() bool { return true }
}

func (ty *typist) pause() {
	ty.timers.Lock()
	f := ty.timer
	ty.timers.Unlock()
	f()
}

// typeAt types keys one at a time at the end of a text in a buffer, and waits for nothing.
func (ty *typist) typeAt(uri, after, keys string) {
	at := ty.offset(ty.texts[uri], ty.find(uri, after).End)
	for i := range len(keys) {
		ty.change(uri, ty.splice(uri, at+i, at+i, keys[i:i+1]))
	}
}

// replay types a program above the rest of a file, and returns the text and the
// warnings after each key that shows any.
func (ty *typist) replay(name, program, rest string, selfClosing bool) map[string][]diagnostic {
	uri, alarms := ty.open(name, rest), map[string][]diagnostic{}
	ty.settled(uri)
	ty.status(uri)
	var pending closers
	for i, key := range program {
		cursor, before := i, pending.String()
		if selfClosing {
			pending.press(program[:i], key)
		}
		ty.change(uri, ty.splice(uri, cursor, cursor+len(before), string(key)+pending.String()))
		shown := slices.DeleteFunc(ty.settled(uri), func(d diagnostic) bool { return d.Severity > severityWarning })
		if len(shown) > 0 {
			alarms[ty.texts[uri]] = shown
		}
		ty.status(uri)
	}
	return alarms
}

// closers are what an editor has put after the cursor, the innermost last.
type closers []string

func (c *closers) press(typed string, key rune) {
	top, last := "", len(*c)-1
	if last >= 0 {
		top = (*c)[last]
	}
	inComment := strings.Contains(typed[strings.LastIndex(typed, "\n")+1:], "//") ||
		strings.LastIndex(typed, "/*") > strings.LastIndex(typed, "*/")
	switch i := strings.IndexRune(`([{"`, key); {
	case top == `"` && strings.HasSuffix(typed, `\`), top != `"` && inComment:
	case strings.TrimSpace(top) == string(key):
		*c = (*c)[:last]
	case top == "}" && key == '\n':
		(*c)[last] = "\n}"
	case i >= 0 && top != `"`:
		*c = append(*c, `)]}"`[i:i+1])
	}
}

func (c *closers) String() (text string) {
	for _, closer := range *c {
		text = closer + text
	}
	return text
}
