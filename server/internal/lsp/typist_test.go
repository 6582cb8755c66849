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

// shown returns the first diagnostics of a buffer's latest version. Unlike settled, it asks for no analysis.
func (ty *typist) shown(uri string) []diagnostic {
	for {
		p := ty.published(uri)
		if p.Version != nil && *p.Version == ty.versions[uri] {
			return p.Diagnostics
		}
	}
}

// A manner is a way to type.
type manner struct {
	selfClosing bool
	// hovering is true if a hover follows each key, so that none goes without an analysis.
	hovering bool
}

// replay types a program above the rest of a file, and returns the text and the
// warnings after each key that shows any.
func (ty *typist) replay(name, program, rest string, how manner) map[string][]diagnostic {
	uri, alarms := ty.open(name, rest), map[string][]diagnostic{}
	ty.settled(uri)
	look := ty.shown
	if how.hovering {
		look = ty.settled
	}
	var pending closers
	for i, key := range program {
		cursor, before := i, pending.String()
		if how.selfClosing {
			pending.press(program[:i], key)
		}
		ty.change(uri, ty.splice(uri, cursor, cursor+len(before), string(key)+pending.String()))
		shown := slices.DeleteFunc(look(uri), func(d diagnostic) bool { return d.Severity > severityWarning })
		if len(shown) > 0 {
			alarms[ty.texts[uri]] = shown
		}
		ty.dropStatuses()
	}
	return alarms
}

// dropStatuses keeps the inbox short.
func (ty *typist) dropStatuses() {
	for more := true; more; {
		_, more = ty.poll(sent("warplint/status", ""))
	}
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
