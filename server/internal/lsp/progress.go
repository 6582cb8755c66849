package lsp

import (
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/warplint/warplint/server/internal/batch"
)

const progressInterval = 200 * time.Millisecond

// showProgress reports on a run of total inputs until end is called, if the
// client gave a token for that.
func (c *client) showProgress(call *invocation, title string, runner *batch.Runner, total int) (end func()) {
	if call.token == nil {
		return func() {}
	}
	send := func(value any) {
		c.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: call.token, Value: marshal(value)})
	}
	send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Percentage: new(uint32)})
	done := make(chan struct{})
	var ended sync.WaitGroup
	ended.Go(func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-done:
				send(&protocol.WorkDoneProgressEnd{Kind: "end"})
				return
			case <-ticks:
				text, percent := runner.Progress(total)
				send(&protocol.WorkDoneProgressReport{Kind: "report", Message: &text, Percentage: new(uint32(percent))})
			}
		}
	})
	return func() {
		close(done)
		ended.Wait()
	}
}
