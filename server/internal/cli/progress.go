package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// progressDelay keeps a quick run from flickering.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// A progress is the last line of a terminal, which makes way for other output.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer
	// shown is the length of what is on the line.
	shown int
	// midLine is true while other output has begun a line, and not ended it.
	midLine bool
}

// track shows what describe returns, until stop is called.
func (p *progress) track(describe func() string) (stop func()) {
	done := make(chan struct{})
	var ended sync.WaitGroup
	ended.Go(func() {
		defer p.show("")
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-done:
				return
			case <-time.After(wait):
				p.show(describe())
			}
		}
	})
	return func() {
		close(done)
		ended.Wait()
	}
}

func (p *progress) show(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.midLine {
		p.draw(text)
	}
}

func (p *progress) draw(text string) {
	if p.shown > 0 || text != "" {
		fmt.Fprintf(p.terminal, "\r%s%s\r", text, strings.Repeat(" ", max(p.shown-len(text), 0)))
		p.shown = len(text)
	}
}

// beside returns a writer to out that first clears the progress line.
func (p *progress) beside(out io.Writer) io.Writer { return besideProgress{p, out} }

type besideProgress struct {
	progress *progress
	out      io.Writer
}

func (b besideProgress) Write(data []byte) (int, error) {
	b.progress.mu.Lock()
	defer b.progress.mu.Unlock()
	b.progress.draw("")
	if len(data) > 0 {
		b.progress.midLine = data[len(data)-1] != '\n'
	}
	return b.out.Write(data)
}
